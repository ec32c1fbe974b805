#include "persistence/database/locks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/state/key.hpp"
#include "persistence/database/poll.hpp"

namespace sluice::persistence {
namespace {

using Clock = std::chrono::steady_clock;

// Above every key, each hash of a business key has a range of bytes, and each start locks one of them.
constexpr std::int64_t starts_base = first_other_lock;
constexpr std::int64_t starts_range = std::int64_t{1} << 24U;

// Above those, each hash of a name has one byte.
constexpr std::int64_t names_base = std::int64_t{1} << 62U;

std::int64_t first_byte_of(std::string_view business_key) {
  return starts_base + (std::int64_t{static_cast<std::uint32_t>(engine::stable_hash(business_key))} * starts_range);
}

[[noreturn]] void throw_busy(std::int64_t number) {
  throw Busy(number == Locks::catalog || number >= starts_base
                 ? "another call is taking too long; try again"
                 : fmt::format("process instance {} is still busy with another step; try again", number));
}

}  // namespace

Locks::Guard::~Guard() {
  if (locks_ == nullptr) return;
  if (is_shared_) locks_->backend_.unlock(number_);
  locks_->release(number_);
}

bool Locks::Guard::try_share() {
  const auto stamp = locks_->backend_.try_lock(number_);
  stamp_ = stamp.value_or(0);
  return is_shared_ = stamp.has_value();
}

void Locks::Guard::share() {
  if (!is_shared_ && !poll_until(Clock::now() + locks_->timeout_, [&] { return try_share(); })) throw_busy(number_);
}

Locks::Guard Locks::acquire_new(std::int64_t number) {
  const auto self = std::this_thread::get_id();
  std::unique_lock lock(mutex_);
  const auto [found, is_free] = held_.try_emplace(number, Entry{self});
  if (is_free) return {*this, number};
  Entry& entry = found->second;
  if (entry.owner == self) {
    if (number >= names_base) throw ReentrantCall("a handler cannot use the key of the call that it runs in");
    throw ReentrantCall(
        fmt::format("a synchronous handler cannot call the engine to change its own instance ({}); set "
                    "variables through its Task, or make the task async",
                    number));
  }
  Waiter waiter;
  const auto place = entry.waiters.insert(entry.waiters.end(), &waiter);
  if (waiter.woken.wait_for(lock, timeout_, [&] { return entry.owner == self; })) return {*this, number};
  entry.waiters.erase(place);
  throw_busy(number);
}

Locks::Guard Locks::acquire(std::int64_t number) {
  Guard guard = acquire_new(number);
  guard.share();
  return guard;
}

std::optional<Locks::Guard> Locks::try_acquire(std::int64_t number) {
  if (!try_hold(number)) return std::nullopt;
  Guard guard(*this, number);
  return guard.try_share() ? std::optional(std::move(guard)) : std::nullopt;
}

std::vector<Locks::Guard> Locks::try_acquire_all(std::span<const std::int64_t> numbers) {
  std::vector<Guard> candidates;
  std::vector<std::int64_t> wanted;
  for (const std::int64_t number : numbers) {
    if (!try_hold(number)) continue;
    candidates.push_back({*this, number});
    wanted.push_back(number);
  }
  std::vector<Guard> guards;
  if (wanted.empty()) return guards;
  backend_.try_lock_all(wanted, [&](std::size_t place, std::uint64_t stamp) {
    candidates[place].stamp_ = stamp;
    candidates[place].is_shared_ = true;
    guards.push_back(std::move(candidates[place]));
  });
  return guards;
}

bool Locks::try_hold(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  return held_.try_emplace(number, Entry{std::this_thread::get_id()}).second;
}

void Locks::release(std::int64_t number) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(number);
  Entry& entry = found->second;
  if (entry.waiters.empty()) {
    held_.erase(found);
    return;
  }
  Waiter& next = *entry.waiters.front();
  entry.waiters.pop_front();
  entry.owner = next.thread;
  next.woken.notify_one();
}

bool Locks::is_held_by_this_thread(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(number);
  return found != held_.end() && found->second.owner == std::this_thread::get_id();
}

bool Locks::this_thread_holds_any() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(held_, [](const auto& each) { return each.second.owner == std::this_thread::get_id(); });
}

std::int64_t Locks::number_of(std::string_view kind, std::string_view name) {
  return names_base +
         static_cast<std::int64_t>(engine::stable_hash(name, engine::stable_hash(kind)) % (names_base / 2));
}

Locks::Guard Locks::announce_start(std::string_view business_key, std::int64_t root) {
  return acquire(first_byte_of(business_key) + (root % starts_range));
}

void Locks::await_starts(std::string_view business_key) {
  const std::int64_t first = first_byte_of(business_key);
  const bool are_over = poll_until(Clock::now() + timeout_, [&] {
    const std::int64_t byte = backend_.find_locked(first, starts_range);
    return byte < 0 || is_held_by_this_thread(byte);
  });
  if (!are_over) throw_busy(first);
}

}  // namespace sluice::persistence
