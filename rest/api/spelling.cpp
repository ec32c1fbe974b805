#include "rest/api/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "rest/http/message.hpp"

namespace sluice::rest {
namespace {

constexpr std::size_t max_edits = 2;

/// An edit adds, drops or replaces one letter.
bool within_edits(std::string_view a, std::string_view b, std::size_t edits) {
  const std::size_t gap = std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  if (gap > edits) return false;
  while (!a.empty() && !b.empty() && http::equal_ignoring_case(a.substr(0, 1), b.substr(0, 1))) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return true;
  return edits > 0 && (within_edits(a.substr(1), b.substr(1), edits - 1) || within_edits(a.substr(1), b, edits - 1) ||
                       within_edits(a, b.substr(1), edits - 1));
}

}  // namespace

void check_spelling(const Json& object, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : object.members()) {
    if (value.is_null() || std::ranges::find(known, name) != known.end()) continue;
    // The nearest is named, where two are near.
    for (std::size_t edits = 0; edits <= max_edits; ++edits) {
      for (const std::string_view meant : known) {
        if (!within_edits(name, meant, edits)) continue;
        throw InvalidArgument(fmt::format("there is no member '{}'; did you mean '{}'?", name, meant));
      }
    }
  }
}

}  // namespace sluice::rest
