#include <algorithm>
#include <numeric>
#include <sluice/value.hpp>
#include <vector>

#include "definitions/values/text.hpp"

namespace sluice {

bool is_near_miss(std::string_view given, std::string_view known) {
  // Two edits would turn a short name into almost any other.
  const std::size_t most = known.size() < 5 ? 1 : 2;
  if (given == known || given.size() > known.size() + most || known.size() > given.size() + most) return false;
  using definitions::text::lower;
  std::vector<std::size_t> edits(known.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const char letter : given) {
    std::size_t diagonal = edits[0]++;
    for (std::size_t at = 1; at < edits.size(); ++at) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(known[at - 1]) ? 0 : 1);
      diagonal = edits[at];
      edits[at] = std::min({replaced, edits[at] + 1, edits[at - 1] + 1});
    }
  }
  return edits.back() <= most;
}

}  // namespace sluice
