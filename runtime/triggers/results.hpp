#pragma once

#include <map>
#include <set>
#include <thread>

#include "runtime/triggers/requests.hpp"

namespace sluice::runtime::triggers {

/// Returns once the request is settled, or at the timeout.
void await_result(Core& core, StartRequest& request, Duration timeout, const std::stop_token& stop);

/// Calls those who want to be told of a result, on one thread.
class ResultCallbacks {
 public:
  explicit ResultCallbacks(Core& core) : core_(core) {}
  ~ResultCallbacks() { close(); }

  void add(const StartRequest& request, Submitter::Callback done);
  /// Drops those that are left.
  void close();

 private:
  struct Pending {
    StartRequest request;
    Submitter::Callback done;
    std::optional<Waiters::Place> place;
  };
  void note(std::int64_t number);
  void run(const std::stop_token& stop);
  void look_at(std::int64_t number);

  Core& core_;
  /// No place is made or given up under it, since Waiters calls `note` under its own.
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::atomic<std::int64_t> last_number_ = 0;
  std::map<std::int64_t, std::shared_ptr<Pending>> pending_;
  std::set<std::int64_t> with_news_;
  bool is_closed_ = false;
  std::jthread thread_;
};

}  // namespace sluice::runtime::triggers
