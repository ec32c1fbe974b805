#include "rest/api/wire_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rest/api/body.hpp"
#include "rest/api/spelling.hpp"
#include "rest/http/url.hpp"

namespace sluice::rest {
namespace {

using Kind = Json::Kind;

constexpr auto operations = std::to_array<std::pair<std::string_view, Is>>({
    {"equals", Is::equal},
    {"notEquals", Is::not_equal},
    {"equalsIgnoreCase", Is::equal_ignoring_case},
    {"notEqualsIgnoreCase", Is::not_equal_ignoring_case},
    {"like", Is::like},
    {"likeIgnoreCase", Is::like_ignoring_case},
    {"greaterThan", Is::greater},
    {"greaterThanOrEquals", Is::at_least},
    {"lessThan", Is::less},
    {"lessThanOrEquals", Is::at_most},
});

Is read_operation(const std::string& given) {
  std::string known;
  for (const auto& [name, operation] : operations) {
    if (name == given) return operation;
    known.append(" ").append(name);
  }
  throw InvalidArgument("'operation' must be one of:" + known);
}

void check_not_serializable(std::string_view type) {
  if (type == "serializable") unsupported("Java serialisation; use the type json or binary");
}

Type read_type(const std::string& name) {
  check_not_serializable(name);
  if (const auto type = type_named(name)) return *type;
  throw InvalidArgument(
      fmt::format("there is no type '{}'; use string, boolean, short, integer, long, double, bigInteger, bigDecimal, "
                  "date, instant, localDate, localDateTime, uuid, json or binary",
                  name));
}

bool can_hold(Kind kind, Type type) {
  switch (type) {
    case Type::null:
      return false;
    case Type::boolean:
      return kind == Kind::boolean;
    case Type::int16:
    case Type::int32:
    case Type::int64:
    case Type::float64:
      return kind == Kind::number;
    case Type::big_integer:
    case Type::decimal:
      return kind == Kind::number || kind == Kind::string;
    default:
      return kind == Kind::string;
  }
}

/// The strings that stand for doubles which JSON lacks.
bool is_non_finite(const Json& value) {
  return value == Json("NaN") || value == Json("Infinity") || value == Json("-Infinity");
}

/// "3.0" is the whole number 3.
std::string_view without_zero_fraction(std::string_view digits) {
  const auto last = digits.find_last_not_of('0');
  return last != std::string_view::npos && digits[last] == '.' ? digits.substr(0, last) : digits;
}

Value read_value(const Json& type_member, const Json& value) {
  if (type_member.is_null()) return {value};
  const Type type = read_type(text_of("type", type_member));
  if (value.is_null() || type == Type::json) return {value};
  if (type == Type::bytes) throw InvalidArgument("upload a binary value as multipart/form-data");
  if (!can_hold(value.kind(), type) && !(type == Type::float64 && is_non_finite(value))) {
    throw InvalidArgument(fmt::format("a value of type {} cannot be {}", type_name(type), value.kind_name()));
  }
  const bool whole = type == Type::int16 || type == Type::int32 || type == Type::int64 || type == Type::big_integer;
  return Value::parse(type, whole ? without_zero_fraction(value.text()) : value.text());
}

VariableFilter read_variable_filter(const Json& object) {
  if (object.kind() != Kind::object) throw InvalidArgument("each must be an object with name, operation and value");
  const Body filter(object);
  filter.check_spelling({"name", "operation", "value", "type"});
  if (filter["value"].is_null()) throw InvalidArgument("each needs a 'value' that is not null");
  return {filter.text("name"), read_operation(filter.text("operation")), read_value(filter["type"], filter["value"])};
}

Json write_value(const Value& value) {
  switch (value.type()) {
    case Type::bytes:
      return nullptr;
    case Type::big_integer:
    case Type::decimal:
      return value.to_string();
    case Type::date: {
      // Flowable writes whole seconds. A fraction is kept, so that the value comes back as it went in.
      std::string text = value.to_string();
      if (text.ends_with(".000Z")) text.erase(text.size() - 5, 4);
      return text;
    }
    default:
      return value.to_json();
  }
}

Json write_scope(WireScope scope) {
  if (scope == WireScope::unstated) return nullptr;
  return scope == WireScope::local ? "local" : "global";
}

}  // namespace

WireScope read_scope(std::string_view text) {
  if (text.empty()) return WireScope::unstated;
  if (http::equal_ignoring_case(text, "local")) return WireScope::local;
  if (http::equal_ignoring_case(text, "global")) return WireScope::global;
  throw InvalidArgument(fmt::format("there is no scope '{}'; use 'local' or 'global'", text));
}

WireVariable read_variable(const Json& object) {
  const Json& name = object["name"];
  if (name.kind() != Kind::string || name.text().empty()) {
    throw InvalidArgument(R"(a variable needs a name, as in {"name": "amount", "value": 42})");
  }
  try {
    check_spelling(object, {"name", "type", "value", "valueUrl", "scope"});
    const Json& scope = object["scope"];
    return {name.text(), read_value(object["type"], object["value"]),
            scope.is_null() ? WireScope::unstated : read_scope(text_of("scope", scope))};
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("variable '{}': {}", name.text(), error.what()));
  }
}

