#pragma once

#include <string>

#include "persistence/database/connection.hpp"

namespace sluice::persistence::schema {

/// Throws unless the database is Sluice's in a version that we know, or is empty and may be. It writes nothing.
void check(Connection& connection, const std::string& name, bool may_be_empty);

bool is_current(Connection& connection);
/// Runs, within the caller's transaction, the migrations that the database has not had.
void migrate(Connection& connection);

}  // namespace sluice::persistence::schema
