#pragma once

#include <string>

#include "persistence/database/connection.hpp"

namespace sluice::persistence::postgresql {

/// Creates or migrates the schema "sluice", within the caller's transaction.
void migrate(Connection& connection, const std::string& database, bool may_create);

}  // namespace sluice::persistence::postgresql
