#include "rest/routes/routes.hpp"

namespace sluice::rest {

Routes session_routes() { return {}; }

const Schemas session_schemas = {};

}  // namespace sluice::rest
