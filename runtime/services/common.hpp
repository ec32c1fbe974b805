// What the services share.
#pragma once

#include <fmt/core.h>

#include <sluice/query.hpp>
#include <sluice/runtime.hpp>

#include "runtime/jobs/runner.hpp"
#include "runtime/step_batch.hpp"

namespace sluice::runtime {

class Once;

template <class Record>
Query<Record> make_query(Core& core, Page<Record> (persistence::Queries::*search)(const Criteria&)) {
  return Query<Record>([&core, search](const Criteria& criteria) { return (core.queries.*search)(criteria); });
}

/// What is looked for, and what to tell a caller who does not find it.
struct Noun {
  std::string_view name;
  std::string_view hint = "";
  bool is_in_instance = true;

  [[noreturn]] void not_found(const Id& id) const {
    throw NotFound(fmt::format("there is no {} with the id '{}'{}", name, printable(id, 100), hint));
  }

  engine::Ref parse(const Id& id) const {
    const auto ref = engine::Ref::parse(id);
    if (!ref) not_found(id);
    return *ref;
  }

  engine::Token& token(engine::Instance& instance, engine::Key key, const Id& id) const {
    engine::Token* found = key != 0 ? instance.find(key) : nullptr;
    if (found == nullptr || (is_in_instance && instance.root().role == engine::Role::standing)) not_found(id);
    return *found;
  }
};

constexpr Noun an_execution{"execution", "; an id is gone once its wait has been triggered or its instance has ended"};
constexpr Noun a_running_instance{"running process instance"};

/// Commits, and then runs the jobs that the caller should see done when it gets its answer. True if there were any.
inline bool finish(Core& core, UnitOfWork& unit, const std::function<void()>& inspect = nullptr) {
  return run_claims(core, unit.commit(inspect)).jobs > 0 || unit.had_mail();
}

/// The own token of a running process instance in this tree.
engine::Token& instance_in(engine::Instance& tree, const Id& id);
/// One step on a running process instance's own token.
void change_instance(Core& core, const Id& id, const std::function<void(engine::Step&, engine::Token&)>& change);

/// As for_each_root, for things that each have a `root`. Those of one root share a step, in their order.
template <class Item, class Change>
Misses for_each_in_trees(Core& core, const std::vector<Item>& items, Change change, IfBusy if_busy = IfBusy::wait,
                         const Rider& rider = nullptr, std::size_t batch_size = StepBatch::best_size) {
  std::map<engine::Key, std::vector<const Item*>> by_root;
  std::vector<engine::Key> roots;
  for (const Item& item : items) {
    by_root[item.root].push_back(&item);
    roots.push_back(item.root);
  }
  const auto change_all = [&](UnitOfWork& unit) {
    for (const Item* item : by_root.at(unit.instance().root_key())) change(unit.step(), *item);
  };
  return for_each_root(core, std::move(roots), change_all, if_busy, rider, batch_size);
}

/// For an answer from outside, which must be stored even if what follows it fails. `apply` is first asked to go on
/// within its step and then, if that fails, to leave the rest to a job.
void accept(Core& core, engine::Key root, const Trace& trace,
            const std::function<void(UnitOfWork&, bool goes_on)>& apply);

// These throw Conflict if it is suspended.
void require_active(engine::Instance& instance, const engine::Token& token);
void require_active(Core& core, const engine::Definition& definition);
void require_activity(const engine::Definition& definition, const std::string& activity_id);
/// From zero to 100 years.
void check_duration(std::string_view what, Duration duration);

/// Held from the look for a running instance with a business key until the start that depends on it has committed.
inline persistence::Locks::Guard lock_business_key(Core& core, const std::string& key) {
  return core.database.locks().acquire_named("business key", key);
}
std::optional<Id> running_with(Core& core, const std::string& process_key, const std::string& business_key);

inline engine::Ref cursor_of(const Id& text) {
  if (const auto ref = engine::Ref::parse(text)) return *ref;
  throw InvalidArgument(fmt::format("'{}' is not a cursor that an earlier call gave", printable(text, 100)));
}

/// For text that is stored and shown.
inline std::string checked(std::string_view what, std::string text, std::size_t longest = 4000) {
  if (text.size() > longest || !is_utf8(text) || text.contains('\0')) {
    throw InvalidArgument(fmt::format("{} must be at most {} bytes of UTF-8, with no NUL", what, longest));
  }
  return text;
}

/// For text that is also indexed. Two of these fit in an entry of a PostgreSQL index.
inline std::string checked_key(std::string_view what, std::string text) { return checked(what, std::move(text), 1024); }

template <class CallOptions>
UnitOfWork::Settings settings_of(const CallOptions& options) {
  return {.user = checked_key("a user", options.user), .trace = options.trace};
}

/// As `finish`, and answers with the token as it then stands.
TriggerResult finish_with(Core& core, UnitOfWork& unit, engine::Token& token, Once& once, bool held = false);

/// Disarms the start events of the versions that go and arms those of the versions that come, in a catalog's commit.
persistence::Catalog::Commit swap_starters(Core& core);

/// The armed start event for a message.
std::optional<EventSubscription> message_start(Core& core, const std::string& message);

/// Ends these running root instances, and forgets these finished ones.
void cancel_instances(Core& core, std::vector<engine::Key> roots, const std::string& reason);
void erase_instances(Core& core, const std::vector<engine::Key>& roots);

}  // namespace sluice::runtime
