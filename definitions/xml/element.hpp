// An XML tree with resolved namespaces and line numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "definitions/xml/encoding.hpp"

namespace sluice::definitions::xml {

/// The three vendors stand in the order in which their attributes are looked up.
enum class Space : std::uint8_t { none, bpmn, diagram, flowable, activiti, camunda, other };

struct Attribute {
  Space space = Space::none;
  std::string name;
  std::string value;
  /// Set by each look-up, so that what nobody read can be reported instead of dropped.
  mutable bool read = false;

  bool is_extension() const { return space >= Space::flowable && space <= Space::camunda; }
};

struct Element {
  Space space = Space::none;
  std::string name;
  int line = 1;
  std::vector<Attribute> attributes;
  std::vector<Element> children;
  /// All of its text and CDATA, trimmed.
  std::string text;
  mutable bool read = false;

  // Attribute values are trimmed, and empty if absent.

  const std::string& attribute(std::string_view local_name) const;
  bool has_attribute(std::string_view local_name) const;
  /// From the flowable, activiti or camunda namespace.
  const std::string& extension(std::string_view local_name) const;
  bool has_extension_attribute(std::string_view local_name) const;

  /// In the BPMN namespace.
  const Element* child(std::string_view local_name) const;
  std::vector<const Element*> all(std::string_view local_name) const;
  const std::string& child_text(std::string_view local_name) const;

  /// In any namespace.
  const Element* any_child(std::string_view local_name) const;
  std::vector<const Element*> any_children(std::string_view local_name) const;
  /// The children of <extensionElements> with this name, in any namespace.
  std::vector<const Element*> extensions(std::string_view local_name) const;
};

constexpr std::size_t max_file_size = std::size_t{32} << 20U;
constexpr int max_depth = 200;

/// A file that has been deployed must load in every later version, so some rules hold only for new ones.
enum class Age { fresh, deployed };

/// Reads a whole file in any encoding. The insides of diagrams are left out. Throws SyntaxError.
Element parse(std::string_view bytes, Age age = Age::fresh);

}  // namespace sluice::definitions::xml
