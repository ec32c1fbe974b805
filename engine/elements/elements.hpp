// What each element does once a token has entered it: it completes, or makes the token wait.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::elements {

// scopes.cpp

struct Start {
  const Definition& definition;
  Header header;
  const Variables& variables;
  const Variables& transient;
  /// Null for a plain start.
  const definitions::Node* event = nullptr;
  /// The call activity's token, if it is called.
  Key caller = 0;
};
/// Creates a process instance whose token has this key, and sends a token from its start event.
Token& start_instance(Step& step, Key key, const Start& start);
void execute(Step& step, Token& token, const definitions::ProcessScope& process);
void execute(Step& step, Token& token, const definitions::SubProcess& sub_process);
/// Starts the event sub-process of this start event in a scope.
Token& start_event_sub_process(Step& step, Token& scope, const definitions::Node& start);
/// False if only event sub-processes run in the scope, or nothing does.
bool has_main_flow(Instance& instance, Token& scope);
/// Once only event sub-processes run in a scope, it starts no more of them.
void close_if_main_flow_ended(Step& step, Token& scope);
/// The scope's last token has ended, at `end_activity`.
void finish_scope(Step& step, Token& scope, const std::string& end_activity);
/// Ends a process instance that has no active token. If it was called, its caller goes on.
void end_instance(Step& step, Token& instance);
/// Cancels a process instance, wherever it stands. If it was called, its caller goes on.
void delete_instance(Step& step, Token& instance, const std::string& reason);

// call_activity.cpp

void execute(Step& step, Token& token, const definitions::CallActivity& call);
/// The called instance's last token has ended.
void return_to_caller(Step& step, Token& called);
void finish_call(Step& step, Token& caller);

// event_nodes.cpp

void execute(Step& step, Token& token, const definitions::StartEvent& event);
void execute(Step& step, Token& token, const definitions::BoundaryEvent& event);
void execute(Step& step, Token& token, const definitions::CatchEvent& event);
void execute(Step& step, Token& token, const definitions::ThrowEvent& event);
void execute(Step& step, Token& token, const definitions::PassThrough& element);

// gateways.cpp

void execute(Step& step, Token& token, const definitions::ExclusiveGateway& gateway);
void execute(Step& step, Token& token, const definitions::ParallelGateway& gateway);
void execute(Step& step, Token& token, const definitions::EventGateway& gateway);
void execute(Step& step, Token& token, const definitions::InclusiveGateway& gateway);
/// Fires the inclusive joins of a scope that nothing more can reach.
void test_inclusive_joins(Step& step, Token& scope);
/// A token that waits at a join stops doing so.
void leave_join(Step& step, Token& token);

// receive_task.cpp

void execute(Step& step, Token& token, const definitions::ReceiveTask& task);

// service_task.cpp

void execute(Step& step, Token& token, const definitions::ServiceTask& task);
/// True for an async service task that needs no job to enter it, because entering does nothing but create its call.
bool is_its_own_job(Step& step, Token& token);
/// Makes the job that does a service task's work.
Job& create_call(Step& step, Token& token);
/// Points the token's call at the handler or topic that its node names.
void direct_call(Step& step, Token& token);
/// Runs a service task's code within the step.
Value do_work(Step& step, Token& token);
/// The call that a service task's job makes, to be made outside any step.
Call call_of(Step& step, Token& token, std::string handler);
/// The name of the result variable, if it is transient.
const std::string* transient_result_of(const Token& token);
void store_result(Step& step, Token& token, const Value& result);

// user_task.cpp

void execute(Step& step, Token& token, const definitions::UserTask& task);
/// Gives an open task those texts of its node that differ from what `before` said.
void relabel_task(Step& step, Token& token, const definitions::UserTask& before);
/// Runs the task listeners of one event.
void notify_task(Step& step, Token& token, std::string_view event);
void complete_task(Step& step, Token& token, const Variables& values, const Variables& local_values);

}  // namespace sluice::engine::elements
