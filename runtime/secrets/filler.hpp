// Puts secrets into the text of a field or an option.
#pragma once

#include <sluice/field_part.hpp>
#include <sluice/secrets.hpp>
#include <string>
#include <vector>

#include "runtime/secrets/redactor.hpp"

namespace sluice::runtime {

using Parts = std::vector<FieldPart>;

/// Of an option, in which `${secret:get('NAME')}` names a secret. Throws InvalidArgument for any other expression.
Parts parts_of(const std::string& option);
bool has_secret(const Parts& parts);
/// With a mask in each secret's place.
std::string shown(const Parts& parts);

/// Serves one call, and remembers the secrets that it has given out.
class Filler {
 public:
  explicit Filler(const Secrets& secrets) : secrets_(secrets) {}

  /// These throw InvalidArgument if a secret cannot be read.
  std::string fill(const FieldPart& part);
  std::string fill(const Parts& parts);

  Redactor& redactor() { return redactor_; }

 private:
  const Secrets& secrets_;
  Redactor redactor_;
};

}  // namespace sluice::runtime
