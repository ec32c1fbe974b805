#include "rest/api/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

namespace sluice::rest {

void check_spelling(const Json& object, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : object.members()) {
    if (value.is_null() || std::ranges::find(known, name) != known.end()) continue;
    const auto* meant = std::ranges::find_if(known, [&](std::string_view each) { return is_near_miss(name, each); });
    if (meant != known.end())
      throw InvalidArgument(fmt::format("there is no member '{}'; did you mean '{}'?", name, *meant));
  }
}

}  // namespace sluice::rest
