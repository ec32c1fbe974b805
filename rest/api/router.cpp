#include "rest/api/router.hpp"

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
    if (!fits(segments, path) || others.find(route.method) != std::string::npos) continue;
    others.append(others.empty() ? "" : ", ").append(route.method);
  }
  return {.other_methods = std::move(others)};
}

}  // namespace sluice::rest
