// Serves the console's files. They hold no data, so they need no login.
#pragma once

#include <string_view>

#include "rest/api/router.hpp"

namespace sluice::rest::console {

/// True for "/" and what is under "/console", unless the server was built without the console.
bool has_path(std::string_view path);

/// Answers a request for such a path, which is its one argument.
const Route& route();

}  // namespace sluice::rest::console
