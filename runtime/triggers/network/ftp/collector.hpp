#pragma once

#include <map>
#include <string>

#include "runtime/triggers/kinds/file/ledger.hpp"
#include "runtime/triggers/kinds/file/pace.hpp"
#include "runtime/triggers/network/ftp/server.hpp"

namespace sluice::runtime::triggers::ftp {

/// Takes the new files from a server. It holds what a trigger knows from its first poll until it rests.
class Collector {
 public:
  Collector(const Settings& settings, TriggerContext& context);

  /// Returns what it had to go on past, if anything.
  std::string poll(Duration time_to_wait);

 private:
  /// What has been seen of a wanted file.
  struct Sighting {
    std::optional<Facts> facts;
    /// When it will have settled with these facts.
    Steady::time_point due;

    std::string line;
    Steady::time_point line_since;
    /// The facts were asked for when any later change had to show in its line.
    bool is_line_enough = false;

    /// Of the last try, if that failed.
    std::string error;
    Steady::duration pause{};
    Steady::time_point next_try;
  };

  void round();
  Listing list();
  void forget_the_gone(const Listing& listing);
  void forget(const std::string& path);
  void observe(const std::string& name, const Listed& listed, Sighting& sighting);
  void note_facts(Sighting& sighting, const std::optional<Facts>& facts) const;
  bool is_new(const std::string& name, const Sighting& sighting);
  void take(const std::string& name, Sighting& sighting);
  void announce(const std::string& name, const Facts& facts);
  void submit(const std::string& name, TriggerRecord record);
  void remove_if_owed(const std::string& name, Sighting& sighting);
  void attempt(const std::string& name, Sighting& sighting, const std::function<void()>& step);

  std::string path_of(const std::string& name) const { return settings_.remote_folder + name; }

  const Settings& settings_;
  TriggerContext& context_;
  Server server_;
  Ledger ledger_;
  std::map<std::string, Sighting> sightings_;
  /// The paths that were taken and then missing from an empty listing.
  std::set<std::string> missed_;
};

}  // namespace sluice::runtime::triggers::ftp
