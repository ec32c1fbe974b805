#pragma once

#include <sluice/trigger_settings.hpp>

#include "definitions/expression/expression.hpp"

namespace sluice::runtime::triggers {

/// A setting that is an expression over an event's variables.
class Formula {
 public:
  Formula() = default;
  Formula(const TriggerSettings& settings, std::string_view name);

  /// False if the setting is absent.
  explicit operator bool() const { return static_cast<bool>(expression_); }
  /// Throws StepFailed.
  Value evaluate(const Variables& variables) const;

 private:
  definitions::Expression expression_;
};

}  // namespace sluice::runtime::triggers
