#include "rest/http/server.hpp"

#include <algorithm>
#include <latch>
#include <sluice/server.hpp>

#include "rest/api/openapi.hpp"
#include "rest/api/pipeline.hpp"
#include "rest/routes/monitoring.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {

struct Server::Parts {
  Parts(Engine& engine, Listener listener, const ServerOptions& options)
      : pipeline(engine, options, listener.tls() != nullptr, stop.get_token(), own_and_process_routes(*options.metrics),
                 with_openapi("Sluice external worker API", worker_routes()), connector_routes()),
        http(std::move(listener), options.limits, [this](http::Request& request) { return pipeline.answer(request); }) {
    constructed.count_down();
  }

  Routes own_and_process_routes(const Metrics& metrics) {
    Routes routes = process_routes();
    std::ranges::move(monitoring_routes(metrics, [this] { return state(); }), std::back_inserter(routes));
    return with_openapi("Sluice process API", std::move(routes));
  }

  ServerState state() const {
    // A client in the backlog can be answered before the constructor of `http` has returned.
    constructed.wait();
    return {stop.stop_requested(), http.load(), pipeline.failed_logins()};
  }

  std::latch constructed{1};
  std::stop_source stop;
  Pipeline pipeline;
  http::Server http;
};

Server::Server(Engine& engine, Listener listener, const ServerOptions& options)
    : parts_(std::make_unique<Parts>(engine, std::move(listener), options)) {}

Server::~Server() { begin_stop(); }

void Server::begin_stop() {
  parts_->stop.request_stop();
  parts_->http.begin_stop();
}

}  // namespace sluice::rest
