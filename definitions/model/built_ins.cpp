#include "definitions/model/built_ins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::built_ins {

bool read_flag(std::string_view text) {
  if (text::same_letters(text, "true")) return true;
  if (text.empty() || text::same_letters(text, "false")) return false;
  throw InvalidArgument("must be true or false, not " + text::quote(text));
}

std::string read_method(std::string_view text) {
  constexpr std::string_view methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"};
  for (const std::string_view method : methods) {
    if (text::same_letters(text, method)) return std::string(method);
  }
  throw InvalidArgument(fmt::format("must be one of {}, not {}", fmt::join(methods, ", "), text::quote(text)));
}

Duration read_timeout(std::string_view text) {
  const Duration timeout(text.empty() ? 0 : read_integer(text).value_or(-1));
  if (timeout >= Duration::zero() && timeout <= longest_request) return timeout;
  throw InvalidArgument(
      fmt::format("must be a number of milliseconds up to {}, not {}", longest_request.count(), text::quote(text)));
}

StatusCodes::StatusCodes(std::string_view list) {
  for (std::string_view item : text::split(list, ',')) {
    item = text::trim(item);
    if (item.empty()) continue;
    const bool is_class = text::same_letters(item.substr(1), "XX");
    const long first = is_class ? (item[0] - '0') * 100L : read_integer(item).value_or(0);
    if (first < 100 || first > 599) {
      throw InvalidArgument("must list status codes such as 404 or 5XX, not " + text::quote(item));
    }
    ranges_.emplace_back(first, is_class ? first + 99 : first);
  }
}

bool StatusCodes::has_any(long first, long last) const {
  return std::ranges::any_of(ranges_, [&](const auto& range) { return range.first <= last && first <= range.second; });
}

}  // namespace sluice::definitions::built_ins
