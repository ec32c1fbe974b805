#include "rest/routes/routes.hpp"

#include <algorithm>

namespace sluice::rest {

Route refused(std::string_view method, std::string pattern, Access access, std::string id, std::string_view feature) {
  return {method,
          std::move(pattern),
          [feature](const Call&) -> Response { unsupported(feature); },
          access,
          {std::move(id), "Always a 400, because Sluice does not support " + std::string(feature)}};
}

Routes process_routes() {
  Routes all;
  for (const auto group : {start_routes, callback_routes, message_routes, instance_routes, execution_routes,
                           variable_routes, task_routes, job_routes, repository_routes, history_routes, repair_routes,
                           start_trigger_routes, insight_routes, session_routes}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

}  // namespace sluice::rest
