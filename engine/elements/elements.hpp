// What each element does once a token has entered it: it completes, or makes the token wait.
#pragma once

#include "engine/step.hpp"

namespace sluice::engine::elements {

// process.cpp

struct Start {
  const Definition& definition;
  Header header;
  const Variables& variables;
  const Variables& transient;
};
/// Creates a process instance whose token has this key, and sends a token from its start event.
Token& start_instance(Step& step, Key key, const Start& start);
/// Its last token has ended, at `end_activity`.
void finish_instance(Step& step, Token& instance, const std::string& end_activity);
void execute(Step& step, Token& token, const definitions::ProcessScope& process);

// events.cpp

void execute(Step& step, Token& token, const definitions::StartEvent& event);
void execute(Step& step, Token& token, const definitions::EndEvent& event);
void execute(Step& step, Token& token, const definitions::PassThrough& element);

// gateways.cpp

void execute(Step& step, Token& token, const definitions::ExclusiveGateway& gateway);
void execute(Step& step, Token& token, const definitions::ParallelGateway& gateway);
/// A token that waits at a join stops doing so.
void leave_join(Step& step, Token& token);

// service_task.cpp

void execute(Step& step, Token& token, const definitions::ReceiveTask& task);
void execute(Step& step, Token& token, const definitions::ServiceTask& task);
/// True for an async service task that needs no job to enter it, because entering does nothing but create its call.
bool is_its_own_job(Step& step, Token& token);
/// Runs a service task's code within the step.
Value do_work(Step& step, Token& token);
/// The call that a service task's job makes, to be made outside any step.
Call call_of(Step& step, Token& token, std::string handler);
void store_result(Step& step, Token& token, const Value& result);

// user_task.cpp

void execute(Step& step, Token& token, const definitions::UserTask& task);
void complete_task(Step& step, Token& token, const Variables& values, const Variables& local_values);

}  // namespace sluice::engine::elements
