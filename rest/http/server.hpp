#pragma once

#include <pthread.h>

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <sluice/listener.hpp>
#include <thread>

#include "rest/http/message.hpp"
#include "rest/http/protocol.hpp"

namespace sluice::rest::http {

struct Load {
  std::size_t connections = 0;
  std::size_t requests = 0;
  std::size_t long_polls = 0;
  std::int64_t turned_away = 0;
};

/// Accepts connections and gives each a thread, so that a request may block for as long as its step takes.
class Server {
 public:
  Server(Listener listener, const Limits& limits, Application application);
  /// Closes the port and idle connections, and waits for the requests in progress to be answered.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Ends long polls and refuses new ones. Other requests are still answered, each as its connection's last.
  void begin_stop() { capacity_.long_polls.close(); }
  Load load() const;

 private:
  struct Client;

  void accept_all(const Listener& listener);
  void admit(Descriptor socket);
  static void* run(void* client) noexcept;
  void serve(Descriptor socket, bool is_surplus);
  Refusal full() const;
  void leave();

  Capacity capacity_;
  std::shared_ptr<const TlsContext> tls_;
  Protocol protocol_;
  Descriptor stop_event_;

  mutable std::mutex mutex_;
  std::condition_variable all_left_;
  std::size_t connections_ = 0;
  /// Each thread joins the one that ended before it, so joining this one waits for them all.
  std::optional<pthread_t> last_ended_;

  std::thread acceptor_;
};

}  // namespace sluice::rest::http
