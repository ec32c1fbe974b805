#pragma once

#include <sluice/server.hpp>

#include "rest/api/authentication.hpp"
#include "rest/api/front.hpp"
#include "rest/api/router.hpp"

namespace sluice::rest {

/// What every request goes through: its route, its credentials and role, the status of its error, metrics and the log.
class Pipeline {
 public:
  /// `process` and `worker` are the routes under the bases of each API. `stop` ends the waits of logins.
  Pipeline(Engine& engine, const ServerOptions& options, bool has_tls, std::stop_token stop, Routes process,
           Routes worker);

  Response answer(http::Request& request);
  std::int64_t failed_logins() const { return authenticator_.failures(); }

 private:
  /// What has been learnt about a request, also if it then fails.
  struct Passage {
    const Route* route = nullptr;
    bool is_for_workers = false;
    std::string user;
    /// Only for the log.
    std::string fault;
  };

  Response dispatch(http::Request& request, Passage& passage);
  void record(const http::Request& request, const Passage& passage, int status, std::chrono::nanoseconds took) const;

  Engine& engine_;
  ServerOptions options_;
  Front front_;
  Authenticator authenticator_;
  Router process_router_;
  Router worker_router_;
};

}  // namespace sluice::rest
