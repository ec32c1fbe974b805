// What operators do to running instances.
#include <algorithm>
#include <sluice/repairs.hpp>

#include "simulation.hpp"

namespace sluice::test::simulation {

void Simulation::change(const std::string& what, const Id& id, const std::function<void(Repairs, const Id&)>& repair) {
  const auto action = [id, repair](Engine& engine) {
    repair(engine.repairs(), id);
    return "done";
  };
  send({.what = what + ' ' + journal_.name(id), .action = action, .is_fresh = true});
}

void Simulation::requeue(const Job& job) {
  change("requeue the job at " + job.activity_id, job.id, [](Repairs repairs, const Id& id) { repairs.retry(id); });
}

void Simulation::delete_and_resend(const Job& job) {
  note("delete and resend the job at " + job.activity_id);
  // It comes back with the same id, and counts its attempts from one again.
  for (Attempt& attempt : attempts_) {
    if (attempt.job == job.id) attempt.number = 0;
  }
  if (any_node()->repairs().delete_job(job.id)) any_node()->repairs().resend(job.execution_id);
  tidy_up();
}

void Simulation::migrate(const ProcessInstance& instance) {
  if (deployments_.size() == 1) deploy();
  const Id copy =
      reader().repository().definitions().process_key(instance.process_key).where("latest", true).single().id;
  change("migrate", instance.id, [this, copy](Repairs repairs, const Id& id) {
    for (const std::string& done : repairs.migrate(id, {copy})) {
      journal_.require(done.starts_with("does not arm"), "a migration to the same model " + done);
    }
  });
}

void Simulation::operate() {
  if (const auto dead = any(reader().management().dead_letters())) {
    return strikes("job deleted", 3) ? delete_and_resend(*dead) : requeue(*dead);
  }
  const auto instance = any(reader().runtime().instances());
  if (!instance) return;
  const Id& id = instance->id;
  if (instance->suspended && !random_.one_in(4)) return change("activate", id, &Repairs::resume);
  if (strikes("suspension", 3)) return change("suspend", id, &Repairs::suspend);
  if (strikes("cancellation", 8))
    return change("cancel", id, [](Repairs repairs, const Id& it) { repairs.cancel(it); });
  if (strikes("migration", 6)) return migrate(*instance);
  if (strikes("request resent", 4)) {
    const auto wait = any(reader().runtime().executions().where("waitsFor", "trigger"));
    if (wait) return change("resend", wait->id, &Repairs::resend);
  }
  set_variables(id, random_.one_in(2) ? Variables{{"flag", random_.one_in(2)}} : Variables{{"n", random_.below(4)}});
}

}  // namespace sluice::test::simulation
