#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <boost/range/iterator_range.hpp>
#include <unordered_set>
#include <vector>

#include "definitions/model/process.hpp"

namespace sluice::definitions {

/// Every way in which a token can get from one node to another. A vertex is a node's index. An edge holds its
/// sequence flow, or null where there is none, as from a scope to its start event or an activity to its boundary event.
struct Graph {
  using Edges = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, boost::no_property, const Flow*>;
  explicit Graph(std::size_t vertices) : edges(vertices) {}

  Edges edges;
  /// By vertex, the number of its strongly connected component, and whether a path leads back to it.
  std::vector<std::size_t> component;
  std::vector<bool> is_on_cycle;

  /// The vertices from which one of `targets` can be reached, those included. The search does not go on from a vertex
  /// for which `stop` is true. It costs only as much as it finds.
  template <class Stop>
  std::unordered_set<std::size_t> leading_to(std::vector<std::size_t> targets, Stop stop) const {
    std::unordered_set<std::size_t> found(targets.begin(), targets.end());
    while (!targets.empty()) {
      const std::size_t vertex = targets.back();
      targets.pop_back();
      if (stop(vertex)) continue;
      for (const auto edge : boost::make_iterator_range(boost::in_edges(vertex, edges))) {
        if (found.insert(boost::source(edge, edges)).second) targets.push_back(boost::source(edge, edges));
      }
    }
    return found;
  }
};

}  // namespace sluice::definitions
