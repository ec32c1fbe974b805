// What one run has done, been promised and found.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <sluice/records.hpp>
#include <string>
#include <vector>

namespace sluice::test::simulation {

/// Something that was handed to the engine. It carries a mark of its own, by which history shows what became of it.
struct Delivery {
  enum class Kind {
    /// The mark is the instance's name.
    start,
    /// A trigger or a callback with an answer. The mark is a variable.
    trigger,
    /// The mark is the message of a callback that reports an error or a failure.
    error,
    failure,
    /// The mark of these two is a variable. A message may wait for its subscriber.
    message,
    other,
  };
  enum class Fate { unknown, acknowledged, refused };

  Kind kind = Kind::other;
  int number = 0;
  /// The execution, task or job that must take at most one. Empty if there is none.
  Id wait;
  Fate fate = Fate::unknown;
  /// The handler of its wait was tried again after it had been acknowledged.
  bool was_followed_by_a_retry = false;

  std::string mark() const { return "mark" + std::to_string(number) + "_"; }
  /// Some are too large to be stored inside a token.
  Value value() const { return number % 5 == 0 ? Value(std::string(300, 'x') + mark()) : Value(number); }
  Variables variables() const { return {{mark(), value()}}; }
};

/// Every failure that the simulation causes has this in its message.
inline const std::string injected = "injected";

struct Journal {
  /// One line for each thing that happened. Two runs that did the same have the same.
  std::vector<std::string> trace;
  std::vector<std::string> problems;
  /// The elements and the faults that the run has reached.
  std::set<std::string> covered;
  std::deque<Delivery> deliveries;
  /// Of handlers, by activity.
  std::map<std::string, int> calls;
  /// A node has died or lost its lease.
  bool has_lost_claims = false;
  std::int64_t actions = 0;
  std::int64_t steps = 0;
  std::string model;
  Time began;

  Delivery& add(Delivery::Kind kind, Id wait = {}) {
    return deliveries.emplace_back(Delivery{kind, static_cast<int>(deliveries.size()), std::move(wait)});
  }
  void require(bool holds, const std::string& problem) {
    if (!holds) problems.push_back(problem);
  }

  // Ids and times depend on what the database has seen before, so the trace has these instead.
  std::string name(const Id& id) {
    return id.empty() ? "-" : '#' + std::to_string(names_.emplace(id, names_.size()).first->second);
  }
  std::string name(Time time) const {
    return time < began ? "long ago" : std::to_string((time - began).count()) + "ms";
  }

 private:
  std::map<Id, std::size_t> names_;
};

}  // namespace sluice::test::simulation
