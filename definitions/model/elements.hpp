// What each kind of flow node says in a model.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "definitions/model/events.hpp"

namespace sluice::definitions {

struct Field {
  std::string name;
  Expression value;
};

/// The work of a service task or listener. Exactly one of the first three members is set.
struct Code {
  /// From `class`, or a `delegateExpression` that is just a name.
  std::string handler;
  /// Any other `delegateExpression`, which yields a handler's name.
  Expression computed_handler;
  Expression expression;
  std::vector<Field> fields;
  /// For an HTTP or mail task: `handler` is Sluice's own, and one that is bound to the element's id replaces it.
  bool is_built_in = false;
};

struct Listener {
  std::string event;
  Code code;
  std::string result_variable;
};

/// An <in> or <out>: copies a variable, or the value of an expression. With neither, it copies all variables.
struct Mapping {
  std::string source;
  Expression expression;
  Expression target;
  bool is_transient = false;
};

/// A Camunda inputParameter or outputParameter, or an item inside one.
struct Parameter {
  enum class Kind : std::uint8_t { value, list, map };
  std::string name;
  Kind kind = Kind::value;
  Expression value;
  std::vector<Parameter> items;
};

/// Turns a handler's exception into a BPMN error.
struct ExceptionMapping {
  std::string error_code;
  /// Without its package or namespace. Empty matches any.
  std::string type;
};

struct Aggregation {
  Expression target;
  std::vector<Mapping> members;
  bool has_overview = false;
  bool is_transient = false;
};

/// A multi-instance activity, or a standard loop.
struct Loop {
  bool is_standard = false;
  /// How many instances run at once; absent for all. It is 1 for a sequential activity and a standard loop.
  Expression most_at_once;
  /// For a standard loop, the most rounds.
  Expression cardinality;
  Expression collection;
  std::string element_variable;
  std::string index_variable = "loopCounter";
  /// Multi-instance: ends it when true. Standard: repeats it while true.
  Expression condition;
  bool tests_before = false;
  /// Each instance ends in a job.
  bool leaves_async = false;
  std::vector<Aggregation> aggregations;
};

/// The process itself, as the outermost scope.
struct ProcessScope {};

struct SubProcess {
  bool is_for_events = false;
  bool is_transaction = false;
};

struct CallActivity {
  Expression called, version, business_key, instance_name, id_variable;
  bool is_by_id = false;
  bool same_deployment = false;
  bool inherits_business_key = false;
  bool out_is_local = false;
  bool completes_async = false;
};

struct StartEvent {
  std::string initiator;
};

struct BoundaryEvent {
  const Node* activity = nullptr;
};

struct CatchEvent {};

/// An intermediate throw event or an end event.
struct ThrowEvent {
  bool is_end = false;
};

/// A plain or manual task.
struct PassThrough {};

struct UserTask {
  Expression name, description, assignee, owner, due_date, priority, form_key, category;
  Expression id_variable, completer_variable;
  std::vector<Expression> candidate_users, candidate_groups;
  std::vector<Listener> listeners;
};

struct ReceiveTask {};

/// Any node that runs code: also a send, script or business rule task, and a message throw event.
struct ServiceTask {
  Code code;
  std::string result_variable;
  Reach result_reach = Reach::visible;
  /// If set, it has no code: an external worker does it.
  Expression topic;
  /// With no in-parameters, its worker gets no variables.
  bool withholds_variables = false;
};

struct ExclusiveGateway {};
struct ParallelGateway {};
struct EventGateway {};
struct InclusiveGateway {
  /// If it joins: by index, the nodes from which flows lead to it.
  std::vector<bool> upstream;
};

using Details =
    std::variant<ProcessScope, SubProcess, CallActivity, StartEvent, BoundaryEvent, CatchEvent, ThrowEvent, PassThrough,
                 UserTask, ReceiveTask, ServiceTask, ExclusiveGateway, ParallelGateway, EventGateway, InclusiveGateway>;

}  // namespace sluice::definitions
