#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <sluice/error.hpp>
#include <sluice/start_trigger.hpp>
#include <stop_token>
#include <string>
#include <vector>

namespace sluice {

/// One event from outside.
struct TriggerRecord {
  Variables variables;
  /// Any bytes. An event whose id and version this trigger has taken before is a repeat, and starts nothing. One with
  /// no id is always new.
  std::string id;
  std::string version;
  /// Kept with the id, for the kind's own use.
  std::string note;
  /// The id is remembered until `TriggerContext::forget`, and not just for 30 days.
  bool is_kept = false;
  /// What an operator knows it by. By default the id.
  std::string label;

  // These override the trigger's file.

  std::string process_key;
  std::string business_key;
  /// It is sent as this message, to the business key and correlation variables, and starts no process.
  std::string message;
  Variables correlation;

  /// Stored in the same commit.
  std::optional<std::string> checkpoint;
  /// Why the event could not be read. It is then set aside and not acknowledged. A retry forgets its id and restarts
  /// the trigger, so that it is read again.
  std::string problem;
  /// Moves, deletes or acknowledges the event at its source. It is called once the event is on disk, be it as started,
  /// as a repeat or as set aside, and never in a simulation.
  std::function<void()> acknowledge;
  Trace trace;
};

/// The trigger is paused, stopped or has gone to another node, or a simulation has its records. The event was not
/// taken.
struct TriggerStopped : Conflict {
  using Conflict::Conflict;
};

/// The trigger has as many running instances as it may. The event was not taken.
struct TriggerFull : Conflict {
  using Conflict::Conflict;
};

/// Takes a trigger's events, from any thread.
///
/// An event that cannot start its process is set aside, which is no failure of the call. Beside the two errors above, a
/// call throws StorageError, after which the event should be offered again, and what `acknowledge` throws. At the cap
/// on running instances, a trigger that runs on one node waits for room; any other gets TriggerFull.
class Submitter {
 public:
  using Callback = std::function<void(const StartRequest&)>;
  virtual ~Submitter() = default;

  /// Returns once the event is on disk. A new instance's handlers are left to the executor, but for the listeners of
  /// the process itself.
  StartRequest submit(TriggerRecord record);
  /// In their order, with shared commits. If an `acknowledge` throws, the others are still called.
  virtual std::vector<StartRequest> submit_all(std::vector<TriggerRecord> records) = 0;
  /// Also waits for the result, or for an end without one. After the timeout, the status is still `running`.
  virtual StartRequest submit_and_wait(TriggerRecord record, Duration timeout, std::stop_token stop = {}) = 0;
  /// `done` gets what `submit_and_wait` would return, on a thread that all callbacks share. It is held in memory, so it
  /// does not outlive the engine; the request's id does.
  virtual StartRequest submit(TriggerRecord record, Callback done) = 0;

  /// Throws NotFound.
  virtual StartRequest status(const Id& request_id) = 0;
  /// How many more instances its cap allows now.
  virtual std::int64_t room() = 0;
  /// Returns the room once there is some, or throws as a submission would. Call it before costly preparations.
  virtual std::int64_t await_room() { return room(); }
};

}  // namespace sluice
