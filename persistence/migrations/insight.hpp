// Format 4.
#pragma once

namespace sluice::persistence::migrations {

inline constexpr const char* insight = R"(
SELECT 1;
)";

}  // namespace sluice::persistence::migrations
