// What a node's flows and neighbours must be like.
#include <fmt/core.h>

#include <algorithm>

#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

bool is_transaction(const Node* node) {
  const auto* sub_process = node != nullptr ? node->as<SubProcess>() : nullptr;
  return sub_process != nullptr && sub_process->is_transaction;
}

bool is_activity(const Node& node) { return !node.type.ends_with("Event") && !node.type.ends_with("Gateway"); }

class Rules {
 public:
  Rules(File& file, const Node& node) : file_(file), node_(node) {}

  void operator()(const auto& /*no rule*/) const {}

  void operator()(const ExclusiveGateway& /*gateway*/) const {
    const auto& flows = node_.outgoing;
    if (flows.empty()) return error("an exclusive gateway needs an outgoing flow");
    if (flows.size() == 1 && flows[0]->condition) {
      error("an exclusive gateway's only outgoing flow must not have a condition");
    } else if (node_.default_flow != nullptr && node_.default_flow->condition) {
      error(fmt::format("its default flow '{}' must not have a condition", node_.default_flow->id));
    }
    const auto open = std::ranges::find_if(
        flows, [&](const Flow* flow) { return !flow->condition && !flow->skip && flow != node_.default_flow; });
    if (open != flows.end() && open + 1 != flows.end()) {
      warning(
          fmt::format("'{}' has no condition and is not the default, so no flow after it is ever taken", (*open)->id));
    }
  }

  void operator()(const ParallelGateway& /*gateway*/) const {
    if (std::ranges::any_of(node_.outgoing, [](const Flow* flow) { return static_cast<bool>(flow->condition); })) {
      warning("a parallel gateway takes all of its flows, whatever their conditions");
    }
  }

  void operator()(const EventGateway& /*gateway*/) const {
    for (const Flow* flow : node_.outgoing) {
      const Node& target = *flow->target;
      if (target.is<CatchEvent>() || (target.is<ReceiveTask>() && !target.loop)) continue;
      error(
          fmt::format("'{}' follows an event-based gateway, so it must be a catch event or a receive task", target.id));
    }
  }

  void operator()(const SubProcess& sub_process) const {
    if (sub_process.is_for_events && !(node_.incoming.empty() && node_.outgoing.empty() && !node_.loop)) {
      error("an event sub-process must have no sequence flows of its own, and must not loop");
    }
  }

  void operator()(const BoundaryEvent& boundary) const {
    if (!node_.incoming.empty()) error("a boundary event must not have an incoming flow");
    if (boundary.activity == nullptr) return;
    if (!is_activity(*boundary.activity))
      error(fmt::format("'{}' is no activity to attach it to", boundary.activity->id));
    if (node_.event_as<Cancel>() != nullptr && !is_transaction(boundary.activity)) {
      error("a cancel boundary event must be attached to a transaction");
    }
  }

  void operator()(const ThrowEvent& event) const {
    if (event.is_end && !node_.outgoing.empty())
      warning("an end event should have no outgoing flow; a token takes it, as in Flowable");
    if (node_.event_as<Cancel>() != nullptr && !is_transaction(node_.scope)) {
      error("a cancel end event must stand in a transaction");
    }
  }

 private:
  void error(const std::string& message) const {
    file_.report(Problem::Severity::error, node_.line, node_.id, message);
  }
  void warning(const std::string& message) const {
    file_.report(Problem::Severity::warning, node_.line, node_.id, message);
  }

  File& file_;
  const Node& node_;
};

}  // namespace

void check_links(File& file, const Node& node) { std::visit(Rules(file, node), node.details); }

void check_references(File& file, const Process& process) {
  for (const Node& node : process.nodes) {
    const auto* compensate = node.event_as<Compensate>();
    if (compensate == nullptr || compensate->activity.empty() || process.find(compensate->activity) != nullptr)
      continue;
    file.report(Problem::Severity::error, node.line, node.id,
                fmt::format("activityRef '{}' is not an activity of this process", compensate->activity));
  }
}

}  // namespace sluice::definitions::parser
