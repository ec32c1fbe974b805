// What each kind of flow node says in a model.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "definitions/expression/expression.hpp"

namespace sluice::definitions {

struct Node;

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
};

struct Listener {
  std::string event;
  Code code;
};

/// The process itself, as the outermost scope.
struct ProcessScope {};

struct StartEvent {
  std::string initiator;
};

struct EndEvent {};

/// A plain or manual task, or an intermediate event that throws nothing.
struct PassThrough {};

struct UserTask {
  Expression name, description, assignee, owner, due_date, priority, form_key, category;
  Expression id_variable, completer_variable;
  std::vector<Expression> candidate_users, candidate_groups;
};

struct ReceiveTask {};

struct ServiceTask {
  Code code;
  std::string result_variable;
  Reach result_reach = Reach::visible;
};

struct ExclusiveGateway {};
struct ParallelGateway {};

using Details = std::variant<ProcessScope, StartEvent, EndEvent, PassThrough, UserTask, ReceiveTask, ServiceTask,
                             ExclusiveGateway, ParallelGateway>;

}  // namespace sluice::definitions
