#pragma once

#include <cstdint>
#include <sluice/value.hpp>

namespace sluice {

/// A stretch of a field's text. Who wrote it decides what it may do: only the model breaks lines or names a secret.
struct FieldPart {
  enum class Origin : std::uint8_t { model, expression, secret };
  enum class Encoding : std::uint8_t { none, url, json };

  Origin origin = Origin::model;
  /// For a secret, its name. The engine never sees its value.
  Value value;
  /// What is still to be applied to a secret's value.
  Encoding encoding = Encoding::none;
};

}  // namespace sluice
