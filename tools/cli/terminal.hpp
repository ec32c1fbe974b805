#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::cli {

/// `text` on one line, with every character that could steer a terminal or reorder the line spelled as an escape.
std::string escaped(std::string_view text);

/// "1 job", "2 jobs"
std::string counted(std::size_t count, std::string_view noun);

/// Escapes the cells and lines them up. Each line ends in a newline.
std::string aligned(std::vector<std::vector<std::string>> lines);

/// The first line of a file, or for "-" of standard input. A terminal is asked for it, and does not show it.
std::string read_password(const std::string& file);

}  // namespace sluice::cli
