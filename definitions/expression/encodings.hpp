// Escapes a value, so that it cannot change the URL or JSON text around it.
#pragma once

#include <sluice/field_part.hpp>
#include <string>
#include <string_view>

namespace sluice::definitions {

/// What stands for a secret wherever its value must not.
inline constexpr std::string_view secret_mask = "***";

/// For a URL, all but RFC 3986's unreserved characters are escaped. For JSON it is a whole value, with its quotes.
std::string encode(const Value& value, FieldPart::Encoding encoding);

}  // namespace sluice::definitions
