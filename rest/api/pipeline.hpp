#pragma once

#include <sluice/server.hpp>

#include "rest/api/authentication.hpp"
#include "rest/api/front.hpp"
#include "rest/api/router.hpp"

namespace sluice::rest {

/// What every request goes through: its route, its credentials and role, the status of its error, metrics and the log.
class Pipeline {
 public:
  /// `process` and `worker` are the routes under the bases of each API, and `connectors` those under /connectors/.
  /// `stop` ends the waits of logins.
  Pipeline(Engine& engine, const ServerOptions& options, bool has_tls, std::stop_token stop, Routes process,
           Routes worker, Routes connectors = {});

  Response answer(http::Request& request);
  std::int64_t failed_logins() const { return authenticator_.failures(); }

 private:
  /// What has been learnt about a request, also if it then fails.
  struct Passage {
    const Route* route = nullptr;
    /// What stands before the route's pattern in metrics and the log.
    std::string_view prefix;
    std::string user;
  };

  Response dispatch(http::Request& request, Passage& passage);
  Response dispatch_to_api(http::Request& request, Passage& passage);
  Response dispatch_to_connector(http::Request& request, Passage& passage);
  void record(const http::Request& request, const Passage& passage, const Response& response,
              std::chrono::nanoseconds took) const;

  Engine& engine_;
  ServerOptions options_;
  Front front_;
  Authenticator authenticator_;
  Router process_router_;
  Router worker_router_;
  Router connector_router_;
};

}  // namespace sluice::rest
