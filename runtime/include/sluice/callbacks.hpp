#pragma once

#include <cstdint>
#include <sluice/records.hpp>
#include <string>

namespace sluice {

namespace runtime {
class Core;
}

/// What an outside system says to a callback URL.
struct Callback {
  enum class Kind : std::uint8_t {
    /// Triggers the wait.
    answer,
    /// Raises a BPMN error there. If nothing catches it, it is a failure.
    error,
    /// A failed attempt of the task's call, which is made again, with a new URL, or becomes a dead letter.
    failure,
  };
  Kind kind = Kind::answer;
  /// A failure has none.
  Variables variables;
  std::string error_code;
  std::string error_message;
  Trace trace;
};

/// Signed URLs, each of which answers one wait and can do nothing else.
class Callbacks {
 public:
  explicit Callbacks(runtime::Core& core) : core_(core) {}

  /// The URL of an execution that is at a receive or triggerable task, or on its way to one.
  std::string url(const Id& execution_id);

  /// True if this database has signed it. It needs no look-up, so a server can ask before it reads a body.
  bool is_genuine(const std::string& ticket);

  /// `ticket` is the last segment of the URL. Once this returns the callback is stored; if what follows it fails, that
  /// is a failed job. Returns false, and changes nothing, for an identical repeat.
  ///
  /// Throws NotFound for a ticket that is not ours, Conflict if another callback came first, Gone if the wait has ended
  /// in another way, and InvalidArgument for a variable that the task does not allow.
  bool deliver(const std::string& ticket, const Callback& callback);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
