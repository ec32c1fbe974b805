#include "runtime/secrets/filler.hpp"

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/expression/encodings.hpp"
#include "definitions/expression/expression.hpp"

namespace sluice::runtime {

using Origin = FieldPart::Origin;

Parts parts_of(const std::string& option) {
  if (!option.contains("${")) return {{.value = option}};
  // The compiler's message would quote the option, which may hold a password.
  const auto refusal = [] {
    return InvalidArgument("a ${...} in an option must name a secret: ${secret:get('NAME')}");
  };
  try {
    if (auto parts = definitions::Expression::compile(option).constant_parts()) return std::move(*parts);
  } catch (const InvalidArgument&) {
    throw refusal();
  }
  throw refusal();
}

bool has_secret(const Parts& parts) { return std::ranges::contains(parts, Origin::secret, &FieldPart::origin); }

std::string shown(const Parts& parts) {
  std::string text;
  for (const FieldPart& part : parts) {
    text += part.origin == Origin::secret ? std::string(definitions::secret_mask) : part.value.to_string();
  }
  return text;
}

std::string Filler::fill(const FieldPart& part) {
  if (part.origin != Origin::secret) return part.value.to_string();
  const std::string secret = secrets_.get(part.value.text());
  redactor_.add(secret);
  std::string encoded = definitions::encode(secret, part.encoding);
  // An echo may escape the escapes.
  const bool is_quoted = part.encoding == FieldPart::Encoding::json;
  const std::string_view escaped = is_quoted ? std::string_view(encoded).substr(1, encoded.size() - 2) : encoded;
  if (escaped != secret) redactor_.add(escaped);
  return encoded;
}

std::string Filler::fill(const Parts& parts) {
  std::string text;
  for (const FieldPart& part : parts) text += fill(part);
  return text;
}

}  // namespace sluice::runtime
