// Shell completion. Each shell's script only asks the program, so one that was saved long ago knows every command.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "outline.hpp"

namespace sluice::cli {

/// The first word of the call that the scripts make.
inline constexpr std::string_view completion_call = "__complete";

/// `shell` is bash, zsh or fish.
std::string_view completion_script(std::string_view shell);

/// What may stand for the last of `words`, which is unfinished. The first line is "files", "folders" or "words", and
/// each further line has a word, a tab and its description.
std::string complete(const Outline& program, const std::vector<std::string>& words);

}  // namespace sluice::cli
