// Handlers, the workers that run jobs, and external workers.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "simulation.hpp"

namespace sluice::test::simulation {

using namespace std::chrono_literals;
using Fate = Delivery::Fate;

void Simulation::misbehave(Task& task, int one_in) {
  if (has_faults_ && random_.one_in(8)) task.set("flag", !random_.one_in(3));
  if (strikes("handler stays down", 4 * one_in)) down_.insert(task.activity_id());
  if ((has_faults_ && down_.contains(task.activity_id())) || strikes("handler fails", one_in))
    throw std::runtime_error(injected);
  if (strikes("handler raises a BPMN error", 2 * one_in)) throw BpmnError("E1", injected);
  if (strikes("handler fails for good", 4 * one_in)) throw PermanentFailure(injected);
  if (strikes("handler asks for a delay", 4 * one_in)) throw RetryLater(injected, 20min);
}

void Simulation::handle(Node& node, Task& task) {
  if (node.is_dead()) throw std::runtime_error(injected);
  std::string line = fmt::format("  handler at {} {} of {}, attempt {}", task.activity_id(), task.event(),
                                 journal_.name(task.execution_id()), task.attempt());
  for (const char* name : {"loopCounter", "item", "passing"}) {
    if (const auto value = task.find(name)) line += fmt::format(", {} = {}", name, value->to_string());
  }
  note(line + ", key " + journal_.name(task.idempotency_key()));
  task.set_result(7);
  if (task.event().empty()) {
    ++journal_.calls[task.activity_id()];
    handed_out_.push_back(task.execution_id());
    if (std::string url = task.callback_url(); !url.empty()) tickets_.push_back({task.execution_id(), std::move(url)});
    if (const Element& element = model_.elements.at(task.activity_id()); element.calls_in_job) {
      return handle_job(node, task, element);
    }
  }
  // It holds its instance's lock, so it must not pause.
  misbehave(task, 8);
}

void Simulation::check_call(Node& node, const Attempt& attempt, const Element& element) {
  if (!attempt.counts(node)) return;
  for (const Attempt& other : attempts_) {
    const bool overlaps =
        attempt.is_exclusive && other.is_exclusive && attempt.root() == other.root() && other.counts(node);
    journal_.require(!overlaps, "two exclusive jobs of one instance run at once");
  }
  if (!element.is_triggerable || attempt.number == 1) return;
  for (Delivery& answer : journal_.deliveries) {
    answer.was_followed_by_a_retry |= answer.wait == attempt.execution && answer.fate == Fate::acknowledged;
  }
}

void Simulation::handle_job(Node& node, Task& task, const Element& element) {
  // It begins with the job's id.
  const std::string key = task.idempotency_key();
  Attempt attempt{task.execution_id(), key.substr(0, key.rfind('-')), task.attempt(), element.is_exclusive};
  check_call(node, attempt, element);

  if (Strand::current != nullptr && has_faults_ && !random_.one_in(4)) {
    const auto place = attempts_.insert(attempts_.end(), attempt);
    Strand::current->pause();
    attempt = *place;
    attempts_.erase(place);
    if (node.is_dead()) journal_.covered.insert("crash during a handler");
    if (node.is_dead() || (task.stop_token().stop_requested() && strikes("handler is stopped", 2))) {
      throw std::runtime_error(injected);
    }
    note(fmt::format("  handler at {} of {} goes on", task.activity_id(), journal_.name(task.execution_id())));
  }

  Delivery& outcome = journal_.add(Delivery::Kind::other, attempt.job);
  outcome.fate = Fate::refused;
  task.set(outcome.mark(), outcome.value());
  if (random_.one_in(4)) task.set_transient("passing", outcome.number);
  const bool counts = attempt.counts(node);
  if (!counts) {
    const bool is_overtaken = node.running_attempt(attempt.execution).first == attempt.job;
    journal_.covered.insert(is_overtaken ? "outcome after a later attempt began" : "outcome of a lost claim");
  }
  try {
    misbehave(task, 4);
  } catch (const std::exception& error) {
    // What it has set is kept if a BPMN error is caught, and an exception may be mapped to one.
    const bool may_be_caught =
        typeid(error) == typeid(BpmnError) || std::ranges::contains(element.features, "mapException");
    if (counts && may_be_caught) outcome.fate = Fate::unknown;
    throw;
  }
  note(fmt::format("  it returns {}{}", outcome.mark(), counts ? "" : ", too late"));
  if (counts) outcome.fate = Fate::acknowledged;
  just_returned_.push_back(&outcome);
}

void Simulation::run_some_job() {
  std::vector<Job> jobs = reader().management().jobs().list();
  const bool is_early = random_.one_in(8);
  std::erase_if(jobs, [&](const Job& job) {
    const bool is_due = job.state == JobState::scheduled && (is_early || job.due <= cluster_.now);
    return !job.topic.empty() || !(is_due || job.state == JobState::ready);
  });
  if (jobs.empty()) return;
  const Job& job = random_.among(jobs);
  const auto action = [id = job.id](Engine& engine) {
    engine.management().execute(id);
    return "done";
  };
  send({.what = fmt::format("run job {} at {} ({}, due {}, {} attempts left)", journal_.name(job.id), job.activity_id,
                            job.type, journal_.name(job.due), job.retries),
        .action = action,
        .is_fresh = true},
       job.handler.empty() ? 6 : 1);
}

void Simulation::run_due_jobs() {
  send({.what = "run all due jobs",
        .action = [](Engine& engine) { return std::to_string(engine.executor().run_due_jobs()); },
        .is_fresh = true},
       3);
}

void Simulation::acquire() {
  // Each has a name of its own, so that an earlier lock on a job is never taken for a later one.
  const Acquisition request{
      .topic = "jobs", .worker = fmt::format("worker{}", ++keys_), .lock_duration = 5min, .most = 2};
  const auto action = [this, request](Engine& engine) {
    std::string names;
    for (const LockedJob& locked : engine.external_jobs().acquire(request)) {
      names += journal_.name(locked.job.id) + ' ';
      locked_.push_back(locked.job);
      lock_holders_[locked.job.id] = request.worker;
      handed_out_.push_back(locked.job.execution_id);
      if (!locked.callback_url.empty()) tickets_.push_back({locked.job.execution_id, locked.callback_url});
    }
    return names;
  };
  send({.what = request.worker + " asks for jobs", .action = action, .is_fresh = true});
}

void Simulation::report(const Job& job) {
  Delivery& outcome = journal_.add(Delivery::Kind::other, job.id);
  Variables values = payload(outcome);
  values.insert({{"name", outcome.mark()}, {"value", outcome.value()}});
  using Report = std::function<void(ExternalJobs&)>;
  Report report = [=](ExternalJobs& jobs) { jobs.complete(job.id, job.owner, values); };
  bool completes = false;
  if (strikes("worker fails", 5)) {
    report = [=](ExternalJobs& jobs) { jobs.fail(job.id, job.owner, {injected}); };
  } else if (strikes("worker raises a BPMN error", 8)) {
    report = [=](ExternalJobs& jobs) { jobs.raise_error(job.id, job.owner, injected, values); };
  } else if (strikes("worker gives its job back", 8)) {
    report = [=](ExternalJobs& jobs) { jobs.release(job.id, job.owner); };
  } else {
    completes = true;
  }
  if (!strikes("worker reports twice", 2)) {
    std::erase_if(locked_, [&](const Job& each) { return each.id == job.id && each.owner == job.owner; });
  }
  const bool is_overtaken = lock_holders_[job.id] != job.owner;
  if (is_overtaken) journal_.covered.insert("worker has lost its lock");
  const auto action = [this, report, is_overtaken](Engine& engine) {
    report(engine.external_jobs());
    journal_.require(!is_overtaken, "a worker was heard although another has locked its job since");
    return "thanks";
  };
  send({fmt::format("{} reports on {} with {}", job.owner, journal_.name(job.id), outcome.mark()), action,
        completes ? &outcome : nullptr});
}

}  // namespace sluice::test::simulation
