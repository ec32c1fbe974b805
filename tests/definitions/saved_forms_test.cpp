// Each example, saved in the ways that modelling tools save files, gives the graph of the clean file.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <iconv.h>

#include <regex>

#include "definitions/load.hpp"
#include "read_file.hpp"

namespace sluice::test {
namespace {

using definitions::Node;

/// Fails the test if it changes nothing, so that no form passes by being the clean file.
std::string replaced(const std::string& text, const char* pattern, const std::string& by) {
  std::string result = std::regex_replace(text, std::regex(pattern), by);
  EXPECT_NE(result, text) << pattern;
  return result;
}

std::string encoded(std::string text, const char* encoding) {
  iconv_t converter = ::iconv_open(encoding, "UTF-8");
  std::string bytes(text.size() * 2, '\0');
  char* in = text.data();
  char* out = bytes.data();
  std::size_t in_left = text.size();
  std::size_t out_left = bytes.size();
  EXPECT_EQ(::iconv(converter, &in, &in_left, &out, &out_left), 0) << encoding;
  ::iconv_close(converter);
  return bytes.substr(0, bytes.size() - out_left);
}

std::string declaring(const std::string& xml, const char* encoding) { return replaced(xml, "UTF-8", encoding); }

std::string id_of(const Node* node) { return node != nullptr ? node->id : "-"; }

std::string describe(const Node& node) {
  std::string text =
      fmt::format("{} {} '{}' line {} in {}: {} {} {} {} {} event {}", node.type, node.id, node.name, node.line,
                  id_of(node.scope), node.async, node.exclusive, node.triggerable, node.interrupts,
                  node.retry_cycle ? node.retry_cycle.source() : "", node.event.index());
  if (const auto* task = node.as<definitions::ServiceTask>()) text += " runs " + task->code.handler;
  if (const auto* timer = node.event_as<definitions::Timer>()) text += " after " + timer->value.source();
  if (const auto* task = node.as<definitions::UserTask>()) {
    for (const auto& group : task->candidate_groups) text += " for " + group.source();
  }
  for (const Node* boundary : node.boundaries) text += " boundary " + boundary->id;
  for (const auto* flow : node.outgoing) {
    text += fmt::format(" {} '{}' to {} if {}", flow->id, flow->name, id_of(flow->target),
                        flow == node.default_flow ? "no other" : (flow->condition ? flow->condition.source() : "true"));
  }
  return text;
}

std::vector<std::string> graph_of(const std::string& bytes) {
  const definitions::Model model = definitions::load("example.bpmn", bytes);
  for (const Problem& problem : model.problems) ADD_FAILURE() << problem.to_string();
  std::vector<std::string> lines;
  for (const auto& process : model.processes) {
    lines.push_back(
        fmt::format("{} '{}' '{}' {}", process->key, process->name, process->description, process->has_diagram));
    for (const Node& node : process->nodes) lines.push_back(describe(node));
  }
  return lines;
}

class SavedForms : public testing::TestWithParam<const char*> {
 protected:
  /// With a letter that every encoding here has, and no two write alike.
  static std::string example() {
    const std::string text = read_file(fmt::format("{}/examples/{}.bpmn", SLUICE_SOURCE_DIR, GetParam()));
    return replaced(text, " name=\"", " name=\"é ");
  }

  void expect_same_graph(const std::string& bytes) const {
    ASSERT_GT(graph.size(), 5);
    EXPECT_EQ(graph_of(bytes), graph);
  }

  std::string clean = example();
  std::vector<std::string> graph = graph_of(clean);
};

TEST_P(SavedForms, AnyPrefix) {
  for (const std::string prefix : {"bpmn", "bpmn2", "semantic"}) {
    expect_same_graph(
        replaced(replaced(clean, "<(/?)(\\w+[ />])", "<$1" + prefix + ":$2"), "xmlns=", "xmlns:" + prefix + "="));
  }
  expect_same_graph(replaced(clean, "flowable([:=])", "ns1$1"));
}

TEST_P(SavedForms, AnotherEnginesNamespace) {
  for (const char* space : {"http://activiti.org/bpmn", "http://camunda.org/schema/1.0/bpmn"}) {
    expect_same_graph(replaced(clean, "http://flowable.org/bpmn", space));
  }
}

TEST_P(SavedForms, ByteOrderMark) { expect_same_graph("\uFEFF" + clean); }

TEST_P(SavedForms, Utf16) {
  for (const char* encoding : {"UTF-16LE", "UTF-16BE"}) {
    expect_same_graph(encoded("\uFEFF" + declaring(clean, "UTF-16"), encoding));
    expect_same_graph(encoded(declaring(clean, encoding), encoding));
  }
}

TEST_P(SavedForms, Iso88591) { expect_same_graph(encoded(declaring(clean, "ISO-8859-1"), "ISO-8859-1")); }

TEST_P(SavedForms, Windows1252) {
  const std::string beyond_latin1 = replaced(clean, "é", "“€”");
  graph = graph_of(beyond_latin1);
  expect_same_graph(encoded(declaring(beyond_latin1, "windows-1252"), "windows-1252"));
}

TEST_P(SavedForms, Crlf) { expect_same_graph(replaced(clean, "\n", "\r\n")); }

TEST_P(SavedForms, CdataAndCommentsInExpressions) {
  const char* expression = R"(>\$\{(\w)([^<]*)<)";
  expect_same_graph(replaced(clean, expression, "> <![CDATA[$${$1$2]]> <"));
  expect_same_graph(replaced(clean, expression, "><!-- a & b -->$${$1<!-- <c> -->$2<"));
  expect_same_graph(replaced(clean, expression, ">$${<![CDATA[$1]]><!-- -->$2<"));
}

TEST_P(SavedForms, Pools) {
  expect_same_graph(replaced(clean, R"re(<process id="(\w+)")re",
                             "<collaboration id='both'><participant id='us' processRef='$1'/>"
                             "<participant id='them' processRef='theirs'/><participant id='blackBox'/>"
                             "<messageFlow id='ask' sourceRef='blackBox' targetRef='start'/></collaboration>"
                             "<process id='theirs' isExecutable='false'><serviceTask id='drawn'/></process>$&"));
}

TEST_P(SavedForms, Lanes) {
  expect_same_graph(
      replaced(clean, "<startEvent",
               "<laneSet id='lanes'><lane id='office'><flowNodeRef>start</flowNodeRef><childLaneSet>"
               "<lane id='desk'><flowNodeRef>start</flowNodeRef></lane></childLaneSet></lane></laneSet>$&"));
}

TEST_P(SavedForms, Annotations) {
  expect_same_graph(replaced(clean, "</process>",
                             "<textAnnotation id='note'><text>Costs $${1 +}</text></textAnnotation><group id='box'/>"
                             "<association id='noted' sourceRef='start' targetRef='note'/>$&"));
}

TEST_P(SavedForms, UnknownVendorExtensions) {
  std::string xml = replaced(clean, "<definitions", "$& xmlns:acme='https://example.org/acme'");
  xml = replaced(xml, "<(process|serviceTask|sequenceFlow) ", "$&acme:id='7' acme:async='never' acme:class='Box' ");
  expect_same_graph(replaced(xml, "(<endEvent [^>]*)/>",
                             "$1><extensionElements><acme:style fill='red'><acme:task id='start'/></acme:style>"
                             "</extensionElements></endEvent>"));
}

INSTANTIATE_TEST_SUITE_P(Examples, SavedForms, testing::Values("mortgage", "order", "payment"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace sluice::test
