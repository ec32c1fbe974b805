#include "rest/routes/routes.hpp"

namespace sluice::rest {

Routes repair_routes() { return {}; }

const Schemas repair_schemas = {};

}  // namespace sluice::rest
