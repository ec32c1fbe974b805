#include "rest/routes/routes.hpp"

namespace sluice::rest {

Routes insight_routes() { return {}; }

const Schemas insight_schemas = {};

}  // namespace sluice::rest
