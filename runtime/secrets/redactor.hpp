#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::runtime {

/// Takes secrets out of text that comes back from outside. It finds one whose characters are escaped for a URL, JSON or
/// HTML in any mixture, and the Base64 of a whole one.
class Redactor {
 public:
  void add(std::string_view secret);

  std::string mask(std::string text) const;
  /// The start of a reply, masked and on one line, as ": TEXT"; empty if it has none.
  std::string excerpt(std::string_view reply) const;

 private:
  /// For each character, the ways in which it may be escaped.
  struct Character {
    std::string plain;
    std::vector<std::string> escapes;
  };
  using Pattern = std::vector<Character>;

  void add_pattern(std::string_view text);
  static std::size_t matched(const Pattern& pattern, std::string_view text);

  std::vector<Pattern> patterns_;
  std::bitset<256> first_bytes_;
};

}  // namespace sluice::runtime
