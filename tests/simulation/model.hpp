// Random models, made of nested blocks, which always end once nothing fails and every wait is answered.
//
// A file has the process "p", the process "q" that it may call, and the process "r" that events start. Each has the
// variables `n`, which gateways test, and `flag`, which conditional events watch.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "random.hpp"

namespace sluice::test::simulation {

/// What the driver and the checks know of a flow node, without asking the engine.
struct Element {
  /// What counts as covered once a visit to it has completed.
  std::vector<std::string> features;
  std::vector<std::string> incoming, outgoing;
  /// How many visits each arrival makes: at most, and also at least if `is_exact`.
  int rounds = 1;
  bool is_exact = true;
  bool loops = false;
  /// It lets several tokens go on as one.
  bool merges = false;
  /// It ends the block that begins at this node. Whichever branch or event wins there, one token in gives one out.
  std::string opened_by;
  /// A visit to it may take other tokens away.
  bool interrupts = false;
  /// Its token stays until its event comes, unlike that of a boundary or start event.
  bool catches = false;
  /// It completes only by a trigger.
  bool needs_trigger = false;
  bool is_triggerable = false;
  /// It does not complete unless its handler has been called.
  bool needs_call = false;
  /// Its handler runs outside any step.
  bool calls_in_job = false;
  bool is_exclusive = false;
};

struct Model {
  std::string xml;
  std::map<std::string, Element> elements;
};

/// Tasks that Sluice cannot do itself have the ids "own0", "own1" and so on, and need handlers of those names.
constexpr int most_own_handlers = 8;

Model make_model(Random& random);

}  // namespace sluice::test::simulation
