#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/dominator_tree.hpp>

#include "definitions/model/analysis.hpp"
#include "definitions/model/graph.hpp"

namespace sluice::definitions {
namespace {

using Warn = std::function<void(const Node&, std::string)>;
using Vertices = std::unordered_set<std::size_t>;

const std::size_t no_vertex = boost::graph_traits<Graph::Edges>::null_vertex();

/// The immediate dominator of each vertex. The process itself, and whatever it does not reach, has none.
std::vector<std::size_t> dominators_of(const Graph::Edges& edges) {
  std::vector<std::size_t> dominators(boost::num_vertices(edges), no_vertex);
  // This overload needs the numbers of unreached vertices to be out of range, which the short one does not see to.
  std::vector<std::size_t> numbers(dominators.size(), no_vertex);
  std::vector<std::size_t> parents(dominators.size(), no_vertex);
  std::vector<std::size_t> by_number(dominators.size(), no_vertex);
  const auto index = boost::get(boost::vertex_index, edges);
  const auto map = [&](auto& values) { return boost::make_iterator_property_map(values.begin(), index); };
  boost::lengauer_tarjan_dominator_tree(edges, 0, index, map(numbers), map(parents), by_number, map(dominators));
  return dominators;
}

/// What is inside a sub-process or a called process is given the benefit of the doubt.
bool waits(const Node& node) {
  return node.triggerable || is_other_wait(node) || node.is<BoundaryEvent>() || node.is<SubProcess>();
}

bool chooses(const Node& node) {
  if (node.is<ParallelGateway>()) return false;
  return std::ranges::any_of(node.outgoing, [](const Flow* flow) { return static_cast<bool>(flow->condition); });
}

void find_endless_cycles(const Process& process, const Warn& warn) {
  const auto& edges = process.graph->edges;
  const auto& component = process.graph->component;
  struct Cycle {
    const Node* first = nullptr;
    bool can_stop = false;
  };
  std::vector<Cycle> cycles(component.size());
  for (const Node& node : process.nodes) {
    Cycle& cycle = cycles[component[node.index]];
    cycle.can_stop |= waits(node);
    for (const auto edge : boost::make_iterator_range(boost::out_edges(node.index, edges))) {
      if (component[boost::target(edge, edges)] != component[node.index]) {
        cycle.can_stop |= edges[edge] == nullptr || chooses(node);
      } else if (cycle.first == nullptr) {
        cycle.first = &node;
      }
    }
  }
  for (const Cycle& cycle : cycles) {
    if (cycle.first != nullptr && !cycle.can_stop) {
      warn(*cycle.first, "is on a cycle with no wait and no exit, so a token that enters it never stops");
    }
  }
}

/// An exclusive split between a join and its dominator with a branch that cannot reach one of the join's flows.
/// The search is quadratic, so it gives up once it has looked at `budget` flows.
void check_join(const Process& process, const Node& join, std::size_t dominator, std::int64_t& budget,
                const Warn& warn) {
  const auto before = [&](std::vector<std::size_t> sources) {
    return process.graph->leading_to(std::move(sources), [&](std::size_t at) {
      budget -= 1 + std::ssize(process.nodes[at].incoming);
      return at == dominator || at == join.index;
    });
  };
  std::vector<std::size_t> sources;
  sources.reserve(join.incoming.size());
  for (const Flow* flow : join.incoming) sources.push_back(flow->source->index);
  const Vertices region = before(sources);

  for (const Flow* needed : join.incoming) {
    if (budget < 0) return;
    const Vertices feeding = before({needed->source->index});
    for (const std::size_t vertex : feeding) {
      const Node& split = process.nodes[vertex];
      if (!split.is<ExclusiveGateway>()) continue;
      budget -= std::ssize(split.outgoing);
      for (const Flow* branch : split.outgoing) {
        const bool direct = branch->target == &join;
        if (direct ? branch == needed : feeding.contains(branch->target->index)) continue;
        // A branch of the dominator that leaves altogether sends no token to the join, so none waits there.
        if (vertex == dominator && !direct && !region.contains(branch->target->index)) continue;
        warn(join, fmt::format("this parallel join may wait for ever: when the exclusive gateway '{}' takes '{}', no "
                               "token arrives on '{}'",
                               split.id, branch->id, needed->id));
        return;
      }
    }
  }
}

}  // namespace

void find_warnings(const Process& process, const Warn& warn) {
  const auto dominators = dominators_of(process.graph->edges);
  std::int64_t budget = 20'000 + 20 * (std::ssize(process.nodes) + std::ssize(process.flows));
  for (const Node& node : process.nodes) {
    if (node.scope == nullptr) continue;
    if (dominators[node.index] == no_vertex) {
      const bool is_scope_reached = node.scope->scope == nullptr || dominators[node.scope->index] != no_vertex;
      if (is_scope_reached) warn(node, "cannot be reached from a start event");
    } else if (node.is<ParallelGateway>() && node.incoming.size() > 1 && budget > 0) {
      check_join(process, node, dominators[node.index], budget, warn);
    }
  }
  find_endless_cycles(process, warn);
}

}  // namespace sluice::definitions
