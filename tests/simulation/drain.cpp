// Once the faults stop and every wait is answered, all work must come to an end.
#include <fmt/core.h>

#include <algorithm>

#include "checks.hpp"
#include "simulation.hpp"

namespace sluice::test::simulation {

using namespace std::chrono_literals;

namespace {

/// Far more than any generated model needs.
constexpr int most_rounds = 500;

bool is_timer(const Job& job) { return job.type.contains("timer"); }

}  // namespace

void Simulation::stop_faults() {
  note("the faults stop");
  has_faults_ = false;
  while (!paused_.empty()) go_on(random_.among(paused_));
  for (Node* node : nodes_) node->beat();
  std::erase_if(nodes_, [](const Node* node) { return node->number == 2; });
  for (const ProcessInstance& instance : reader().runtime().instances().where("suspended", true).list()) {
    // Another's activation may have ended it.
    if (reader().runtime().instances().id(instance.id).find()) reader().runtime().activate(instance.id);
  }
}

std::vector<Job> Simulation::settle() {
  std::vector<Job> jobs;
  for (int round = 0; round < most_rounds && journal_.problems.empty(); ++round) {
    run_due_jobs();
    jobs = reader().management().jobs().list();
    const auto job = std::ranges::find_if(jobs, [](const Job& each) { return !is_timer(each) || !each.error.empty(); });
    if (job == jobs.end()) return jobs;
    if (job->state == JobState::dead) {
      requeue(*job);
    } else if (job->state == JobState::scheduled && job->due > cluster_.now) {
      cluster_.now = job->due;
    } else if (!job->topic.empty()) {
      if (job->state == JobState::running) cluster_.now = std::max(cluster_.now, job->due);
      acquire();
      while (!locked_.empty()) report(Job(locked_.back()));
    }
  }
  for (const Job& job : jobs) {
    journal_.problems.push_back(
        fmt::format("the job at '{}' stays {}: {}", job.activity_id, to_string(job.state), job.error));
  }
  return jobs;
}

bool Simulation::answer_waits() {
  const auto waiting = reader().runtime().executions().where("waiting", true).list();
  const auto is_open = [](const Execution& each) { return each.waits_for == "trigger" || each.waits_for == "task"; };
  if (const auto first = std::ranges::find_if(waiting, is_open); first != waiting.end()) {
    if (first->waits_for == "task") {
      complete(reader().tasks().query().where("executionId", first->id).single());
      return true;
    }
    // The first may end those that are listed after it, so only it is fresh.
    for (const Execution& each : waiting) {
      if (each.waits_for == "trigger") trigger(each.id, each.id == first->id);
    }
    return true;
  }
  if (waiting.empty()) return false;
  for (const EventSubscription& subscription : reader().runtime().event_subscriptions().list()) {
    if (!model_.elements.at(subscription.activity_id).catches) continue;
    fire(subscription);
    return true;
  }
  return false;
}

void Simulation::drain() {
  // Long enough for a message whose delivery has failed to be tried again.
  if (!reader().messages().buffered().list(1).empty()) cluster_.now += 1h;
  std::vector<Job> timers = settle();
  check_nothing_is_overlooked(*nodes_.front(), model_, journal_);
  for (int round = 0; round < most_rounds && journal_.problems.empty(); ++round) {
    if (!answer_waits()) {
      if (timers.empty()) break;
      cluster_.now = std::max(cluster_.now, std::ranges::min(timers, {}, &Job::due).due);
    }
    timers = settle();
  }
  for (const Execution& each : reader().runtime().executions().where("waiting", true).list()) {
    journal_.problems.push_back(
        fmt::format("{} still waits for {} at '{}'", journal_.name(each.id), each.waits_for, each.activity_id));
  }
}

void Simulation::clear() {
  for (const BufferedMessage& message : reader().messages().buffered().list()) {
    journal_.require(message.expired || message.name != "open", "a message still waits to start its instance");
    reader().messages().discard(message.id);
  }
  for (const Id& deployment : deployments_) reader().repository().delete_deployment(deployment, true);
  for (const char* table :
       {"instance", "execution", "subscription", "history", "variable", "stray_trigger", "callback"}) {
    journal_.require(nodes_.front()->count(table) == 0, fmt::format("deleting the deployment left rows in {}", table));
  }
}

}  // namespace sluice::test::simulation
