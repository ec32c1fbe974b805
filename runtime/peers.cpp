#include "runtime/peers.hpp"

#include <fmt/core.h>

#include "runtime/core.hpp"

namespace sluice::runtime {

using namespace std::chrono_literals;

namespace {

/// For pacing, which a jump of the clock must not upset.
Time steady_now() { return Time(std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch())); }

}  // namespace

// News is "job MILLISECONDS", "steps", a topic's lane or an instance's root.

Peers::Peers(Core& core) : core_(core), has_peers_(core.database.backend().is_remote()) {}

void Peers::listen() {
  if (!has_peers_) return;
  std::call_once(listening_, [&] { core_.database.backend().listen([this](std::string_view news) { hear(news); }); });
}

void Peers::stop() { core_.database.backend().listen(nullptr); }

void Peers::tell(const std::string& news) { core_.database.backend().announce(news); }

void Peers::tell_of_job(Time due) {
  if (!has_peers_) return;
  // Polls find a later one in time.
  const Duration delay = std::max(due - core_.now(), Duration());
  if (delay < 2s) tell(fmt::format("job {}", delay.count() + 1));
}

void Peers::tell_of_external_job(const std::string& lane) {
  if (has_peers_) tell(lane);
}

void Peers::tell_of_step(engine::Key root) {
  if (has_peers_ && steps_wanted_until_.load() > steady_now()) tell(std::to_string(root));
}

void Peers::ask_for_steps() {
  if (!has_peers_) return;
  listen();
  const Time now = steady_now();
  if (now - last_asked_.load() < 2s) return;
  last_asked_ = now;
  tell("steps");
}

void Peers::hear(std::string_view news) {
  if (news.empty()) {
    core_.scheduler.wake();
  } else if (news == "steps") {
    steps_wanted_until_ = steady_now() + 10s;
  } else if (news.starts_with("job ")) {
    // A backlog elsewhere sends news with every commit, which must not become a scan each.
    const Time now = steady_now();
    const Duration delay(engine::parse_key(news.substr(4)).value_or(1) - 1);
    if (delay == Duration() && last_woken_ <= now) last_woken_ = std::max(now, last_woken_ + 5ms);
    core_.scheduler.wake_at(core_.now() + std::max(delay, last_woken_ - now));
  } else if (persistence::is_for_workers(news)) {
    core_.waiters.wake_one(std::string(news));
  } else {
    core_.waiters.wake_all(std::string(news));
  }
}

}  // namespace sluice::runtime
