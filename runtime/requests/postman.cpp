#include "runtime/requests/postman.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/correlation.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime {
namespace {

using engine::Ref;
using engine::Token;
using persistence::Connection;
using persistence::Letter;
using persistence::Mailbox;

/// How often a subscriber or letter is looked at while a letter that fails is ahead of it.
constexpr Duration patience = std::chrono::seconds(5);

bool listens(const Token* token) {
  return token != nullptr && token->subscription && token->subscription->type == engine::Subscription::Type::message;
}

bool is_for(const Letter& letter, engine::Instance& tree, Token& token) {
  const Recipient& to = letter.to;
  const auto is_open_or = [](const std::string& wanted, const std::string& actual) {
    return wanted.empty() || wanted == actual;
  };
  return token.subscription->name == letter.name &&
         is_open_or(to.business_key, tree.get(token.instance).header->business_key) &&
         is_open_or(to.process_instance_id, tree.id(token.instance)) &&
         is_open_or(to.process_key, token.definition->process->key) &&
         std::ranges::all_of(to.correlation, [&](const auto& wanted) {
           const Value* value = engine::variables::find(tree, token, wanted.first);
           return value != nullptr && engine::correlation::are_alike(*value, wanted.second);
         });
}

/// Those of every letter with no business key that could be for the token.
std::vector<std::int64_t> hints_of(Core& core, engine::Instance& tree, Token& token) {
  if (!core.mailbox.may_have(token.subscription->name, {}, core.now())) return {};
  std::vector<std::int64_t> hints{0};
  for (const std::string& name : core.variable_index.names()) {
    if (const Value* value = engine::variables::find(tree, token, name))
      hints.push_back(engine::correlation::hint(name, *value));
  }
  return hints;
}

bool is_resting(const Letter& letter, Time now) { return letter.failures > 0 && letter.due > now; }

std::string behind(const Letter& letter) { return fmt::format("message {} is ahead of it, and fails", letter.key); }

}  // namespace

std::vector<Ref> Postman::recipients(const Letter& letter) {
  std::vector<Ref> found;
  std::vector<Id> instances;
  core_.database.snapshot([&](Connection& connection) {
    persistence::StateReader reader(core_.database, core_.catalog, &connection);
    for (const Ref ref : Mailbox::subscribers(connection, letter)) {
      engine::Instance tree(ref.root, reader);
      Token& token = tree.get(ref.key);
      if (token.role == engine::Role::standing || !is_for(letter, tree, token)) continue;
      found.push_back(ref);
      if (std::ranges::count(instances, tree.id(token.instance)) == 0) instances.push_back(tree.id(token.instance));
      // A stored letter has no caller to ask, and goes to whoever listened first.
      if (letter.key != 0 || instances.size() == 10) return;
    }
  });
  if (instances.size() > 1) {
    throw Conflict(fmt::format("several instances wait for this message '{}', among them {}; say which one it is for",
                               letter.name, fmt::join(instances, ", ")));
  }
  return found;
}

std::optional<MessageResult> Postman::hand_over(UnitOfWork& unit, const Letter& letter, Once* once,
                                                const std::function<MessageResult(const Variables&)>& act) {
  std::optional<persistence::Locks::Guard> lock;
  std::optional<Variables> stored;
  if (letter.key != 0) {
    lock.emplace(core_.database.locks().acquire(letter.key));
    stored = core_.mailbox.variables(letter.key);
    if (!stored) return std::nullopt;
    unit.also([&](Connection& connection) { Mailbox::remove(connection, letter.key); });
  }
  unit.step().user = letter.user;
  unit.step().trace = letter.trace;
  try {
    const MessageResult result = act(stored ? *stored : letter.variables);
    if (once != nullptr && letter.key == 0) once->keep(unit, result);
    std::ranges::move(unit.commit(), std::back_inserter(claims_));
    has_delivered_ = true;
    return result;
  } catch (const StorageError&) {
    throw;
  } catch (const Error& error) {
    if (letter.key == 0) throw;
    obstacle_ = behind(letter);
    // Another program may have the handler that this one lacks.
    if (dynamic_cast<const MissingHandler*>(&error) == nullptr) {
      core_.log(LogLevel::warning,
                fmt::format("message {} ('{}') cannot be delivered yet: {}", letter.key, letter.name, error.what()));
    }
    const Duration delay =
        std::max<Duration>(unit.step().host.retry_delay(letter.failures + 1), std::chrono::seconds(1));
    const Time retry = std::min(core_.now() + delay, letter.expires);
    core_.database.write([&](Connection& connection) {
      Mailbox::note_failure(connection, letter.key, printable(error.what(), 2000), retry);
    });
    return std::nullopt;
  }
}

