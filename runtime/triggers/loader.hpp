// Reads trigger files.
#pragma once

#include <mutex>
#include <sluice/trigger_kind.hpp>

#include "definitions/xml/element.hpp"
#include "runtime/triggers/routing.hpp"

namespace sluice::runtime::triggers {

constexpr std::size_t max_file_size = std::size_t{1} << 20U;

/// A file that has loaded.
struct Definition {
  std::string name, version, kind;
  Routing routing;
  /// Zero for no cap.
  std::int64_t max_running = 0;
  std::shared_ptr<Trigger> trigger;
  /// What the trigger says of itself. It is asked once, so that what it throws is this file's problem alone.
  bool runs_on_one_node = true;
  std::string address;
  /// What it was loaded from.
  Resource file;
  std::filesystem::path folder;
};

struct Loaded {
  /// Null if any problem is an error.
  std::shared_ptr<const Definition> definition;
  std::vector<Problem> problems;

  /// Throws InvalidModel.
  const std::shared_ptr<const Definition>& value() const;
  /// On one line.
  std::string errors() const;
};

/// Safe from any thread.
class Loader {
 public:
  /// It has the kinds that need no outside library.
  Loader();

  void add_kind(TriggerKind kind);
  Loaded load(const Resource& file, const std::filesystem::path& folder = std::filesystem::current_path(),
              definitions::xml::Age age = definitions::xml::Age::fresh) const;

 private:
  mutable std::mutex mutex_;
  std::vector<TriggerKind> kinds_;
};

Resource file_of(const TriggerDefinition& definition);

}  // namespace sluice::runtime::triggers
