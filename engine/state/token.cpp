#include "engine/state/token.hpp"

#include <array>

namespace sluice {

std::string_view to_string(JobState state) {
  constexpr std::array names{"ready", "scheduled", "running", "dead"};
  return names.at(static_cast<std::size_t>(state));
}

namespace engine {

std::string_view to_string(Awaits awaits) {
  constexpr std::array names{"nothing", "trigger", "task", "job", "join", "children", "event"};
  return names.at(static_cast<std::size_t>(awaits));
}

std::string_view job_type(JobKind kind) {
  constexpr std::array names{"async-continuation", "async-continuation", "async-after", "async-continuation"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace engine
}  // namespace sluice
