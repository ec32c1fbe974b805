#include "engine/correlation.hpp"

#include "definitions/expression/decimal.hpp"
#include "engine/state/key.hpp"

namespace sluice::engine::correlation {
namespace {

std::string plain_form(const Value& value, std::size_t most = std::string::npos) {
  if (value.type() == Type::string) return 's' + value.text().substr(0, most);
  if (value.type() == Type::json) return 'j' + value.text().substr(0, most);
  if (value.type() == Type::bytes) return 'b' + value.text().substr(0, most);
  const Json json = value.to_json();
  if (json.kind() == Json::Kind::string) return 's' + json.text();
  std::string digits = json.dump();
  if (json.kind() == Json::Kind::number && digits.find_first_of("eE") != std::string::npos) {
    digits = definitions::juel::decimal::plain_text(value);
  }
  if (digits.contains('.')) {
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
  }
  return digits == "-0" ? "n0" : 'n' + digits;
}

}  // namespace

bool are_alike(const Value& a, const Value& b) { return a == b || plain_form(a) == plain_form(b); }

std::int64_t hint(std::string_view name, const Value& value) {
  constexpr std::size_t most = 1024;
  return static_cast<std::int64_t>(stable_hash(plain_form(value, most), stable_hash(name)) >> 2U) + 1;
}

}  // namespace sluice::engine::correlation
