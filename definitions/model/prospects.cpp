#include "definitions/model/prospects.hpp"

#include "definitions/model/graph.hpp"

namespace sluice::definitions {

bool Prospects::may_come_by(const Flow& flow) {
  const Process& process = *flow.target->process;
  const Node* barrier = process.graph->is_on_cycle[flow.target->index] ? flow.target : nullptr;
  if (found_.empty() || barrier != barrier_) search(process, barrier);
  return found_[flow.source->index];
}

void Prospects::search(const Process& process, const Node* barrier) {
  barrier_ = barrier;
  found_.assign(process.nodes.size(), false);
  std::vector<std::size_t> open;
  const auto visit = [&](std::size_t vertex) {
    if (!found_[vertex]) open.push_back(vertex);
    found_[vertex] = true;
  };
  // During a migration, a token may still stand in the other definition.
  for (const Node* node : moving_) {
    if (node->process == &process) visit(node->index);
  }
  for (const Node* node : waiting_) {
    if (node->process == &process && node != barrier) visit(node->index);
  }
  while (!open.empty()) {
    const std::size_t vertex = open.back();
    open.pop_back();
    for (const std::size_t next : boost::make_iterator_range(boost::adjacent_vertices(vertex, process.graph->edges))) {
      if (barrier == nullptr || next != barrier->index) visit(next);
    }
  }
}

}  // namespace sluice::definitions
