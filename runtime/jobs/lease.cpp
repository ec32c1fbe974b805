#include "runtime/jobs/lease.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "runtime/core.hpp"
#include "runtime/jobs/recovery.hpp"

namespace sluice::runtime {

engine::Key Lease::node() {
  if (const engine::Key known = node_) return known;
  const std::lock_guard lock(mutex_);
  if (node_ == 0) {
    join();
    if (!is_ending_) thread_ = std::thread([this] { run(); });
  }
  return node_;
}

void Lease::join() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const engine::Key key = core_.keys.next();
  core_.nodes.add(key, fmt::format("{}:{}", host.data(), ::getpid()), core_.options.executor.lease);
  node_ = key;
  is_published_ = handlers_.empty();
}

void Lease::publish() {
  if (is_published_) return;
  core_.nodes.set_handlers(node_, handlers_);
  is_published_ = true;
}

void Lease::advertise(const std::function<std::vector<std::string>()>& current) {
  const std::lock_guard lock(mutex_);
  auto handlers = current();
  if (handlers == handlers_) return;
  handlers_ = std::move(handlers);
  is_published_ = false;
  try {
    publish();
  } catch (const StorageError& error) {
    core_.log(LogLevel::warning, fmt::format("cannot publish this node's handlers yet: {}", error.what()));
  }
}

bool Lease::beat() {
  const auto [is_alive, has_work] = core_.nodes.renew(node_, core_.options.executor.lease);
  if (!is_alive) {
    core_.log(LogLevel::warning, "this process was held up for longer than its lease, and has lost its jobs");
    core_.claims.interrupt_all(Interruption::lease_lost);
    join();
  }
  publish();
  return has_work;
}

void Lease::run() {
  // Recovery takes instances' locks, and a wait for one must not hold up the heartbeat.
  const auto is_recovering = std::make_shared<std::atomic<bool>>(false);
  bool is_failing = false;
  bool may_have_lost_jobs = true;
  using Clock = std::chrono::steady_clock;
  const Duration lease = core_.options.executor.lease;
  Duration pause = lease / 4;
  Clock::time_point last_beat = Clock::now();
  Time last_stored = core_.database.now();
  Clock::time_point grace_ends;
  std::unique_lock lock(mutex_);
  while (!is_ending_) {
    if (may_have_lost_jobs && !is_recovering->exchange(true)) {
      core_.workers.submit([this, is_recovering] {
        recover_lost_jobs(core_, node_);
        *is_recovering = false;
      });
    }
    if (ending_.wait_for(lock, pause, [this] { return is_ending_; })) break;
    pause = lease / 4;
    try {
      may_have_lost_jobs = beat();
      is_failing = false;
      // What held this beat up may have held up everyone's, so the others get a whole lease to catch up. This one may
      // have stored a time that has already passed. A jump of the clock, which leases run by, has the same effects.
      const auto now = Clock::now();
      const Time stored = core_.database.now();
      const bool has_jumped = std::chrono::abs(stored - std::exchange(last_stored, stored)) > lease / 2;
      if (now - std::exchange(last_beat, now) > lease / 2 || has_jumped) {
        grace_ends = now + lease;
        pause = {};
      }
      may_have_lost_jobs &= now >= grace_ends;
    } catch (const std::exception& error) {
      may_have_lost_jobs = false;
      if (!std::exchange(is_failing, true))
        core_.log(LogLevel::error, fmt::format("cannot renew the lease: {}", error.what()));
    }
  }
}

void Lease::stop_heartbeat() {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  ending_.notify_one();
  std::thread heartbeat = std::move(thread_);
  lock.unlock();
  if (heartbeat.joinable()) heartbeat.join();
}

void Lease::leave() {
  try {
    if (node_ != 0) core_.nodes.remove(node_);
  } catch (const StorageError& error) {
    core_.log(LogLevel::warning, fmt::format("cannot give up the lease, which will run out: {}", error.what()));
  }
}

}  // namespace sluice::runtime
