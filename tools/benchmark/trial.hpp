// The frame of the workloads that time features at two sizes, through each interface that offers them.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <sluice/sluice.hpp>
#include <string>
#include <vector>

#include "api_client.hpp"
#include "browser.hpp"

namespace sluice::benchmark {

enum class Interface : std::uint8_t { embedded, rest, command };

/// One thing to do, as each interface says it. An interface that does not offer it is left empty.
struct Action {
  std::function<void(Engine&)> embedded;
  Request rest;
  /// The words after `sluice`, but for `--db`.
  std::vector<std::string> command;
  /// If set, the time runs on until the jobs that it has made are done.
  bool includes_jobs = false;
};

/// A new database, with an engine whose executor runs.
class Trial {
 public:
  Trial(Run run, std::filesystem::path folder, int size, Figures& figures);

  const Run run;
  /// For the files that actions name.
  const std::filesystem::path folder;
  const int size;
  /// What the names of the next figures begin with.
  std::string subject;

  Engine& engine() { return *engine_; }
  /// Replaces the engine with one that has nothing in memory, and whose executor does not run.
  void reopen();
  /// Returns the path of a new file in `folder`.
  std::string write(const std::string& name, const std::string& content) const;

  /// A server runs only in REST's turn.
  void through(Interface interface, const std::function<void()>& work);
  void through_each_interface(const std::function<void()>& work);
  Interface interface() const { return interface_; }

  /// Does it through the present interface, and notes the time. If that does not offer it, it is done untimed.
  void time(std::string_view name, const Action& action) {
    time_each(name, 1, [&](int) { return action; });
  }
  /// Notes the mean time of `count` actions. Making them is not timed.
  void time_each(std::string_view name, int count, const std::function<Action(int)>& make);
  /// Notes the time of each step of each visit to the console, by its name. A server runs meanwhile.
  void browse(const std::vector<std::pair<std::string, Visit>>& visits);
  void note(std::string_view name, std::string_view unit, double value);
  /// Until no job is ready or running.
  void await_jobs();

 private:
  bool perform(const Action& action);

  Figures& figures_;
  std::optional<Engine> engine_;
  Interface interface_ = Interface::embedded;
  std::optional<Server> server_;
  std::optional<ApiClient> client_;
};

/// Runs `work` at a tenth of `size` and then at all of it, or at the percentages that SLUICE_SIZES lists.
Figures at_two_sizes(const Run& run, int size, void (*work)(Trial&));

}  // namespace sluice::benchmark
