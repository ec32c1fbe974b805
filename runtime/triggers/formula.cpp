#include "runtime/triggers/formula.hpp"

namespace sluice::runtime::triggers {
namespace {

using definitions::Reach;

/// There is no execution yet, only variables.
class EventContext final : public definitions::Context {
 public:
  explicit EventContext(const Variables& variables) : variables_(variables) {}

  std::optional<Value> find(std::string_view name, Reach /*reach*/) override {
    const auto found = variables_.find(name);
    return found != variables_.end() ? std::optional(found->second) : std::nullopt;
  }
  Variables all(Reach /*reach*/) override { return variables_; }
  void set(const std::string& /*name*/, Value /*value*/, Reach /*reach*/) override { refuse_change(); }
  void remove(std::string_view /*name*/, Reach /*reach*/) override { refuse_change(); }
  std::optional<Value> property(std::string_view /*name*/) override { return std::nullopt; }
  bool set_property(std::string_view /*name*/, const Value& /*value*/) override { return false; }
  std::unique_ptr<definitions::Context> parent() override { return nullptr; }
  std::unique_ptr<definitions::Context> task() override { return nullptr; }
  std::unique_ptr<definitions::Context> find_task(std::string_view /*id*/) override { return nullptr; }
  Value user() override { return {}; }
  Value call(const std::string& bean, const std::string& /*method*/, std::vector<Value> /*arguments*/) override {
    throw StepFailed("the event has no variable '" + bean + "'");
  }

 private:
  [[noreturn]] static void refuse_change() { throw StepFailed("a trigger's expression cannot change variables"); }

  const Variables& variables_;
};

}  // namespace

Formula::Formula(const TriggerSettings& settings, std::string_view name) {
  const std::string text = settings.text(name);
  try {
    if (!text.empty()) expression_ = definitions::Expression::compile(text);
  } catch (const InvalidArgument& error) {
    settings.error(name, error.what());
  }
}

Value Formula::evaluate(const Variables& variables) const {
  EventContext context(variables);
  return expression_.evaluate(context);
}

}  // namespace sluice::runtime::triggers
