// The life of a token's job:
//
//   ready or scheduled -> running -> gone
//                            '-> scheduled (a retry), ready (given back) or dead -> ready (requeued)
#pragma once

#include <sluice/error.hpp>
#include <string>

#include "engine/step.hpp"

namespace sluice::engine::jobs {

/// A job whose owner has died this often in a row becomes a dead letter.
constexpr int most_crashes = 3;

/// Gives the token a new, ready job in place of any that it has, and makes it wait for it.
Job& create(Step& step, Token& token, JobKind kind, bool exclusive);
void drop(Step& step, Token& token);

/// From now on no executor runs it. It is never exclusive, so that one instance cannot block a topic.
void give_to_workers(Step& step, Token& token, std::string topic);
/// The conditional events that this step's writes concern, from this one of its changed scopes on, are tested by the
/// token's job instead, since one that fires may fail.
void leave_conditions_to(Step& step, Token& token, std::size_t changed_before);
/// Keeps the job from running if its instance is suspended, and frees it if not.
void follow_suspension(Step& step, Token& token);

/// Makes it running. False if it is running, dead or parked, or must wait for another exclusive job.
bool claim(Step& step, Token& token, Key owner);

/// Does a job's work within the step. A call of a handler is not that: its outcome goes to `called`.
void run(Step& step, Token& token);

/// The task's handler has returned. True if the token can go on, in which case its job now stands for that alone: if
/// what follows fails, the handler is not called again.
bool called(Step& step, Token& token, const std::vector<VariableWrite>& writes, const Value& result);

/// As `called`, for a handler that threw a BPMN error. If nothing would catch it, the attempt has failed.
bool raised(Step& step, Token& token, const std::vector<VariableWrite>& writes, const BpmnError& error);

struct Failure {
  std::string error;
  bool is_permanent = false;
  Duration least_delay{};
  // From an external worker.
  std::string details;
  std::optional<int> retries;
  std::optional<Duration> delay;
};

/// Schedules a retry or makes a dead letter. If a trigger is held for the call that failed, it applies instead.
void fail(Step& step, Token& token, const Failure& failure);
/// Gives a running job back at no cost. If `needs` is set, only a node with that handler will take it.
void release(Step& step, Token& token, const std::string& needs = {});
/// Its owner has died, or its external worker's lock has run out. With `spares`, this time makes no dead letter.
void recover(Step& step, Token& token, bool spares = false);

// What operators do.

void requeue(Step& step, Token& token);
void reschedule(Step& step, Token& token, Time due);
/// True if that leaves the token stuck: it needs `resend`, a move or, at a triggerable task, a trigger from elsewhere.
bool remove(Step& step, Token& token);
/// Gives a triggerable task a new call, which has a new idempotency key, or a token that waits for nothing the job that
/// was deleted. Throws Conflict for any other token.
void resend(Step& step, Token& token);

}  // namespace sluice::engine::jobs
