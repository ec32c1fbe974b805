#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <sluice/options.hpp>
#include <unordered_map>
#include <unordered_set>

#include "persistence/queue.hpp"
#include "runtime/handler_registry.hpp"

namespace sluice::runtime {

class Slot;

/// Decides which jobs this process runs, and when. A job is claimed only once it has a slot, so it starts at once, and
/// other nodes can take what this one has no room for.
class Dispatcher {
 public:
  using JobRef = persistence::JobRef;
  using Clock = std::chrono::steady_clock;

  /// `start` gets the slot of a job that has yet to be claimed. `want_more` says that a lane is running dry, or that
  /// `pace` has a new answer. Neither may block or call back. See Queue::reserve for `reserves`.
  Dispatcher(const ExecutorOptions& options, const HandlerRegistry& handlers, bool reserves,
             std::function<void(std::shared_ptr<Slot>)> start, std::function<void()> want_more)
      : options_(options),
        handlers_(handlers),
        reserves_(reserves),
        start_(std::move(start)),
        want_more_(std::move(want_more)) {}

  void open();
  /// Hands out no more slots, and forgets the jobs that wait for one.
  void close();
  bool is_open() const;
  /// False if some slot still exists after `patience`.
  bool wait_until_idle(Duration patience);

  /// A slot for a job that is being created, if it can start now and jumps no queue. `ending` is given up first.
  std::shared_ptr<Slot> reserve(const std::string& name, const JobRef& ref, Slot* ending);
  /// A ready job that got no slot.
  void offer(const std::string& name, const JobRef& ref);

  /// How many of a lane's due jobs to read for `refill`. Zero if it has enough, or this process cannot run them.
  std::size_t demand(const std::string& name);
  void refill(const std::string& name, const std::vector<JobRef>& refs, bool has_more);
  /// The lanes that must be refilled even if they seem to have nothing due, to learn that their backlog is gone.
  std::vector<std::string> lanes_with_more() const;
  /// Starts what may start by now, and says when to ask again.
  Clock::time_point pace();

 private:
  friend class Slot;

  struct Lane {
    int limit = 0;
    /// How many of its jobs are read ahead.
    std::size_t batch = 0;
    int running = 0;
    /// Its jobs in `known_`.
    std::size_t known = 0;
    std::deque<JobRef> waiting;
    /// The database has due jobs that are not known here.
    bool has_more = false;
  };
  using Waiting = std::pair<Lane*, JobRef>;

  Lane* find_lane(const std::string& name);
  bool has_room(const Lane& lane) const;
  void enqueue(Lane& lane, const JobRef& ref);
  bool must_wait_its_turn(Lane& lane, const JobRef& ref);
  std::shared_ptr<Slot> take_slot(Lane& lane, const JobRef& ref, bool is_known);
  void start_waiting();
  void start_suspect();
  void forget(Slot& slot);
  void stop_blocking(Slot& slot);
  void release(Slot& slot);

  const ExecutorOptions& options_;
  const HandlerRegistry& handlers_;
  bool reserves_;
  std::function<void(std::shared_ptr<Slot>)> start_;
  std::function<void()> want_more_;

  mutable std::mutex mutex_;
  std::condition_variable idle_;
  bool is_open_ = false;
  int running_ = 0;
  /// Also those that have given up their room and are still committing.
  int slots_ = 0;
  std::unordered_map<std::string, Lane> lanes_;
  /// The lanes in which jobs wait, in the order of their next turn.
  std::deque<Lane*> rota_;
  /// The jobs that wait here or are being claimed.
  std::unordered_set<engine::Key> known_;
  /// Each root with an exclusive job running, and the exclusive jobs that wait for it.
  std::unordered_map<engine::Key, std::list<Waiting>> behind_;

  // A job that was running when its process died may be what killed it, so these start one at a time.
  std::deque<Waiting> suspects_;
  int running_suspects_ = 0;
  Clock::time_point next_suspect_;
  std::size_t most_suspects_ = 0;
};

/// The room for one job to run, which is given back when this is destroyed.
class Slot {
 public:
  Slot(Dispatcher& dispatcher, Dispatcher::Lane& lane, const persistence::JobRef& ref, bool is_known)
      : ref(ref), dispatcher_(dispatcher), lane_(lane), is_known_(is_known) {}
  ~Slot();
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  const persistence::JobRef ref;

  /// The claim has been tried, so the job may be offered again.
  void claimed();
  /// The job is over though its handler has not returned. Its thread still counts, but no other job waits for it.
  void abandon();
  /// Gives the room back early. The executor still waits for the slot before it has stopped.
  void vacate();

 private:
  friend class Dispatcher;

  Dispatcher& dispatcher_;
  Dispatcher::Lane& lane_;
  bool is_known_;
  bool is_blocking_ = true;
  bool is_held_ = true;
  /// How many jobs in a row this worker has gone on with.
  int streak_ = 0;
};

}  // namespace sluice::runtime
