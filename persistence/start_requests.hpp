// The events that start triggers have taken, and the marks by which a repeat is known.
#pragma once

#include <map>
#include <optional>
#include <sluice/query.hpp>
#include <sluice/start_trigger.hpp>
#include <string>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

struct Collection;
extern const Collection start_request_collection;

struct RequestRow {
  /// The numbers are stored.
  enum class Outcome : std::uint8_t {
    set_aside = 0,
    started = 1,
    delivered = 2,
    buffered = 3,
    discarded = 4,
    read_again = 5
  };

  engine::Key key = 0;
  engine::Key trigger = 0;
  Time time;
  std::string label;
  Outcome outcome = Outcome::set_aside;
  /// The instance, or the buffered message.
  engine::Ref subject;
  std::string error;
  /// While it is set aside.
  std::string record;
};

struct MarkRow {
  std::string id, version, note;
  engine::Key request = 0;
  bool is_unread = false;
  bool is_kept = false;
};

class StartRequests {
 public:
  explicit StartRequests(Database& database) : database_(database) {}

  /// For how long requests, and marks that are not kept, stay.
  static constexpr Duration retention = std::chrono::days(30);

  // Within a commit.

  /// What must hold of the trigger for an event to be taken.
  struct Gate {
    bool must_be_on = false;
    /// Zero for any.
    engine::Key owner = 0;
  };
  static void add(Connection& connection, const RequestRow& row, Gate gate, const Connection::Refusal& closed);
  /// Of one that is set aside. Any other is a Conflict. It keeps its time while it stays so.
  static void replace(Connection& connection, const RequestRow& row);
  /// `earlier` is the request of the mark that it replaces, or zero.
  static void set_mark(Connection& connection, engine::Key trigger, const std::string& key, const MarkRow& mark,
                       engine::Key earlier, Time now, const Connection::Refusal& overtaken);
  static void set_note(Connection& connection, engine::Key trigger, const std::string& key, const std::string& note);
  /// With a `request`, only if the mark is still that one's.
  static void forget(Connection& connection, engine::Key trigger, const std::string& key, engine::Key request = 0);

  /// By key. A key has only letters and digits.
  std::map<std::string, MarkRow> marks(engine::Key trigger, const std::vector<std::string>& keys);
  void each_kept_mark(engine::Key trigger, const std::function<void(MarkRow)>& visit);

  Page<StartRequest> list(const Criteria& criteria);
  std::optional<RequestRow> row(engine::Key request);

  /// Deletes some of what has expired. True if there may be more.
  bool prune(Time now);

 private:
  Database& database_;
};

}  // namespace sluice::persistence
