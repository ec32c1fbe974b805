#include "engine/state/changes.hpp"

namespace sluice::engine {

std::string_view timeline_word(const Event& event) {
  using enum Event::Kind;
  switch (event.kind) {
    case visit:
      return event.detail.empty() ? "completed" : "cancelled";
    case called:
      return "called";
    case failed:
      return "failed";
    case died:
      return "dead letter";
    case requeued:
      return "requeued";
    case job_deleted:
      return "job deleted";
    case held:
      return "trigger held";
    case triggered:
      return "triggered";
    case variables_set:
      return "variables set";
    case suspended:
      return "suspended";
    case activated:
      return "activated";
    case moved:
      return "moved";
    case migrated:
      return "migrated";
    case resent:
      return "resent";
    case flow:
    case variables:
    case result:
      break;
  }
  return {};
}

}  // namespace sluice::engine
