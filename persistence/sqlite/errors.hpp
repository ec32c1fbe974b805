#pragma once

#include <string>
#include <string_view>

namespace sluice::persistence {

/// Throws the error that fits one of SQLite's primary result codes. `system_error` is errno as the failed call left it,
/// since sqlite3_system_errno is not set when a COMMIT fails.
[[noreturn]] void throw_sqlite_error(const std::string& path, int code, std::string_view text, int system_error);

[[noreturn]] void throw_damaged(const std::string& path, std::string_view how);

}  // namespace sluice::persistence
