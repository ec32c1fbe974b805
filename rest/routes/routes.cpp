#include "rest/routes/routes.hpp"

#include <algorithm>

namespace sluice::rest {

Routes process_routes() {
  Routes all;
  for (const auto group : {start_routes, callback_routes, message_routes, instance_routes, execution_routes,
                           variable_routes, task_routes, job_routes, repository_routes, history_routes}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

}  // namespace sluice::rest
