#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "definitions/expression/operand.hpp"
#include "definitions/expression/tree.hpp"

namespace sluice::definitions::juel {

/// One run of one expression.
class Evaluation {
 public:
  explicit Evaluation(Context& context) : scope_(Scope(), &context) {}

  Value value_of(const Node& node);
  std::vector<Value> values_of(const std::vector<Node>& nodes);
  /// An execution or task becomes its id.
  Value to_value(Operand operand);

  const Scope& scope() const { return scope_; }
  /// A JSON variable stays tied to its name, so that `save` can store changes to it.
  std::optional<Operand> variable(const Scope& scope, std::string_view name, Reach reach);
  void save(Document& document);

  /// Every call to a context goes through here, so that its errors can be told from the expression's own.
  template <class Member, class... Arguments>
  auto ask(const Scope& scope, Member member, Arguments&&... arguments) {
    try {
      return std::invoke(member, *scope, std::forward<Arguments>(arguments)...);
    } catch (...) {
      context_threw_ = true;
      throw;
    }
  }
  bool context_threw() const { return context_threw_; }

 private:
  Operand evaluate(const Node& node);
  std::vector<Operand> evaluate_all(const std::vector<Node>& nodes, std::size_t first = 0);
  Operand evaluate_function(const Node& node);
  Operand evaluate_choice(const Node& node);
  Operand evaluate_path(const Node& node);
  Value evaluate_text(const Node& node);
  Value evaluate_chain(const Node& node);

  std::optional<Operand> look_up(const Node& name);
  /// For a path whose first name is unknown: a bean's answer or a variable with dots in its name, and the next step.
  std::pair<Operand, std::size_t> start_elsewhere(const Node& path);
  Operand apply(const Node& step, Operand base);
  std::string variable_name(const Node& argument);
  Operand variable_or_null(const std::string& name);
  /// For `OWNER.header.NAME`: that variable in any case, else null if the owner has other variables, else nothing.
  std::optional<Operand> header(std::string_view name);

  Scope scope_;
  std::vector<std::shared_ptr<Document>> documents_;
  bool context_threw_ = false;
};

}  // namespace sluice::definitions::juel
