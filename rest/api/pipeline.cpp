#include "rest/api/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "rest/api/session_cookie.hpp"
#include "rest/api/statuses.hpp"
#include "rest/console/pages.hpp"

namespace sluice::rest {
namespace {

constexpr std::string_view worker_base = "/external-job-api/";
constexpr std::string_view connector_base = "/connectors/";
constexpr auto bases = std::to_array<std::string_view>(
    {main_base, "/process-api/", "/app-rest/service/", "/flowable-rest/external-job-api/", worker_base});
/// Where probes and Prometheus look by default. Each stands for the same name under management/.
constexpr auto shortcuts = std::to_array<std::string_view>({"/health", "/ready", "/metrics"});

std::string_view path_of(const http::Request& request) {
  return request.target().substr(0, request.target().find('?'));
}

std::string_view query_of(const http::Request& request) {
  return request.target().substr(std::min(path_of(request).size() + 1, request.target().size()));
}

/// A path as errors may show it: without the ticket of a callback, whatever else is wrong with it.
std::string shown(std::string_view path) {
  constexpr std::string_view mark = "/callbacks/";
  const auto at = path.find(mark);
  return at == std::string_view::npos ? std::string(path) : fmt::format("{}{}...", path.substr(0, at), mark);
}

struct Place {
  std::string_view base;
  std::vector<std::string> segments;
};

Place place_of(std::string_view path) {
  for (const std::string_view base : bases) {
    if (path.starts_with(base)) return {base, http::parse_path(path.substr(base.size()))};
  }
  if (std::ranges::contains(shortcuts, path)) return {main_base, {"management", std::string(path.substr(1))}};
  throw NotFound(fmt::format("there is nothing at {}; the API is under {}", shown(path), fmt::join(bases, ", ")));
}

Response no_route(const http::Request& request, const std::string& other_methods) {
  const std::string path = shown(path_of(request));
  if (other_methods.empty()) return http::error_response(404, "the API has no path " + path);
  Response refusal =
      http::error_response(405, fmt::format("{} takes {}, not {}", path, other_methods, request.method()));
  refusal.headers.emplace_back("Allow", other_methods);
  return refusal;
}

/// The second field of a traceparent header, or empty.
std::string trace_id_of(const http::Request& request) {
  const auto fields = http::split(request.header("traceparent"), '-');
  const bool is_id = fields.size() >= 4 && fields[1].size() == 32 &&
                     fields[1].find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_id ? std::string(fields[1]) : "";
}

}  // namespace

Pipeline::Pipeline(Engine& engine, const ServerOptions& options, bool has_tls, std::stop_token stop, Routes process,
                   Routes worker, Routes connectors)
    : engine_(engine),
      options_(options),
      front_{has_tls, options.behind_proxy, options.public_url},
      authenticator_(engine.accounts(), options.password, options.log, std::move(stop)) {
  process_router_.add(std::move(process));
  worker_router_.add(std::move(worker));
  connector_router_.add(std::move(connectors));
}

Response Pipeline::answer(http::Request& request) {
  const auto start = std::chrono::steady_clock::now();
  Passage passage;
  Response response;
  try {
    response = dispatch(request, passage);
  } catch (const std::exception& error) {
    response = failure_reply(error, passage.user.empty() ? http::Caller::anonymous : http::Caller::logged_in);
  }
  if (response.status == 401 && session_use_of(request) != SessionUse::none) {
    // A browser would answer this challenge with a login box of its own.
    std::erase_if(response.headers, [](const auto& header) { return header.second.starts_with("Basic "); });
  }
  record(request, passage, response, std::chrono::steady_clock::now() - start);
  return response;
}

Response Pipeline::dispatch(http::Request& request, Passage& passage) {
  const std::string_view path = path_of(request);
  if (path.starts_with(connector_base)) return dispatch_to_connector(request, passage);
  if (!console::has_path(path)) return dispatch_to_api(request, passage);
  if (request.method() != "GET" && request.method() != "HEAD") return no_route(request, "GET");
  passage.route = &console::route();
  return passage.route->answer({.engine = engine_, .request = request, .arguments = {std::string(path)}});
}

Response Pipeline::dispatch_to_api(http::Request& request, Passage& passage) {
  const std::string root_url = front_.root_url(request);
  const Place place = place_of(path_of(request));
  const bool is_for_workers = place.base.ends_with(worker_base);
  if (is_for_workers) passage.prefix = worker_base.substr(1);
  auto match = (is_for_workers ? worker_router_ : process_router_).match(request.method(), place.segments);
  passage.route = match.route;

  // Whoever mistypes a callback has no account to log in with.
  const bool is_callback = !is_for_workers && !place.segments.empty() && place.segments.front() == "callbacks";
  if (match.route == nullptr && is_callback) return no_route(request, match.other_methods);

  Account account;
  if (match.route == nullptr || match.route->access != Access::anyone) {
    front_.refuse_cross_site_write(request);
    account = authenticator_.account_of(request, front_.client(request));
    passage.user = account.name;
    if (match.route == nullptr) return no_route(request, match.other_methods);
    require_access(match.route->access, account);
    request.begin_work(http::Caller::logged_in);
  } else if (match.route->method != "GET") {
    // Probes are left out, so that a server that is merely full is not taken for dead.
    request.begin_work(http::Caller::anonymous);
  }
  const Call call{.engine = engine_,
                  .request = request,
                  .user = std::move(account.name),
                  .may_read = allows(Access::read, account.roles),
                  .base_url = root_url + std::string(place.base),
                  .arguments = std::move(match.arguments),
                  .query = http::parse_query(query_of(request))};
  // Passing over it would make the very change that the caller meant to avoid.
  if (!call.user.empty() && match.route->method != "GET" && !call.parameter("dryRun").empty()) {
    throw InvalidArgument("'dryRun' is no query parameter; the calls that have a dry run take it in their body");
  }
  return match.route->answer(call);
}

Response Pipeline::dispatch_to_connector(http::Request& request, Passage& passage) {
  const std::string root_url = front_.root_url(request);
  auto match =
      connector_router_.match(request.method(), http::parse_path(path_of(request).substr(connector_base.size())));
  passage.route = match.route;
  passage.prefix = connector_base.substr(1);
  if (match.route == nullptr) return no_route(request, match.other_methods);
  request.begin_work(http::Caller::anonymous);
  return match.route->answer({.engine = engine_,
                              .request = request,
                              .base_url = root_url + std::string(connector_base),
                              .arguments = std::move(match.arguments),
                              .query = http::parse_query(query_of(request))});
}

void Pipeline::record(const http::Request& request, const Passage& passage, const Response& response,
                      std::chrono::nanoseconds took) const {
  const int status = response.status;
  const Route* route = passage.route;
  const std::string_view method = route != nullptr ? route->method : "other";
  const std::string pattern = route != nullptr ? std::string(passage.prefix) + route->pattern : "unmatched";
  options_.metrics->record(method, pattern, status, took);

  if (!options_.log || (response.fault.empty() && !options_.log_requests)) return;
  // Any other path may hold a ticket or a connector's secret.
  const bool may_show_path =
      route != nullptr && route->access != Access::anyone && !path_of(request).starts_with(connector_base);
  LogEntry entry{.message = fmt::format("{} {} {} in {:.1f} ms for {} at {}", request.method(),
                                        may_show_path ? path_of(request) : pattern, status,
                                        std::chrono::duration<double, std::milli>(took).count(),
                                        passage.user.empty() ? "-" : passage.user, front_.client(request)),
                 .trace_id = trace_id_of(request)};
  if (!response.fault.empty()) {
    entry.level = status == 500 ? LogLevel::error : LogLevel::warning;
    entry.message += ": " + response.fault;
  }
  options_.log(entry);
}

}  // namespace sluice::rest
