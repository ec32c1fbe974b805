// What an event waits for or throws.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "definitions/expression/expression.hpp"

namespace sluice::definitions {

struct Node;

struct Timer {
  Expression value;
  bool is_cycle = false;
  Expression end_date;
  /// An IANA name; absent for the machine's zone.
  Expression zone;
};

struct Message {
  Expression name;
};

struct Signal {
  Expression name;
  /// It stays within the process instance that throws it.
  bool is_local = false;
  /// A throw reaches each listener through a job.
  bool async = false;
};

/// An error or an escalation.
struct Fault {
  enum class Kind : std::uint8_t { error, escalation };
  Kind kind = Kind::error;
  /// Empty on a catcher that takes any.
  std::string code;
  /// The errorRef or escalationRef, which a calling model may declare with a code of its own.
  std::string reference;
  std::string code_variable, message_variable;
  Reach variable_reach = Reach::visible;
};

struct Conditional {
  Expression condition;
};

struct Link {
  std::string name;
  /// On a throw: the event that catches it.
  const Node* target = nullptr;
};

struct Terminate {
  bool all = false;
  bool multi_instance = false;
};

struct Cancel {};

struct Compensate {
  /// On a throw: the activity to undo, or empty for all in its scope.
  std::string activity;
  bool waits = false;
  /// On a boundary event: the activity that does the undoing.
  const Node* handler = nullptr;
};

using EventDefinition =
    std::variant<std::monostate, Timer, Message, Signal, Fault, Conditional, Link, Terminate, Cancel, Compensate>;

}  // namespace sluice::definitions
