#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::runtime::http {

/// Nothing if a charset is unknown, or the text does not fit one of them.
std::optional<std::string> recode(std::string text, const std::string& from, const std::string& to);

/// The `charset` of a Content-Type; empty if it has none.
std::string charset_of(std::string_view media_type);

}  // namespace sluice::runtime::http
