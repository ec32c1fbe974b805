#include "definitions/model/graph.hpp"

#include "definitions/model/analysis.hpp"

namespace sluice::definitions {

void build_graph(Process& process) {
  auto graph = std::make_shared<Graph>(process.nodes.size());
  for (const Flow& flow : process.flows) boost::add_edge(flow.source->index, flow.target->index, &flow, graph->edges);
  std::vector<std::size_t> waits;
  for (const Node& node : process.nodes) {
    if (node.is<StartEvent>()) boost::add_edge(node.scope->index, node.index, nullptr, graph->edges);
    if (node.triggerable) waits.push_back(node.index);
  }
  for (const std::size_t vertex : graph->leading_to(waits, [](std::size_t) { return false; })) {
    process.nodes[vertex].leads_to_trigger = true;
  }
  process.graph = std::move(graph);
}

bool is_next_wait(const Node& from, const Node& wait) {
  if (from.triggerable) return &from == &wait;
  const Process& process = *wait.process;
  const auto is_other_wait = [&](std::size_t at) { return at != wait.index && process.nodes[at].triggerable; };
  return from.process == &process && process.graph->leading_to({wait.index}, is_other_wait).contains(from.index);
}

}  // namespace sluice::definitions
