#pragma once

#include <sluice/records.hpp>
#include <string>

namespace sluice {

/// One line of the audit trail.
struct AuditEntry {
  Id id;
  Time time;
  /// Empty if the caller gave no name.
  std::string user;
  /// Sluice's own repairs are "retry", "delete", "resend", "suspend", "resume", "cancel", "move", "migrate",
  /// "set variables" and "remove variables".
  std::string action;
  /// Such as "job 12-15", or "250 dead letters" for a call that changed many.
  std::string target;
  /// Set if it is about one instance.
  Id process_instance_id;
  std::string detail;
};

}  // namespace sluice
