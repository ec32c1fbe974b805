#include "rest/routes/monitoring.hpp"

#include <array>

namespace sluice::rest {
namespace {

Response up(const Call& /*call*/) { return json_reply(Json::Object{{"status", "UP"}}); }

Response readiness(const Call& call, const ServerState& state) {
  if (state.is_stopping) throw http::stopping();
  try {
    call.engine.management().ping();
  } catch (const StorageError&) {
    // Anyone may ask, so the cause is left out.
    throw http::Refusal(503, "the database does not answer");
  }
  return up(call);
}

Metrics::Reading reading(const char* name, auto value, const char* help) {
  return {name, help, static_cast<double>(value)};
}

Response scrape(const Call& call, const Metrics& metrics, const ServerState& state) {
  const Counters done = call.engine.management().counters();
  const Backlog backlog = call.engine.management().backlog();
  const std::array readings{
      reading("sluice_steps_total", done.steps, "Steps committed by this server"),
      reading("sluice_instances_started_total", done.instances_started, "Instances started by this server"),
      reading("sluice_instances_ended_total", done.instances_ended, "Instances ended by this server"),
      reading("sluice_triggers_total", done.triggers, "Triggers taken by this server"),
      reading("sluice_failed_attempts_total", done.failed_attempts, "Failed attempts recorded by this server"),
      reading("sluice_jobs_dead_lettered_total", done.dead_letters, "Jobs that this server made dead letters"),
      reading("sluice_jobs_due", backlog.due_jobs, "Jobs that wait for a worker"),
      reading("sluice_jobs_scheduled", backlog.scheduled_jobs, "Timers and retries that are not due yet"),
      reading("sluice_jobs_running", backlog.running_jobs, "Jobs that a worker has"),
      reading("sluice_jobs_suspended", backlog.suspended_jobs, "Jobs of suspended instances"),
      reading("sluice_dead_letters", backlog.dead_letters, "Jobs that have used up their attempts"),
      reading("sluice_oldest_due_job_age_seconds", std::chrono::duration<double>(backlog.oldest_due).count(),
              "How long the oldest due job has waited"),
      reading("sluice_messages_waiting", backlog.waiting_messages, "Messages that wait for their subscriber"),
      reading("sluice_http_connections", state.load.connections, "Open connections"),
      reading("sluice_http_requests_in_progress", state.load.requests, "Requests being worked on"),
      reading("sluice_http_long_polls", state.load.long_polls, "Long polls that are waiting"),
      reading("sluice_http_turned_away_total", state.load.turned_away,
              "Connections and requests refused before routing"),
      reading("sluice_failed_logins_total", state.failed_logins, "Wrong passwords and tokens"),
  };
  return {.body = metrics.text(readings), .media_type = "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

Routes monitoring_routes(const Metrics& metrics, const std::function<ServerState()>& state) {
  return {
      {"GET", "management/health", up, Access::anyone, {"getHealth", "Check that the server answers", "200:Status"}},
      {"GET",
       "management/ready",
       [state](const Call& call) { return readiness(call, state()); },
       Access::anyone,
       {"getReadiness", "Check that the server can take work", "200:Status"}},
      {"GET",
       "management/metrics",
       [&metrics, state](const Call& call) { return scrape(call, metrics, state()); },
       Access::read,
       {"getMetrics", "Get the metrics, for Prometheus", "200:string"}},
  };
}

}  // namespace sluice::rest
