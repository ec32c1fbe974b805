#pragma once

#include <cstdint>
#include <sluice/options.hpp>
#include <string>

namespace sluice::tools {

enum class LogFormat : std::uint8_t { text, json };

struct LogSettings {
  /// By default, text on a terminal and JSON anywhere else.
  std::optional<LogFormat> format;
  /// The least that is written.
  LogLevel level = LogLevel::info;
  bool requests = false;
};

/// One line, without its end, whatever the entry holds.
std::string log_line(const LogEntry& entry, Time time, LogFormat format);

Log stderr_log(const LogSettings& settings);

}  // namespace sluice::tools
