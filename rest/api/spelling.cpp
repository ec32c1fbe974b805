#include "rest/api/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

namespace sluice::rest {

void check_spelling(const Json& object, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : object.members()) {
    if (value.is_null() || std::ranges::contains(known, name)) continue;
    // Of several near misses, the one that starts most like it.
    const auto likeness = [&](std::string_view each) {
      return is_near_miss(name, each) ? 1 + (std::ranges::mismatch(name, each).in1 - name.begin()) : 0;
    };
    const auto* meant = std::ranges::max_element(known, {}, likeness);
    if (meant != known.end() && likeness(*meant) > 0)
      throw InvalidArgument(fmt::format("there is no member '{}'; did you mean '{}'?", name, *meant));
  }
}

}  // namespace sluice::rest
