#pragma once

#include <set>
#include <vector>

#include "definitions/model/process.hpp"

namespace sluice::definitions {

/// Where tokens can still go. It searches the graph once for all tokens and flows, and once more for each join that is
/// on a cycle.
class Prospects {
 public:
  /// The nodes at which tokens stand. A token that waits at a join cannot come to that join again.
  explicit Prospects(std::set<const Node*> moving, std::set<const Node*> waiting = {})
      : moving_(std::move(moving)), waiting_(std::move(waiting)) {}

  /// True if one of them can come to a join along `flow` without passing that join first.
  bool may_come_by(const Flow& flow);

 private:
  void search(const Process& process, const Node* barrier);

  std::set<const Node*> moving_, waiting_;
  /// The latest search: by index, the nodes that it found, and the join that it did not pass, if any.
  std::vector<bool> found_;
  const Node* barrier_ = nullptr;
};

}  // namespace sluice::definitions
