#pragma once

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "live.hpp"

namespace sluice::test {

/// A test with engines in other processes. Each child must be forked before its parent has opened the database.
class Forking : public Live {
 protected:
  static Options short_lease() { return {.executor = {.lease = 500ms, .poll_interval = 20ms}}; }

  /// Runs `work` on an engine in a new process, which ends when it returns.
  pid_t in_child(const std::function<void(Engine&)>& work, const Options& options = short_lease()) {
    const pid_t child = ::fork();
    if (child != 0) return child;
    ::alarm(60);
    // An exception must not take the child on to the next test.
    [&]() noexcept { work(open(options)); }();  // NOLINT(bugprone-exception-escape)
    // The engine is left running. At an _exit, ThreadSanitizer would take its threads for leaks.
    ::syscall(SYS_exit_group, 0);
    std::abort();
  }

  static int status_of(pid_t child) {
    int status = 0;
    ::waitpid(child, &status, WUNTRACED);
    return status;
  }

  [[noreturn]] static void die() {
    (void)::raise(SIGKILL);
    std::abort();
  }
};

}  // namespace sluice::test
