// Turns XML elements into nodes. A problem is noted and reading goes on, so that one run reports them all.
#pragma once

#include <sluice/error.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "definitions/model/process.hpp"
#include "definitions/xml/element.hpp"

namespace sluice::definitions::parser {

struct File {
  const std::string& name;
  const xml::Element& root;
  std::vector<Problem>& problems;
  /// The line on which each id was first used.
  std::unordered_map<std::string, int> ids;
  /// The process that is being read.
  Process* process = nullptr;

  void report(Problem::Severity severity, int line, const std::string& id, std::string message) {
    problems.push_back({severity, name, line, id, std::move(message)});
  }
};

/// One XML element, and the id under which its problems are reported.
struct Reader {
  File& file;
  const xml::Element& xml;
  std::string id = xml.attribute("id");

  Reader inside(const xml::Element& child) const { return {file, child, id}; }
  void error(std::string message) const;
  void warning(std::string message) const;

  /// A plain attribute, and one from a vendor's namespace.
  bool flag(std::string_view name, bool otherwise) const;
  bool extension_flag(std::string_view name, bool otherwise = false) const;

  /// Empty text gives an absent expression. `what` names the place in messages.
  Expression compile(std::string_view what, const std::string& text) const;
  Expression extension_expression(std::string_view name) const { return compile(name, xml.extension(name)); }
  /// For names and descriptions, in which `${` may be just text.
  Expression label(const std::string& text) const;
  /// The text of a <conditionExpression> or the like, which must yield a boolean.
  Expression condition() const;

  /// Reports each child, extension and attribute that nobody has read and that would change a run.
  void refuse_the_rest() const;
};

void read_process(File& file, const xml::Element& element, Process& process);

/// Fills in everything but the node's links. False if this is no flow node that Sluice runs.
bool read_node(const Reader& reader, Node& node);

/// The rules that need a node's flows.
void check_flows(File& file, const Node& node);

// Shared by the elements.

/// From the attributes `class`, `expression` and `delegateExpression`: vendor ones on a task, plain ones on a listener.
Code read_code(const Reader& reader, bool vendor_attributes);
std::vector<Listener> read_listeners(const Reader& reader, std::string_view element_name,
                                     std::initializer_list<std::string_view> events);

// One function for each kind of node, listed in nodes.cpp.

Details read_start_event(const Reader& reader, Node& node);
Details read_user_task(const Reader& reader, Node& node);
Details read_receive_task(const Reader& reader, Node& node);
Details read_service_task(const Reader& reader, Node& node);

}  // namespace sluice::definitions::parser
