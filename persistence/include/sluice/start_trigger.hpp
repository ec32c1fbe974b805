// What is stored of start triggers and their events.
#pragma once

#include <cstdint>
#include <optional>
#include <sluice/records.hpp>
#include <string>
#include <string_view>

namespace sluice {

struct StartTrigger {
  /// The numbers are stored in databases.
  enum class State : std::uint8_t {
    /// No running program has it.
    offline = 0,
    running = 1,
    /// Its source does not work, and is tried again.
    failing = 2,
    /// Its schedule has yet to switch it on.
    waiting = 3,
    /// Its cap on running instances holds the source back.
    full = 4,
    /// It has used up its polls, its running time or its dates.
    finished = 5,
    /// It cannot run as it is defined.
    error = 6,
    paused = 7,
    /// Stopped, with instances that have yet to end.
    stopping = 8,
    stopped = 9,
  };

  /// A file that has never loaded is listed under the file's name.
  std::string name;
  std::string kind;
  std::string version;
  /// The process keys that it starts, or "message NAME".
  std::string target;
  /// "file PATH", "deployment ID RESOURCE" or "program"
  std::string origin;
  /// Where it is reached, such as a webhook's path.
  std::string address;
  State state = State::offline;
  /// The host and process that run it.
  std::string node;
  /// When it next fires, is switched on or is tried again.
  std::optional<Time> next_time;
  /// It stays after the source has recovered.
  std::string last_error;
  std::optional<Time> last_error_time;
  /// Why the latest edit of its file is not in force.
  std::string file_error;
  std::optional<Time> last_event_time;
  std::int64_t running_instances = 0;
  std::int64_t set_aside = 0;
};
std::string_view to_string(StartTrigger::State state);

/// What became of one event.
struct StartRequest {
  enum class Status : std::uint8_t {
    /// It could not start its process or be sent as its message. It can be retried.
    set_aside,
    running,
    completed,
    cancelled,
    /// As a message that an instance took.
    delivered,
    /// As a message that found no subscriber at once. `Messages::buffered` lists it for as long as it finds none.
    buffered,
    /// By an operator, after it was set aside.
    discarded,
    /// It could not be read, and has been retried. When its trigger reads it anew, that is another request.
    read_again,
    /// As a message that found no subscriber in its time, for as long as that message is listed.
    expired,
  };

  Id id;
  std::string trigger;
  /// What an operator knows the event by, such as a file's name.
  std::string label;
  Time time;
  Status status = Status::set_aside;
  Id process_instance_id;
  Id message_id;
  /// Why it was set aside or cancelled.
  std::string error;
  /// True in the answer to an event that had been taken before. The rest tells of that first time.
  bool is_repeat = false;

  // Lists leave these two out.

  /// The output of the step that the model marks, once that has completed, or else the variables at the end.
  std::optional<Variables> result;
  /// The event's own, while it is set aside.
  Variables variables;
};
/// "setAside", "running" and so on.
std::string_view to_string(StartRequest::Status status);

}  // namespace sluice
