#include "definitions/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "definitions/model/analysis.hpp"
#include "definitions/parser/parser.hpp"

namespace sluice::definitions {
namespace {

constexpr std::size_t max_processes = 1000;

std::shared_ptr<const Process> load_process(parser::File& file, const xml::Element& element, bool has_diagram) {
  auto process = std::make_shared<Process>();
  process->key = parser::id_of(element);
  process->name = element.attribute("name");
  process->description = element.child_text("documentation");
  process->category = file.root.attribute("targetNamespace");
  file.repeat(process->category.size(), element);
  process->has_diagram = has_diagram;
  parser::read_process(file, element, *process);
  if (process->nodes.size() > max_nodes) return process;
  build_graph(*process);
  // With no start event, everything would be reported as unreachable.
  if (std::ranges::any_of(process->nodes, &Node::is<StartEvent>)) {
    find_warnings(*process, [&](const Node& node, const std::string& message) {
      file.report(Problem::Severity::warning, node.line, node.id, message);
    });
  }
  return process;
}

void load_definitions(parser::File& file, Model& model) {
  const parser::Reader root{file, file.root};
  if (file.root.space != xml::Space::bpmn || file.root.name != "definitions") {
    root.error(
        "this is not a BPMN 2.0 model: the root element must be <definitions> in the namespace "
        "http://www.omg.org/spec/BPMN/20100524/MODEL");
    return;
  }
  parser::read_declarations(file);
  const auto processes = file.root.all("process");
  if (file.is_limited && processes.size() > max_processes)
    return root.error(fmt::format("a file may have at most {} processes", max_processes));
  const bool has_diagram = std::ranges::contains(file.root.children, xml::Space::diagram, &xml::Element::space);
  for (const xml::Element* element : processes) {
    if (parser::Reader{file, *element}.flag("isExecutable", true))
      model.processes.push_back(load_process(file, *element, has_diagram));
  }
  if (processes.empty()) {
    root.error("the file has no <process>");
  } else if (model.processes.empty()) {
    parser::Reader{file, *processes.front()}.error("no process in this file is executable; set isExecutable=\"true\"");
  }
}

Model read(const std::string& file, std::string_view bytes, xml::Age age) {
  Model model;
  try {
    const xml::Element root = xml::parse(bytes, age);
    parser::File source{.name = file, .root = root, .problems = model.problems, .is_limited = age == xml::Age::fresh};
    load_definitions(source, model);
  } catch (const xml::SyntaxError& error) {
    model.problems.push_back({.file = file, .line = error.line, .message = error.message});
  }
  std::ranges::stable_sort(model.problems, {}, &Problem::line);
  return model;
}

}  // namespace

Model load(const std::string& file, std::string_view bytes) { return read(file, bytes, xml::Age::fresh); }

Model load_deployed(const std::string& file, std::string_view bytes) { return read(file, bytes, xml::Age::deployed); }

bool has_errors(const std::vector<Problem>& problems) {
  return std::ranges::contains(problems, Problem::Severity::error, &Problem::severity);
}

}  // namespace sluice::definitions
