#include "engine/callbacks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/elements/elements.hpp"
#include "engine/elements/faults.hpp"
#include "engine/jobs.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::callbacks {
namespace {

using definitions::Node;

bool can_have_url(const Token& token) {
  if (token.is_instance() || token.is_standby()) return false;
  return token.node->triggerable ? !token.is_loop_body() : token.node->keeps_id_to_trigger;
}

/// The call is made again as a new job, since the outside system would drop a repeat of the old one's idempotency key.
void fail_call(Step& step, Token& token, const std::string& error) {
  if (const auto& job = token.job) {
    // A call that has failed on our side too is one attempt, not two.
    const bool is_counted = job->state == JobState::scheduled || job->state == JobState::dead;
    token.failed_calls = std::max(job->failures - (is_counted ? 1 : 0), 0);
  }
  const jobs::Failure failure{without_signature(step, token, error), !token.node->is<definitions::ServiceTask>()};
  token.nonce = 0;
  const bool has_call = !failure.is_permanent;
  Job& job = has_call ? elements::create_call(step, token) : jobs::create(step, token, JobKind::notice, false);
  job.failures = token.failed_calls;
  job.retries -= job.failures;
  job.claims = job.failures + 1;
  step.wait(token, Awaits::trigger);
  jobs::fail(step, token, failure);
}

}  // namespace

void prepare(Step& step, Token& token) {
  const bool is_detached = step.instance.journal != nullptr;
  if (token.nonce != 0 || is_detached || !can_have_url(token)) return;
  token.nonce = step.host.random();
  step.instance.touch(token);
}

std::string url(Step& step, Token& token) {
  prepare(step, token);
  if (token.nonce == 0 || !can_have_url(token)) return {};
  return step.host.callback_url({step.instance.root_key(), token.key}, token.nonce);
}

std::string required_url(Step& step, Token& token) {
  std::string found = url(step, token);
  if (!found.empty()) return found;
  throw Conflict(can_have_url(token)
                     ? "there is no callback URL, because the public address is not known; set public_url in the "
                       "server's configuration, or Options::callback_base"
                     : fmt::format("there is no callback URL, because no receive or triggerable task is the next wait "
                                   "after '{}', outside any sub-process or loop that begins there",
                                   token.node->id));
}

std::string without_signature(Step& step, const Token& token, std::string text) {
  if (token.nonce == 0 || text.empty()) return text;
  const std::string url = step.host.callback_url({step.instance.root_key(), token.key}, token.nonce);
  const std::string signature = url.substr(url.rfind('.') + 1);
  for (std::size_t at = 0; !url.empty() && (at = text.find(signature, at)) != std::string::npos;) {
    text.replace(at, signature.size(), "***");
  }
  return text;
}

std::string objection(const Node& wait, const Variables& variables) {
  if (!wait.callback_variables) return {};
  const std::vector<std::string>& allowed = *wait.callback_variables;
  for (const auto& [name, value] : variables) {
    if (std::ranges::contains(allowed, name)) continue;
    return fmt::format("a callback to '{}' may not set '{}'; it may set {}", wait.id, printable(name, 255),
                       allowed.empty() ? "nothing" : fmt::format("{}", fmt::join(allowed, ", ")));
  }
  return {};
}

void check_variables(const Token& token, const Variables& variables) {
  const Node& at = *token.node;
  std::string why = objection(at, variables);
  if (!at.triggerable && at.process->limits_callback_variables) {
    for (const Node& wait : at.process->nodes) {
      if (!wait.triggerable || !definitions::is_next_wait(at, wait)) continue;
      why = objection(wait, variables);
      if (why.empty()) return;
    }
  }
  if (!why.empty()) throw InvalidArgument(why);
}

void act_on_report(Step& step, Token& token) {
  const HeldTrigger report = *std::exchange(token.held, std::nullopt);
  if (report.origin == HeldTrigger::Origin::failure_callback) {
    const char* colon = report.error_message.empty() ? "" : ": ";
    return fail_call(step, token, fmt::format("the callback reported a failure{}{}", colon, report.error_message));
  }
  const faults::Thrown thrown{.code = report.error_code, .message = report.error_message};
  if (!faults::is_caught(step, token, thrown)) {
    return fail_call(step, token, "nothing catches the callback's " + faults::describe(thrown));
  }
  step.record(Event::Kind::triggered, token, faults::describe(thrown)).key = 0;
  variables::set_all(step.instance, token, report.variables);
  token.carried = faults::as_carried(thrown);
  jobs::create(step, token, JobKind::raise, false).immediate = true;
}

}  // namespace sluice::engine::callbacks
