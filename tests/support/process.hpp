// Runs real programs from a test.
#pragma once

#include <sys/wait.h>

#include <csignal>
#include <sluice/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "../../tools/support/child_process.hpp"

namespace sluice::test {

using tools::ChildProcess;

/// What a program that has ended left behind.
struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;

  /// Its output. Throws if it failed.
  Json json() const {
    if (exit_code != 0) throw std::runtime_error("exit code " + std::to_string(exit_code) + ": " + err);
    return Json::parse(out);
  }
};

inline Outcome run_program(std::vector<std::string> command, std::vector<std::string> environment = {}) {
  ChildProcess child(std::move(command), std::move(environment));
  return {child.wait(), child.out(), child.err()};
}

/// Returns once it has stopped. SIGCONT lets it go on.
inline void pause_program(const ChildProcess& child) {
  ::kill(child.pid(), SIGSTOP);
  siginfo_t stopped{};
  ::waitid(P_PID, child.pid(), &stopped, WSTOPPED);
}

/// Waits until `sluice serve` answers requests, and returns its base URL, which ends in a slash.
inline std::string await_base_url(ChildProcess& server) { return server.await_line("Sluice is listening on "); }

}  // namespace sluice::test
