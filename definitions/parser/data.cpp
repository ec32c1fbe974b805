// How a model moves data: mappings, Camunda's parameters and data objects.
#include <fmt/core.h>

#include <map>

#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

/// `holder` has the value as its text, or as one <list>, <map> or <script>.
Parameter read_parameter(const Reader& holder, std::string name);

Parameter read_structure(const Reader& reader, std::string name) {
  const xml::Element& xml = reader.xml;
  Parameter parameter{std::move(name)};
  if (xml.name == "list" || xml.name == "map") {
    parameter.kind = xml.name == "list" ? Parameter::Kind::list : Parameter::Kind::map;
    for (const xml::Element& item : xml.children) {
      const bool holds = item.name == "value" || item.name == "entry";
      parameter.items.push_back((holds ? read_parameter : read_structure)(reader.inside(item), item.attribute("key")));
    }
  } else if (xml.name == "script" && is_juel(xml.attribute("scriptFormat"))) {
    parameter.value = reader.compile("script", xml.text);
  } else {
    reader.error(fmt::format("a parameter must be text, an expression, a list, a map or a juel script, not this <{}>",
                             xml.name));
  }
  return parameter;
}

Parameter read_parameter(const Reader& holder, std::string name) {
  if (!holder.xml.children.empty()) return read_structure(holder.inside(holder.xml.children.front()), std::move(name));
  return {.name = std::move(name), .value = holder.compile("parameter", holder.xml.text)};
}

Value initial_value(const Reader& reader) {
  static const std::map<std::string, Type> types = {{"int", Type::int32},      {"long", Type::int64},
                                                    {"double", Type::float64}, {"boolean", Type::boolean},
                                                    {"datetime", Type::date},  {"json", Type::json}};
  const auto values = reader.xml.extensions("value");
  if (values.empty() || values.front()->text.empty()) return {};
  const auto type = types.find(local_part(reader.xml.attribute("itemSubjectRef")));
  try {
    return Value::parse(type != types.end() ? type->second : Type::string, values.front()->text);
  } catch (const InvalidArgument& problem) {
    reader.error(fmt::format("its value: {}", problem.what()));
    return {};
  }
}

}  // namespace

Mapping read_mapping(const Reader& reader) {
  const xml::Element& xml = reader.xml;
  if (reader.flag("local", false))
    reader.warning(fmt::format("local=\"true\" has no effect on <{}> in Sluice", xml.name));
  if (xml.attribute("variables") == "all") return {};
  const std::string& source = xml.attribute("source");
  const std::string& target = xml.attribute("target").empty() ? source : xml.attribute("target");
  Mapping mapping{source, reader.compile("sourceExpression", xml.attribute("sourceExpression")),
                  reader.compile("targetExpression", xml.attribute("targetExpression")),
                  reader.flag("transient", false)};
  if (!mapping.target && !target.empty()) mapping.target = Expression::literal(target);
  if (!mapping.target || (source.empty() && !mapping.expression)) {
    reader.error(fmt::format("<{}> needs a source or sourceExpression, and a target", xml.name));
  }
  return mapping;
}

std::vector<Mapping> read_mappings(const Reader& reader, std::string_view element_name) {
  std::vector<Mapping> mappings;
  for (const xml::Element* each : reader.xml.extensions(element_name)) {
    mappings.push_back(read_mapping(reader.inside(*each)));
  }
  return mappings;
}

void read_in_and_out(const Reader& reader, Node& node) {
  for (const xml::Element* in : reader.xml.extensions("in")) {
    if (!in->has_attribute("businessKey")) node.in.push_back(read_mapping(reader.inside(*in)));
  }
  node.out.append_range(read_mappings(reader, "out"));
}

void read_parameters(const Reader& reader, Node& node) {
  for (const xml::Element* holder : reader.xml.extensions("inputOutput")) {
    for (const xml::Element& element : holder->children) {
      if (element.attribute("name").empty())
        reader.inside(element).error(fmt::format("<{}> needs a name", element.name));
      (element.name == "inputParameter" ? node.inputs : node.outputs)
          .push_back(read_parameter(reader.inside(element), element.attribute("name")));
    }
  }
}

void read_data_objects(const Reader& reader, Node& scope) {
  for (const xml::Element* element : reader.xml.all("dataObject")) {
    // One with no name is only drawn.
    const std::string& name = element->attribute("name");
    if (!name.empty()) scope.data_objects.insert_or_assign(name, initial_value({reader.file, *element}));
  }
}

}  // namespace sluice::definitions::parser
