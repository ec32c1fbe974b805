#include "runtime/requests/trace.hpp"

#include <algorithm>

namespace sluice::runtime {

Trace accepted(Trace trace) {
  constexpr std::string_view shape = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
  constexpr std::size_t longest_state = 512;
  const auto fits = [](char c, char wanted) {
    return wanted == '-' ? c == '-' : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  };
  const std::string_view text = trace.parent;
  if (!std::ranges::equal(text.substr(0, shape.size()), shape, fits) || text.starts_with("ff")) return {};
  // A later version may have more fields, and is passed on as the version that we know.
  if (text.size() > shape.size() && (text.starts_with("00") || text[shape.size()] != '-')) return {};
  const auto is_zero = [](std::string_view id) { return id.find_first_not_of('0') == std::string_view::npos; };
  if (is_zero(text.substr(3, 32)) || is_zero(text.substr(36, 16))) return {};
  trace.parent = "00" + trace.parent.substr(2, shape.size() - 2);
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (trace.state.size() > longest_state || !std::ranges::all_of(trace.state, is_plain)) trace.state.clear();
  return trace;
}

}  // namespace sluice::runtime
