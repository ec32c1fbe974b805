// The man page, made from what the commands declare.
#pragma once

#include <string>
#include <string_view>

#include "outline.hpp"

namespace sluice::cli {

/// The call with which the build asks for it.
inline constexpr std::string_view manual_call = "__manual";

/// In roff, with the macros of man(7).
std::string manual(const Outline& program);

}  // namespace sluice::cli
