// Flowable's expression language (JUEL), compiled once and then evaluated from any thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <sluice/field_part.hpp>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::definitions {

/// Which of an execution's variables an access means.
enum class Reach : std::uint8_t { visible, local, transient, transient_local };

inline bool is_local(Reach reach) { return reach == Reach::local || reach == Reach::transient_local; }
inline bool is_transient(Reach reach) { return reach == Reach::transient || reach == Reach::transient_local; }
inline Reach reach_of(bool local, bool transient) {
  if (transient) return local ? Reach::transient_local : Reach::transient;
  return local ? Reach::local : Reach::visible;
}

/// What an expression sees: an execution, or a user task.
class Context {
 public:
  virtual ~Context() = default;

  virtual std::optional<Value> find(std::string_view name, Reach reach) = 0;
  virtual Variables all(Reach reach) = 0;
  virtual void set(const std::string& name, Value value, Reach reach) = 0;
  virtual void remove(std::string_view name, Reach reach) = 0;

  /// True for the element variable of a multi-instance activity, which Flowable holds as JSON even if it is a scalar.
  virtual bool is_json_item(std::string_view /*name*/) { return false; }

  /// `id`, `processInstanceBusinessKey`, `assignee` and so on; nothing if there is no such property.
  virtual std::optional<Value> property(std::string_view name) = 0;
  /// Serves setters such as `task.setAssignee(x)`. False if there is no such property, or it cannot be set.
  virtual bool set_property(std::string_view name, const Value& value) = 0;

  /// Null on a process instance.
  virtual std::unique_ptr<Context> parent() = 0;
  /// The `task` of a task listener; otherwise null.
  virtual std::unique_ptr<Context> task() = 0;
  /// `task:get(id)`; null if there is no such task.
  virtual std::unique_ptr<Context> find_task(std::string_view id) = 0;
  /// `authenticatedUserId`
  virtual Value user() = 0;

  /// Serves `bean.method(arguments)` when `bean` is no variable. An execution or task is passed as its id.
  virtual Value call(const std::string& bean, const std::string& method, std::vector<Value> arguments) = 0;
};

struct Program;

class Expression {
 public:
  static constexpr std::size_t max_depth = 200;

  /// An absent expression, which is false and yields null.
  Expression() = default;
  /// Throws InvalidArgument, naming the position, for bad syntax, an unknown function or too deep a nesting.
  static Expression compile(std::string_view text);
  /// Yields `text` as it stands.
  static Expression literal(std::string text);

  explicit operator bool() const { return program_ != nullptr; }
  /// As written, trimmed.
  const std::string& source() const;
  /// True if it is plain text with no `${}`.
  bool is_literal() const;
  /// The `name` of `${name}`.
  std::optional<std::string> identifier() const;

  struct BeanCall {
    std::string bean;
    std::string method;
  };
  /// Set if the whole expression is `${name.method(...)}` and `name` is not built in. It may still be a variable.
  std::optional<BeanCall> bean_call() const;
  /// The arguments of that call.
  std::vector<Value> arguments(Context& context) const;
  /// True if there is a `name.method(...)` anywhere in it whose `name` is not built in.
  bool may_call_bean() const;
  /// True if its value may depend on a variable whose name is not in its text.
  bool may_read_any_variable() const;

  enum class SecretUse : std::uint8_t {
    none,
    /// Each `secret:get(NAME)` fills a `${}`, by itself or inside one `url:encode` or `json:encode`.
    alone,
    /// One is computed with, or its name is computed.
    mixed,
  };
  SecretUse secret_use() const;
  /// Its parts, if it is nothing but text and secrets.
  std::optional<std::vector<FieldPart>> constant_parts() const;

  // These throw StepFailed with the expression and the cause. What the context throws passes through.

  /// A secret yields a mask.
  Value evaluate(Context& context) const;
  /// One part for each stretch of text and each `${}`.
  std::vector<FieldPart> parts(Context& context) const;
  /// As a condition, which must yield a real boolean.
  bool test(Context& context) const;

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace sluice::definitions
