// How a model names the code of a service task or listener.
#include <fmt/format.h>

#include <algorithm>

#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

Listener read_script_listener(const Reader& reader, const xml::Element& script) {
  const std::string& language = script.attribute(script.has_attribute("language") ? "language" : "scriptFormat");
  if (!is_juel(language) || script.text.empty()) {
    reader.error(
        fmt::format("a listener's script must be juel and stand in the model, not '{}'; name a handler with "
                    "class=\"...\" instead",
                    language));
    return {};
  }
  return {.code = {.expression = reader.compile("script", script.text)},
          .result_variable = script.attribute("resultVariable")};
}

}  // namespace

bool names_code(const xml::Element& element) {
  return !(element.extension("class") + element.extension("expression") + element.extension("delegateExpression"))
              .empty();
}

Field read_field(const Reader& reader, bool takes_secrets) {
  const xml::Element& xml = reader.xml;
  Field field{xml.attribute("name")};
  if (field.name.empty()) reader.error("a <field> needs a name");
  const std::string what = fmt::format("field '{}'", field.name);
  if (xml.has_attribute("stringValue")) {
    field.value = Expression::literal(xml.attribute("stringValue"));
  } else if (xml.has_attribute("expression")) {
    field.value = reader.compile(what, xml.attribute("expression"), takes_secrets);
  } else if (const xml::Element* text = xml.any_child("string")) {
    field.value = Expression::literal(text->text);
  } else if (const xml::Element* expression = xml.any_child("expression")) {
    field.value = reader.compile(what, expression->text, takes_secrets);
  }
  return field;
}

std::vector<Field> read_fields(const Reader& reader, bool in_extensions) {
  std::vector<Field> fields;
  for (const xml::Element* field : in_extensions ? reader.xml.extensions("field") : reader.xml.any_children("field")) {
    fields.push_back(read_field(reader.inside(*field), false));
  }
  return fields;
}

Code read_code(const Reader& reader, bool vendor_attributes) {
  const xml::Element& xml = reader.xml;
  const auto attribute = [&](std::string_view name) {
    return vendor_attributes ? xml.extension(name) : xml.attribute(name);
  };
  Code code{.handler = attribute("class")};
  const std::string expression = attribute("expression");
  const std::string delegate = attribute("delegateExpression");
  if (code.handler.empty() && !expression.empty()) {
    code.expression = reader.compile("expression", expression);
  } else if (code.handler.empty() && !delegate.empty()) {
    const Expression name = reader.compile("delegateExpression", delegate);
    code.handler = name.is_literal() ? delegate : name.identifier().value_or("");
    if (code.handler.empty()) code.computed_handler = name;
  } else if (code.handler.empty()) {
    reader.error(fmt::format("<{}> needs a class, delegateExpression or expression{}", xml.name,
                             vendor_attributes ? ", such as flowable:delegateExpression=\"${handlerName}\"" : ""));
  }
  code.fields = read_fields(reader, vendor_attributes);
  return code;
}

std::vector<Listener> read_listeners(const Reader& reader, std::string_view element_name,
                                     std::initializer_list<std::string_view> events) {
  std::vector<Listener> listeners;
  for (const xml::Element* element : reader.xml.extensions(element_name)) {
    const Reader listener = reader.inside(*element);
    const std::string& event = element->attribute("event");
    if (!std::ranges::contains(events, event)) {
      // Camunda has task events that Sluice lacks. No engine has other execution events.
      const std::string problem = fmt::format("this <{}> never runs: its event must be one of {}, not '{}'",
                                              element_name, fmt::join(events, ", "), event);
      element_name == "taskListener" ? listener.error(problem) : listener.warning(problem);
    }
    if (!element->attribute("onTransaction").empty()) listener.error("a listener's onTransaction is not supported");
    const xml::Element* script = element->any_child("script");
    listeners.push_back(script != nullptr ? read_script_listener(listener, *script)
                                          : Listener{.code = read_code(listener, false)});
    listeners.back().event = event;
    if (!listeners.back().code.expression) reader.file.process->calls_in_step = true;
  }
  return listeners;
}

}  // namespace sluice::definitions::parser
