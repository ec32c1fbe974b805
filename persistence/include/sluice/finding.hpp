#pragma once

#include <sluice/records.hpp>
#include <string>

namespace sluice {

/// Something that is wrong in a database. What does not apply is empty.
struct Finding {
  /// "stuck" for a token that nothing can move; "damaged" for rows that cannot be read or contradict each other;
  /// "miscounted" for a counter; "corrupt" for what SQLite finds in its file.
  std::string kind;
  Id process_instance_id;
  Id execution_id;
  std::string activity_id;
  std::string message;
};

}  // namespace sluice
