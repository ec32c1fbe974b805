#pragma once

#include <initializer_list>
#include <sluice/value.hpp>
#include <string_view>

namespace sluice::rest {

/// Throws InvalidArgument for a member that is neither null nor known, and is a near miss of a known one. Other unknown
/// members pass, because Flowable ignores them and its clients send some of their own.
void check_spelling(const Json& object, std::initializer_list<std::string_view> known);

}  // namespace sluice::rest
