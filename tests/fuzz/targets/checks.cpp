#include "targets/checks.hpp"

#include <cctz/zone_info_source.h>
#include <fmt/core.h>

#include <algorithm>

namespace cctz_extension {

ZoneInfoSourceFactory zone_info_source_factory = [](const std::string& name, const auto& read) {
  return std::ranges::contains(sluice::fuzz::zones, name) ? read(name) : nullptr;
};

}  // namespace cctz_extension

namespace sluice::fuzz {

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds) throw Violation(fmt::format("not true: {} {}", promise, printable(detail, 500)));
}

void check_value(const Value& value) {
  const std::string text = value.to_string();
  require(is_utf8(text), "a value's text form is UTF-8", text);
  // A NaN has many bit patterns, and one name.
  if (value.type() == Type::float64 && text == "NaN") return;
  require(Value::parse(value.type(), text) == value, "a value comes back from its text form", text);
}

void check_problems(const std::vector<Problem>& problems) {
  constexpr std::size_t longest_message = 2000;
  require(std::ranges::is_sorted(problems, {}, &Problem::line), "problems are in order of line");
  for (const Problem& problem : problems) {
    const std::string shown = problem.to_string();
    require(problem.line >= 1 && !problem.message.empty(), "a problem has a line and a message", shown);
    require(is_utf8(shown) && !shown.contains('\0'), "a problem is text", shown);
    require(shown.size() <= longest_message, "a problem quotes only a little", shown);
  }
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace sluice::fuzz
