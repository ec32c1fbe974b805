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

Details read_sub_process(const Reader& reader, Node& node) {
  node.details = SubProcess{reader.flag("triggeredByEvent", false), reader.xml.name == "transaction"};
  if (node.as<SubProcess>()->is_for_events) node.type = "eventSubProcess";
  read_scope(reader, node);
  return node.details;
}

Details read_complex_gateway(const Reader& reader, Node& /*node*/) {
  reader.warning("a complex gateway runs as an exclusive gateway, as in Flowable");
  return ExclusiveGateway{};
}

Details refuse(const Reader& reader, Node& /*node*/) {
  reader.error(fmt::format("<{}> is not supported", reader.xml.name));
  for (const xml::Element& child : reader.xml.children) child.read = true;
  return PassThrough{};
}

enum class Family : std::uint8_t { activity, other };

struct NodeKind {
  std::string_view element;
  Family family;
  Details (*read)(const Reader&, Node&);
  /// Its name in history, where that is not the element's.
  std::string_view type = element;
};

constexpr NodeKind node_kinds[] = {
    {"startEvent", Family::other, read_start_event},
    {"boundaryEvent", Family::other, read_boundary_event},
    {"intermediateCatchEvent", Family::other, read_catch_event},
    {"intermediateThrowEvent", Family::other, read_throw_event, "throwEvent"},
    {"endEvent", Family::other, read_throw_event},
    {"exclusiveGateway", Family::other, plain<ExclusiveGateway>},
    {"complexGateway", Family::other, read_complex_gateway, "exclusiveGateway"},
    {"parallelGateway", Family::other, plain<ParallelGateway>},
    {"inclusiveGateway", Family::other, plain<InclusiveGateway>},
    {"eventBasedGateway", Family::other, plain<EventGateway>, "eventGateway"},
    {"task", Family::activity, plain<PassThrough>},
    {"manualTask", Family::activity, plain<PassThrough>},
    {"userTask", Family::activity, read_user_task},
    {"receiveTask", Family::activity, read_receive_task},
    {"serviceTask", Family::activity, read_service_task},
    {"sendTask", Family::activity, read_service_task},
    {"businessRuleTask", Family::activity, read_service_task},
    {"scriptTask", Family::activity, read_script_task},
    {"callActivity", Family::activity, read_call_activity},
    {"subProcess", Family::activity, read_sub_process},
    {"transaction", Family::activity, read_sub_process},
    {"adHocSubProcess", Family::activity, refuse},
};

const NodeKind* kind_of(const xml::Element& element) {
  const auto* kind = std::ranges::find(node_kinds, element.name, &NodeKind::element);
  return element.space == xml::Space::bpmn && kind != std::end(node_kinds) ? kind : nullptr;
}

void read_exception_mappings(const Reader& reader, Node& node) {
  for (const xml::Element* element : reader.xml.extensions("mapException")) {
    const std::string& name = element->text;
    const std::string type = name.substr(name.find_last_of(".:$") + 1);
    const bool is_base = type == "Throwable" || type == "Exception" || type == "RuntimeException";
    const bool takes_all = is_base && reader.inside(*element).flag("includeChildExceptions", false);
    if (element->attribute("errorCode").empty()) reader.inside(*element).error("<mapException> needs an errorCode");
    if (!type.empty() && !is_base &&
        (element->attribute("includeChildExceptions") == "true" || element->has_attribute("rootCause"))) {
      reader.inside(*element).warning(
          fmt::format("<mapException> matches only an exception whose own type is named {}", type));
    }
    node.exception_mappings.push_back({element->attribute("errorCode"), takes_all ? "" : type});
  }
  std::ranges::stable_partition(node.exception_mappings, [](const auto& mapping) { return !mapping.type.empty(); });
}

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

}  // namespace

bool is_flow_node(const xml::Element& element) { return kind_of(element) != nullptr; }

void read_node(const Reader& reader, Node& node) {
  const NodeKind& kind = *kind_of(reader.xml);
  node.type = kind.type;
  read_job_settings(reader, node);
  node.listeners = read_listeners(reader, "executionListener", {"start", "end"});
  read_parameters(reader, node);
  node.gives_result = reader.extension_flag("processResult");
  reader.file.process->has_result_step |= node.gives_result;
  if (kind.family == Family::activity) {
    node.skip = reader.extension_expression("skipExpression");
    // Camunda sets up each instance's job on the loop's own element.
    const xml::Element* each = reader.xml.child("multiInstanceLoopCharacteristics");
    Node inner;
    if (each != nullptr) read_job_settings(reader.inside(*each), inner);
    node.loop = read_loop(reader);
    if (node.loop) node.loop->leaves_async = inner.async_leave;
    if (inner.async) node.exclusive = inner.exclusive;
    if (inner.retry_cycle) node.retry_cycle = inner.retry_cycle;
    node.async |= inner.async;
    node.is_for_compensation = reader.flag("isForCompensation", false);
    read_exception_mappings(reader, node);
  }
  node.details = kind.read(reader, node);
  reader.refuse_the_rest();
}

}  // namespace sluice::definitions::parser
