// What the nodes share of each start trigger.
#pragma once

#include <optional>
#include <sluice/start_trigger.hpp>
#include <string>
#include <vector>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

struct TriggerRow {
  /// What an operator has asked for. The numbers are stored.
  enum class Mode : std::uint8_t { on = 0, paused = 1, stopped = 2 };

  /// What its file says.
  struct Description {
    std::string name, kind, version, target, origin, address, file_error;
    bool operator==(const Description&) const = default;
  };
  /// What its owner says.
  struct Status {
    StartTrigger::State state = StartTrigger::State::running;
    std::optional<Time> next;
    std::string error;
    std::optional<Time> error_time;
    bool operator==(const Status&) const = default;
  };

  engine::Key key = 0;
  Description description;
  Time address_since;
  bool is_removed = false;
  Mode mode = Mode::on;
  std::int64_t turn = 0;
  Time since;
  std::int64_t polls_asked = 0;
  engine::Key owner = 0;
  /// The owner's name, or empty unless its lease holds.
  std::string node;
  Status status;
};

class TriggerStore {
 public:
  explicit TriggerStore(Database& database) : database_(database) {}

  /// Those that are not removed, by name.
  std::vector<TriggerRow> all();
  /// It may be removed.
  std::optional<TriggerRow> find(const std::string& name);
  /// With its counts, and with the state that operators see.
  StartTrigger show(const TriggerRow& row);

  /// Adds or updates the row and gives it to `owner`, unless it has a live one that is not `owner`. `key` is for a new
  /// row.
  void declare(engine::Key key, const TriggerRow::Description& description, engine::Key owner, Time now);
  void remove(engine::Key trigger);
  void release(const std::string& name, engine::Key owner);
  void release_all(engine::Key owner);
  void report(engine::Key trigger, engine::Key owner, const TriggerRow::Status& status);

  /// No event that began under the earlier mode commits after this.
  void set_mode(engine::Key trigger, TriggerRow::Mode mode, Time now);
  void ask_for_poll(engine::Key trigger);
  /// True also if `owner` is zero.
  static bool is_with(Connection& connection, engine::Key trigger, engine::Key owner);
  static void restart(Connection& connection, engine::Key trigger);

  std::optional<std::string> checkpoint(engine::Key trigger);
  /// With an `owner`, it does nothing once the trigger has another, and then fails with `refusal` if there is one.
  static void save_checkpoint(Connection& connection, engine::Key trigger, engine::Key owner, const std::string& bytes,
                              const Connection::Refusal& refusal = nullptr);

  std::int64_t count_running(engine::Key trigger);
  std::vector<engine::Key> some_running(engine::Key trigger);

  struct Deployed {
    std::string name;
    engine::Key deployment;
    std::string resource;
  };
  /// For each name, the latest deployment that has it.
  std::vector<Deployed> deployed();

 private:
  std::vector<TriggerRow> select(std::string_view tail, const std::string& name);

  Database& database_;
};

}  // namespace sluice::persistence
