#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <sluice/detail/members.hpp>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::rest {

/// A JSON object that a caller sent. A null member counts as absent, and a member of the wrong kind is an
/// InvalidArgument that names it.
class Body {
 public:
  /// Throws InvalidArgument for anything but an object.
  explicit Body(Json object);

  const Json::Object& members() const { return object_.members(); }
  const Json& operator[](std::string_view name) const { return object_[name]; }
  /// True even for a null.
  bool mentions(std::string_view name) const { return object_.find(name) != nullptr; }

  /// Empty if it is absent. A number gives its digits.
  std::string text(std::string_view name) const;
  std::string required_text(std::string_view name) const;
  bool flag(std::string_view name) const;
  /// A list that is not empty, without its repeats.
  std::vector<std::string> ids(std::string_view name) const;
  Variables variables(std::string_view name) const;

  /// The member `action`, which must be one of these.
  std::string action(std::initializer_list<std::string_view> known) const;
  /// Refuses members that Flowable acts on and Sluice cannot, so that none is dropped without a word.
  void refuse(std::initializer_list<std::string_view> unsupported) const;
  /// Refuses a near miss of one of these members, whose data would be lost, and lets any other pass.
  void check_spelling(std::initializer_list<std::string_view> known) const;
  /// Refuses all other members.
  void allow_only(std::initializer_list<std::string_view> known) const;

 private:
  Json object_;
};

using detail::text_of;
/// `name` is for the error. These also read text, as a query string gives it.
bool flag_of(std::string_view name, const Json& value);
std::int64_t integer_of(std::string_view name, const Json& value, std::int64_t least, std::int64_t most);
Time time_of(std::string_view name, const Json& value);
/// An ISO 8601 duration, or a number of seconds.
Duration duration_of(std::string_view name, const Json& value);
/// As `duration_of`, for how long a request may be kept waiting.
Duration wait_of(std::string_view name, const Json& value);

/// Sluice has no tenants, and ignoring one would mix their data.
void check_no_tenant(std::string_view tenant_id);

/// Refuses something that Flowable does and Sluice does not.
[[noreturn]] void unsupported(std::string_view feature);

}  // namespace sluice::rest
