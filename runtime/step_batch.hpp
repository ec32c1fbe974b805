// Steps on different roots that share commits.
#pragma once

#include <map>

#include "runtime/unit_of_work.hpp"

namespace sluice::runtime {

/// Makes what else is to be written with the steps of these roots.
using Rider = std::function<persistence::Work(const std::vector<engine::Key>& roots)>;

/// The steps of one commit. Their jobs are left to the executor, and they must run no handler.
class StepBatch {
 public:
  static constexpr std::size_t best_size = 128;
  explicit StepBatch(Core& core) : core_(core) {}

  /// If `change` or what follows from it throws, the batch is as it was.
  void add(engine::Key root, UnitOfWork::Settings settings, persistence::Locks::Guard lock,
           const std::function<void(UnitOfWork&)>& change);
  std::size_t size() const { return units_.size(); }
  /// Leaves it empty, even if it throws.
  void commit(const Rider& rider = nullptr) {
    write(rider, nullptr);
    publish();
  }

  // The two halves of `commit`. While the first runs, `meanwhile` may publish the steps before, and add the next.

  void write(const Rider& rider, const persistence::Meanwhile& meanwhile);
  /// Gives up the locks of the steps that are written, and hands out their jobs.
  void publish();

 private:
  Core& core_;
  std::list<UnitOfWork> units_, written_;
  bool has_changed_ = false;
};

enum class IfBusy : std::uint8_t { wait, skip };

/// The roots that were left as they were.
struct Misses {
  std::vector<engine::Key> skipped;
  std::map<engine::Key, std::exception_ptr> failed;

  void throw_first() const {
    if (!failed.empty()) std::rethrow_exception(failed.begin()->second);
  }
};

/// Runs `change` on each root, in batches, each of which is prepared while the one before it is written. It must run
/// no handler, and change no other tree. A root that is busy or fails holds up no other. One that is named several
/// times takes up as many places in its batch.
[[nodiscard]] Misses for_each_root(Core& core, std::vector<engine::Key> roots,
                                   const std::function<void(UnitOfWork&)>& change, IfBusy if_busy = IfBusy::wait,
                                   const Rider& rider = nullptr, std::size_t batch_size = StepBatch::best_size);

}  // namespace sluice::runtime
