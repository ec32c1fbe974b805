// Variables in Flowable's form: {name, type, value, valueUrl, scope}.
#pragma once

#include <cstdint>
#include <sluice/query.hpp>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "rest/http/message.hpp"

namespace sluice::rest {

enum class WireScope : std::uint8_t { unstated, local, global };

/// "local" or "global" in any case, or empty.
WireScope read_scope(std::string_view text);

struct WireVariable {
  std::string name;
  Value value;
  WireScope scope = WireScope::unstated;
};

WireVariable read_variable(const Json& object);
/// An array of variables, a plain object with a member for each, or null for none. `what` names it in errors.
std::vector<WireVariable> read_variables(std::string_view what, const Json& list);
/// A binary variable: a file, and the fields `name`, `scope` and `type`. Without the field, it has `default_name`.
WireVariable read_variable(std::vector<http::FormPart> form, std::string default_name);

/// An array of {name, operation, value, type}. `what` names it in errors.
std::vector<VariableFilter> read_variable_filters(std::string_view what, const Json& list);

/// The names that a filter's `operation` may have.
std::vector<std::string_view> operation_names();

/// `owner_url` is that of the instance or execution under which a binary value can be fetched.
Json write_variable(const std::string& name, const Value& value, WireScope scope, std::string_view owner_url);
Json::Array write_variables(const Variables& variables, WireScope scope, std::string_view owner_url);

}  // namespace sluice::rest
