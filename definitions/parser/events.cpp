#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "definitions/parser/parser.hpp"
#include "definitions/time/schedule.hpp"

namespace sluice::definitions::parser {
namespace {

constexpr std::string_view suffix = "EventDefinition";

/// Roughly what it takes to read an element.
std::size_t size_of(const xml::Element& element) {
  std::size_t size = element.name.size() + element.text.size();
  for (const xml::Attribute& attribute : element.attributes) size += attribute.name.size() + attribute.value.size();
  for (const xml::Element& child : element.children) size += sizeof(child) + size_of(child);
  return size;
}

const xml::Element* find_declared(const Reader& reader, const std::string& kind) {
  const std::string& reference = reader.xml.attribute(kind + "Ref");
  auto found = reader.file.declared.find(reference);
  if (found == reader.file.declared.end()) found = reader.file.declared.find(local_part(reference));
  if (found == reader.file.declared.end() || found->second->name != kind) return nullptr;
  // What describes a declaration is not read.
  std::size_t size = 0;
  for (const xml::Attribute& attribute : found->second->attributes) size += 1 + attribute.value.size();
  reader.file.repeat(size, reader.xml);
  return found->second;
}

/// Of a message or signal.
Expression read_name(const Reader& reader, const std::string& kind) {
  const std::string& reference = reader.xml.attribute(kind + "Ref");
  if (Expression computed = reader.extension_expression(kind + "Expression"); computed && reference.empty())
    return computed;
  const xml::Element* declared = find_declared(reader, kind);
  if (declared == nullptr) {
    reader.error(reference.empty() ? fmt::format("this event needs a {0}Ref that names a <{0}>", kind)
                                   : fmt::format("{0}Ref '{1}' names no <{0}> in this file", kind, reference));
    return {};
  }
  const std::string& name = declared->attribute("name");
  return reader.compile(kind + " name", name.empty() ? declared->attribute("id") : name);
}

EventDefinition read_timer(const Reader& reader) {
  Timer timer{.zone = reader.extension_expression("timeZone")};
  for (const char* name : {"timeDuration", "timeCycle", "timeDate"}) {
    const xml::Element* element = reader.xml.child(name);
    if (element == nullptr || element->text.empty()) continue;
    timer.value = reader.inside(*element).compile(name, element->text);
    timer.is_cycle = element->name == "timeCycle";
    timer.end_date = reader.inside(*element).extension_expression("endDate");
  }
  if (!timer.value) reader.error("a timer needs a timeDate, timeDuration or timeCycle");
  if (!reader.xml.extension("businessCalendarName").empty()) reader.error("businessCalendarName is not supported");
  try {
    if (timer.zone && timer.zone.is_literal()) check_zone(timer.zone.source());
    // From the end of time, there are no years to search for a firing.
    if (timer.value && timer.value.is_literal() && timer.is_cycle)
      first_firing(timer.value.source(), parse_time("9999"), "UTC");
    if (timer.value && timer.value.is_literal() && !timer.is_cycle) due_time(timer.value.source(), Time(), "UTC");
  } catch (const InvalidArgument& problem) {
    reader.error(fmt::format("timer: {}", problem.what()));
  }
  return timer;
}

EventDefinition read_signal(const Reader& reader) {
  const xml::Element* declared = find_declared(reader, "signal");
  return Signal{read_name(reader, "signal"), declared != nullptr && declared->extension("scope") == "processInstance",
                reader.extension_flag("async")};
}

EventDefinition read_fault(const Reader& reader) {
  const std::string kind = reader.xml.name.substr(0, reader.xml.name.size() - suffix.size());
  Fault fault{.kind = kind == "error" ? Fault::Kind::error : Fault::Kind::escalation,
              .code = reader.xml.attribute(kind + "Ref"),
              .reference = fault.code,
              .code_variable = reader.xml.extension(kind + "CodeVariable"),
              .message_variable = reader.xml.extension("errorMessageVariable")};
  if (const xml::Element* declared = find_declared(reader, kind)) fault.code = declared->attribute(kind + "Code");
  if (fault.code_variable.empty()) fault.code_variable = reader.xml.extension("errorVariableName");
  fault.variable_reach =
      reach_of(reader.extension_flag("errorVariableLocalScope"), reader.extension_flag("errorVariableTransient"));
  return fault;
}

EventDefinition read_conditional(const Reader& reader) {
  Conditional conditional{reader.condition("condition")};
  if (!conditional.condition) reader.error("a conditional event needs a <condition>");
  Process& process = *reader.file.process;
  process.conditions += conditional.condition.source();
  process.watches_all |= conditional.condition.may_read_any_variable();
  return conditional;
}

/// Camunda always waits for compensation, and Flowable never does.
bool is_from_camunda(const File& file) { return file.root.attribute("exporter").starts_with("Camunda"); }

struct DefinitionKind {
  std::string_view name;
  EventDefinition (*read)(const Reader&);
};

constexpr DefinitionKind definition_kinds[] = {
    {"timer", read_timer},
    {"message", [](const Reader& reader) -> EventDefinition { return read_message(reader); }},
    {"signal", read_signal},
    {"error", read_fault},
    {"escalation", read_fault},
    {"conditional", read_conditional},
    {"link", [](const Reader& reader) -> EventDefinition { return Link{reader.xml.attribute("name")}; }},
    {"cancel", [](const Reader&) -> EventDefinition { return Cancel{}; }},
    {"terminate",
     [](const Reader& reader) -> EventDefinition {
       return Terminate{reader.extension_flag("terminateAll"), reader.extension_flag("terminateMultiInstance")};
     }},
    {"compensate",
     [](const Reader& reader) -> EventDefinition {
       return Compensate{local_part(reader.xml.attribute("activityRef")),
                         reader.flag("waitForCompletion", is_from_camunda(reader.file))};
     }},
};

/// `allowed` has the kinds that this event may be, with "none" if it may be plain.
void read_definition(const Reader& reader, Node& node, std::string_view place,
                     std::initializer_list<std::string_view> allowed) {
  std::vector<const xml::Element*> found;
  for (const xml::Element& child : reader.xml.children) {
    if (child.space != xml::Space::bpmn || !child.name.ends_with(suffix)) continue;
    child.read = true;
    found.push_back(&child);
  }
  for (const xml::Element* reference : reader.xml.all("eventDefinitionRef")) {
    const auto shared = reader.file.declared.find(local_part(reference->text));
    if (shared == reader.file.declared.end() || !shared->second->name.ends_with(suffix)) {
      return reader.error(
          fmt::format("eventDefinitionRef '{}' names no event definition in this file", reference->text));
    }
    reader.file.repeat(size_of(*shared->second), reader.xml);
    found.push_back(shared->second);
  }
  if (found.size() > 1)
    return reader.error("an event with several definitions is not supported; draw one event for each");
  const std::string kind = found.empty() ? "none" : found[0]->name.substr(0, found[0]->name.size() - suffix.size());
  if (!std::ranges::contains(allowed, kind)) {
    return reader.error(
        fmt::format("{} cannot be of the kind '{}'; it may be: {}", place, kind, fmt::join(allowed, ", ")));
  }
  if (found.empty()) return;
  node.event = std::ranges::find(definition_kinds, kind, &DefinitionKind::name)->read(reader.inside(*found[0]));
  read_in_and_out(reader, node);
  reader.inside(*found[0]).warn_of_strays();
  // Camunda puts a signal's payload inside its definition, and calls it <in>.
  node.out.append_range(read_mappings(reader.inside(*found[0]), "in"));
}

bool always_interrupts(const Node& node) {
  const auto* fault = node.event_as<Fault>();
  return (fault != nullptr && fault->kind == Fault::Kind::error) || node.event_as<Cancel>() != nullptr;
}

void read_associations(File& file, const xml::Element& parent) {
  for (const xml::Element& child : parent.children) {
    if (child.space != xml::Space::bpmn) continue;
    read_associations(file, child);
    if (child.name != "association") continue;
    const std::string source = local_part(child.attribute("sourceRef"));
    const std::string target = local_part(child.attribute("targetRef"));
    file.associations.emplace(source, target);
    file.associations.emplace(target, source);
  }
}

}  // namespace

void read_declarations(File& file) {
  for (const char* kind : {"message", "signal", "error", "escalation"}) {
    for (const xml::Element* element : file.root.all(kind)) file.declared.emplace(element->attribute("id"), element);
  }
  for (const xml::Element& child : file.root.children) {
    if (child.space == xml::Space::bpmn && child.name.ends_with(suffix))
      file.declared.emplace(child.attribute("id"), &child);
  }
  read_associations(file, file.root);
}

Message read_message(const Reader& reader) { return {read_name(reader, "message")}; }

Details read_start_event(const Reader& reader, Node& node) {
  const auto* sub_process = node.scope->as<SubProcess>();
  if (sub_process == nullptr) {
    read_definition(reader, node, "a process's start event", {"none", "message", "timer", "signal"});
    if (!reader.xml.extension("formKey").empty()) reader.file.process->has_start_form = true;
  } else if (sub_process->is_for_events) {
    read_definition(reader, node, "an event sub-process's start event",
                    {"message", "timer", "signal", "error", "escalation", "conditional"});
    node.interrupts = reader.flag("isInterrupting", true) || always_interrupts(node);
  } else {
    read_definition(reader, node, "a sub-process's start event", {"none"});
  }
  return StartEvent{reader.xml.extension("initiator")};
}

Details read_boundary_event(const Reader& reader, Node& node) {
  read_definition(reader, node, "a boundary event",
                  {"message", "timer", "signal", "error", "escalation", "conditional", "cancel", "compensate"});
  node.interrupts = reader.flag("cancelActivity", true) || always_interrupts(node);
  // It is armed with its activity, so the earliest that a job can come is once it has fired.
  node.async_leave |= std::exchange(node.async, false);
  return BoundaryEvent{};
}

Details read_catch_event(const Reader& reader, Node& node) {
  read_definition(reader, node, "a catch event", {"message", "timer", "signal", "conditional", "link"});
  return CatchEvent{};
}

Details read_throw_event(const Reader& reader, Node& node) {
  const bool is_end = reader.xml.name == "endEvent";
  const xml::Element* message = reader.xml.child("messageEventDefinition");
  if (message != nullptr && (names_code(*message) || !message->extension("type").empty())) {
    return read_work(reader, reader.inside(*message), node);
  }
  if (message == nullptr && is_end) {
    read_definition(reader, node, "an end event",
                    {"none", "message", "signal", "error", "escalation", "terminate", "cancel", "compensate"});
  } else if (message == nullptr) {
    read_definition(reader, node, "a throw event", {"none", "message", "signal", "escalation", "compensate", "link"});
  }
  if (message != nullptr || node.event_as<Message>() != nullptr) {
    reader.warning(
        "this message event sends nothing, as in Flowable; to send it, name a handler with "
        "flowable:delegateExpression on its <messageEventDefinition>");
  }
  return ThrowEvent{is_end};
}

}  // namespace sluice::definitions::parser
