// Uses something of each optional library.
#include <sluice/network_triggers.hpp>
#include <sluice/outbound_tasks.hpp>
#include <sluice/server.hpp>
#include <sluice/sluice.hpp>

int main() {
  sluice::Engine engine({.database = "parts.db"});
  sluice::enable_outbound_tasks(engine.handlers());
  sluice::add_network_triggers(engine.start_triggers());
  const sluice::rest::Server server(engine, sluice::rest::Listener("127.0.0.1", 0), {.password = "secret"});
  try {
    // With sluice::postgresql, this reaches libpq, which finds no socket in that folder.
    const sluice::Engine other({.database = "postgresql:///orders?host=/nonexistent"});
  } catch (const sluice::StorageError& error) {
    return std::string_view(error.what()).find("/nonexistent/.s.PGSQL") == std::string_view::npos ? 1 : 0;
  }
  return 1;
}
