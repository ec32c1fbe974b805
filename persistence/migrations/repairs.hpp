// Format 3.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* repairs = R"(
SELECT 1;
)";

}  // namespace sluice::persistence::migrations
