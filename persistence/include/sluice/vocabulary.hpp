// The names that each query understands, for programs that describe or complete them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sluice {

enum class Listed : std::uint8_t {
  deployments,
  definitions,
  instances,
  executions,
  subscriptions,
  tasks,
  jobs,
  stray_triggers,
  messages,
  activities,
  variables,
  start_requests,
  audit,
};

struct Vocabulary {
  enum class Takes : std::uint8_t { text, texts, number, time, flag };

  /// Every name that `Query::where` accepts, those with a suffix included.
  std::map<std::string, Takes> filters;
  /// The first is the default.
  std::vector<std::string> sorts;
};

Vocabulary vocabulary_of(Listed records);

}  // namespace sluice
