#include "definitions/expression/encodings.hpp"

#include <fmt/core.h>

#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::definitions {

std::string encode(const Value& value, FieldPart::Encoding encoding) {
  if (encoding == FieldPart::Encoding::json) return value.to_json().dump();
  if (encoding == FieldPart::Encoding::none) return value.to_string();
  // An empty segment would name another resource.
  if (value.is_null()) throw StepFailed("url:encode was given null");
  std::string encoded;
  for (const char c : value.to_string()) {
    const bool is_plain = is_alphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~';
    text::append(encoded, is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c)));
  }
  return encoded;
}

}  // namespace sluice::definitions
