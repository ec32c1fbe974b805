#include "definitions/expression/encodings.hpp"

#include <sluice/detail/characters.hpp>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::definitions {

std::string encode(const Value& value, FieldPart::Encoding encoding) {
  if (encoding == FieldPart::Encoding::json) return value.to_json().dump();
  if (encoding == FieldPart::Encoding::none) return value.to_string();
  // An empty segment would name another resource.
  if (value.is_null()) throw StepFailed("url:encode was given null");
  std::string unchecked;
  detail::append_percent_encoded(unchecked, value.to_string());
  std::string encoded;
  text::append(encoded, unchecked);
  return encoded;
}

}  // namespace sluice::definitions
