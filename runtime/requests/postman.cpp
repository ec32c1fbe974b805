#include "runtime/requests/postman.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"
#include "runtime/jobs/crash_guard.hpp"
#include "runtime/jobs/mail.hpp"
#include "runtime/requests/recipients.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime {
namespace {

using engine::Ref;
using engine::Token;
using persistence::Connection;
using persistence::Letter;
using persistence::Mailbox;

bool listens(const Token* token) {
  return token != nullptr && token->subscription && token->subscription->type == engine::Subscription::Type::message;
}

bool is_resting(const Letter& letter, Time now) { return letter.failures > 0 && letter.due > now; }

Postman::Attempt behind(const Letter& letter) {
  return {.obstacle = fmt::format("message {} is ahead of it, and fails", letter.key), .needs_another_look = true};
}

std::shared_ptr<Claim> claim_of_chore(Core& core) { return core.claims.add({}, {.key = mail_claim}, nullptr, nullptr); }

/// The step has left what follows the message to jobs.
void make_dead_letters(engine::Step& step, const std::string& error) {
  step.drain();
  const std::vector<Token*> tokens = step.instance.changes().tokens;
  for (Token* token : tokens) {
    if (token->gone || !token->job || token->job->kind != engine::JobKind::resume || token->job == token->stored.job)
      continue;
    engine::jobs::fail(step, *token, {.error = error, .is_permanent = true});
  }
}

}  // namespace

void Postman::note_failure(const Letter& letter, const Error& error, Duration delay) {
  // Another program may have the handler that this one lacks.
  if (dynamic_cast<const MissingHandler*>(&error) == nullptr) {
    core_.log(LogLevel::warning,
              fmt::format("message {} ('{}') cannot be delivered yet: {}", letter.key, letter.name, error.what()));
  }
  const Time retry = std::min(core_.now() + std::max<Duration>(delay, std::chrono::seconds(1)), letter.expires);
  core_.database.write([&](Connection& connection) {
    Mailbox::note_failure(connection, letter.key, printable(error.what(), 2000), retry);
  });
}

Postman::Attempt Postman::hand_over(UnitOfWork& unit, const Letter& letter, Purpose purpose,
                                    const std::function<MessageResult(const Variables&)>& act) {
  engine::Step& step = unit.step();
  std::optional<persistence::Locks::Guard> lock;
  std::optional<Variables> stored;
  if (letter.key != 0) {
    lock.emplace(core_.database.locks().acquire(letter.key));
    stored = core_.mailbox.variables(letter.key);
    if (!stored) return {.made_way = true};
    unit.also([&](Connection& connection) { Mailbox::remove(connection, letter.key); });
    step.cause = fmt::format("{}-{:x}", letter.key, letter.expires.time_since_epoch().count());
  } else {
    step.cause = purpose.sender->cause;
  }
  step.user = letter.user;
  step.trace = letter.trace;
  // After a crash it is the executor that tries again, so a caller's first try needs no count.
  std::optional<CrashGuard> guard;
  if (stored && (is_on_chore_ || letter.failures > 0)) guard.emplace(core_, fmt::format("message {}", letter.key));
  try {
    step.goes_on_in_a_job = guard && guard->is_spent();
    const MessageResult result = act(stored ? *stored : letter.variables);
    if (step.goes_on_in_a_job) make_dead_letters(step, guard->verdict());
    if (letter.key == 0) purpose.sender->keep(unit, result);
    std::ranges::move(unit.commit(), std::back_inserter(claims_));
    has_delivered_ = true;
    if (purpose.letter != nullptr && purpose.letter->key == letter.key) return {result};
    return {.made_way = true};
  } catch (const StorageError&) {
    throw;
  } catch (const Error& error) {
    if (letter.key == 0) throw;
    if (guard) guard->keep_if_untried();
    note_failure(letter, error, step.host.retry_delay(letter.failures + 1));
    return behind(letter);
  }
}

