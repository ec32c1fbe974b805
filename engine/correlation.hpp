// How a message's correlation variables are compared with an instance's.
#pragma once

#include <cstdint>
#include <sluice/value.hpp>
#include <string_view>

namespace sluice::engine::correlation {

/// Numbers compare by value, and dates and UUIDs as their text.
bool are_alike(const Value& a, const Value& b);
/// The same for values that are alike, and never zero. It is stored.
std::int64_t hint(std::string_view name, const Value& value);

}  // namespace sluice::engine::correlation
