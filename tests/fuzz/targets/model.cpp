// A BPMN file. The loader throws nothing, and what it accepts has the shape that the interpreter relies on, and runs.
#include <algorithm>

#include "definitions/load.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"
#include "targets/walk.hpp"

namespace sluice::fuzz {
namespace {

using namespace definitions;

void check_id(const std::string& id) { require(!id.empty() && is_utf8(id) && !id.contains('\0'), "an id is text", id); }

void check_event(const Node& node) {
  if (const auto* boundary = node.as<BoundaryEvent>()) {
    require(boundary->activity != nullptr && boundary->activity->scope == node.scope,
            "a boundary event stands beside its activity", node.id);
    const auto* compensate = node.event_as<Compensate>();
    require(compensate == nullptr || compensate->handler != nullptr, "compensation has a handler", node.id);
  }
  if (const auto* link = node.event_as<Link>(); link != nullptr && node.is<ThrowEvent>()) {
    require(link->target != nullptr && link->target->scope == node.scope, "a link is caught in its scope", node.id);
  }
}

void check_node(const Process& process, const Node& node) {
  check_id(node.id);
  require(&process.nodes.at(node.index) == &node && node.process == &process, "a node knows its place", node.id);
  require(node.scope == nullptr || process.find(node.id) == &node, "a stored id finds its node", node.id);
  if (node.is<ProcessScope>() || node.is<SubProcess>()) {
    require(node.start != nullptr && node.start->scope == &node, "a scope has a start event", node.id);
  }
  for (const auto& [name, value] : node.data_objects) check_value(value);
  check_event(node);
}

void check_flow(const Process& process, const Flow& flow) {
  check_id(flow.id);
  require(process.flows_by_id.at(flow.id) == &flow, "a stored id finds its flow", flow.id);
  require(flow.source->scope == flow.target->scope, "a flow stays in its scope", flow.id);
  require(
      std::ranges::count(flow.source->outgoing, &flow) == 1 && std::ranges::count(flow.target->incoming, &flow) == 1,
      "both ends know a flow", flow.id);
}

}  // namespace

void fuzz_model(std::string_view input) {
  const Model model = load("input.bpmn", input);
  check_problems(model.problems);
  if (has_errors(model.problems)) return;
  require(!model.processes.empty(), "a model without errors has a process");
  for (const auto& process : model.processes) {
    require(process->graph != nullptr, "a process has its graph");
    for (const Node& node : process->nodes) check_node(*process, node);
    for (const Flow& flow : process->flows) check_flow(*process, flow);
    walk(process);
  }
}

}  // namespace sluice::fuzz
