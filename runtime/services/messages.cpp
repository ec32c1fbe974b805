#include <sluice/messages.hpp>

#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/requests/postman.hpp"
#include "runtime/requests/trace.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using persistence::Connection;
using persistence::Letter;
using persistence::Mailbox;
using runtime::checked;
using runtime::checked_key;

Letter letter_of(const Message& message) {
  if (message.name.empty()) throw InvalidArgument("a message needs a name");
  if (message.to.business_key.empty() && message.to.process_instance_id.empty() && message.to.correlation.empty()) {
    throw InvalidArgument("say whom the message is for, by a business key, an instance's id or correlation variables");
  }
  if (message.start_if_absent && (message.to.business_key.empty() || !message.to.process_instance_id.empty())) {
    throw InvalidArgument("a message that may start an instance needs a business key, and no instance id");
  }
  if (message.to.correlation.size() > 16) throw InvalidArgument("a message may have at most 16 correlation variables");
  if (message.time_to_live) runtime::check_duration("a message's time to live", *message.time_to_live);
  for (const Variables* values : {&message.variables, &message.to.correlation}) {
    for (const auto& [name, value] : *values) engine::variables::check_name(name);
  }
  return {.name = checked_key("a message's name", message.name),
          .to = {checked_key("a business key", message.to.business_key),
                 checked("an instance's id", message.to.process_instance_id),
                 checked("a process key", message.to.process_key), message.to.correlation},
          .may_start = message.start_if_absent,
          .user = checked_key("a user", message.user),
          .trace = runtime::accepted(message.trace),
          .variables = message.variables};
}

std::string describe(const Recipient& to) {
  std::string text;
  if (!to.process_instance_id.empty()) text += " in instance " + to.process_instance_id;
  if (!to.process_key.empty()) text += fmt::format(" in the process '{}'", to.process_key);
  if (!to.business_key.empty()) text += fmt::format(" with the business key '{}'", to.business_key);
  for (const char* before = " with these values of"; const auto& [name, value] : to.correlation) {
    text += fmt::format("{} {} ({})", std::exchange(before, ","), printable(name, 255), type_name(value.type()));
  }
  return text;
}

/// How long a message that has found no taker may wait for one. Throws if it may not.
Duration time_to_wait(runtime::Core& core, const Message& message, const std::string& obstacle) {
  const Recipient& to = message.to;
  if (!to.process_key.empty()) core.catalog.latest(to.process_key);
  if (!to.process_instance_id.empty() && !Runtime(core).instances().id(to.process_instance_id).find()) {
    runtime::a_running_instance.not_found(to.process_instance_id);
  }
  if (message.start_if_absent) {
    const auto event = runtime::message_start(core, message.name);
    const std::string& wanted = message.to.process_key;
    if (!event || (!wanted.empty() && core.catalog.by_id(event->definition_id).process->key != wanted)) {
      throw NotFound(fmt::format("no deployed process{} starts on the message '{}'",
                                 wanted.empty() ? "" : " '" + wanted + "'", message.name));
    }
  }
  const Duration time = message.time_to_live.value_or(std::chrono::days(message.start_if_absent ? 1 : 0));
  if (time > Duration::zero()) return time;
  const char* hint = "give it a time to live to let it wait";
  if (!obstacle.empty()) throw Conflict(fmt::format("the message cannot be delivered now: {}; {}", obstacle, hint));
  throw NotFound(fmt::format("nothing waits for the message '{}'{}; {}{}", message.name, describe(to), hint,
                             runtime::message_start(core, message.name) ? ", or ask for a start if absent" : ""));
}

}  // namespace

MessageResult runtime::send_message(Core& core, const Message& message, const Sender& sender) {
  const Recipient& to = message.to;
  Letter letter = letter_of(message);
  if (to.business_key.empty() && to.process_instance_id.empty()) {
    letter.hint = core.variable_index.rarest(letter.name, to.correlation);
  }
  Postman postman(core);
  const auto attempt = postman.attempt(letter, &sender);
  auto result = attempt.result;
  if (!result) {
    const Time now = core.now();
    letter.expires = now + time_to_wait(core, message, attempt.obstacle);
    letter.due = std::min(now + Mailbox::second_look, letter.expires);
    letter.key = core.keys.next();
    result = {.outcome = MessageResult::Outcome::buffered, .message_id = std::to_string(letter.key)};
    UnitOfWork unit(core, letter.key, {.is_new = true});
    unit.also([&](Connection& connection) { Mailbox::add(connection, letter, now); });
    sender.keep(unit, *result);
    std::ignore = unit.commit();
    core.scheduler.wake_at(letter.due);
    postman.follow_up(letter);
  }
  postman.serve();
  return *result;
}

MessageResult Messages::send(const Message& message) {
  const Recipient& to = message.to;
  runtime::Once once(core_, message, "message", message.name, to.business_key, to.process_instance_id, to.process_key,
                     to.correlation, message.variables, message.time_to_live.value_or(Duration(-1)).count(),
                     message.start_if_absent);
  if (auto answer = once.earlier<MessageResult>()) return *answer;
  const auto keep = [&](runtime::UnitOfWork& unit, const MessageResult& result) { once.keep(unit, result); };
  return runtime::send_message(core_, message, {once.cause(), keep});
}

Query<BufferedMessage> Messages::buffered() {
  return Query<BufferedMessage>(
      [&core = core_](const Criteria& criteria) { return core.mailbox.list(criteria, core.now()); });
}

void Messages::discard(const Id& message_id) {
  constexpr runtime::Noun a_message{"waiting or expired message"};
  const engine::Key key = engine::parse_key(message_id).value_or(0);
  if (key == 0 || !core_.mailbox.has(key)) a_message.not_found(message_id);
  const auto lock = core_.database.locks().acquire(key);
  if (!core_.mailbox.has(key)) a_message.not_found(message_id);
  core_.database.write([&](Connection& connection) { Mailbox::remove(connection, key); });
}

}  // namespace sluice
