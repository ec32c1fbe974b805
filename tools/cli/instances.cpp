#include <fmt/core.h>

#include <algorithm>
#include <sluice/insight.hpp>

#include "grammar.hpp"
#include "repairs.hpp"
#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

/// The one instance that the id or `--business-key` names, if any.
std::optional<ProcessInstance> find_instance(Query<ProcessInstance> instances, const Arguments& arguments) {
  if (arguments.target.empty() == arguments.business_key.empty()) {
    throw UsageError("name the instance by its id or by --business-key");
  }
  if (!arguments.target.empty()) instances.id(arguments.target);
  const auto page = filtered(std::move(instances), arguments).page(0, most_listed);
  if (page.records.empty()) return std::nullopt;
  if (page.total == 1) return page.records.front();
  const std::string candidates = listed(page, [](const ProcessInstance& instance) {
    return fmt::format("{} ({}, {})", instance.id, instance.process_key, instance.ended() ? "ended" : "running");
  });
  throw Conflict(fmt::format("{} instances have the business key '{}'; give an id: {}", page.total,
                             arguments.business_key, candidates));
}

NotFound no_instance(std::string_view kind, const Arguments& arguments) {
  return NotFound(fmt::format("there is no {} '{}{}'; `sluice instance list` shows them{}", kind, arguments.target,
                              arguments.business_key,
                              arguments.target.empty() ? "" : ", and --business-key takes a key"));
}

void start_instance(const Arguments& arguments) {
  if (arguments.target.empty() == arguments.message.empty()) throw UsageError("give either a process key or --message");
  const Variables variables = variables_of(arguments);
  Engine engine = open_engine(arguments);
  const StartOptions options{.business_key = arguments.business_key, .variables = variables, .name = arguments.name};
  const ProcessInstance instance = arguments.message.empty()
                                       ? engine.runtime().start(arguments.target, options)
                                       : engine.runtime().start_by_message(arguments.message, options);
  Report report(arguments);
  report.details(fields(instance));
  add_waits(report, engine, instance.id);
  report.print();
}

void list_instances(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto query = filtered(engine.history().instances(), arguments).order_by("startTime", Order::descending);
  if (arguments.state != "all") query.where("finished", arguments.state == "finished");
  Report report(arguments);
  report.list(arguments.state.empty() ? "Running instances" : "Instances", query);
  report.print();
}

/// An instance whose called one is stuck would otherwise look healthy.
void add_failures_below(Report& report, Engine& engine, const Id& instance, bool even_if_none) {
  auto failed =
      engine.management().jobs().where("processInstanceIdWithChildren", instance).where("withException", true).list();
  std::erase_if(failed, [&](const Job& job) { return job.process_instance_id == instance; });
  if (failed.empty() && !even_if_none) return;
  report.table("calledFailedJobs", "Failed jobs in the instances that it has called", rows(failed, engine.now()));
}

void show_instance(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto instance = find_instance(engine.history().instances(), arguments);
  if (!instance && !arguments.target.empty()) {
    instance =
        find_instance(engine.history().instances(), {.process = arguments.process, .business_key = arguments.target});
  }
  if (!instance) throw no_instance("instance", arguments);

  Report report(arguments);
  report.details(fields(*instance));
  add_waits(report, engine, instance->id);
  auto called = engine.runtime().instances().where("superProcessInstanceId", instance->id).list();
  if (arguments.json || !called.empty()) report.table("calledInstances", "It waits for these instances", rows(called));
  if (arguments.json || !called.empty()) add_failures_below(report, engine, instance->id, arguments.json);
  report.table("subscriptions", "Subscriptions",
               rows(engine.runtime().event_subscriptions().process_instance_id(instance->id).list()));
  const auto jobs = [&] { return engine.management().jobs().process_instance_id(instance->id); };
  report.table("timers", "Timers", rows(jobs().where("timersOnly", true).order_by("dueDate").list(), engine.now()));
  report.table("variables", "Variables", rows(engine.history().variables_of(instance->id)));
  report.table("jobs", "Jobs", rows(jobs().where("messagesOnly", true).list(), engine.now()));
  auto timeline =
      engine.insight().timeline(instance->id).order_by("time", Order::descending).page(0, limit_of(arguments));
  std::ranges::reverse(timeline.records);
  report.table("timeline", "Timeline", rows(timeline.records), timeline.total, Report::LeftOut::earlier);
  report.print();
}

}  // namespace

void add_waits(Report& report, Engine& engine, const Id& instance) {
  report.table("waits", "Waits",
               rows(engine.runtime().executions().process_instance_id(instance).where("waiting", true).list()));
}

ProcessInstance running_instance(Engine& engine, const Arguments& arguments) {
  if (auto instance = find_instance(engine.runtime().instances(), arguments)) return std::move(*instance);
  throw no_instance("running instance", arguments);
}

void end_instance(const Arguments& arguments, std::string_view planned, std::string_view done) {
  Engine engine = open_engine(arguments);
  const ProcessInstance instance = running_instance(engine, arguments);
  if (!arguments.dry_run) repairs_of(engine).cancel(instance.id, arguments.reason);

  Report report(arguments);
  report.set("id", instance.id);
  report.set("dryRun", arguments.dry_run);
  report.say(
      fmt::format("{} instance {} of {}.", arguments.dry_run ? planned : done, instance.id, instance.process_key));
  if (!instance.parent_instance_id.empty()) {
    report.say(fmt::format("Its caller {} goes on as if it had ended. Cancel the caller to end both.",
                           instance.parent_instance_id));
  }
  report.print();
}

void add_instance_commands(CLI::App& app, Arguments& arguments) {
  const auto delete_instance = [](const Arguments& given) { end_instance(given, "Would delete", "Deleted"); };
  Grammar(app, arguments, "start", "Start the latest version of a process", start_instance)
      .on_database()
      .target("KEY", "The process; or give --message")
      .options({{"--message", "NAME", &Arguments::message, "Start the process that starts on this message"}})
      .options({option::business_key, {"--name", "TEXT", &Arguments::name, "The instance's name"}})
      .variables()
      .limit()
      .example("start --db orders.db order --business-key A-17 --var customer=Ada --var amount:=120");

  CLI::App& instances = group(app, "instance", "Process instances");
  Grammar(instances, arguments, "list", "List instances, newest first", list_instances)
      .on_database()
      .options({option::process, option::business_key})
      .state("By default running", {"running", "finished", "all"})
      .conditions()
      .limit()
      .example("instance list --db orders.db --process order --where 'variable=amount>100'");
  Grammar(instances, arguments, "show", "Show state, waits, subscriptions, timers, variables, jobs and timeline",
          show_instance)
      .on_database()
      .target("ID", "An instance id, or else a business key")
      .options({option::business_key, option::process})
      .limit()
      .example("instance show --db orders.db A-17");
  Grammar(instances, arguments, "delete", "End an instance where it stands; its history stays", delete_instance)
      .on_database()
      .target("ID", "An instance id")
      .options({option::business_key, option::process, {"--reason", "TEXT", &Arguments::reason, "Kept in history"}})
      .dry_run()
      .example("instance delete --db orders.db 1042 --reason 'ordered twice'");
}

}  // namespace sluice::cli
