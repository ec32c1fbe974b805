#include "rest/routes/routes.hpp"

namespace sluice::rest {

Routes start_trigger_routes() { return {}; }

const Schemas start_trigger_schemas = {};

}  // namespace sluice::rest
