#include "rest/api/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sluice/error.hpp>

#include "rest/api/left_out.hpp"
#include "rest/api/spelling.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/http/message.hpp"

namespace sluice::rest {
namespace {

constexpr std::size_t max_ids = 10'000;

}  // namespace

bool flag_of(std::string_view name, const Json& value) {
  if (value.kind() == Json::Kind::boolean || value.kind() == Json::Kind::string) {
    if (http::equal_ignoring_case(value.text(), "true")) return true;
    if (http::equal_ignoring_case(value.text(), "false")) return false;
  }
  throw InvalidArgument(fmt::format("'{}' must be true or false", name));
}

std::int64_t integer_of(std::string_view name, const Json& value, std::int64_t least, std::int64_t most) {
  if (value.kind() == Json::Kind::number || value.kind() == Json::Kind::string) {
    const std::string_view digits = value.text();
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error == std::errc() && end == digits.end() && number >= least && number <= most) return number;
  }
  throw InvalidArgument(fmt::format(
      "'{}' must be a whole number {}", name,
      least == INT64_MIN ? fmt::format("no greater than {}", most) : fmt::format("from {} to {}", least, most)));
}

Time time_of(std::string_view name, const Json& value) {
  if (value.kind() != Json::Kind::string) {
    throw InvalidArgument(fmt::format("'{}' must be a date such as \"2030-03-01T09:30:00Z\"", name));
  }
  return parse_time(value.text());
}

Duration duration_of(std::string_view name, const Json& value) {
  const std::string& text = text_of(name, value);
  const bool is_seconds = !text.empty() && text.find_first_not_of("0123456789.") == std::string::npos;
  try {
    return parse_duration(is_seconds ? "PT" + text + "S" : text);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("'{}': {}", name, error.what()));
  }
}

Duration wait_of(std::string_view name, const Json& value) {
  const Duration wait = duration_of(name, value);
  if (wait > std::chrono::minutes(5)) throw InvalidArgument(fmt::format("'{}' may be at most five minutes", name));
  return wait;
}

void check_no_tenant(std::string_view tenant_id) {
  if (!tenant_id.empty()) throw InvalidArgument("Sluice has no tenants; leave 'tenantId' out or empty");
}

void unsupported(std::string_view feature) {
  throw InvalidArgument(fmt::format("Sluice does not support {}", feature));
}

Body::Body(Json object) : object_(std::move(object)) {
  if (object_.kind() != Json::Kind::object) {
    throw InvalidArgument(fmt::format("the body must be a JSON object, not {}", object_.kind_name()));
  }
}

std::string Body::text(std::string_view name) const {
  const Json& value = object_[name];
  return value.is_null() ? std::string() : text_of(name, value);
}

std::string Body::required_text(std::string_view name) const {
  std::string value = text(name);
  if (value.empty()) throw InvalidArgument(fmt::format("the body needs '{}'", name));
  return value;
}

bool Body::flag(std::string_view name) const { return !object_[name].is_null() && flag_of(name, object_[name]); }

std::vector<std::string> Body::ids(std::string_view name) const {
  const Json& list = object_[name];
  if (list.kind() != Json::Kind::array || list.items().empty() || list.items().size() > max_ids) {
    throw InvalidArgument(fmt::format("'{}' must be an array of 1 to {} ids", name, max_ids));
  }
  std::vector<std::string> found;
  found.reserve(list.items().size());
  for (const Json& item : list.items()) found.push_back(text_of(name, item));
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Variables Body::variables(std::string_view name) const {
  Variables found;
  for (auto& variable : read_variables(name, object_[name])) {
    found.insert_or_assign(std::move(variable.name), std::move(variable.value));
  }
  return found;
}

std::string Body::action(std::initializer_list<std::string_view> known) const {
  std::string given = text("action");
  if (std::ranges::contains(known, given)) return given;
  throw InvalidArgument(fmt::format("{}; set \"action\" to '{}'",
                                    given.empty() ? "the body has no action" : "there is no action '" + given + "'",
                                    fmt::join(known, "' or '")));
}

void Body::refuse(std::initializer_list<std::string_view> unsupported) const {
  for (const std::string_view name : unsupported) refuse_unless_empty(name, object_[name]);
}

void Body::check_spelling(std::initializer_list<std::string_view> known) const { rest::check_spelling(object_, known); }

void Body::allow_only(std::initializer_list<std::string_view> known) const {
  if (const std::string* name = detail::unknown_member(object_, known)) {
    throw InvalidArgument(
        fmt::format("the body has an unknown member '{}'; it may have {}", *name, fmt::join(known, ", ")));
  }
}

}  // namespace sluice::rest
