#pragma once

#include <exception>

namespace sluice::rest {

/// The HTTP status for an error: 500 for any that is not the caller's or a handler's.
int status_of(const std::exception& error);

}  // namespace sluice::rest
