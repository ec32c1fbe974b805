#include "definitions/values/numeral.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

template <class Number>
std::optional<Number> read_all(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// True for a minus.
bool take_sign(std::string_view& rest) { return !text::take(rest, '+') && text::take(rest, '-'); }

}  // namespace

std::optional<Numeral> Numeral::read(std::string_view text) {
  Numeral numeral;
  numeral.negative = take_sign(text);
  numeral.whole = text::take_digits(text);
  numeral.has_point = text::take(text, '.');
  numeral.fraction = text::take_digits(text);
  if (numeral.whole.empty() && numeral.fraction.empty()) return std::nullopt;
  while (numeral.whole.starts_with('0')) numeral.whole.remove_prefix(1);

  numeral.exponent_text = text;
  if (text::take(text, 'e')) {
    const bool negative = take_sign(text);
    const std::string_view digits = text::take_digits(text);
    if (digits.empty()) return std::nullopt;
    const std::int64_t size = read_all<std::int32_t>(digits).value_or(std::numeric_limits<std::int32_t>::max());
    numeral.exponent = negative ? -size : size;
  }
  return text.empty() ? std::optional(numeral) : std::nullopt;
}

bool Numeral::within_limits() const {
  return whole.size() + fraction.size() <= max_digits && std::abs(exponent) <= max_exponent;
}

std::string Numeral::to_json() const {
  std::string json = negative ? "-" : "";
  json += whole.empty() ? "0" : whole;
  if (!fraction.empty()) json.append(".").append(fraction);
  json += exponent_text;
  return json;
}

std::string Numeral::significant_digits() const {
  std::string digits(whole);
  digits += fraction;
  digits.erase(digits.find_last_not_of('0') + 1);
  digits.erase(0, digits.find_first_not_of('0'));
  return digits;
}

std::optional<std::int64_t> read_integer(std::string_view text) { return read_all<std::int64_t>(text); }

std::optional<double> read_double(std::string_view text) {
  const bool named = text == "NaN" || text == "Infinity" || text == "-Infinity";
  return named || Numeral::read(text) ? read_all<double>(text) : std::nullopt;
}

std::string format_double(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), number,
                            plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  char* exponent = std::find(buffer.begin(), end, 'e');
  std::string result(buffer.begin(), exponent);
  if (!result.contains('.')) result += ".0";
  if (!plain) result.append("E").append(std::to_string(read_integer({exponent + 1, end}).value_or(0)));
  return result;
}

}  // namespace sluice::definitions
