#include "log.hpp"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sluice/json.hpp>

namespace sluice::tools {
namespace {

constexpr std::array level_names{"info", "warning", "error"};

constexpr auto fields = std::to_array<std::pair<const char*, std::string LogEntry::*>>({
    {"processInstanceId", &LogEntry::process_instance_id},
    {"jobId", &LogEntry::job_id},
    {"processDefinitionKey", &LogEntry::process_key},
    {"activityId", &LogEntry::activity_id},
    {"traceId", &LogEntry::trace_id},
});

}  // namespace

std::string log_line(const LogEntry& entry, Time time, LogFormat format) {
  const char* level = level_names.at(static_cast<std::size_t>(entry.level));
  if (format == LogFormat::json) {
    Json line = Json::Object{{"time", format_time(time)}, {"level", level}, {"message", entry.message}};
    for (const auto& [name, member] : fields) {
      if (!(entry.*member).empty()) line.set(name, entry.*member);
    }
    return line.dump();
  }
  std::string line = fmt::format("{} {}: {}", format_time(time), level, entry.message);
  for (const auto& [name, member] : fields) {
    if (!(entry.*member).empty()) line += fmt::format(" {}={}", name, entry.*member);
  }
  // Messages quote callers and outside systems, whose text must not forge a line or steer the terminal.
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return line;
}

Log stderr_log(const LogSettings& settings) {
  const auto logger = std::make_shared<spdlog::logger>("sluice", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%v");
  const LogFormat format = settings.format.value_or(::isatty(STDERR_FILENO) != 0 ? LogFormat::text : LogFormat::json);
  return [logger, format, least = settings.level](const LogEntry& entry) {
    if (entry.level < least) return;
    const std::string line = log_line(entry, std::chrono::floor<Duration>(std::chrono::system_clock::now()), format);
    logger->log(spdlog::level::info, spdlog::string_view_t(line));
  };
}

}  // namespace sluice::tools
