#include "rest/api/left_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

namespace sluice::rest {
namespace {

constexpr auto features = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tenantId", "tenants"},
    {"tenantIdLike", "tenants"},
    {"tenantIdLikeIgnoreCase", "tenants"},
    {"formDefinitionId", "forms"},
    {"outcome", "forms"},
    {"startFormVariables", "forms"},
    {"callbackId", "CMMN"},
    {"callbackType", "CMMN"},
    {"parentCaseInstanceId", "CMMN"},
    {"propagatedStageInstanceId", "CMMN"},
    {"scopeDefinitionId", "CMMN"},
    {"scopeId", "CMMN"},
    {"scopeType", "CMMN"},
    {"subScopeId", "CMMN"},
    {"parentTaskId", "sub-tasks"},
});

constexpr auto absences = std::to_array<std::string_view>(
    {"withoutTenantId", "withoutCallbackId", "withoutScopeDefinitionId", "withoutScopeId", "withoutScopeType"});

}  // namespace

std::string_view feature_left_out(std::string_view name) {
  const auto* found = std::ranges::find_if(features, [&](const auto& entry) { return entry.first == name; });
  return found != features.end() ? found->second : "";
}

bool is_always_true(std::string_view name) { return std::ranges::contains(absences, name); }

void refuse_unless_empty(std::string_view name, const Json& value) {
  if (value.is_null() || value == Json("") || value == Json(Json::Array())) return;
  const std::string_view feature = feature_left_out(name);
  throw InvalidArgument(
      fmt::format("Sluice does not support {}; leave '{}' out", feature.empty() ? "this" : feature, name));
}

}  // namespace sluice::rest
