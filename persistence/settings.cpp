#include "persistence/settings.hpp"

#include "persistence/one_statement.hpp"

namespace sluice::persistence::settings {

std::optional<std::string> get(Database& database, const std::string& name) {
  return read_row(database, "SELECT value FROM setting WHERE name = ?1", {name}, &Row::text);
}

void set(Database& database, const std::string& name, const std::string& value) {
  if (get(database, name) == value) return;
  write_one(database, "INSERT INTO setting VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            {name, Blob{value}});
}

void remove(Database& database, const std::string& name) {
  write_one(database, "DELETE FROM setting WHERE name = ?1", {name});
}

std::string establish(Database& database, const std::string& name, const std::string& value) {
  if (auto stored = get(database, name)) return *stored;
  write_one(database, "INSERT INTO setting VALUES (?1, ?2) ON CONFLICT (name) DO NOTHING", {name, Blob{value}});
  return get(database, name).value();
}

}  // namespace sluice::persistence::settings
