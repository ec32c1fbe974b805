// Reads a request's body. cpp-httplib's own reader takes sizes such as `0x2` and `+2`, and lines that end without a CR,
// so it and a proxy could see different ends.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "rest/http/connection.hpp"

namespace sluice::rest::http {

/// Takes the next piece of the content, or returns false to end the reading.
using Receiver = std::function<bool(std::string_view)>;

// These return false if the body is cut short or malformed, or the receiver has ended it.

bool read_exactly(Connection& connection, std::size_t length, const Receiver& receive);
/// RFC 9112, section 7.1, without trailers.
bool read_chunks(Connection& connection, const Receiver& receive);

}  // namespace sluice::rest::http
