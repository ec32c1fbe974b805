#pragma once

#include <string>

#include "rest/api/router.hpp"

namespace sluice::rest {

/// The OpenAPI 3.0 document of these routes. Throws std::logic_error for a route that is not described.
Json openapi_document(const std::string& title, const Routes& routes, std::string_view server_url);

/// The routes, and `openapi.json`, which describes them and itself.
Routes with_openapi(std::string title, Routes routes);

}  // namespace sluice::rest
