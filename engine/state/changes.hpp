// What one step has done, for the store to write in one commit.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/state/token.hpp"

namespace sluice::engine {

/// One entry of history.
struct Event {
  /// The numbers are stored: add only at the end.
  enum class Kind : std::uint8_t {
    /// A finished visit to a node, which `detail` says was cancelled if it is set. Open visits are on their tokens.
    visit,
    flow,
    /// The small variables of a token or user task that has ended.
    variables,
    called,
    failed,
    died,
    requeued,
    job_deleted,
    held,
    triggered,
    variables_set,
    suspended,
    activated,
    /// The output of a step that the model marks as its result.
    result,
    moved,
    /// Its variables are the elements that the new definition lacks or names otherwise, each as "TYPE NAME".
    migrated,
    resent,
  };

  Kind kind = Kind::visit;
  Key instance = 0;
  Key token = 0;
  /// The visit, the job, or the scope of the variables.
  Key key = 0;
  std::string element;
  /// Of a visit.
  Time start;
  /// Of its step. It is set when the entry is read.
  Time time;
  std::string detail;
  Variables variables;
  Key task = 0;
  std::string assignee;
  Key called_instance = 0;
};

/// What an instance's timeline calls it; empty if the timeline leaves it out.
std::string_view timeline_word(const Event& event);

/// The entry for the visit that a token is on.
inline Event visit_of(const Token& token) {
  return {.instance = token.instance,
          .token = token.key,
          .key = token.visit,
          .element = token.node->id,
          .start = token.since,
          .task = token.task ? token.task->key : 0,
          .assignee = token.task ? token.task->assignee : "",
          .called_instance = token.called};
}

struct Stray {
  Key key = 0;
  Key instance = 0;
  Key token = 0;
  std::string activity;
  HeldTrigger trigger;
  std::string reason;
};

/// A variable that is too large for its token, or one too many.
struct VariableRow {
  /// Nothing if it does not exist.
  std::optional<Value> value;
  Key instance = 0;
  bool changed = false;
};

struct Changes {
  /// New, changed and gone.
  std::vector<Token*> tokens;
  /// By scope and name, with those that were only read.
  std::map<std::pair<Key, std::string>, VariableRow> variable_rows;
  /// By scope and name, the variables that were set in a process which takes messages.
  struct Hint {
    Key instance = 0;
    std::int64_t hint = 0;
  };
  std::map<std::pair<Key, std::string>, Hint> hints;
  std::vector<Event> events;
  std::vector<Stray> strays;
};

}  // namespace sluice::engine
