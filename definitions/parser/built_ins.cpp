// HTTP and mail tasks.
#include "definitions/model/built_ins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "definitions/parser/parser.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::parser {
namespace {

using namespace built_ins;

struct FieldRule {
  std::string_view name;
  /// For a value that the model spells out. Throws InvalidArgument.
  void (*check)(std::string_view) = nullptr;
  bool takes_secrets = false;
};

void a_flag(std::string_view text) { read_flag(text); }
void status_codes(std::string_view text) { static_cast<void>(StatusCodes(text)); }
void a_url(std::string_view text) {
  const std::string_view scheme = text.substr(0, text.find("://"));
  if (text::same_letters(scheme, "http") || text::same_letters(scheme, "https")) return;
  throw InvalidArgument("must start with http:// or https://");
}

constexpr FieldRule http_fields[] = {
    {"requestMethod", [](std::string_view text) { read_method(text); }},
    {"requestUrl", a_url, true},
    {"requestHeaders", nullptr, true},
    {"requestSecureHeaders", nullptr, true},
    {"requestBody", nullptr, true},
    {"requestBodyEncoding"},
    {"requestTimeout", [](std::string_view text) { read_timeout(text); }},
    {"disallowRedirects", a_flag},
    {"handleStatusCodes", status_codes},
    {"failStatusCodes", status_codes},
    {"ignoreException", a_flag},
    {"resultVariablePrefix"},
    {"responseVariableName"},
    {"saveResponseVariableAsJson", a_flag},
    {"saveResponseParameters", a_flag},
    {"saveResponseParametersTransient", a_flag},
    {"saveRequestVariables", a_flag},
};

constexpr FieldRule mail_fields[] = {
    {"to"},
    {"from"},
    {"cc"},
    {"bcc"},
    {"headers", nullptr, true},
    {"subject", nullptr, true},
    {"text", nullptr, true},
    {"html", nullptr, true},
    {"textVar"},
    {"htmlVar"},
    {"charset"},
    {"ignoreException", a_flag},
    {"exceptionVariableName"},
};

struct Kind {
  std::string_view noun;
  std::string_view handler;
  std::span<const FieldRule> fields;
  /// It needs one field of each list.
  std::vector<std::vector<std::string_view>> needs;
};

const Kind http{"an HTTP task", http_handler, http_fields, {{"requestMethod"}, {"requestUrl"}}};
const Kind mail{
    "a mail task", mail_handler, mail_fields, {{"to", "cc", "bcc"}, {"text", "html", "textVar", "htmlVar"}}};

void refuse_unknown(const Reader& reader, const Kind& kind, const std::string& name) {
  const auto meant = std::ranges::find_if(kind.fields, [&](const auto& rule) { return is_near_miss(name, rule.name); });
  reader.error(fmt::format("{} has no field '{}'{}", kind.noun, name,
                           meant != kind.fields.end() ? fmt::format("; did you mean '{}'?", meant->name) : ""));
}

void check_value(const Reader& reader, const FieldRule& rule, const Expression& value) {
  if (rule.name.ends_with("Var")) {
    reader.warning(
        fmt::format("the variable that '{}' names is sent as it is: a ${{...}} in it stays text", rule.name));
  }
  if (!value.is_literal() || value.source().empty()) return;
  try {
    if (value.source().contains("{secret:") && reader.xml.any_child("expression") == nullptr &&
        !reader.xml.has_attribute("expression")) {
      throw InvalidArgument("is a string, which is sent as it is; a secret needs an expression");
    }
    if (rule.check != nullptr) rule.check(value.source());
  } catch (const InvalidArgument& problem) {
    reader.error(fmt::format("field '{}' {}", rule.name, problem.what()));
  }
}

std::vector<Field> read_known_fields(const Reader& reader, const Kind& kind) {
  std::vector<Field> fields;
  std::set<std::string> seen;
  for (const xml::Element* element : reader.xml.extensions("field")) {
    const Reader inner = reader.inside(*element);
    const auto rule = std::ranges::find(kind.fields, element->attribute("name"), &FieldRule::name);
    const bool is_known = rule != kind.fields.end();
    Field field = read_field(inner, !is_known || rule->takes_secrets);
    if (field.name.empty()) continue;
    if (!seen.insert(field.name).second) inner.error(fmt::format("the field '{}' is given twice", field.name));
    is_known ? check_value(inner, *rule, field.value) : refuse_unknown(inner, kind, field.name);
    if (!field.value.source().empty()) fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace

std::optional<Code> read_built_in(const Reader& reader, const std::string& type) {
  if (type != "http" && type != "mail") return std::nullopt;
  const Kind& kind = type == "http" ? http : mail;
  // "bean.method" is served by "bean". So each element has a lane of its own, and a slow service holds up no other.
  std::string lane = reader.id;
  std::ranges::replace(lane, '.', '_');
  Code code{.handler = fmt::format("{}.{}", kind.handler, lane),
            .fields = read_known_fields(reader, kind),
            .is_built_in = true};
  const auto is_given = [&](std::string_view name) { return std::ranges::contains(code.fields, name, &Field::name); };
  for (const auto& names : kind.needs) {
    if (std::ranges::any_of(names, is_given)) continue;
    reader.error(fmt::format("{} needs the field '{}'", kind.noun, fmt::join(names, "' or '")));
  }
  for (const std::string_view hook : {"httpRequestHandler", "httpResponseHandler"}) {
    for (const xml::Element* element : reader.xml.extensions(hook)) {
      reader.inside(*element).error(fmt::format("<{}> is not supported; use an <executionListener>", hook));
    }
  }
  return code;
}

}  // namespace sluice::definitions::parser
