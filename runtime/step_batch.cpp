#include "runtime/step_batch.hpp"

#include <algorithm>
#include <ranges>

namespace sluice::runtime {
namespace {

using engine::Key;
using persistence::Locks;

std::multimap<Key, std::unique_ptr<engine::Token>> read_trees_ahead(Core& core, const std::vector<Key>& roots) {
  if (roots.size() < 2) return {};
  try {
    return core.reader.read_ahead(roots);
  } catch (const Error&) {
    // A damaged tree must fail alone, as it does when its own step reads it.
    return {};
  }
}

/// A root counts as often as it is named, but is in only one batch.
std::deque<std::vector<Key>> batches_of(std::vector<Key> roots, std::size_t size) {
  std::ranges::sort(roots);
  std::deque<std::vector<Key>> batches;
  std::size_t taken = size;
  for (const auto same : roots | std::views::chunk_by(std::ranges::equal_to())) {
    if (taken + same.size() > size) {
      batches.emplace_back();
      taken = 0;
    }
    batches.back().push_back(same.front());
    taken += same.size();
  }
  return batches;
}

}  // namespace

void StepBatch::add(Key root, UnitOfWork::Settings settings, Locks::Guard lock,
                    const std::function<void(UnitOfWork&)>& change) {
  settings.runs_jobs = false;
  std::list<UnitOfWork> added;
  UnitOfWork& unit = added.emplace_back(core_, root, std::move(settings), std::move(lock));
  change(unit);
  has_changed_ |= unit.prepare() || !unit.extras_.empty();
  units_.splice(units_.end(), added);
}

void StepBatch::write(const Rider& rider, const persistence::Meanwhile& meanwhile) {
  std::list<UnitOfWork> units = std::exchange(units_, {});
  if (std::exchange(has_changed_, false)) {
    std::vector<Key> roots;
    for (UnitOfWork& unit : units) roots.push_back(unit.instance().root_key());
    const persistence::Work extra = rider ? rider(roots) : nullptr;
    const auto write_all = [&](persistence::Connection& connection) {
      for (UnitOfWork& unit : units) unit.write(connection);
      if (extra) extra(connection);
    };
    core_.database.write(write_all, meanwhile);
  } else if (meanwhile) {
    meanwhile();
  }
  written_.splice(written_.end(), units);
}

void StepBatch::publish() {
  std::list<UnitOfWork> units = std::exchange(written_, {});
  if (units.empty()) return;
  ClaimList claims;
  std::vector<UnitOfWork::Subscriber> left_to_the_executor;
  core_.database.backend().together([&] {
    for (UnitOfWork& unit : units) unit.publish(claims, left_to_the_executor);
  });
  units.front().hand_out(std::move(claims));
}

Misses for_each_root(Core& core, std::vector<Key> roots, const std::function<void(UnitOfWork&)>& change, IfBusy if_busy,
                     const Rider& rider, std::size_t batch_size) {
  Misses misses;
  StepBatch batch(core);
  std::multimap<Key, std::unique_ptr<engine::Token>> read_ahead;
  const auto add = [&](Key root, std::optional<Locks::Guard> lock) {
    try {
      batch.add(root, {}, lock ? std::move(*lock) : core.database.locks().acquire(root), [&](UnitOfWork& unit) {
        while (auto entry = read_ahead.extract(root)) unit.instance().preload(std::move(entry.mapped()));
        change(unit);
      });
    } catch (const Error&) {
      misses.failed.emplace(root, std::current_exception());
    }
  };

  auto unlocked = batches_of(std::move(roots), batch_size);
  std::vector<Key> busy;
  std::vector<Key> locked;
  std::vector<Locks::Guard> locks;
  const auto lock_next = [&] {
    locks.clear();
    if (unlocked.empty()) return;
    locks = core.database.locks().try_acquire_all(unlocked.front());
    locked = locks | std::views::transform(&Locks::Guard::number) | std::ranges::to<std::vector>();
    std::ranges::set_difference(unlocked.front(), locked, std::back_inserter(busy));
    unlocked.pop_front();
  };
  // Locking comes last, since on PostgreSQL it waits for the write.
  std::exception_ptr failure;
  const auto go_on = [&] {
    try {
      batch.publish();
      read_ahead = read_trees_ahead(core, locked);
      for (auto&& [root, lock] : std::views::zip(locked, locks)) add(root, std::move(lock));
      lock_next();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  for (lock_next(); !failure && !(locks.empty() && unlocked.empty());) batch.write(rider, go_on);
  batch.publish();
  if (failure) std::rethrow_exception(failure);
  batch.commit(rider);
  if (if_busy == IfBusy::skip) misses.skipped.swap(busy);
  for (const Key root : busy) {
    add(root, std::nullopt);
    batch.commit(rider);
  }
  return misses;
}

}  // namespace sluice::runtime
