// The job collections, and the rest of management/.
#include <fmt/format.h>

#include <array>
#include <chrono>

#include "rest/api/listing.hpp"
#include "rest/routes/repairs.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

void act_on_ready(const Call& call, const Body& body) {
  body.action({"execute"});
  call.engine.management().execute(call.id());
  repairs_for(call).record("run job", "job " + call.id());
}

/// As a timer's date, it may be a duration from now.
Time due_date(const Call& call, const Json& value) {
  if (value.kind() != Json::Kind::string || !value.text().starts_with('P')) return time_of("dueDate", value);
  return call.engine.now() + duration_of("dueDate", value);
}

void act_on_scheduled(const Call& call, const Body& body) {
  if (body.action({"move", "reschedule"}) == "move") {
    call.engine.management().make_ready(call.id());
    repairs_for(call).record("run job", "job " + call.id(), "before its time");
  } else {
    const Time due = due_date(call, body["dueDate"]);
    call.engine.management().reschedule(call.id(), due);
    repairs_for(call).record("reschedule", "job " + call.id(), "to " + format_time(due));
  }
}

void act_on_dead(const Call& call, const Body& body) {
  body.action({"move"});
  repairs_for(call).retry(call.id());
}

void act_on_suspended(const Call& call, const Body& /*body*/) {
  throw Conflict("job '" + call.id() + "' is suspended; activate its process instance or definition");
}

/// One of Flowable's views of the jobs.
struct Collection {
  const char* path;
  /// The JobState names that it shows.
  std::string_view states;
  /// The external worker API shows its own jobs, for as long as a worker can get them.
  bool has_external;
  void (*act)(const Call&, const Body&);
  /// What the OpenAPI document calls one of its jobs, in a method's name and in a sentence.
  std::string_view name;
  std::string_view noun;
};

constexpr auto collections = std::to_array<Collection>({
    {paths::jobs, "ready,running", false, act_on_ready, "Job", "ready or running job"},
    {paths::timer_jobs, "scheduled", false, act_on_scheduled, "TimerJob", "scheduled job"},
    {paths::suspended_jobs, "suspended", true, act_on_suspended, "SuspendedJob", "suspended job"},
    {paths::dead_letters, "dead", true, act_on_dead, "DeadLetter", "dead letter"},
});

Job job_of(const Call& call, const Collection& collection) {
  Job job = find(call.engine.management().jobs(), call.id(), "job");
  if (const std::string_view path = collection_of(job.state); path != collection.path) {
    throw NotFound(
        fmt::format("job '{}' is {}, so it is not in {}; see {}", job.id, to_string(job.state), collection.path, path));
  }
  if (!job.topic.empty() && !collection.has_external) {
    throw NotFound(fmt::format("job '{}' is for external workers, so it is in external-job-api/jobs", job.id));
  }
  return job;
}

Response list_jobs(const Call& call, const Collection& collection) {
  auto jobs = call.engine.management().jobs().where("state", collection.states);
  if (!collection.has_external) jobs.where("external", false);
  return list(call, std::move(jobs));
}

Response get_job(const Call& call, const Collection& collection) {
  return json_reply(show(call, job_of(call, collection)));
}

Response act_on_job(const Call& call, const Collection& collection) {
  const Body body = call.read_body();
  job_of(call, collection);
  collection.act(call, body);
  return empty_reply();
}

Response delete_job(const Call& call, const Collection& collection) {
  const Job job = job_of(call, collection);
  Response reply = empty_reply();
  // Flowable's clients expect a 204, which has no body to say it in.
  if (repairs_for(call).delete_job(job.id, call.flag("cancelInstance"))) {
    reply.headers.emplace_back("Stuck-Execution-Id", job.execution_id);
  }
  return reply;
}

Response get_errors(const Call& call, const Collection& collection) {
  std::string text;
  int number = 0;
  for (const auto& [time, error] : call.engine.management().attempts(job_of(call, collection).id)) {
    text += fmt::format("Attempt {} at {}: {}\n", ++number, format_time(time), error);
  }
  if (text.empty()) throw NotFound("job '" + call.id() + "' has not failed");
  return file_reply(std::move(text), "text/plain; charset=utf-8");
}

struct CollectionRoute {
  std::string_view method;
  const char* pattern;
  Response (*answer)(const Call&, const Collection&);
  Access access;
  Operation operation;
};

std::vector<CollectionRoute> collection_routes() {
  return {
      {"GET", "", list_jobs, Access::read, paged("list{}s", "List {}s", "Job", Listed::jobs)},
      {"GET", "/{id}", get_job, Access::read, {"get{}", "Get a {}", "200:Job"}},
      {"POST", "/{id}", act_on_job, Access::admin, {"actOn{}", "Run, move or reschedule a {}", "204", "JobAction"}},
      {"DELETE", "/{id}", delete_job, Access::admin, {"delete{}", "Delete a {}", "204", "", "cancelInstance:boolean"}},
      {"GET",
       "/{id}/exception-stacktrace",
       get_errors,
       Access::read,
       {"get{}Errors", "Get the failed attempts of a {}", "200:string"}},
  };
}

Response requeue_all(const Call& call) {
  const Body body = call.read_body();
  body.action({"move"});
  const auto ids = body.ids("jobIds");
  for (const Id& id : ids) find(call.engine.management().dead_letters(), id, "dead letter");
  const auto chosen = call.engine.management().jobs().where("ids", Json(Json::Array(ids.begin(), ids.end())));
  if (const auto error = repairs_for(call).retry(chosen).first_error) std::rethrow_exception(error);
  return empty_reply();
}

Response list_stray_triggers(const Call& call) { return list(call, call.engine.management().stray_triggers()); }

Response get_engine(const Call& /*call*/) {
  return json_reply(Shape().add("name", "Sluice").add("version", version()).nulls({"resourceUrl", "exception"}).done());
}

}  // namespace

Routes job_routes() {
  Routes routes{
      {"POST",
       "management/deadletter-jobs",
       requeue_all,
       Access::admin,
       {"requeueDeadLetters", "Requeue several dead letters", "204", "Requeue"}},
      {"POST",
       "management/deadletter-jobs/bulk",
       change_dead_letters,
       Access::admin,
       {"changeDeadLetters", "Requeue or delete the dead letters that match, about a second's worth", "200:BulkResult",
        "BulkChange"}},
      {"GET", "management/stray-triggers", list_stray_triggers, Access::read,
       paged("listStrayTriggers", "List held triggers whose wait never came", "StrayTrigger", Listed::stray_triggers)},
      {"GET",
       "management/engine",
       get_engine,
       Access::read,
       {"getEngine", "Get the engine's name and version", "200:Engine"}},
  };
  for (const Collection& collection : collections) {
    for (const CollectionRoute& route : collection_routes()) {
      routes.push_back({route.method, std::string(collection.path) + route.pattern,
                        [&collection, answer = route.answer](const Call& call) { return answer(call, collection); },
                        route.access, for_collection(route.operation, collection.name, collection.noun)});
    }
  }
  return routes;
}

}  // namespace sluice::rest
