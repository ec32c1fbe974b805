#include "persistence/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <sluice/error.hpp>

#include "persistence/migrations/failures.hpp"
#include "persistence/migrations/first.hpp"
#include "persistence/migrations/insight.hpp"
#include "persistence/migrations/look_ups.hpp"
#include "persistence/migrations/repairs.hpp"
#include "persistence/migrations/running.hpp"
#include "persistence/migrations/start_triggers.hpp"

namespace sluice::persistence::schema {
namespace {

// Never edit a released one: add another.
constexpr std::array steps{migrations::first,   migrations::start_triggers, migrations::repairs, migrations::insight,
                           migrations::running, migrations::look_ups,       migrations::failures};

}  // namespace

std::int64_t version() { return std::ssize(steps); }

void check_version(const std::string& database, std::int64_t version) {
  if (version < 0) throw StorageError(fmt::format("{} is damaged: it gives its format as {}", database, version));
  if (version <= schema::version()) return;
  throw StorageError(fmt::format("{} was written by a newer Sluice (format {}; this one knows up to {})", database,
                                 version, schema::version()));
}

void check_upgrade(Backend& backend, const std::string& database, std::int64_t version) {
  if (version == 0 || version == schema::version() || is_alone(backend)) return;
  throw StorageError(
      fmt::format("{} needs an upgrade from format {} to {}, but another program has it open; stop that first",
                  database, version, schema::version()));
}

std::span<const char* const> migrations_after(std::int64_t version) {
  return std::span(steps).subspan(static_cast<std::size_t>(version));
}

}  // namespace sluice::persistence::schema
