#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {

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
  const bool by_id = names_execution_by_id(arguments);
  const Variables variables = variables_of(arguments);
  Engine engine = open_engine(arguments);
  const TriggerResult result =
      by_id ? engine.runtime().trigger(arguments.target, variables) : engine.runtime().trigger(wait, variables);

  Report report(arguments);
  report.set("held", result.held);
  report.moved(result.held ? "The trigger came early. It is stored, and applies when its wait is ready." : "Triggered.",
               result.execution);
  report.print();
}

void list_stray_triggers(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  Report report(arguments);
  report.list("Stray triggers", filtered(engine.management().stray_triggers(), arguments));
  report.print();
}

}  // namespace sluice::cli
