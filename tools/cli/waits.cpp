#include "grammar.hpp"
#include "repairs.hpp"
#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

void list_waits(const Arguments& arguments) {
  const bool by_age = duration_given("--older-than", arguments.older_than).has_value();
  Engine engine = open_to_read(arguments);
  auto waits = filtered(engine.insight().waits(), arguments).order_by(by_age ? "since" : "id");
  if (by_age) waits.where("olderThan", arguments.older_than);
  Report report(arguments);
  report.list("Waits", waits);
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
  Repairs repairs = repairs_of(engine);
  const TriggerResult result = by_id ? repairs.trigger(arguments.target, variables) : repairs.trigger(wait, variables);

  Report report(arguments);
  report.set("held", result.held);
  report.moved(result.held ? "The trigger came early. It is stored, and applies when its wait is ready." : "Triggered.",
               result.execution);
  report.print();
}

void list_stray_triggers(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  Report report(arguments);
  report.list("Stray triggers", filtered(engine.management().stray_triggers(), arguments));
  report.print();
}

}  // namespace

void add_wait_commands(CLI::App& app, Arguments& arguments) {
  Grammar(group(app, "wait", "Executions that wait"), arguments, "list", "List what waits, and for what", list_waits)
      .on_database()
      .options({option::process, option::business_key, option::instance, option::activity})
      .options(
          {{"--older-than", "DURATION", &Arguments::older_than, "Only waits this old, such as PT1H; oldest first"}})
      .conditions()
      .limit()
      .example("wait list --db orders.db --older-than PT1H --activity call")
      .example("wait list --db orders.db --where waitsFor=nothing");
  Grammar(app, arguments, "trigger", "Move a waiting execution on", trigger_wait)
      .on_database()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({option::instance, option::business_key, option::activity, option::process})
      .variables()
      .example("trigger --db orders.db --business-key A-17 --activity call --var status=ok");
  Grammar(group(app, "stray-trigger", "Early triggers whose wait never came"), arguments, "list", "List them",
          list_stray_triggers)
      .on_database()
      .options({option::instance})
      .conditions()
      .limit()
      .example("stray-trigger list --db orders.db --instance 1042");
}

}  // namespace sluice::cli
