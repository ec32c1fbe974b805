#include "persistence/database/database.hpp"

#include <sluice/databases.hpp>
#include <sluice/error.hpp>

#include "persistence/database/poll.hpp"
#include "persistence/schema.hpp"

namespace sluice {

bool is_postgresql_url(std::string_view database) {
  return database.starts_with("postgresql://") || database.starts_with("postgres://");
}

std::string without_password(std::string_view database) {
  const std::size_t scheme = database.find("://");
  if (scheme == std::string_view::npos) return std::string(database);
  // A password may stand before an @ or among the parameters, and in a malformed URL it may hold any character.
  std::string_view rest = database.substr(scheme + 3);
  std::string user;
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    if (rest.find('?') < at) return std::string(database.substr(0, scheme + 3)) + "...";
    user = std::string(rest.substr(0, std::min(rest.find(':'), at))) + '@';
    rest.remove_prefix(at + 1);
  }
  return std::string(database.substr(0, scheme + 3)) + user + std::string(rest.substr(0, rest.find('?')));
}

namespace persistence {
namespace {

std::unique_ptr<Backend> open_backend(const DatabaseOptions& options) {
  const std::string& location = options.location;
  if (!is_postgresql_url(location)) {
    if (location.empty() || location.contains("://") || location.contains("password=")) {
      throw InvalidArgument("the database must be the path of a SQLite file, :memory: or a postgresql:// URL");
    }
    return sqlite_backend(options);
  }
  if (sluice_postgresql_backend == nullptr) {
    throw InvalidArgument("this program was built without PostgreSQL; link it with sluice::postgresql");
  }
  std::unique_ptr<Backend> backend;
  sluice_postgresql_backend(options, backend);
  return backend;
}

}  // namespace

bool is_alone(Backend& backend) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(backend.is_remote() ? 1 : 0);
  return poll_until(deadline, [&] { return !backend.has_other_users(); });
}

Database::Database(const DatabaseOptions& options)
    : backend_(open_backend(options)), locks_(*backend_, options.lock_timeout) {
  const auto only_one_sets_it_up = locks_.acquire(Locks::catalog);
  backend_->set_up();
}

}  // namespace persistence

DatabaseFormat format_of(const std::string& database) {
  return {.stored = persistence::open_backend({.location = database, .create = false})->stored_format(),
          .current = persistence::schema::version()};
}

}  // namespace sluice
