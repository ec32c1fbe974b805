// SQL's LIKE with a backslash as its escape, for what is not in a column.
#pragma once

#include <string_view>

namespace sluice::persistence {

/// Throws InvalidArgument for a pattern that is too long, or ends in half an escape.
void check_pattern(std::string_view pattern);

/// Both are UTF-8, and the pattern has been checked.
bool is_like(std::string_view text, std::string_view pattern);

}  // namespace sluice::persistence
