#include "rest/api/router.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sluice::rest {
namespace {

using Segments = std::vector<std::string>;

bool is_placeholder(const std::string& segment) { return segment.front() == '{'; }

bool fits(const Segments& pattern, const Segments& path) {
  if (path.size() < pattern.size() || (path.size() > pattern.size() && !pattern.back().ends_with("...}"))) return false;
  return std::equal(pattern.begin(), pattern.end(), path.begin(),
                    [](const auto& wanted, const auto& given) { return is_placeholder(wanted) || wanted == given; });
}

Segments arguments_of(const Segments& pattern, const Segments& path) {
  Segments arguments;
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (at >= pattern.size()) {
      arguments.back().append("/").append(path[at]);
    } else if (is_placeholder(pattern[at])) {
      arguments.push_back(path[at]);
    }
  }
  return arguments;
}

}  // namespace

bool allows(Access access, Roles roles) {
  switch (access) {
    case Access::anyone:
      return true;
    case Access::read:
      return roles.admin || roles.read;
    case Access::call:
      return roles.admin || roles.call;
    case Access::read_or_call:
      return roles.admin || roles.read || roles.call;
    case Access::admin:
      return roles.admin;
    case Access::undeclared:
      break;
  }
  return false;
}

std::vector<std::string_view> roles_for(Access access) {
  std::vector<std::string_view> roles;
  if (allows(access, {.read = true})) roles.emplace_back("read");
  if (allows(access, {.call = true})) roles.emplace_back("call");
  if (allows(access, {.admin = true})) roles.emplace_back("admin");
  return roles;
}

void require_access(Access access, const Account& account) {
  if (allows(access, account.roles)) return;
  if (access == Access::undeclared) throw http::Refusal(403, "this call is open to no role");
  throw http::Refusal(403, fmt::format("this call needs the role '{}', which the account '{}' lacks",
                                       roles_for(access).at(0), account.name));
}

void Router::add(Routes routes) {
  for (Route& route : routes) {
    Segments segments = http::parse_path(route.pattern);
    entries_.push_back({std::move(route), std::move(segments)});
  }
}

Router::Match Router::match(std::string_view method, const Segments& path) const {
  if (method == "HEAD") method = "GET";
  for (const auto& [route, segments] : entries_) {
    if (route.method == method && fits(segments, path)) return {&route, arguments_of(segments, path)};
  }
  std::string others;
  for (const auto& [route, segments] : entries_) {
    if (!fits(segments, path) || others.contains(route.method)) continue;
    others.append(others.empty() ? "" : ", ").append(route.method);
  }
  return {.other_methods = std::move(others)};
}

}  // namespace sluice::rest
