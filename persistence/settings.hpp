// The few values that all engines on a database share.
#pragma once

#include <optional>
#include <string>

#include "persistence/database/database.hpp"

namespace sluice::persistence::settings {

std::optional<std::string> get(Database& database, const std::string& name);
void set(Database& database, const std::string& name, const std::string& value);
void remove(Database& database, const std::string& name);
/// Stores `value` unless there is one, and returns what is then stored.
std::string establish(Database& database, const std::string& name, const std::string& value);

}  // namespace sluice::persistence::settings
