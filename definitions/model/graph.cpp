#include "definitions/model/graph.hpp"

#include <boost/graph/strong_components.hpp>

#include "definitions/model/analysis.hpp"

namespace sluice::definitions {

namespace {

/// Unlike `leading_to`, it is quick when it finds most of a large graph.
std::vector<bool> upstream_of(std::size_t target, const Graph::Edges& edges) {
  std::vector<bool> found(boost::num_vertices(edges));
  for (std::vector open{target}; !open.empty();) {
    const std::size_t vertex = open.back();
    open.pop_back();
    if (found[vertex]) continue;
    found[vertex] = true;
    for (const auto edge : boost::make_iterator_range(boost::in_edges(vertex, edges)))
      open.push_back(boost::source(edge, edges));
  }
  return found;
}

void mark_upstream(Process& process, const Graph& graph) {
  for (Node& node : process.nodes) {
    auto* gateway = std::get_if<InclusiveGateway>(&node.details);
    if (gateway == nullptr || node.incoming.size() < 2) continue;
    process.has_inclusive_join = true;
    gateway->upstream = upstream_of(node.index, graph.edges);
  }
}

void mark_cycles(Graph& graph) {
  const Graph::Edges& edges = graph.edges;
  graph.component.resize(boost::num_vertices(edges));
  graph.is_on_cycle.resize(boost::num_vertices(edges));
  boost::strong_components(
      edges, boost::make_iterator_property_map(graph.component.begin(), boost::get(boost::vertex_index, edges)));
  for (const auto edge : boost::make_iterator_range(boost::edges(edges))) {
    const std::size_t source = boost::source(edge, edges);
    if (graph.component[source] == graph.component[boost::target(edge, edges)]) graph.is_on_cycle[source] = true;
  }
}

}  // namespace

void build_graph(Process& process) {
  auto graph = std::make_shared<Graph>(process.nodes.size());
  const auto link = [&](const Node* from, const Node* to, const Flow* flow = nullptr) {
    if (from != nullptr && to != nullptr) boost::add_edge(from->index, to->index, flow, graph->edges);
  };
  for (const Flow& flow : process.flows) link(flow.source, flow.target, &flow);
  for (const Node& node : process.nodes) {
    if (const auto* jump = node.event_as<Link>()) link(&node, jump->target);
  }
  // An inclusive join waits only for what can come along flows.
  mark_upstream(process, *graph);

  std::vector<std::size_t> waits;
  for (const Node& node : process.nodes) {
    if (node.is<StartEvent>() || node.is_event_sub_process()) link(node.scope, &node);
    for (const Node* boundary : node.boundaries) link(&node, boundary);
    if (const auto* compensate = node.event_as<Compensate>()) link(&node, compensate->handler);
    const bool is_starter = node.is<StartEvent>() && node.scope == &process.root();
    process.takes_messages |= node.event_as<Message>() != nullptr && !is_starter;
    if (node.triggerable) waits.push_back(node.index);
  }
  const auto blocks = [&](std::size_t at) { return is_other_wait(process.nodes[at]); };
  for (const std::size_t vertex : graph->leading_to(waits, blocks))
    process.nodes[vertex].leads_to_trigger = !blocks(vertex);
  const auto renames = [&](std::size_t at) {
    return blocks(at) || process.nodes[at].loop || process.nodes[at].is<SubProcess>();
  };
  std::erase_if(waits, renames);
  for (const std::size_t vertex : graph->leading_to(waits, renames))
    process.nodes[vertex].keeps_id_to_trigger = !renames(vertex);
  mark_cycles(*graph);
  process.graph = std::move(graph);
}

bool is_next_wait(const Node& from, const Node& wait) {
  if (from.triggerable || is_other_wait(from)) return &from == &wait;
  const Process& process = *wait.process;
  const auto blocks = [&](std::size_t at) {
    return at != wait.index && (process.nodes[at].triggerable || is_other_wait(process.nodes[at]));
  };
  return from.process == &process && process.graph->leading_to({wait.index}, blocks).contains(from.index);
}

}  // namespace sluice::definitions
