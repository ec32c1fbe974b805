#include "persistence/postgresql/readers.hpp"

#include <fmt/core.h>

#include <sluice/error.hpp>
#include <utility>

namespace sluice::persistence::postgresql {

Turnstile::Pass::Pass(Turnstile& turnstile, Duration timeout, const char* refusal) : turnstile_(turnstile) {
  std::unique_lock lock(turnstile.mutex_);
  if (!turnstile.freed_.wait_for(lock, timeout, [&] { return turnstile.free_ > 0; })) throw Busy(refusal);
  --turnstile.free_;
}

Turnstile::Pass::~Pass() {
  const std::lock_guard lock(turnstile_.mutex_);
  ++turnstile_.free_;
  turnstile_.freed_.notify_one();
}

void Readers::use(const std::function<void(Session&)>& work) {
  const auto self = std::this_thread::get_id();
  std::unique_lock lock(mutex_);
  if (const auto own = in_use_.find(self); own != in_use_.end()) {
    Session& session = *own->second;
    lock.unlock();
    return work(session);
  }
  lock.unlock();
  const Turnstile::Pass pass(turnstile_, server_.lock_timeout, "every connection to the database is in use; try again");
  lock.lock();
  if (const std::int64_t losses = server_.losses; std::exchange(known_losses_, losses) != losses) idle_.clear();
  std::unique_ptr<Session> session;
  const auto give_back = [&](Readers* /*pool*/) {
    if (!lock) lock.lock();
    in_use_.erase(self);
    if (session && session->is_open()) idle_.push_back(std::move(session));
    lock.unlock();
  };
  const std::unique_ptr<Readers, decltype(give_back)> at_the_end(this, give_back);
  if (!idle_.empty()) {
    session = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  if (!session || !session->is_still_open()) {
    session = std::make_unique<Session>(server_, "sluice reader",
                                        "SET idle_session_timeout = 0; SET synchronous_commit = off;");
  }
  lock.lock();
  in_use_.emplace(self, session.get());
  lock.unlock();
  try {
    work(*session);
  } catch (const StartOver&) {
    // Only writes are started over. A read can deadlock too, with a statement that locks whole tables.
    throw Busy(fmt::format("a read of {} was ended to break a deadlock; try again", server_.name));
  }
}

}  // namespace sluice::persistence::postgresql
