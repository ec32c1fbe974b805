#include "runtime/jobs/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "engine/jobs.hpp"

namespace sluice::runtime {
namespace {

/// A worker follows its instance from job to job, ahead of those that wait, for at most this many.
constexpr int longest_streak = 32;
/// After a first crash, the jobs that were running share this much time to run alone. After a second, each has it
/// all.
constexpr std::chrono::milliseconds probation(2000);

/// It has shared the blame for a third crash, and the next one is put down to it whatever else runs.
bool must_run_alone(const persistence::JobRef& ref) { return ref.crashes >= engine::jobs::most_crashes; }

}  // namespace

void Dispatcher::open() {
  const std::lock_guard lock(mutex_);
  is_open_ = true;
}

void Dispatcher::close() {
  const std::lock_guard lock(mutex_);
  is_open_ = false;
  for (auto& [name, lane] : lanes_) lane = {.limit = lane.limit, .batch = lane.batch, .running = lane.running};
  for (auto& [root, waiting] : behind_) waiting.clear();
  rota_.clear();
  known_.clear();
  suspects_.clear();
}

bool Dispatcher::is_open() const {
  const std::lock_guard lock(mutex_);
  return is_open_;
}

bool Dispatcher::wait_until_idle(Duration patience) {
  std::unique_lock lock(mutex_);
  return idle_.wait_for(lock, patience, [&] { return slots_ == 0; });
}

Dispatcher::Lane* Dispatcher::find_lane(const std::string& name) {
  if (!is_open_) return nullptr;
  if (const auto found = lanes_.find(name); found != lanes_.end()) return &found->second;
  const auto* entry = handlers_.find(name);
  if (entry == nullptr && persistence::needs_handler(name)) return nullptr;
  Lane& lane = lanes_[name];
  lane.limit = (entry != nullptr ? entry->options.concurrency : std::nullopt).value_or(options_.handler_concurrency);
  // What one node has reserved, the others pass over for a moment, so it reserves no more than it can soon start.
  constexpr int most_read_ahead = 512;
  const int room = std::min(lane.limit, options_.max_threads);
  lane.batch = reserves_ ? std::min(2 * room, most_read_ahead) : most_read_ahead;
  return &lane;
}

bool Dispatcher::has_room(const Lane& lane) const {
  return lane.running < lane.limit && running_ < options_.max_threads;
}

std::shared_ptr<Slot> Dispatcher::take_slot(Lane& lane, const JobRef& ref, bool is_known) {
  ++lane.running;
  ++running_;
  ++slots_;
  if (ref.exclusive) behind_.try_emplace(ref.root);
  if (ref.crashes > 0) ++running_suspects_;
  return std::make_shared<Slot>(*this, lane, ref, is_known);
}

std::shared_ptr<Slot> Dispatcher::reserve(const std::string& name, const JobRef& ref, Slot* ending) {
  std::shared_ptr<Slot> slot;
  const std::lock_guard lock(mutex_);
  const int streak = ending != nullptr && ending->is_held_ ? ending->streak_ + 1 : 0;
  if (ending != nullptr) release(*ending);
  Lane* lane = find_lane(name);
  if (lane != nullptr && has_room(*lane) && ref.crashes == 0 && !(ref.exclusive && behind_.contains(ref.root))) {
    const bool takes_last_thread = running_ + 1 == options_.max_threads && !rota_.empty();
    const bool jumps_queue = !lane->waiting.empty() || lane->has_more || takes_last_thread;
    if (!jumps_queue || (streak > 0 && streak <= longest_streak)) {
      slot = take_slot(*lane, ref, false);
      slot->streak_ = streak;
    }
  }
  start_waiting();
  return slot;
}

void Dispatcher::enqueue(Lane& lane, const JobRef& ref) {
  if (!known_.insert(ref.job).second) return;
  ++lane.known;
  if (ref.crashes > 0) {
    suspects_.emplace_back(&lane, ref);
    most_suspects_ = std::max(most_suspects_, suspects_.size());
  } else if (!must_wait_its_turn(lane, ref)) {
    if (lane.waiting.empty()) rota_.push_back(&lane);
    lane.waiting.push_back(ref);
  }
}

bool Dispatcher::must_wait_its_turn(Lane& lane, const JobRef& ref) {
  const auto running = ref.exclusive ? behind_.find(ref.root) : behind_.end();
  if (running == behind_.end()) return false;
  running->second.emplace_back(&lane, ref);
  return true;
}

void Dispatcher::offer(const std::string& name, const JobRef& ref) {
  const std::lock_guard lock(mutex_);
  Lane* lane = find_lane(name);
  if (lane == nullptr) return;
  // Behind a backlog, it is read from the database in its turn.
  lane->has_more |= lane->waiting.size() >= 2 * lane->batch;
  if (!lane->has_more) enqueue(*lane, ref);
  start_waiting();
  if (ref.crashes > 0 || (lane->has_more && lane->waiting.empty())) want_more_();
}

std::size_t Dispatcher::demand(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const Lane* lane = find_lane(name);
  if (lane == nullptr || lane->waiting.size() > lane->batch / 2) return 0;
  // Without reservations, those that are known here are read again.
  return lane->batch + (reserves_ ? 0 : 2 * lane->known);
}

void Dispatcher::refill(const std::string& name, const std::vector<JobRef>& refs, bool has_more) {
  const std::lock_guard lock(mutex_);
  Lane* lane = find_lane(name);
  if (lane == nullptr) return;
  for (const JobRef& ref : refs) enqueue(*lane, ref);
  lane->has_more = has_more;
  start_waiting();
  if (has_more && lane->waiting.size() < lane->batch / 2) want_more_();
}

std::vector<std::string> Dispatcher::lanes_with_more() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, lane] : lanes_) {
    if (lane.has_more) names.push_back(name);
  }
  return names;
}

