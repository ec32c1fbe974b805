// Turns XML elements into nodes. A problem is noted and reading goes on, so that one run reports them all.
#pragma once

#include <sluice/error.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "definitions/model/process.hpp"
#include "definitions/xml/element.hpp"

namespace sluice::definitions::parser {

constexpr std::size_t max_id_length = 255;

struct File {
  const std::string& name;
  const xml::Element& root;
  std::vector<Problem>& problems;
  /// The line on which each id was first used.
  std::unordered_map<std::string, int> ids;
  /// The <message>, <signal>, <error> and <escalation> elements, and shared event definitions, by id.
  std::unordered_map<std::string, const xml::Element*> declared;
  /// Both ends of each <association>, each by the other.
  std::unordered_multimap<std::string, std::string> associations;
  /// The process that is being read.
  Process* process = nullptr;

  /// Whether the limits on its cost apply.
  bool is_limited = true;
  std::size_t errors = 0;
  std::size_t repeated_bytes = 0;

  // These bound the work that a file can cause. Past their limit they throw xml::SyntaxError, which ends the reading.

  void report(Problem::Severity severity, int line, const std::string& id, const std::string& message);
  /// Counts something that is written once, and read again for each element that uses it.
  void repeat(std::size_t bytes, const xml::Element& user);
};

/// One that is too long is cut to a length that is still refused.
std::string id_of(const xml::Element& element);

/// One XML element, and the id under which its problems are reported.
struct Reader {
  File& file;
  const xml::Element& xml;
  std::string id = id_of(xml);

  Reader inside(const xml::Element& child) const { return {file, child, id}; }
  void error(const std::string& message) const;
  void warning(const std::string& message) const;

  /// A plain attribute, and one from a vendor's namespace.
  bool flag(std::string_view name, bool otherwise) const;
  bool extension_flag(std::string_view name, bool otherwise = false) const;

  /// Empty text gives an absent expression. `what` names the place in messages.
  Expression compile(std::string_view what, const std::string& text, bool takes_secrets = false) const;
  Expression extension_expression(std::string_view name) const { return compile(name, xml.extension(name)); }
  /// For names and descriptions, in which `${` may be just text.
  Expression label(const std::string& text) const;
  /// From the child of this name, such as <conditionExpression>; absent if there is none. It must yield a boolean.
  Expression condition(std::string_view child_name) const;

  /// Reports each child, extension and attribute that nobody has read and that would change a run.
  void refuse_the_rest() const;
  /// The part of that which only warns: of misspelt and misplaced settings, and those that have no effect here.
  void warn_of_strays() const;
};

void read_process(File& file, const xml::Element& element, Process& process);

/// Reads the flow elements of a process or sub-process.
void read_scope(const Reader& reader, Node& scope);

bool is_flow_node(const xml::Element& element);
/// Fills in everything but the node's links.
void read_node(const Reader& reader, Node& node);

/// The rules that need a node's links.
void check_links(File& file, const Node& node);
void check_references(File& file, const Process& process);

// Shared by the elements.

/// A reference may be a qualified name, such as "tns:order".
std::string local_part(const std::string& reference);
/// From the attributes `class`, `expression` and `delegateExpression`: vendor ones on a task, plain ones on a listener.
Code read_code(const Reader& reader, bool vendor_attributes);
bool names_code(const xml::Element& element);
Field read_field(const Reader& reader, bool takes_secrets);
/// The code of an HTTP or mail task; nothing for another type.
std::optional<Code> read_built_in(const Reader& reader, const std::string& type);
std::vector<Field> read_fields(const Reader& reader, bool in_extensions);
bool is_juel(const std::string& language);
std::vector<Listener> read_listeners(const Reader& reader, std::string_view element_name,
                                     std::initializer_list<std::string_view> events);
Mapping read_mapping(const Reader& reader);
/// From each extension element of this name.
std::vector<Mapping> read_mappings(const Reader& reader, std::string_view element_name);
void read_in_and_out(const Reader& reader, Node& node);
void read_parameters(const Reader& reader, Node& node);
void read_data_objects(const Reader& reader, Node& scope);
std::optional<Loop> read_loop(const Reader& reader);
void read_declarations(File& file);
Message read_message(const Reader& reader);
/// The work of a service task, from the attributes of `code`, which may be the node's own element.
Details read_work(const Reader& reader, const Reader& code, Node& node);

// One function for each kind of node, listed in nodes.cpp.

Details read_start_event(const Reader& reader, Node& node);
Details read_boundary_event(const Reader& reader, Node& node);
Details read_catch_event(const Reader& reader, Node& node);
Details read_throw_event(const Reader& reader, Node& node);
Details read_user_task(const Reader& reader, Node& node);
Details read_receive_task(const Reader& reader, Node& node);
Details read_service_task(const Reader& reader, Node& node);
Details read_script_task(const Reader& reader, Node& node);
Details read_call_activity(const Reader& reader, Node& node);

}  // namespace sluice::definitions::parser
