#include "rest/routes/routes.hpp"

namespace sluice::rest {

Routes connector_routes() { return {}; }

}  // namespace sluice::rest
