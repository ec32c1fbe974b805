// The parts of Flowable that Sluice leaves out, by the members and parameters that ask for them.
#pragma once

#include <sluice/json.hpp>
#include <string_view>

namespace sluice::rest {

/// "tenants", "forms", "CMMN" or "sub-tasks"; empty if the name belongs to none of them.
std::string_view feature_left_out(std::string_view name);

/// True for a flag such as `withoutTenantId`. Every record is without these, and false filters nothing.
bool is_always_true(std::string_view name);

/// Throws InvalidArgument, naming the member and its feature, unless the value is null or empty.
void refuse_unless_empty(std::string_view name, const Json& value);

}  // namespace sluice::rest
