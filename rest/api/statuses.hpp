#pragma once

#include <exception>

#include "rest/http/message.hpp"

namespace sluice::rest {

/// Its status is 500 for any error that is not the caller's or a handler's.
http::Response failure_reply(const std::exception& error, http::Caller caller);

}  // namespace sluice::rest
