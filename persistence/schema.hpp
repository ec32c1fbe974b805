#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "persistence/database/backend.hpp"

namespace sluice::persistence::schema {

/// The format that this build writes. A database's version is the number of migrations that it has had.
std::int64_t version();
/// Throws StorageError for a newer one.
void check_version(const std::string& database, std::int64_t version);
/// A program of the format `version` would go on writing in its own way, so an upgrade is refused while any other has
/// the database open. Throws StorageError.
void check_upgrade(Backend& backend, const std::string& database, std::int64_t version);
/// In SQLite's words, and in capitals where PostgreSQL has others.
std::span<const char* const> migrations_after(std::int64_t version);

}  // namespace sluice::persistence::schema
