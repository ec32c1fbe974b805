// Messages that wait for their subscriber.
//
// A message and a subscription that commit at the same moment may miss each other, so each side looks for the other
// after its commit. In case it dies first, each also leaves a time at which an executor looks again.
#pragma once

#include <functional>
#include <optional>
#include <sluice/buffered_message.hpp>
#include <sluice/query.hpp>
#include <string>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

struct Letter {
  /// Zero until it is stored.
  engine::Key key = 0;
  std::string name;
  Recipient to;
  /// See VariableIndex. Zero unless only its correlation variables say which instance it is for.
  std::int64_t hint = 0;
  bool may_start = false;
  std::string user;
  Trace trace;
  Variables variables;
  Time expires;
  Time due;
  int failures = 0;
};

class Mailbox {
 public:
  explicit Mailbox(Database& database) : database_(database) {}

  /// How long whoever has committed one side has to itself to look for the other.
  static constexpr Duration second_look = std::chrono::seconds(2);

  // Within a commit.

  static void add(Connection& connection, const Letter& letter, Time now);
  static void remove(Connection& connection, engine::Key letter);
  static void note_subscriber(Connection& connection, engine::Ref subscription, const std::string& business_key,
                              Time now);
  /// An instance has ended, so a message that waited for it may now start another.
  static void note_end(Connection& connection, const std::string& business_key, Time now);
  static void note_failure(Connection& connection, engine::Key letter, const std::string& error, Time retry);
  /// Sets when to look at it next, unless someone has asked for an earlier look since it was read.
  static void put_off(Connection& connection, const Letter& letter, Time due, bool is_expired);
  static void put_off(Connection& connection, engine::Ref subscription, std::optional<Time> due);

  /// False if no message could be for a subscriber with this business key.
  bool may_have(const std::string& name, const std::string& business_key, Time now);
  /// The oldest that `is_meant` accepts, without its variables, among those with this business key, and those with none
  /// and one of these hints.
  std::optional<Letter> first(const std::string& name, const std::string& business_key,
                              const std::vector<std::int64_t>& hints, Time now,
                              const std::function<bool(const Letter&)>& is_meant);
  bool has(engine::Key letter);
  /// Nothing if it has been taken.
  std::optional<Variables> variables(engine::Key letter);

  /// Gets the tokens of one tree that wait for the message, oldest first, and returns whether to go on.
  using TreeVisitor = std::function<bool(engine::Key root, const std::vector<engine::Key>& tokens)>;
  /// Visits the trees in which the letter's recipient may be.
  static void each_subscriber(Connection& connection, const Letter& letter, const TreeVisitor& visit);

  /// When the next second look, retry or expiry is due.
  std::optional<Time> next_due();
  /// Without their variables.
  std::vector<Letter> due_letters(Time now, std::size_t most);
  struct Subscriber {
    engine::Ref token;
    engine::Ref subscription;
  };
  std::vector<Subscriber> due_subscribers(Time now, std::size_t most);

  Page<BufferedMessage> list(Criteria criteria, Time now);

 private:
  Database& database_;
};

}  // namespace sluice::persistence
