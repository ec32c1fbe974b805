#pragma once

#include <string_view>

namespace sluice {

/// A token with this label stands for a login with a password, and is revoked when its account gets another.
inline constexpr std::string_view session_label = "browser session";

}  // namespace sluice
