// Header lines as they were sent, for requests and for the parts of forms.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::rest::http {

class Fields {
 public:
  Fields() = default;
  /// Each line ends with CRLF, and `lines` must outlive this. Throws Refusal for a line that two programs could read in
  /// different ways.
  explicit Fields(std::string_view lines);

  /// Empty if there is none of this name in any case.
  std::string_view last(std::string_view name) const;
  std::size_t count(std::string_view name) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> fields_;
};

bool has_control(std::string_view text);

/// What stands before the parameters in a value such as `form-data; name="a"`.
std::string_view without_parameters(std::string_view value);
/// Without its quotes, if it has any. Empty if it is absent.
std::string parameter_of(std::string_view value, std::string_view name);

}  // namespace sluice::rest::http
