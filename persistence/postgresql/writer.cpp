#include "persistence/postgresql/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sluice/error.hpp>
#include <utility>

namespace sluice::persistence::postgresql {
namespace {

std::string array_of(const std::vector<std::int64_t>& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

}  // namespace

Writer::Writer(Server& server, Duration lease) : server_(server), lease_(lease) { connect(); }

Writer::~Writer() {
  try {
    // Closing would give up the locks too, but only after we have gone on, and would drop the last news.
    if (process_id_ != 0) commits_.write([](Connection&) {});
  } catch (const Error&) {
    process_id_ = 0;
  }
}

void Writer::connect() {
  session_.reset();
  process_id_ = 0;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [number, holder] : held_) holder.is_lost = true;
    has_lost_locks_ = !held_.empty();
    unwanted_.clear();
  }
  auto session = std::make_unique<Session>(
      server_, fmt::format("sluice writer {}", lease_.count()),
      fmt::format(
          "SET idle_session_timeout = {0}; SET idle_in_transaction_session_timeout = {0};"
          "SET plan_cache_mode = force_generic_plan;"
          "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
          lease_.count()));
  session->check_clock();
  process_id_ = PQbackendPID(session->handle());
  session_ = std::move(session);
}

Connection& Writer::begin() {
  if (!session_ || !session_->is_still_open()) connect();
  session_->blame(nullptr);
  if (wants_clock_.exchange(false)) session_->check_clock();
  session_->begin_when_needed();
  return *session_;
}

void Writer::settle() {
  session_->settle();
  // Some work has swallowed an error. COMMIT would now undo the transaction, and report no failure.
  if (PQtransactionStatus(session_->handle()) == PQTRANS_INERROR) {
    throw StorageError(fmt::format("database {}: an earlier error has undone the transaction", server_.name));
  }
}

void Writer::rollback() noexcept {
  if (session_) session_->rollback();
  // Their callers either make them again or are about to leave.
  const std::lock_guard lock(mutex_);
  wishes_.clear();
}

void Writer::commit() {
  Session& session = *session_;
  std::unique_lock lock(mutex_);
  const auto wishes = std::exchange(wishes_, {});
  const auto unwanted = std::exchange(unwanted_, {});
  const auto news = std::exchange(news_, {});
  lock.unlock();

  std::vector<std::int64_t> wanted;
  std::vector<std::int64_t> roots;
  for (const Wish* wish : wishes) {
    wanted.push_back(advisory_key(wish->number));
    if (wish->number != catalog_lock && wish->number < first_other_lock) roots.push_back(wish->number);
  }
  std::vector<bool> granted;
  std::unordered_map<std::int64_t, std::uint64_t> revisions;
  try {
    session.blame(nullptr);
    session.send_commit();
    if (!unwanted.empty()) {
      session.post("SELECT count(pg_advisory_unlock(n)) FROM unnest(CAST(?1 AS bigint[])) n", {array_of(unwanted)});
    }
    if (!wanted.empty()) {
      session.send_query("SELECT pg_try_advisory_lock(n) FROM unnest(CAST(?1 AS bigint[])) n", {array_of(wanted)},
                         [&](Row& row) { granted.push_back(row.flag()); });
    }
    // A statement of its own, so that it sees what the lock's last holder committed.
    if (!roots.empty()) {
      session.send_query(
          "SELECT n, (SELECT revision FROM execution WHERE root = n AND id = n) FROM unnest(CAST(?1 AS bigint[])) n",
          {array_of(roots)}, [&](Row& row) {
            const std::int64_t root = row.integer();
            revisions[root] = row.integer();
          });
    }
    // Outside the transaction, because NOTIFY makes commits wait for each other.
    for (const std::string& each : news) session.post("SELECT pg_notify(?1, ?2)", {std::string(channel), each});
    session.settle();
  } catch (const StartOver&) {
    session.close();
    throw Busy(fmt::format("the connection to {} was ended to break a deadlock", server_.name));
  } catch (...) {
    // There is no telling which locks it has now.
    session.close();
    throw;
  }
  lock.lock();
  for (std::size_t i = 0; i < wishes.size(); ++i) {
    Wish& wish = *wishes[i];
    if (!granted.at(i)) continue;
    wish.stamp = revisions[wish.number];
    held_.insert_or_assign(wish.number, wish.holder);
  }
}