Postman::Visit Postman::visit(Ref subscriber, const Letter* letter, Once* once, bool is_second_look) {
  obstacle_.clear();
  UnitOfWork unit(core_, subscriber.root, {.new_subscribers = &round_});
  engine::Instance& tree = unit.instance();
  Token* token = tree.find(subscriber.key);
  if (!listens(token)) return Visit::nothing_waits;
  const Time now = unit.step().now;
  const engine::Header& header = *tree.get(token->instance).header;
  const auto is_meant = [&](const Letter& each) { return is_for(each, tree, *token); };
  const auto oldest =
      core_.mailbox.first(token->subscription->name, header.business_key, hints_of(core_, tree, *token), now, is_meant);
  const Letter* next = oldest ? &*oldest : nullptr;
  if (next == nullptr && letter != nullptr && letter->key == 0 && is_meant(*letter)) next = letter;

  if (next == nullptr || header.is_suspended || is_resting(*next, now)) {
    if (next != nullptr) {
      obstacle_ =
          header.is_suspended ? fmt::format("instance {} is suspended", tree.id(token->instance)) : behind(*next);
    }
    // Activating an instance makes it look for its mail.
    const auto again = next != nullptr && !header.is_suspended ? std::optional(now + patience) : std::nullopt;
    const Ref subscription{subscriber.root, token->subscription->key};
    if (is_second_look) unit.also([&](Connection& connection) { Mailbox::put_off(connection, subscription, again); });
    std::ignore = unit.commit();
    return next == nullptr ? Visit::nothing_waits : Visit::blocked;
  }
  const auto result = hand_over(unit, *next, once, [&](const Variables& variables) {
    MessageResult delivered{.process_instance_id = tree.id(token->instance)};
    engine::events::fire(unit.step(), *token, variables);
    return delivered;
  });
  if (!result) return obstacle_.empty() ? Visit::delivered_another : Visit::blocked;
  last_result_ = *result;
  return letter != nullptr && next->key == letter->key ? Visit::delivered_it : Visit::delivered_another;
}

/// Nothing if an older letter has had its turn, so that this one needs another look.
std::optional<Postman::Attempt> Postman::start(const Letter& letter, Once* once) {
  const auto event = message_start(core_, letter.name);
  if (!event) return Attempt();
  const engine::Definition& definition = core_.catalog.by_id(event->definition_id);
  const std::string& process_key = definition.process->key;
  if (!letter.to.process_key.empty() && letter.to.process_key != process_key) return Attempt();
  const auto lock = lock_business_key(core_, letter.to.business_key);
  if (running_with(core_, process_key, letter.to.business_key)) return Attempt();

  const auto oldest = core_.mailbox.first(letter.name, letter.to.business_key, {}, core_.now(),
                                          [](const Letter& each) { return each.may_start; });
  if (!oldest && letter.key != 0) return Attempt();
  const Letter& next = oldest ? *oldest : letter;
  if (is_resting(next, core_.now())) return Attempt{.obstacle = behind(next)};
  obstacle_.clear();
  const engine::Key root = core_.keys.next();
  UnitOfWork unit(core_, root, {.is_new = true, .new_subscribers = &round_});
  const auto result = hand_over(unit, next, once, [&](Variables variables) {
    require_active(core_, definition);
    variables.insert(next.to.correlation.begin(), next.to.correlation.end());
    engine::elements::start_instance(unit.step(), root,
                                     {definition,
                                      {.business_key = next.to.business_key, .start_user = next.user},
                                      variables,
                                      {},
                                      definition.process->find(event->activity_id)});
    return MessageResult{.outcome = MessageResult::Outcome::started, .process_instance_id = std::to_string(root)};
  });
  if (result && next.key == letter.key) return Attempt{result};
  return obstacle_.empty() ? std::nullopt : std::optional(Attempt{.obstacle = obstacle_});
}

Postman::Attempt Postman::attempt(const Letter& letter, Once* once) {
  const auto is_gone = [&] {
    return letter.key != 0 && (letter.expires <= core_.now() || !core_.mailbox.has(letter.key));
  };
  while (!is_gone()) {
    if (const auto found = recipients(letter); !found.empty()) {
      const Visit visited = visit(found.front(), &letter, once, false);
      if (visited == Visit::delivered_it) return {last_result_};
      if (visited == Visit::blocked) return {.obstacle = obstacle_};
    } else if (auto started = letter.may_start ? start(letter, once) : Attempt()) {
      return std::move(*started);
    }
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

void Postman::serve(const std::vector<Ref>& subscribers, bool is_second_look) {
  // The executor goes on with a longer queue.
  constexpr int most = 1000;
  round_.insert(round_.end(), subscribers.begin(), subscribers.end());
  for (int deliveries = 0; !round_.empty() && deliveries < most;) {
    const Ref subscriber = round_.front();
    round_.pop_front();
    try {
      if (visit(subscriber, nullptr, nullptr, is_second_look) != Visit::delivered_another) continue;
      ++deliveries;
      round_.push_back(subscriber);
    } catch (const Error& error) {
      if (is_second_look) throw;
      // The caller's own step has committed, and the second look will do this.
      core_.log(LogLevel::warning,
                fmt::format("cannot bring execution {} its messages yet: {}", subscriber.id(), error.what()));
    }
  }
}

void attend_to_mail(Core& core) {
  constexpr std::size_t batch = 256;
  const auto run = [&](const std::function<void(Postman&)>& errand) {
    Postman postman(core);
    errand(postman);
    postman.serve({});
  };
  for (const Ref subscriber : core.mailbox.due_subscribers(core.now(), batch)) {
    run([&](Postman& postman) { postman.serve({subscriber}, true); });
  }
  std::vector<persistence::Work> writes;
  for (const Letter& letter : core.mailbox.due_letters(core.now(), batch)) {
    const Time forgotten = letter.expires + core.options.expired_message_retention;
    const bool is_expired = letter.expires <= core.now();
    Time due = is_expired ? forgotten : letter.expires;
    if (!is_expired) {
      run([&](Postman& postman) {
        if (!postman.attempt(letter).obstacle.empty()) due = std::min(due, core.now() + patience);
      });
    }
    writes.emplace_back([=, is_over = forgotten <= core.now()](Connection& connection) {
      if (is_over) return Mailbox::remove(connection, letter.key);
      Mailbox::put_off(connection, letter, due, is_expired);
    });
  }
  if (writes.empty()) return;
  core.database.write([&](Connection& connection) {
    for (const persistence::Work& write : writes) write(connection);
  });
}

}  // namespace sluice::runtime
