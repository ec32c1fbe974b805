#include "persistence/settings.hpp"

namespace sluice::persistence::settings {

std::optional<std::string> get(Database& database, const std::string& name) {
  std::optional<std::string> value;
  database.read([&](Connection& connection) {
    connection.query("SELECT value FROM setting WHERE name = ?1", {name}, [&](Row& row) { value = row.text(); });
  });
  return value;
}

void set(Database& database, const std::string& name, const std::string& value) {
  if (get(database, name) == value) return;
  database.write([&](Connection& connection) {
    connection.post("INSERT INTO setting VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                    {name, Blob{value}});
  });
}

std::string establish(Database& database, const std::string& name, const std::string& value) {
  if (auto stored = get(database, name)) return *stored;
  database.write([&](Connection& connection) {
    connection.post("INSERT INTO setting VALUES (?1, ?2) ON CONFLICT (name) DO NOTHING", {name, Blob{value}});
  });
  return get(database, name).value();
}

}  // namespace sluice::persistence::settings
