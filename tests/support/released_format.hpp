#pragma once

#include <fstream>
#include <string>

#include "persistence/sqlite/connection.hpp"
#include "read_file.hpp"
#include "test_database.hpp"

namespace sluice::test {

/// Fills a new database from one of the dumps in tests/persistence/formats.
inline void load_released_format(const std::string& name, const TestDatabase& database) {
  const std::string& location = database.location();
  const std::string sql = read_file(SLUICE_SOURCE_DIR "/tests/persistence/formats/" + name +
                                    (database.is_postgresql() ? ".postgresql.sql" : ".sql"));
  // Leases go by the real clock, which on this machine may be behind that of the one that wrote the dump.
  if (database.is_postgresql()) {
    ask_postgresql(location, sql + "UPDATE sluice.node SET expires = 0");
  } else {
    std::ofstream(location).flush();
    persistence::open_sqlite(location, std::chrono::seconds(5), nullptr)
        ->script((sql + "UPDATE node SET expires = 0").c_str());
  }
}

}  // namespace sluice::test
