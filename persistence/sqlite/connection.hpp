#pragma once

#include <functional>
#include <memory>
#include <string>

#include "persistence/database/connection.hpp"

namespace sluice::persistence {

/// Opens a file that exists, or ":memory:". While another connection has the lock that a statement needs, `on_busy` is
/// called about every 100 microseconds, for up to `timeout`.
std::unique_ptr<Connection> open_sqlite(const std::string& path, Duration timeout, std::function<void()> on_busy);

/// What marks a file as Sluice's: "Slce".
constexpr std::int64_t application_id = 0x536c6365;

}  // namespace sluice::persistence
