#pragma once

#include <atomic>
#include <mutex>
#include <sluice/time.hpp>
#include <string>

#include "engine/state/key.hpp"

namespace sluice::runtime {

class Core;

/// Wakes the executors and long polls of other nodes, where the database can carry news. Polls make up for lost news.
class Peers {
 public:
  explicit Peers(Core& core);

  /// Needed once this node has an executor or a caller who waits.
  void listen();
  void stop();

  /// There is a job that this node will not start at once.
  void tell_of_job(Time due);
  void tell_of_external_job(const std::string& lane);
  void tell_of_step(engine::Key root);
  /// Steps are too many to tell of unless somebody waits for an instance. This asks for a few seconds of them.
  void ask_for_steps();

 private:
  void hear(std::string_view news);
  void tell(const std::string& news);

  Core& core_;
  bool has_peers_;
  std::once_flag listening_;
  std::atomic<Time> steps_wanted_until_;
  std::atomic<Time> last_asked_;
  Time last_woken_;
};

}  // namespace sluice::runtime
