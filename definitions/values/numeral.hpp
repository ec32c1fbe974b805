// Numbers as text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::definitions {

/// A decimal numeral, cut into views of the text that it was read from.
struct Numeral {
  /// The limits of a big integer or decimal, which keep arithmetic on any two of them fast.
  static constexpr std::size_t max_digits = 1000;
  static constexpr std::int64_t max_exponent = 1000;

  /// Reads `-12`, `+1.50`, `.5`, `5.` or `1e-3`.
  static std::optional<Numeral> read(std::string_view text);

  bool is_integer() const { return !has_point && exponent_text.empty(); }
  bool within_limits() const;
  /// The same digits as a JSON number.
  std::string to_json() const;
  /// The digits from the first to the last that is not zero.
  std::string significant_digits() const;

  bool negative = false;
  bool has_point = false;
  /// Without leading zeros.
  std::string_view whole;
  std::string_view fraction;
  /// With its `e`.
  std::string_view exponent_text;
  /// Clamped to 32 bits.
  std::int64_t exponent = 0;
};

/// Nothing unless all of `text` is an integer, with an optional sign, that fits.
std::optional<std::int64_t> read_integer(std::string_view text);
/// Also reads NaN, Infinity and -Infinity. Nothing for a numeral that is too large or too small for a double.
std::optional<double> read_double(std::string_view text);
/// The fewest digits that read back as `number`, laid out as Java does: 1.0, 0.001, 1.0E7, NaN, -Infinity.
std::string format_double(double number);

}  // namespace sluice::definitions
