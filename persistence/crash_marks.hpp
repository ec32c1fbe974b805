// How often in a row a piece of work that is no job has been begun, and has not been seen to end.
#pragma once

#include <string>

#include "persistence/settings.hpp"

namespace sluice::persistence::crash_marks {

inline std::string name_of(const std::string& work) { return "crashes " + work; }

inline int count(Database& database, const std::string& work) {
  return static_cast<int>(settings::get(database, name_of(work)).value_or("").size());
}

inline void set(Database& database, const std::string& work, int count) {
  settings::set(database, name_of(work), std::string(count, '|'));
}

inline void clear(Database& database, const std::string& work) { settings::remove(database, name_of(work)); }

}  // namespace sluice::persistence::crash_marks
