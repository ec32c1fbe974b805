#include <fmt/core.h>

#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

std::string describe(const TriggerResult& result) {
  if (result.held) return "The trigger came early. It is stored, and applies when its wait is ready.";
  if (!result.execution) return "Triggered. The execution has ended.";
  return fmt::format("Triggered. It now waits at {} as execution {}.", result.execution->activity_id,
                     result.execution->id);
}

}  // namespace

void list_waits(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  Report report(arguments);
  report.list("Waits", filtered(engine.runtime().executions(), arguments).where("waiting", true));
  report.print();
}

void trigger_wait(const Arguments& arguments) {
  const Wait wait{.process_instance_id = arguments.instance,
                  .business_key = arguments.business_key,
                  .activity_id = arguments.activity,
                  .process_key = arguments.process};
  const bool by_id = !arguments.target.empty();
  const bool by_instance = !wait.process_instance_id.empty() || !wait.business_key.empty();
  const bool narrowed = !wait.activity_id.empty() || !wait.process_key.empty();
  if (by_id ? by_instance || narrowed : !by_instance) {
    throw UsageError("give either an execution id, or --instance or --business-key with --activity");
  }
  const Variables variables = variables_of(arguments);
  Engine engine = open_engine(arguments);
  const TriggerResult result =
      by_id ? engine.runtime().trigger(arguments.target, variables) : engine.runtime().trigger(wait, variables);

  Report report(arguments);
  report.set("held", result.held);
  report.set("execution", result.execution ? to_json(fields(*result.execution)) : Json());
  report.say(describe(result));
  report.print();
}

void list_stray_triggers(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  Report report(arguments);
  report.list("Stray triggers", filtered(engine.management().stray_triggers(), arguments));
  report.print();
}

}  // namespace sluice::cli
