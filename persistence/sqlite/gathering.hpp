// SQLite writes a commit to its log with two system calls for each page, which take longer than the copying. These are
// gathered, and written in one call just before SQLite syncs them.
#pragma once

#include <functional>

namespace sluice::persistence {

/// The name of a VFS that is the default one, but for what `gather_log_writes` does.
const char* gathering_vfs();

/// Runs the COMMIT of a connection that has that VFS and `synchronous = FULL`, which makes SQLite sync its log before
/// it lets anyone see the commit. Outside this call nothing is held back, so no write can outlast the write lock.
void gather_log_writes(const std::function<void()>& commit);

}  // namespace sluice::persistence
