// Evaluates a model's expressions on a token.
#pragma once

#include <sluice/error.hpp>

#include "engine/step.hpp"

namespace sluice::engine {

/// The `execution` of an expression.
class ExecutionContext : public definitions::Context {
 public:
  ExecutionContext(Step& step, Token& token) : step_(step), token_(token) {}

  /// In a listener.
  std::string_view event_name;
  /// In a sequence flow's listener.
  const definitions::Flow* flow = nullptr;
  /// In a task listener.
  bool has_task = false;
  /// True if the last variable that was looked for does not exist.
  bool missed_variable = false;

  std::optional<Value> find(std::string_view name, definitions::Reach reach) override;
  Variables all(definitions::Reach reach) override;
  void set(const std::string& name, Value value, definitions::Reach reach) override;
  void remove(std::string_view name, definitions::Reach reach) override;
  bool is_json_item(std::string_view name) override;
  std::optional<Value> property(std::string_view name) override;
  bool set_property(std::string_view /*name*/, const Value& /*value*/) override { return false; }
  std::unique_ptr<Context> parent() override;
  std::unique_ptr<Context> task() override;
  std::unique_ptr<Context> find_task(std::string_view id) override;
  Value user() override;
  Value call(const std::string& bean, const std::string& method, std::vector<Value> arguments) override;

  Step& step() const { return step_; }
  Token& token() const { return token_; }

 private:
  Step& step_;
  Token& token_;
};

// These add the element's id to a failure's message.

Value evaluate(ExecutionContext& context, const definitions::Expression& expression);
Value evaluate(Step& step, Token& token, const definitions::Expression& expression);
/// Null, and an absent expression, give empty text.
std::string evaluate_text(Step& step, Token& token, const definitions::Expression& expression);
bool test(Step& step, Token& token, const definitions::Expression& condition, std::string_view element_id);

/// Runs `work`, and reports a bad value in it as a failure of this element, not of the caller's arguments.
template <class Work>
auto at_element(std::string_view element_id, Work work) {
  try {
    return work();
  } catch (const HandlerFailed&) {
    throw;
  } catch (const StepFailed& error) {
    throw StepFailed("at '" + std::string(element_id) + "': " + error.what());
  } catch (const InvalidArgument& error) {
    throw StepFailed("at '" + std::string(element_id) + "': " + error.what());
  }
}

}  // namespace sluice::engine