Postman::Attempt Postman::visit(Ref subscriber, Purpose purpose) {
  persistence::Locks& locks = core_.database.locks();
  auto lock = is_on_chore_ ? locks.try_acquire(subscriber.root) : locks.acquire(subscriber.root);
  if (!lock) throw Busy(fmt::format("process instance {} is in a step", subscriber.root));
  const auto claim = is_on_chore_ ? claim_of_chore(core_) : nullptr;
  UnitOfWork unit(core_, subscriber.root,
                  {.ending = claim.get(), .runs_jobs = !is_on_chore_, .new_subscribers = &round_}, std::move(*lock));
  engine::Instance& tree = unit.instance();
  Token* token = tree.find(subscriber.key);
  if (!listens(token)) return {};
  const auto oldest = recipients::oldest_for(core_, tree, *token);
  const Letter* next = oldest ? &*oldest : purpose.letter;
  if (!oldest && next != nullptr && (next->key != 0 || !recipients::is_for(*next, tree, *token))) next = nullptr;

  Attempt held_up;
  if (next != nullptr && unit.step().is_suspended(*token)) {
    // Activating an instance makes it look for its mail.
    held_up.obstacle = fmt::format("instance {} is suspended", tree.id(token->instance));
  } else if (next != nullptr && is_resting(*next, unit.step().now)) {
    held_up = behind(*next);
  } else if (next != nullptr) {
    return hand_over(unit, *next, purpose, [&](const Variables& variables) {
      MessageResult delivered{.process_instance_id = tree.id(token->instance)};
      if (!unit.step().cause.empty()) unit.step().cause += fmt::format("-{}", token->subscription->key);
      engine::events::fire(unit.step(), *token, variables);
      return delivered;
    });
  }
  if (is_on_chore_) {
    unit.also([subscription = Ref{subscriber.root, token->subscription->key},
               again = held_up.needs_another_look ? std::optional(unit.step().now + patience) : std::nullopt](
                  Connection& connection) { Mailbox::put_off(connection, subscription, again); });
  }
  std::ignore = unit.commit();
  return held_up;
}

Postman::Attempt Postman::start(Purpose purpose) {
  const Letter& letter = *purpose.letter;
  const auto event = message_start(core_, letter.name);
  if (!event) return {};
  const engine::Definition& definition = core_.catalog.by_id(event->definition_id);
  const std::string& process_key = definition.process->key;
  if (!letter.to.process_key.empty() && letter.to.process_key != process_key) return {};
  const auto lock = lock_business_key(core_, letter.to.business_key);
  if (running_with(core_, process_key, letter.to.business_key)) return {};

  const auto oldest = core_.mailbox.first(letter.name, letter.to.business_key, {}, core_.now(),
                                          [](const Letter& each) { return each.may_start; });
  if (!oldest && letter.key != 0) return {};
  const Letter& next = oldest ? *oldest : letter;
  if (is_resting(next, core_.now())) return behind(next);
  const engine::Key root = core_.keys.next();
  const auto claim = is_on_chore_ ? claim_of_chore(core_) : nullptr;
  UnitOfWork unit(core_, root,
                  {.is_new = true, .ending = claim.get(), .runs_jobs = !is_on_chore_, .new_subscribers = &round_});
  return hand_over(unit, next, purpose, [&](Variables variables) {
    require_active(core_, definition);
    variables.insert(next.to.correlation.begin(), next.to.correlation.end());
    const engine::Header header{.business_key = next.to.business_key, .start_user = next.user};
    engine::elements::start_instance(unit.step(), root,
                                     {definition, header, variables, {}, definition.process->find(event->activity_id)});
    return MessageResult{.outcome = MessageResult::Outcome::started, .process_instance_id = std::to_string(root)};
  });
}

Postman::Attempt Postman::attempt(const Letter& letter, const Sender* sender) {
  while (letter.key == 0 || (letter.expires > core_.now() && core_.mailbox.has(letter.key))) {
    const auto recipient = recipients::find(core_, letter);
    if (!recipient && !letter.may_start) break;
    Attempt made = recipient ? visit(*recipient, {&letter, sender}) : start({&letter, sender});
    // A subscriber may have moved on since it was found.
    if (made.result || !made.obstacle.empty() || (!recipient && !made.made_way)) return made;
  }
  return {};
}

void Postman::follow_up(const Letter& letter) {
  try {
    attempt(letter);
  } catch (const Error& error) {
    core_.log(LogLevel::warning, fmt::format("cannot deliver message {} yet: {}", letter.key, error.what()));
  }
}

void Postman::serve(const std::vector<Ref>& subscribers) {
  // The executor goes on with a longer queue.
  constexpr int most = 1000;
  round_.append_range(subscribers);
  for (int deliveries = 0; !round_.empty() && deliveries < most;) {
    const Ref subscriber = round_.front();
    round_.pop_front();
    try {
      if (!visit(subscriber, {}).made_way) continue;
      ++deliveries;
      round_.push_back(subscriber);
    } catch (const Error& error) {
      if (is_on_chore_) throw;
      // The caller's own step has committed, and the second look will do this.
      core_.log(LogLevel::warning,
                fmt::format("cannot bring execution {} its messages yet: {}", subscriber.id(), error.what()));
    }
  }
}

}  // namespace sluice::runtime
