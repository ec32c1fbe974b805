#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace sluice {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

/// UTC with milliseconds: 2025-03-01T09:30:00.000Z
std::string format_time(Time time);

/// ISO 8601, cut short anywhere after the year; UTC if it has no offset. Throws InvalidArgument.
Time parse_time(std::string_view text);

/// An ISO 8601 duration of fixed length (no years or months), such as PT1.5S or P2D. Throws InvalidArgument.
Duration parse_duration(std::string_view text);

}  // namespace sluice
