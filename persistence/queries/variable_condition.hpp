#pragma once

#include <sluice/query.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::persistence {

/// A variable filter that has been checked.
class VariableCondition {
 public:
  /// The filter whose value is a condition in text, such as "amount>=100".
  static constexpr std::string_view filter_name = "variable";

  /// All that the criteria have, in either form. Throws InvalidArgument.
  static std::vector<VariableCondition> of(const Criteria& criteria);

  /// Empty if any variable will do.
  const std::string& name() const { return filter_.name; }
  bool is_local() const { return filter_.is_local; }
  bool accepts(const Value& variable) const;
  /// For a test of equality, a value of each type that it may accept. Otherwise none.
  std::vector<Value> sought() const;

 private:
  VariableCondition(VariableFilter filter, bool is_untyped);
  Value operand_for(Type type) const;
  bool accepts_text(const std::string& text) const;

  VariableFilter filter_;
  /// It came as text, so its value is read as whichever type the variable has.
  bool is_untyped_;
};

}  // namespace sluice::persistence
