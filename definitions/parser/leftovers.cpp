// Reports what no reader has taken from an element, so that nothing which would change a run is dropped without a word.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

using Names = std::unordered_set<std::string_view>;

/// BPMN elements that only describe.
const Names descriptive = {"association",
                           "auditing",
                           "categoryValueRef",
                           "correlationSubscription",
                           "dataInput",
                           "dataInputAssociation",
                           "dataObjectReference",
                           "dataOutput",
                           "dataOutputAssociation",
                           "dataStoreReference",
                           "documentation",
                           "extensionElements",
                           "group",
                           "incoming",
                           "inputSet",
                           "ioBinding",
                           "ioSpecification",
                           "laneSet",
                           "monitoring",
                           "outgoing",
                           "outputSet",
                           "performer",
                           "potentialOwner",
                           "humanPerformer",
                           "property",
                           "rendering",
                           "resourceRole",
                           "supportedInterfaceRef",
                           "supports",
                           "textAnnotation"};

/// Vendor elements and attributes that change a run. Any other extension has no effect in Flowable either.
const Names effective_elements = {"connector",
                                  "errorEventDefinition",
                                  "eventListener",
                                  "eventType",
                                  "executionListener",
                                  "in",
                                  "inputOutput",
                                  "mapException",
                                  "out",
                                  "taskListener",
                                  "variableListenerEventDefinition"};
const Names effective_attributes = {"class",
                                    "delegateExpression",
                                    "expression",
                                    "triggerable",
                                    "type",
                                    "variableMappingClass",
                                    "variableMappingDelegateExpression"};

/// Attributes that only narrow what another engine does. The model runs without them.
const Names narrowing_attributes = {"doNotIncludeVariables", "variableEvents", "variableName"};

/// The settings that are most missed when they are misspelt or misplaced.
constexpr std::string_view usual_attributes[] = {
    "assignee",        "async",           "asyncAfter", "asyncBefore", "asyncLeave",
    "candidateGroups", "candidateUsers",  "class",      "collection",  "delegateExpression",
    "dueDate",         "elementVariable", "exclusive",  "expression",  "maxConcurrency",
    "resultVariable",  "skipExpression",  "timeZone",   "triggerable"};
constexpr std::string_view usual_elements[] = {
    "executionListener", "failedJobRetryTimeCycle", "field", "inputOutput", "mapException", "taskListener"};

bool moves_data(const xml::Element& element) {
  return element.name.ends_with("putAssociation") &&
         (element.child("assignment") != nullptr || element.child("transformation") != nullptr);
}

void warn_of_slips(const Reader& reader, const std::string& name, std::span<const std::string_view> usual) {
  const auto meant = std::ranges::find_if(usual, [&](std::string_view known) { return is_near_miss(name, known); });
  if (meant != usual.end()) reader.warning(fmt::format("'{}' has no effect; did you mean '{}'?", name, *meant));
}

}  // namespace

void Reader::warn_of_strays() const {
  for (const xml::Attribute& attribute : xml.attributes) {
    const std::string& name = attribute.name;
    if (attribute.read || attribute.value.empty() || attribute.value == "false") continue;
    if (attribute.space == xml::Space::none && std::ranges::contains(usual_attributes, name)) {
      warning(fmt::format("'{0}' has no effect without a prefix; write flowable:{0}", name));
    } else if (attribute.is_extension() && narrowing_attributes.contains(name)) {
      warning(fmt::format("'{}' has no effect in Sluice", name));
    } else if (attribute.is_extension()) {
      warn_of_slips(*this, name, usual_attributes);
    }
  }
  for (const xml::Element& child : xml.children) {
    if (child.space == xml::Space::bpmn && child.name == "extensionElements") {
      for (const xml::Element& extension : child.children) {
        if (!extension.read && extension.space != xml::Space::other)
          warn_of_slips(inside(extension), extension.name, usual_elements);
      }
    } else if (!child.read && child.space != xml::Space::bpmn && std::ranges::contains(usual_elements, child.name)) {
      inside(child).warning(fmt::format("<{}> has no effect outside <extensionElements>", child.name));
    }
  }
}

void Reader::refuse_the_rest() const {
  warn_of_strays();
  for (const xml::Element& child : xml.children) {
    if (child.space != xml::Space::bpmn || child.read) continue;
    if (moves_data(child)) {
      inside(child).error(fmt::format("a <{}> with an assignment or transformation is not supported", child.name));
    } else if (!descriptive.contains(child.name)) {
      inside(child).error(fmt::format("<{}> is not supported in <{}>", child.name, xml.name));
    }
  }
  for (const xml::Element* holder : xml.all("extensionElements")) {
    for (const xml::Element& child : holder->children) {
      if (child.read || child.space == xml::Space::other || !effective_elements.contains(child.name)) continue;
      inside(child).error(fmt::format("the extension <{}> is not supported in <{}>", child.name, xml.name));
    }
  }
  for (const xml::Attribute& attribute : xml.attributes) {
    if (attribute.read || !attribute.is_extension() || !effective_attributes.contains(attribute.name)) continue;
    if (attribute.value.empty() || attribute.value == "false") continue;
    error(fmt::format("{}=\"{}\" is not supported on <{}>", attribute.name, attribute.value, xml.name));
  }
}

}  // namespace sluice::definitions::parser
