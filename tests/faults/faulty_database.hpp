#pragma once

#include "../../tools/support/relay.hpp"
#include "disk.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

/// A new database whose storage calls fail as its injector says.
class FaultyDatabase {
 public:
  FaultyDatabase() {
    if (!direct.is_postgresql()) return;
    const std::size_t colon = location_.rfind(':');
    const std::size_t slash = location_.rfind('/');
    relay_.emplace(std::stoi(location_.substr(colon + 1)));
    relay_->on_round_trip([this] {
      using enum tools::Relay::Fate;
      const Injector::Verdict verdict = injector.judge(Injector::Call::change);
      if (verdict == Injector::Verdict::passes) return passes;
      return verdict == Injector::Verdict::fails_afterwards ? loses_its_answer : is_lost;
    });
    location_.replace(colon + 1, slash - colon - 1, std::to_string(relay_->port()));
    location_ += "?sslmode=disable&gssencmode=disable";
  }

  const std::string& location() const { return location_; }
  /// What an error must mention.
  std::string name() const { return direct.location().substr(direct.location().rfind('/')); }

  Injector injector;
  TempFolder folder;
  /// On PostgreSQL, this way to it has no faults.
  TestDatabase direct{folder / "faulty.db"};
  Disk disk{folder.path(), injector};

 private:
  std::string location_ = direct.location();
  std::optional<tools::Relay> relay_;
};

}  // namespace sluice::test
