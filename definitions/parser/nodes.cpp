// The list of flow nodes, and what they all have in common.
#include <fmt/core.h>

#include <algorithm>

#include "definitions/parser/parser.hpp"
#include "definitions/time/schedule.hpp"

namespace sluice::definitions::parser {
namespace {

template <class Kind>
Details plain(const Reader& /*reader*/, Node& /*node*/) {
  return Kind{};
}

struct NodeKind {
  std::string_view element;
  Details (*read)(const Reader&, Node&);
  /// Its name in history, where that is not the element's.
  std::string_view type = element;
};

constexpr NodeKind node_kinds[] = {
    {"startEvent", read_start_event},
    {"endEvent", plain<EndEvent>},
    {"intermediateThrowEvent", plain<PassThrough>, "throwEvent"},
    {"task", plain<PassThrough>},
    {"manualTask", plain<PassThrough>},
    {"userTask", read_user_task},
    {"receiveTask", read_receive_task},
    {"serviceTask", read_service_task},
    {"exclusiveGateway", plain<ExclusiveGateway>},
    {"parallelGateway", plain<ParallelGateway>},
};

void read_job_settings(const Reader& reader, Node& node) {
  const auto either = [&](std::string_view ours, std::string_view camunda) {
    const bool first = reader.extension_flag(ours);
    return reader.extension_flag(camunda) || first;
  };
  node.async = either("async", "asyncBefore");
  node.async_leave = either("asyncLeave", "asyncAfter");
  node.exclusive = reader.extension_flag("exclusive", true);
  node.exclusive_leave = reader.extension_flag("asyncLeaveExclusive", node.exclusive);
  for (const xml::Element* element : reader.xml.extensions("failedJobRetryTimeCycle")) {
    const Reader cycle = reader.inside(*element);
    node.retry_cycle = cycle.compile(element->name, element->text);
    try {
      if (node.retry_cycle && node.retry_cycle.is_literal()) retry_cycle(element->text, 1, Time());
    } catch (const InvalidArgument& problem) {
      cycle.error(fmt::format("{}: {}", element->name, problem.what()));
    }
  }
}

void check_exclusive_gateway(const Node& node, const auto& error, const auto& warning) {
  if (node.outgoing.empty()) return error("an exclusive gateway needs an outgoing flow");
  if (node.outgoing.size() == 1 && node.outgoing[0]->condition) {
    error("an exclusive gateway's only outgoing flow must not have a condition");
  } else if (node.default_flow != nullptr && node.default_flow->condition) {
    error(fmt::format("its default flow '{}' must not have a condition", node.default_flow->id));
  }
  const auto open = std::ranges::find_if(
      node.outgoing, [&](const Flow* flow) { return !flow->condition && !flow->skip && flow != node.default_flow; });
  if (open != node.outgoing.end() && open + 1 != node.outgoing.end()) {
    warning(
        fmt::format("'{}' has no condition and is not the default, so no flow after it is ever taken", (*open)->id));
  }
}

}  // namespace

bool read_node(const Reader& reader, Node& node) {
  const auto* kind = std::ranges::find(node_kinds, reader.xml.name, &NodeKind::element);
  if (kind == std::end(node_kinds)) return false;
  node.type = kind->type;
  read_job_settings(reader, node);
  node.skip = reader.extension_expression("skipExpression");
  node.listeners = read_listeners(reader, "executionListener", {"start", "end"});
  node.details = kind->read(reader, node);
  reader.refuse_the_rest();
  return true;
}

void check_flows(File& file, const Node& node) {
  const auto reporter = [&](Problem::Severity severity) {
    return [&, severity](std::string message) { file.report(severity, node.line, node.id, std::move(message)); };
  };
  const auto error = reporter(Problem::Severity::error);
  const auto warning = reporter(Problem::Severity::warning);
  if (node.is<ExclusiveGateway>()) check_exclusive_gateway(node, error, warning);
  if (node.is<EndEvent>() && !node.outgoing.empty()) error("an end event must not have an outgoing flow");
  if (node.is<ParallelGateway>() &&
      std::ranges::any_of(node.outgoing, [](const Flow* flow) { return static_cast<bool>(flow->condition); })) {
    warning("a parallel gateway takes all of its flows, whatever their conditions");
  }
}

Details read_start_event(const Reader& reader, Node& /*node*/) {
  if (!reader.xml.extension("formKey").empty()) reader.file.process->has_start_form = true;
  return StartEvent{reader.xml.extension("initiator")};
}

}  // namespace sluice::definitions::parser
