// What every request goes through: its host and origin, its credentials, its route, and the status of its error.
#include "rest/http/server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sluice/server.hpp>

#include "rest/api/authentication.hpp"
#include "rest/api/router.hpp"
#include "rest/api/statuses.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr auto bases = std::to_array<std::string_view>(
    {main_base, "/process-api/", "/app-rest/service/", "/flowable-rest/external-job-api/", "/external-job-api/"});

std::string_view path_of(const http::Request& request) {
  return request.target().substr(0, request.target().find('?'));
}

std::string_view query_of(const http::Request& request) {
  return request.target().substr(std::min(path_of(request).size() + 1, request.target().size()));
}

/// A path as errors and logs may show it: without the ticket of a callback, whatever else is wrong with it.
std::string shown(std::string_view path) {
  constexpr std::string_view mark = "/callbacks/";
  const auto at = path.find(mark);
  return at == std::string_view::npos ? std::string(path) : fmt::format("{}{}...", path.substr(0, at), mark);
}

std::string_view base_of(std::string_view path) {
  for (const std::string_view base : bases) {
    if (path.starts_with(base)) return base;
  }
  throw NotFound(fmt::format("there is nothing at {}; the API is under {}", shown(path), fmt::join(bases, ", ")));
}

/// A browser sends the credentials that it remembers along with a form that any other site submits.
void refuse_cross_site_write(const http::Request& request, std::string_view host) {
  const std::string_view origin = request.header("Origin");
  if (origin.empty() || request.method() == "GET" || request.method() == "HEAD") return;
  const auto scheme_end = origin.find("://");
  if (scheme_end != std::string_view::npos && http::equal_ignoring_case(origin.substr(scheme_end + 3), host)) return;
  throw http::Refusal(403, fmt::format("a web page from {} may not change anything on {}", origin, host));
}

class Api {
 public:
  Api(Engine& engine, const ServerOptions& options)
      : engine_(engine), authenticator_(options.password), log_(options.log) {
    router_.add(process_routes());
    worker_router_.add(worker_routes());
  }

  Response answer(http::Request& request) const {
    try {
      return dispatch(request);
    } catch (const std::exception& error) {
      const int status = status_of(error);
      if (status >= 500 && log_) {
        log_(status == 500 ? LogLevel::error : LogLevel::warning,
             fmt::format("{} {}: {}", request.method(), shown(path_of(request)), error.what()));
      }
      const bool ours = dynamic_cast<const Error*>(&error) != nullptr;
      return http::error_response(status,
                                  ours ? error.what() : "the request failed unexpectedly; see the server's log");
    }
  }

 private:
  Response dispatch(http::Request& request) const {
    const std::string_view host = request.header("Host");
    if (!http::is_authority(host)) throw InvalidArgument("the Host header must be a host name with an optional port");
    refuse_cross_site_write(request, host);

    const std::string_view path = path_of(request);
    const std::string_view base = base_of(path);
    auto match = (base.ends_with("/external-job-api/") ? worker_router_ : router_)
                     .match(request.method(), http::parse_path(path.substr(base.size())));
    const bool is_open = match.route != nullptr && match.route->access == Access::anyone;
    std::string user = is_open ? "" : authenticator_.user_of(request.header("Authorization"));
    if (match.route == nullptr) {
      if (match.other_methods.empty()) throw NotFound(fmt::format("the API has no path {}", shown(path)));
      Response refusal = http::error_response(
          405, fmt::format("{} takes {}, not {}", shown(path), match.other_methods, request.method()));
      refusal.headers.emplace_back("Allow", match.other_methods);
      return refusal;
    }
    return match.route->answer({.engine = engine_,
                                .request = request,
                                .user = std::move(user),
                                .base_url = fmt::format("http://{}{}", host, base),
                                .arguments = std::move(match.arguments),
                                .query = http::parse_query(query_of(request))});
  }

  Engine& engine_;
  Authenticator authenticator_;
  Router router_;
  Router worker_router_;
  std::function<void(LogLevel, const std::string&)> log_;
};

}  // namespace

struct Server::Parts {
  Parts(Engine& engine, Listener listener, const ServerOptions& options)
      : api(engine, options),
        http(std::move(listener), options.limits, [this](http::Request& request) { return api.answer(request); }) {}

  Api api;
  http::Server http;
};

Server::Server(Engine& engine, Listener listener, const ServerOptions& options)
    : parts_(std::make_unique<Parts>(engine, std::move(listener), options)) {}

Server::~Server() = default;

}  // namespace sluice::rest
