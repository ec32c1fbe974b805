#pragma once

#include <string>

#include "persistence/database/backend.hpp"

namespace sluice::persistence::postgresql {

/// Creates or migrates the schema "sluice", within the caller's transaction.
void migrate(Backend& backend, Connection& connection, const std::string& database, bool may_create);

}  // namespace sluice::persistence::postgresql
