// Builds small BPMN models inline.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace sluice::test {

/// A whole file. `content` is what stands inside <definitions>.
inline std::string definitions_xml(std::string_view content) {
  return R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:flowable="http://flowable.org/bpmn")"
         R"( xmlns:camunda="http://camunda.org/schema/1.0/bpmn" targetNamespace="tests">)" +
         std::string(content) + "</definitions>";
}

inline std::string process(std::string_view body, const std::string& key = "p") {
  return "<process id=\"" + key + "\">" + std::string(body) + "</process>";
}

/// A whole file with one process.
inline std::string model(std::string_view body, const std::string& key = "p") {
  return definitions_xml(process(body, key));
}

/// A sequence flow with the id "from-to".
inline std::string flow(const std::string& from, const std::string& to, const std::string& condition = {}) {
  const std::string inside =
      condition.empty() ? "" : "<conditionExpression><![CDATA[" + condition + "]]></conditionExpression>";
  return "<sequenceFlow id=\"" + from + "-" + to + "\" sourceRef=\"" + from + "\" targetRef=\"" + to + "\">" + inside +
         "</sequenceFlow>";
}

/// The flows that join these elements in a row.
inline std::string path(std::initializer_list<std::string> ids) {
  std::string flows;
  for (const auto* id = ids.begin(); id + 1 != ids.end(); ++id) flows += flow(id[0], id[1]);
  return flows;
}

/// `elements` and the flows that join `ids` in a row, from a start event "start" to an end event "end".
inline std::string line(std::string_view elements, std::initializer_list<std::string> ids) {
  return R"(<startEvent id="start"/><endEvent id="end"/>)" + std::string(elements) + flow("start", *ids.begin()) +
         path(ids) + flow(*(ids.end() - 1), "end");
}

}  // namespace sluice::test
