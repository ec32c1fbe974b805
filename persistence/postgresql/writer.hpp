#pragma once

#include <set>
#include <thread>
#include <unordered_map>

#include "persistence/database/backend.hpp"
#include "persistence/database/group_commit.hpp"
#include "persistence/postgresql/session.hpp"

namespace sluice::persistence::postgresql {

/// The channel of LISTEN and NOTIFY.
constexpr const char* channel = "sluice";

/// A node's one connection that writes. It also holds all of the node's advisory locks, so a node that has lost its
/// locks has lost the means to commit what it did under them.
///
/// A round is two round trips, however many callers share it: the statements, and then COMMIT with the errands, which
/// are the locks to give up and to take and the news to tell.
class Writer final : private Transactions {
 public:
  /// The server ends the connection, and with it the locks, once it has been silent for `lease`.
  Writer(Server& server, Duration lease);
  ~Writer() override;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  void write(const Work& work, const Meanwhile& meanwhile = nullptr);
  /// In one round, however many they are. An instance's stamp is its revision.
  void try_lock(std::span<const std::int64_t> numbers, const Backend::Granted& granted);
  void unlock(std::int64_t number) noexcept;
  void announce(std::string news);
  void together(const std::function<void()>& work);

  /// Call it several times in each lease. True if the server, or another node, seems to be stuck.
  bool keep_alive();
  /// The server's process for this connection, by which its news can be told from that of others.
  int process_id() const { return process_id_; }

 private:
  struct Holder {
    std::thread::id thread = std::this_thread::get_id();
    /// The connection on which it was taken has ended.
    bool is_lost = false;
  };
  struct Wish {
    std::int64_t number;
    Holder holder;
    std::optional<std::uint64_t> stamp;
  };

  Connection& begin() override;
  void blame(std::exception_ptr* error) override { session_->blame(error); }
  void settle() override;
  void commit() override;
  void rollback() noexcept override;

  void connect();
  void require_locks_of(std::thread::id thread);

  Server& server_;
  Duration lease_;
  std::unique_ptr<Session> session_;
  std::atomic<int> process_id_ = 0;
  std::atomic<bool> wants_clock_ = false;
  std::atomic<bool> has_lost_locks_ = false;

  std::mutex mutex_;
  std::unordered_map<std::int64_t, Holder> held_;
  std::vector<Wish*> wishes_;
  std::vector<std::int64_t> unwanted_;
  std::set<std::string> news_;
  /// The threads within `together`, which ask for a round only at its end.
  std::set<std::thread::id> gathering_;
  /// The locks that were refused since the last `keep_alive`, and in the span before.
  std::set<std::int64_t> refused_, refused_earlier_;
  GroupCommit commits_{*this};
};

/// Ends the writers of nodes that have been silent for their lease. The server's own timeouts do that too, except for
/// one that stopped in the middle of a round.
void end_silent_writers(Connection& connection);

}  // namespace sluice::persistence::postgresql