void Writer::require_locks_of(std::thread::id thread) {
  const std::lock_guard lock(mutex_);
  bool has_any = false;
  for (const auto& [number, holder] : held_) {
    if (holder.is_lost && holder.thread == thread) {
      throw Busy(fmt::format("the connection to {} was lost during this step; try again", server_.name));
    }
    has_any |= holder.is_lost;
  }
  has_lost_locks_ = has_any;
}

void Writer::write(const Work& work, const Meanwhile& meanwhile) {
  const auto if_still_locked = [&, thread = std::this_thread::get_id()](Connection& connection) {
    if (has_lost_locks_) require_locks_of(thread);
    work(connection);
  };
  commits_.write(if_still_locked, meanwhile);
}

void Writer::try_lock(std::span<const std::int64_t> numbers, const Backend::Granted& granted) {
  // The round that this write is in answers them.
  std::vector<Wish> wishes;
  wishes.reserve(numbers.size());
  for (const std::int64_t number : numbers) wishes.push_back({number});
  const auto make_wishes = [&](Connection&) {
    const std::lock_guard lock(mutex_);
    for (Wish& wish : wishes) wishes_.push_back(&wish);
  };
  try {
    commits_.write(make_wishes);
  } catch (const StorageError& error) {
    // Asking for a lock stores nothing, so its outcome is never in doubt.
    throw Busy(error.what());
  }
  for (std::size_t place = 0; place < wishes.size(); ++place) {
    if (const auto stamp = wishes[place].stamp) {
      granted(place, *stamp);
    } else {
      const std::lock_guard lock(mutex_);
      refused_.insert(numbers[place]);
    }
  }
}

void Writer::unlock(std::int64_t number) noexcept {
  {
    const std::lock_guard lock(mutex_);
    if (held_.extract(number).mapped().is_lost) return;
    unwanted_.push_back(advisory_key(number));
    if (gathering_.contains(std::this_thread::get_id())) return;
  }
  commits_.nudge();
}

void Writer::announce(std::string news) {
  // NOTIFY takes less than 8,000 bytes.
  constexpr std::size_t longest = 7000;
  {
    const std::lock_guard lock(mutex_);
    if (news.size() > longest || !news_.insert(std::move(news)).second) return;
    if (gathering_.contains(std::this_thread::get_id())) return;
  }
  commits_.nudge();
}

void Writer::together(const std::function<void()>& work) {
  const auto end = [](Writer* writer) {
    {
      const std::lock_guard lock(writer->mutex_);
      writer->gathering_.erase(std::this_thread::get_id());
      if (writer->unwanted_.empty() && writer->news_.empty()) return;
    }
    writer->commits_.nudge();
  };
  const std::unique_ptr<Writer, decltype(end)> at_the_end(this, end);
  {
    const std::lock_guard lock(mutex_);
    gathering_.insert(std::this_thread::get_id());
  }
  work();
}

bool Writer::keep_alive() {
  const bool is_stuck = wants_clock_.exchange(true);
  commits_.nudge();
  const std::lock_guard lock(mutex_);
  const auto earlier = std::exchange(refused_earlier_, std::exchange(refused_, {}));
  return is_stuck ||
         std::ranges::any_of(earlier, [&](std::int64_t number) { return refused_earlier_.contains(number); });
}

void end_silent_writers(Connection& connection) {
  connection.execute(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
      " AND usename = current_user AND wait_event IN ('ClientRead', 'ClientWrite') AND state_change < clock_timestamp()"
      " - CAST(substring(application_name FROM '^sluice writer ([0-9]+)$') AS bigint) * interval '1 millisecond'");
}

}  // namespace sluice::persistence::postgresql
