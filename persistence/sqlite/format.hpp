#pragma once

#include <string>

#include "persistence/sqlite/connection.hpp"

namespace sluice::persistence {

/// What marks a file as Sluice's: "Slce".
constexpr std::int64_t application_id = 0x536c6365;

/// The format of a file that has just been opened, which is 0 if it is empty. Throws StorageError unless it is
/// Sluice's, or is empty and may be. It writes nothing.
std::int64_t read_format(SqliteConnection& connection, const std::string& path, bool may_be_empty);

/// Reads every page, and throws StorageError if one is damaged.
void require_sound(Connection& connection, const std::string& path);

}  // namespace sluice::persistence
