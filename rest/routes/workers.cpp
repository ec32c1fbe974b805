// Flowable's external worker API, with long polling and lock extension.
#include "rest/api/listing.hpp"
#include "rest/api/wire_variables.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

Shape shape_of(const Call& call, const Job& job) {
  const bool is_held_back = job.state == JobState::running || job.state == JobState::scheduled;
  Shape shape;
  shape.self(call, "jobs", job.id)
      .add("correlationId", job.id)
      .add("processInstanceId", job.process_instance_id)
      .add("processDefinitionId", job.definition_id)
      .add("executionId", job.execution_id)
      .nulls({"scopeId", "subScopeId", "scopeDefinitionId", "scopeType", "dueDate"})
      .add("elementId", job.activity_id)
      .text("elementName", job.activity_name)
      .add("retries", job.retries)
      .text("exceptionMessage", job.error)
      .time("createTime", job.created)
      .add("tenantId", "")
      .text("lockOwner", job.owner)
      .time("lockExpirationTime", is_held_back ? std::optional(job.due) : std::nullopt)
      .add("topic", job.topic)
      .text("businessKey", job.business_key);
  return shape;
}

Json show_locked(const Call& call, const LockedJob& locked) {
  return shape_of(call, locked.job)
      .add("variables", write_variables(locked.variables, WireScope::unstated, ""))
      .add("fields", to_json(locked.fields))
      .add("idempotencyKey", locked.idempotency_key)
      .text("callbackUrl", locked.callback_url)
      .text("traceparent", locked.trace.parent)
      .text("tracestate", locked.trace.state)
      .done();
}

Duration lock_duration(const Body& body) { return duration_of("lockDuration", body.required_text("lockDuration")); }

Response acquire(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling(
      {"topic", "lockDuration", "workerId", "numberOfTasks", "numberOfRetries", "scopeType", "waitTime"});
  if (const std::string scope = body.text("scopeType"); !scope.empty() && scope != "bpmn") unsupported("CMMN");
  Acquisition request{.topic = body.required_text("topic"),
                      .worker = body.required_text("workerId"),
                      .lock_duration = lock_duration(body)};
  if (const Json& most = body["numberOfTasks"]; !most.is_null()) {
    request.most = static_cast<int>(integer_of("numberOfTasks", most, 1, 1000));
  }
  if (const Json& wait = body["waitTime"]; !wait.is_null()) {
    request.wait = wait_of("waitTime", wait);
    request.stop = call.request.begin_long_poll();
    request.is_wanted = [&] { return call.request.is_connected(); };
  }
  Json::Array jobs;
  for (const LockedJob& job : call.engine.external_jobs().acquire(request)) jobs.push_back(show_locked(call, job));
  return json_reply(std::move(jobs));
}

Response complete(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"workerId", "variables"});
  call.engine.external_jobs().complete(call.id(), body.required_text("workerId"), body.variables("variables"));
  return empty_reply();
}

Response raise_error(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"workerId", "errorCode", "variables"});
  call.engine.external_jobs().raise_error(call.id(), body.required_text("workerId"), body.text("errorCode"),
                                          body.variables("variables"));
  return empty_reply();
}

Response fail(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"workerId", "errorMessage", "errorDetails", "retries", "retryTimeout"});
  WorkerFailure failure{body.text("errorMessage"), body.text("errorDetails")};
  if (const Json& retries = body["retries"]; !retries.is_null()) {
    failure.retries = static_cast<int>(integer_of("retries", retries, 0, 1'000'000));
  }
  if (!body["retryTimeout"].is_null()) failure.retry_after = duration_of("retryTimeout", body["retryTimeout"]);
  call.engine.external_jobs().fail(call.id(), body.required_text("workerId"), failure);
  return empty_reply();
}

Response extend_lock(const Call& call) {
  const Body body = call.read_body();
  const Time end =
      call.engine.external_jobs().extend_lock(call.id(), body.required_text("workerId"), lock_duration(body));
  return json_reply(Shape().time("lockExpirationTime", end).done());
}

Response release(const Call& call) {
  call.engine.external_jobs().release(call.id(), call.read_body().required_text("workerId"));
  return empty_reply();
}

Response release_all(const Call& call) {
  const Body body = call.read_body();
  check_no_tenant(body.text("tenantId"));
  call.engine.external_jobs().release_all(body.required_text("workerId"));
  return empty_reply();
}

Query<Job> external_jobs(const Call& call) {
  return call.engine.management().jobs().where("external", true).where("state", "ready,scheduled,running");
}

Response list_external_jobs(const Call& call) {
  return Listing(call).answer(external_jobs(call), [&](const Job& job) { return shape_of(call, job).done(); });
}

Response get_external_job(const Call& call) {
  return json_reply(shape_of(call, find(external_jobs(call), call.id(), "external job")).done());
}

}  // namespace

Routes worker_routes() {
  return {
      {"POST",
       "acquire/jobs",
       acquire,
       Access::call,
       {"acquireJobs", "Lock jobs of a topic, and wait for one if asked", "200:LockedJob[]", "Acquisition"}},
      {"POST",
       "acquire/jobs/{id}/complete",
       complete,
       Access::call,
       {"completeJob", "Complete a locked job", "204", "WorkerResult"}},
      {"POST",
       "acquire/jobs/{id}/bpmnError",
       raise_error,
       Access::call,
       {"raiseJobError", "End a locked job with a BPMN error", "204", "WorkerError"}},
      {"POST",
       "acquire/jobs/{id}/fail",
       fail,
       Access::call,
       {"failJob", "Report a failed attempt", "204", "WorkerFailure"}},
      {"POST",
       "acquire/jobs/{id}/extendLock",
       extend_lock,
       Access::call,
       {"extendLock", "Move the end of a job's lock", "200:Lock", "LockExtension"}},
      refused("POST", "acquire/jobs/{id}/cmmnTerminate", Access::call, "terminateCmmnJob", "CMMN"),
      {"POST", "unacquire/jobs/{id}", release, Access::call, {"releaseJob", "Give back a job", "204", "Worker"}},
      {"POST",
       "unacquire/jobs",
       release_all,
       Access::call,
       {"releaseJobs", "Give back all of a worker's jobs", "204", "Worker"}},
      {"GET", "jobs", list_external_jobs, Access::read,
       paged("listExternalJobs", "List jobs for external workers", "ExternalJob", Listed::jobs)},
      {"GET",
       "jobs/{id}",
       get_external_job,
       Access::read,
       {"getExternalJob", "Get a job for external workers", "200:ExternalJob"}},
  };
}

}  // namespace sluice::rest
