#pragma once

#include <functional>
#include <optional>
#include <sluice/error.hpp>
#include <sluice/field_part.hpp>
#include <sluice/records.hpp>
#include <sluice/value.hpp>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

/// What a handler is given. It is valid until the handler returns, on one thread at a time.
///
/// What the handler sets is stored only if it returns, or throws a BpmnError that is caught.
class Task {
 public:
  virtual ~Task() = default;

  /// The id that triggers this task, or the receive task that it leads to.
  virtual Id execution_id() const = 0;
  virtual Id process_instance_id() const = 0;
  virtual const std::string& process_key() const = 0;
  virtual const std::string& business_key() const = 0;
  virtual const std::string& activity_id() const = 0;

  /// Where the outside system can post its answer for this task, or for the wait that it leads to. Whoever has it can
  /// trigger that wait. Empty if there is no such wait, or no `callback_base`.
  virtual std::string callback_url() = 0;
  /// Of the call that led here. Send it on with outgoing calls.
  virtual const Trace& trace() const = 0;

  /// The same on each attempt of a job, and different for each job. Let the outside system drop repeats by it.
  /// A synchronous handler's is the same when its step is tried again: by a job, for the same wait, task or waiting
  /// message, or by a call with the same idempotency key.
  virtual std::string idempotency_key() const = 0;
  /// Counted from 1. Always 1 for a synchronous handler.
  virtual int attempt() const = 0;
  /// Asks the handler to give up: it has timed out, its job is cancelled, its lease is lost, or the executor is
  /// stopping. To give up it must throw, because returning means that its work is done.
  virtual std::stop_token stop_token() = 0;
  void throw_if_stopped() {
    if (stop_token().stop_requested()) throw HandlerFailed("it was asked to stop");
  }

  virtual std::optional<Value> find(std::string_view variable) = 0;
  /// Throws NotFound if there is no such variable, and InvalidArgument if it is not a T.
  template <class T = Value>
  T get(std::string_view variable) {
    auto value = find(variable);
    if (!value) throw NotFound("there is no variable '" + std::string(variable) + "'");
    if constexpr (std::is_same_v<T, Value>) {
      return std::move(*value);
    } else {
      try {
        return value->get<T>();
      } catch (const InvalidArgument& error) {
        throw InvalidArgument("variable '" + std::string(variable) + "': " + error.what());
      }
    }
  }
  /// All that this execution sees.
  virtual Variables variables() = 0;
  /// Updates the nearest variable of this name, or creates it on the process instance.
  virtual void set(const std::string& variable, Value value) = 0;
  virtual void set_local(const std::string& variable, Value value) = 0;
  /// Seen by what follows until the token next waits, and kept out of history.
  virtual void set_transient(const std::string& variable, Value value) = 0;

  /// The element's <flowable:field> values.
  virtual const Variables& fields() const = 0;
  /// Takes the place of `fields` for the handlers of all HTTP tasks and all mail tasks, "sluice:http" and
  /// "sluice:mail". Each call evaluates the field. Empty if there is no such field, and for any other handler.
  virtual std::vector<FieldPart> field_parts(std::string_view name) = 0;
  /// For a handler called by an expression such as `${bean.method(a, b)}`: its arguments, and the call's value.
  virtual const std::vector<Value>& arguments() const = 0;
  virtual void set_result(Value value) = 0;

  /// For a listener: "start", "end" or "take", or "create", "assignment", "complete" or "delete". Otherwise empty.
  virtual const std::string& event() const = 0;
  /// For a task listener.
  virtual std::optional<UserTask> user_task() const = 0;
  virtual void update_user_task(const TaskUpdate& update) = 0;
};

/// Fails by throwing. It is called from several threads at once.
using Handler = std::function<void(Task&)>;

/// Overrides ExecutorOptions for one handler.
struct HandlerOptions {
  std::optional<Duration> timeout;
  std::optional<int> concurrency;
};

class Handlers {
 public:
  explicit Handlers(runtime::Core& core) : core_(core) {}

  /// `name` is a model's `class`, the name in its `delegateExpression`, or the "bean.method" or "bean" of an
  /// `expression`. A second handler of one name is a Conflict. Handlers may be added while the executor runs.
  void add(const std::string& name, Handler handler, HandlerOptions options = {});
  /// Gives the tasks that name this handler to the external workers of a topic.
  void add_topic(const std::string& name, const std::string& topic);
  std::vector<std::string> names() const;

 private:
  runtime::Core& core_;
};

}  // namespace sluice
