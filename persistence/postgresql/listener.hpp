#pragma once

#include <thread>

#include "persistence/database/backend.hpp"
#include "persistence/postgresql/writer.hpp"

namespace sluice::persistence::postgresql {

/// Passes on the news of other nodes, from a connection and a thread of its own, and reconnects by itself.
class Listener {
 public:
  Listener(Server& server, const Writer& own_writer, Backend::Listener tell);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

 private:
  void run();
  void listen();
  /// False once it is time to stop.
  bool wait(int socket, int milliseconds) const;

  Server& server_;
  const Writer& own_writer_;
  Backend::Listener tell_;
  int stop_event_;
  std::thread thread_;
};

}  // namespace sluice::persistence::postgresql
