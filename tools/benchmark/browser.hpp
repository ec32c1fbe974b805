#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server.hpp"

namespace sluice::benchmark {

/// A view of the console, and what an operator does there. visit.js says what a step is.
struct Visit {
  std::string view;
  std::vector<std::string> steps;
};

/// Headless Chromium on a server's console.
class Browser {
 public:
  /// Installs the console tests' driver in `folder`, unless it is there.
  explicit Browser(const std::filesystem::path& folder) : modules_(folder / "node_modules") {
    if (std::filesystem::exists(modules_)) return;
    for (const char* manifest : {"package.json", "package-lock.json"}) {
      std::filesystem::copy(std::filesystem::path(SLUICE_SOURCE_DIR "/tests/console") / manifest, folder);
    }
    install_npm_packages(folder);
  }

  /// The milliseconds of each step, in a new profile.
  Figures time(const Server& server, const Visit& visit) const {
    std::vector<std::string> command{"node", SLUICE_SOURCE_DIR "/tools/benchmark/visit.js"};
    command.insert(command.end(), {server.url() + "/console", visit.view});
    command.append_range(visit.steps);
    return read_figures(output_of(command, {"NODE_PATH=" + modules_.string(), "SLUICE_PASSWORD=" + server.password()}));
  }

 private:
  std::filesystem::path modules_;
};

}  // namespace sluice::benchmark
