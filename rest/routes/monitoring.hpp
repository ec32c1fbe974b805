// Health, readiness and metrics.
#pragma once

#include <functional>
#include <sluice/metrics.hpp>

#include "rest/api/router.hpp"
#include "rest/http/server.hpp"

namespace sluice::rest {

struct ServerState {
  bool is_stopping = false;
  http::Load load;
  std::int64_t failed_logins = 0;
};

/// Relative to the bases of the process API. `metrics` must outlive them.
Routes monitoring_routes(const Metrics& metrics, const std::function<ServerState()>& state);

}  // namespace sluice::rest