std::vector<WireVariable> read_variables(std::string_view what, const Json& list) {
  std::vector<WireVariable> variables;
  if (list.kind() == Kind::array) {
    variables.reserve(list.items().size());
    for (const Json& item : list.items()) variables.push_back(read_variable(item));
  } else if (list.kind() == Kind::object) {
    for (auto& [name, value] : to_variables(list)) variables.push_back({name, std::move(value)});
  } else if (!list.is_null()) {
    throw InvalidArgument(
        fmt::format("'{}' must be an array of {{name, value}} or a plain object, not {}", what, list.kind_name()));
  }
  return variables;
}

WireVariable read_variable(std::vector<http::FormPart> form, std::string default_name) {
  WireVariable variable{.name = std::move(default_name)};
  for (auto& part : form) {
    if (!part.file_name.empty()) {
      if (variable.value.is_null()) variable.value = Value::bytes(std::move(part.content));
    } else if (part.name == "name") {
      variable.name = std::move(part.content);
    } else if (part.name == "scope") {
      variable.scope = read_scope(part.content);
    } else if (part.name == "type" && part.content != "binary") {
      check_not_serializable(part.content);
      throw InvalidArgument(fmt::format("an uploaded variable has the type 'binary', not '{}'", part.content));
    }
  }
  if (variable.value.is_null() || variable.name.empty() || !is_utf8(variable.name)) {
    throw InvalidArgument("the form needs a file and a field 'name', as in `curl -F name=scan -F file=@scan.pdf`");
  }
  return variable;
}

std::vector<VariableFilter> read_variable_filters(std::string_view what, const Json& list) {
  if (list.kind() != Kind::array) {
    throw InvalidArgument(fmt::format("'{}' must be an array of {{name, operation, value}} in a POST to query/", what));
  }
  std::vector<VariableFilter> filters;
  try {
    for (const Json& item : list.items()) filters.push_back(read_variable_filter(item));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("the filters in '{}': {}", what, error.what()));
  }
  return filters;
}

std::vector<std::string_view> operation_names() {
  std::vector<std::string_view> names;
  names.reserve(operations.size());
  for (const auto& operation : operations) names.push_back(operation.first);
  return names;
}

Json write_variable(const std::string& name, const Value& value, WireScope scope, std::string_view owner_url) {
  Json::Object members;
  members.reserve(5);
  members.emplace_back("name", name);
  if (!value.is_null()) members.emplace_back("type", type_name(value.type()));
  members.emplace_back("value", write_value(value));
  if (value.type() == Type::bytes) {
    std::string url = std::string(owner_url) + "/variables/";
    http::append_segment(url, name);
    members.emplace_back("valueUrl", url + "/data");
  }
  members.emplace_back("scope", write_scope(scope));
  return members;
}

Json::Array write_variables(const Variables& variables, WireScope scope, std::string_view owner_url) {
  Json::Array list;
  list.reserve(variables.size());
  for (const auto& [name, value] : variables) list.push_back(write_variable(name, value, scope, owner_url));
  return list;
}

}  // namespace sluice::rest
