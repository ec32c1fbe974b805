#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/state/token.hpp"

namespace sluice::engine::migration {

/// By their ids. Only one side may have several.
struct Mapping {
  std::vector<std::string> from, to;
};

/// What each element of one definition becomes in another: what a mapping says, or else the element of the same id.
class Counterparts {
 public:
  /// Throws InvalidArgument for a mapping that does not fit the two.
  Counterparts(const Definition& from, const Definition& to, const std::vector<Mapping>& mappings);

  struct Rule {
    std::vector<const definitions::Node*> targets;
    /// The tokens of several activities become one.
    bool merges = false;
  };
  /// Null if no mapping names it.
  const Rule* rule_for(const definitions::Node& old) const;
  /// Null if it has none.
  const definitions::Node* of(const definitions::Node& old) const;
  const definitions::Node* of(std::string_view id) const;
  /// True if it is the counterpart of nothing.
  bool is_new(const definitions::Node& node) const;

  const Definition& from;
  const Definition& to;
  /// See Event::Kind::migrated.
  Variables former_labels;

 private:
  std::vector<Rule> rules_;
  std::map<const definitions::Node*, std::size_t> rule_of_;
};

/// Why a token that is at work in `old` cannot go on with that in `now`; empty if it can.
std::string mismatch(const definitions::Node& old, const definitions::Node& now);
/// Of two service tasks.
bool calls_the_same(const definitions::Node& old, const definitions::Node& now);
/// False if what is armed for the one must be armed afresh for the other. Timers are all alike: they keep their date.
bool awaits_the_same(const definitions::Node& old, const definitions::Node& now);

}  // namespace sluice::engine::migration
