#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <sluice/detail/characters.hpp>
#include <sluice/value.hpp>
#include <system_error>

namespace sluice::cli {
namespace {

bool is_control(char32_t code) {
  const bool separates_or_reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || separates_or_reorders;
}

/// fmt knows which characters are wide, and tells only through the padding that it adds.
std::size_t display_width(const std::string& text) {
  const std::size_t padding = fmt::formatted_size("{:<{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::size_t replacement_size = 3;
  const std::string valid = printable(text, text.size() * replacement_size);
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto character = rest.substr(0, std::max(1, std::countl_one(static_cast<unsigned char>(rest.front()))));
    rest.remove_prefix(character.size());
    const char32_t code = detail::code_point(character);
    if (code == '\n') {
      result += "\\n";
    } else if (code == '\t') {
      result += "\\t";
    } else if (is_control(code)) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      result += character;
    }
  }
  return result;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string aligned(std::vector<std::vector<std::string>> lines) {
  std::vector<std::size_t> widths;
  for (auto& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = escaped(cells[i]);
      widths[i] = std::max(widths[i], display_width(cells[i]));
    }
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) text += fmt::format("{:<{}}  ", cells[i], widths[i]);
    text += cells.back() + '\n';
  }
  return text;
}

std::string read_password(const std::string& file) {
  std::string line;
  if (file != "-") {
    std::ifstream in(file);
    if (!in) throw std::system_error(errno, std::generic_category(), "cannot read " + file);
    std::getline(in, line);
  } else if (::isatty(STDIN_FILENO) == 0) {
    std::getline(std::cin, line);
  } else if (const char* typed = ::getpass("Password: ")) {  // NOLINT(concurrency-mt-unsafe): only one thread asks
    line = typed;
  }
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

}  // namespace sluice::cli
