#include "engine/state/token.hpp"

#include <array>

namespace sluice {

std::string_view to_string(JobState state) {
  constexpr std::array names{"ready", "scheduled", "running", "dead", "suspended"};
  return names.at(static_cast<std::size_t>(state));
}

namespace engine {

std::string_view to_string(Awaits awaits) {
  constexpr std::array names{"nothing", "trigger", "task", "job", "join", "children", "event"};
  return names.at(static_cast<std::size_t>(awaits));
}

std::string_view to_string(Subscription::Type type) {
  constexpr std::array names{"message", "signal", "conditional"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view waits_for(const Token& token) {
  return token.is_standby() ? "standby" : to_string(token.is_stuck() ? Awaits::nothing : token.awaits);
}

void Token::mark_stored() {
  stored = {
      key, parent, node, job, task, subscription, definition, waits_for(*this), since, header && header->is_suspended};
}

std::string_view job_type(const Token& token) {
  if (!token.job->topic.empty()) return "external-worker";
  switch (token.job->kind) {
    case JobKind::leave:
    case JobKind::raise:
      return "async-after";
    case JobKind::timer:
      return token.role == Role::standing ? "timer-start-event" : "trigger-timer";
    case JobKind::deliver:
    case JobKind::broadcast:
      return "event";
    case JobKind::finish:
      return "async-complete-call-activity";
    default:
      return "async-continuation";
  }
}

}  // namespace engine
}  // namespace sluice
