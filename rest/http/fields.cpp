#include "rest/http/fields.hpp"

#include <algorithm>

#include "rest/http/message.hpp"

namespace sluice::rest::http {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes what stands before the first of `ends`, or all, from the front.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

/// A backslash before anything but a quote or a backslash stays, since some clients send a Windows path as it is.
std::string take_value(std::string_view& text) {
  text = trim(text);
  if (!text.starts_with('"')) return std::string(trim(take_until(text, ";")));
  std::string value;
  for (text.remove_prefix(1); !text.empty() && text.front() != '"'; text.remove_prefix(1)) {
    if (text.starts_with(R"(\")") || text.starts_with(R"(\\)")) text.remove_prefix(1);
    value += text.front();
  }
  take_until(text, ";");
  return value;
}

}  // namespace

Fields::Fields(std::string_view lines) {
  fields_.reserve(16);
  while (!lines.empty()) {
    const auto end = std::ranges::find_if(lines, [](char c) { return c == '\r' || c == '\n' || c == '\0'; });
    const std::string_view line(lines.begin(), end);
    if (!lines.substr(line.size()).starts_with("\r\n")) {
      throw Refusal(400, "a header holds a NUL, or a line break other than the CRLF at its end");
    }
    lines.remove_prefix(line.size() + 2);
    const std::string_view name = line.substr(0, line.find(':'));
    if (name.empty() || name.size() == line.size() || std::ranges::any_of(name, is_blank) || has_control(name)) {
      throw Refusal(400, "a header must be one line, 'Name: value', with no space or control character in its name");
    }
    fields_.emplace_back(name, trim(line.substr(name.size() + 1)));
  }
}

std::string_view Fields::last(std::string_view name) const {
  const auto found = std::find_if(fields_.rbegin(), fields_.rend(),
                                  [&](const auto& field) { return equal_ignoring_case(field.first, name); });
  return found == fields_.rend() ? std::string_view() : found->second;
}

std::size_t Fields::count(std::string_view name) const {
  return std::ranges::count_if(fields_, [&](const auto& field) { return equal_ignoring_case(field.first, name); });
}

bool has_control(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

std::string_view without_parameters(std::string_view value) { return trim(take_until(value, ";")); }

std::string parameter_of(std::string_view value, std::string_view name) {
  for (take_until(value, ";"); !value.empty();) {
    value.remove_prefix(1);
    const std::string_view key = trim(take_until(value, "=;"));
    if (!value.starts_with('=')) continue;
    value.remove_prefix(1);
    std::string text = take_value(value);
    if (equal_ignoring_case(key, name)) return text;
  }
  return {};
}

}  // namespace sluice::rest::http
