#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <sluice/listener.hpp>
#include <stop_token>
#include <unordered_map>

namespace sluice::rest::http {

/// The requests that are waiting for something to happen. Each is told to end when its client hangs up or the server
/// begins to stop.
class LongPolls {
 public:
  class Entry {
   public:
    /// Throws a Refusal with 503 if there is no room, or the server is stopping.
    Entry(LongPolls& polls, int socket);
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    std::stop_token token() const { return source_.get_token(); }

   private:
    LongPolls& polls_;
    int socket_;
    std::stop_source source_;
  };

  explicit LongPolls(std::size_t most);

  /// Readable when there is work for `end_abandoned`.
  int hang_up_event() const { return watcher_.get(); }
  void end_abandoned();
  /// Ends all, and takes no more.
  void close();
  bool is_closed() const { return is_closed_; }
  std::size_t size() const;

 private:
  std::size_t most_;
  Descriptor watcher_;
  mutable std::mutex mutex_;
  std::unordered_map<int, std::stop_source> by_socket_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace sluice::rest::http