Dispatcher::Clock::time_point Dispatcher::pace() {
  const std::lock_guard lock(mutex_);
  start_waiting();
  return suspects_.empty() || next_suspect_ <= Clock::now() ? Clock::time_point::max() : next_suspect_;
}

void Dispatcher::start_suspect() {
  const auto now = Clock::now();
  if (suspects_.empty() || (running_suspects_ > 0 && now < next_suspect_)) return;
  const auto next = std::ranges::find_if(suspects_, [&](const Waiting& each) {
    return has_room(*each.first) && (running_suspects_ == 0 || !must_run_alone(each.second));
  });
  if (next == suspects_.end()) return;
  const auto [lane, ref] = *next;
  suspects_.erase(next);
  if (must_wait_its_turn(*lane, ref)) return start_suspect();
  const auto shares = ref.crashes > 1 ? 1 : std::max<std::int64_t>(2, static_cast<std::int64_t>(most_suspects_));
  next_suspect_ = now + (must_run_alone(ref) ? options_.handler_timeout : probation / shares) + Duration(1);
  if (suspects_.empty()) most_suspects_ = 0;
  start_(take_slot(*lane, ref, true));
  want_more_();
}

void Dispatcher::start_waiting() {
  start_suspect();
  for (std::size_t full = 0; full < rota_.size() && running_ < options_.max_threads;) {
    Lane& lane = *rota_.front();
    rota_.pop_front();
    if (has_room(lane)) {
      full = 0;
      const JobRef ref = lane.waiting.front();
      lane.waiting.pop_front();
      if (!must_wait_its_turn(lane, ref)) start_(take_slot(lane, ref, true));
      if (lane.has_more && (lane.waiting.size() == lane.batch / 4 || lane.waiting.empty())) want_more_();
    } else {
      ++full;
    }
    if (!lane.waiting.empty()) rota_.push_back(&lane);
  }
}

void Dispatcher::forget(Slot& slot) {
  if (std::exchange(slot.is_known_, false) && known_.erase(slot.ref.job) != 0) --slot.lane_.known;
}

void Dispatcher::stop_blocking(Slot& slot) {
  if (!std::exchange(slot.is_blocking_, false)) return;
  if (slot.ref.crashes > 0) --running_suspects_;
  if (!slot.ref.exclusive) return;
  auto waiting = std::move(behind_.extract(slot.ref.root).mapped());
  if (waiting.empty()) return;
  // The next one inherits the rest, so a wide instance costs each job the same.
  const auto [lane, ref] = waiting.front();
  waiting.pop_front();
  if (ref.crashes == 0 && has_room(*lane)) {
    start_(take_slot(*lane, ref, true));
    behind_[ref.root] = std::move(waiting);
    return;
  }
  waiting.emplace_front(lane, ref);
  for (const auto& [its_lane, its_ref] : waiting) {
    known_.erase(its_ref.job);
    --its_lane->known;
    enqueue(*its_lane, its_ref);
  }
}

void Dispatcher::release(Slot& slot) {
  if (!std::exchange(slot.is_held_, false)) return;
  forget(slot);
  --slot.lane_.running;
  --running_;
  stop_blocking(slot);
}

Slot::~Slot() {
  const std::lock_guard lock(dispatcher_.mutex_);
  if (is_held_) {
    dispatcher_.release(*this);
    dispatcher_.start_waiting();
  }
  if (--dispatcher_.slots_ == 0) dispatcher_.idle_.notify_all();
}

void Slot::claimed() {
  const std::lock_guard lock(dispatcher_.mutex_);
  dispatcher_.forget(*this);
}

void Slot::vacate() {
  const std::lock_guard lock(dispatcher_.mutex_);
  dispatcher_.release(*this);
  dispatcher_.start_waiting();
}

void Slot::abandon() {
  const std::lock_guard lock(dispatcher_.mutex_);
  dispatcher_.stop_blocking(*this);
  dispatcher_.start_waiting();
}

}  // namespace sluice::runtime
