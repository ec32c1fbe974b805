#include "repairs.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <sluice/insight.hpp>

#include "grammar.hpp"
#include "progress_bar.hpp"
#include "report.hpp"
#include "terminal.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

using Texts = std::vector<std::string>;

Texts split(std::string_view text, char separator) {
  return std::views::split(text, separator) | std::ranges::to<Texts>();
}

/// True if the command is about `--definition`, and false if about one instance.
bool names_definition(const Arguments& arguments) {
  const bool names_instance = !arguments.target.empty() || !arguments.business_key.empty();
  if (arguments.name.empty() != names_instance || (!names_instance && !arguments.process.empty())) {
    throw UsageError("give either an instance, by its id or --business-key, or --definition");
  }
  return !names_instance;
}

void add_sentences(Report& report, const char* member, std::string_view before, const Texts& sentences) {
  report.set(member, Json::Array(sentences.begin(), sentences.end()));
  for (const std::string& sentence : sentences) report.say(fmt::format("{}{}.", before, sentence));
}

/// A key alone names the latest version, which is easily taken for all of them.
void add_other_versions(Report& report, Engine& engine, const ProcessDefinition& definition) {
  const std::int64_t others = engine.runtime().instances().process_key(definition.key).count() -
                              engine.runtime().instances().where("processDefinitionId", definition.id).count();
  report.set("onOtherVersions", others);
  if (others == 0) return;
  report.say(fmt::format("Other versions still run {}; name one as --definition {}:VERSION.",
                         counted(others, "instance"), definition.key));
}

template <bool Suspends>
void set_state(const Arguments& arguments) {
  const bool is_definition = names_definition(arguments);
  if (arguments.all && !is_definition) throw UsageError("--with-instances goes with --definition");
  Engine engine = open_engine(arguments);
  Repairs repairs = repairs_of(engine);
  const auto definition = is_definition ? std::optional(find_definition(engine, arguments.name)) : std::nullopt;
  const Id id = definition ? definition->id : running_instance(engine, arguments).id;
  if (definition) {
    (repairs.*(Suspends ? &Repairs::suspend_definition : &Repairs::resume_definition))(id, {arguments.all});
  } else {
    (repairs.*(Suspends ? &Repairs::suspend : &Repairs::resume))(id);
  }
  Report report(arguments);
  report.set("id", id);
  report.set("suspended", Suspends);
  report.say(fmt::format("{} {} {}{}.", Suspends ? "Suspended" : "Resumed", is_definition ? "definition" : "instance",
                         id, arguments.all ? " and its instances" : ""));
  if (definition) add_other_versions(report, engine, *definition);
  report.print();
}

struct Cancelled {
  std::size_t count = 0;
  std::size_t failed = 0;
  std::exception_ptr first_error;
};

Cancelled cancel_instances(Repairs repairs, std::vector<ProcessInstance> instances, const std::string& reason) {
  constexpr std::size_t at_once = 1000;
  // A caller would go on if what it has called went first.
  std::ranges::stable_partition(instances, [](const auto& each) { return each.parent_instance_id.empty(); });
  const auto ids = instances | std::views::transform(&ProcessInstance::id) | std::ranges::to<std::vector>();
  Cancelled cancelled;
  ProgressBar bar;
  for (std::size_t first = 0; first < ids.size(); first += at_once) {
    bar.show(static_cast<std::int64_t>(first), std::ssize(ids));
    const auto part = std::span(ids).subspan(first, std::min(at_once, ids.size() - first));
    const std::size_t failed_before = cancelled.failed;
    for (const auto& result : repairs.cancel_all(part, reason)) {
      cancelled.count += result.answer ? 1 : 0;
      if (result.error && cancelled.failed++ == 0) cancelled.first_error = result.error;
    }
    if (cancelled.failed - failed_before == at_once) break;
  }
  return cancelled;
}

void cancel(const Arguments& arguments) {
  if (!names_definition(arguments)) return end_instance(arguments, "Would cancel", "Cancelled");
  Engine engine = open_engine(arguments);
  const ProcessDefinition definition = find_definition(engine, arguments.name);
  const auto instances = engine.runtime().instances().where("processDefinitionId", definition.id);
  const Cancelled cancelled = arguments.dry_run
                                  ? Cancelled{static_cast<std::size_t>(instances.count())}
                                  : cancel_instances(repairs_of(engine), instances.list(), arguments.reason);
  Report report(arguments);
  report.set("dryRun", arguments.dry_run);
  report.set("count", cancelled.count);
  report.set("failed", cancelled.failed);
  report.say(fmt::format("{} {} of {}.", arguments.dry_run ? "Would cancel" : "Cancelled",
                         counted(cancelled.count, "instance"), definition.id));
  if (cancelled.failed > 0)
    report.say(fmt::format("{} could not be cancelled.", counted(cancelled.failed, "instance")));
  add_other_versions(report, engine, definition);
  report.print();
  if (cancelled.first_error) std::rethrow_exception(cancelled.first_error);
}

/// Those that are answered or begin to send meanwhile are passed over. So are failed jobs, whose retry keeps its
/// idempotency key.
void resend_old(const Arguments& arguments) {
  if (!arguments.target.empty()) throw UsageError("give either an execution id or --older-than");
  duration_given("--older-than", arguments.older_than);
  Engine engine = open_engine(arguments);
  Repairs repairs = repairs_of(engine);
  const auto waits = filtered(engine.insight().waits(), arguments)
                         .where("olderThan", arguments.older_than)
                         .where("waitsForIn", "trigger,nothing")
                         .list();
  std::size_t count = 0;
  std::size_t failed = 0;
  for (ProgressBar bar; const OpenWait& wait : waits) {
    bar.show(&wait - waits.data(), std::ssize(waits));
    failed += wait.failed_job ? 1 : 0;
    if (!wait.can_resend || wait.failed_job) continue;
    try {
      if (!arguments.dry_run) repairs.resend(wait.id);
      ++count;
    } catch (const NotFound&) {
      continue;
    } catch (const Conflict&) {
      continue;
    }
  }
  Report report(arguments);
  report.set("dryRun", arguments.dry_run);
  report.set("count", count);
  report.say(fmt::format("{} {}.", arguments.dry_run ? "Would resend" : "Resent", counted(count, "request")));
  report.set("withFailedJob", failed);
  if (failed > 0) {
    report.say(fmt::format(
        "That leaves out {} whose job is being retried or is a dead letter; see `sluice deadletter`.", failed));
  }
  report.print();
}

void resend(const Arguments& arguments) {
  if (!arguments.older_than.empty()) return resend_old(arguments);
  if (arguments.dry_run) throw UsageError("--dry-run goes with --older-than");
  const bool by_id = names_execution_by_id(arguments);
  Engine engine = open_engine(arguments);
  const Id id =
      by_id ? arguments.target
            : filtered(engine.runtime().executions(), arguments).where("waitsForIn", "trigger,nothing").single().id;
  repairs_of(engine).resend(id);
  Report report(arguments);
  report.set("executionId", id);
  report.say(fmt::format("Execution {} has a job again, which a running executor will take.", id));
  report.print();
}

void move(const Arguments& arguments) {
  const bool by_execution = arguments.from.empty();
  if (arguments.to.empty() || (by_execution && (arguments.target.empty() || !arguments.business_key.empty()))) {
    throw UsageError("give an instance with --from and --to, or an execution's id with --to");
  }
  Engine engine = open_engine(arguments);
  const auto execution = by_execution ? engine.runtime().executions().id(arguments.target).find() : std::nullopt;
  const Id instance = execution ? execution->process_instance_id : running_instance(engine, arguments).id;
  Repairs repairs = repairs_of(engine);
  const Texts warnings = by_execution ? repairs.move_execution(arguments.target, arguments.to, arguments.dry_run)
                                      : repairs.move(instance, arguments.from, arguments.to, arguments.dry_run);
  Report report(arguments);
  report.set("id", instance);
  report.set("dryRun", arguments.dry_run);
  report.say(arguments.dry_run ? "It can be moved." : "Moved.");
  add_sentences(report, "warnings", "Warning: ", warnings);
  add_waits(report, engine, instance);
  report.print();
}

Migration migration_of(Engine& engine, const Arguments& arguments, const std::string& process_key) {
  Migration migration{.variables = variables_of(arguments), .dry_run = arguments.dry_run};
  for (const std::string& mapping : arguments.mappings) {
    const Texts sides = split(mapping, '=');
    if (sides.size() != 2) throw UsageError(fmt::format("--map {}: write OLD=NEW", mapping));
    migration.mappings.push_back({split(sides[0], ','), split(sides[1], ',')});
  }
  migration.to_definition_id = find_definition(engine, arguments.version.empty() ? process_key : arguments.version).id;
  return migration;
}

void add_migration(Report& report, const Migration& migration, const std::string& what, const Texts& notes) {
  report.set("dryRun", migration.dry_run);
  report.set("toDefinitionId", migration.to_definition_id);
  report.say(
      fmt::format("{} {} to {}.", migration.dry_run ? "Would migrate" : "Migrated", what, migration.to_definition_id));
  add_sentences(report, "notes", "It ", notes);
}

void migrate_all(Engine& engine, const Arguments& arguments) {
  const ProcessDefinition from = find_definition(engine, arguments.name);
  const Migration migration = migration_of(engine, arguments, from.key);
  if (migration.to_definition_id == from.id) {
    throw Conflict(fmt::format("{} is the target itself; name the version that they are on, as in --definition {}:1",
                               from.id, from.key));
  }
  const MigrationResult result = [&] {
    ProgressBar bar;
    return repairs_of(engine).migrate_all(from.id, migration, [&](const MigrationResult& so_far) {
      bar.show(so_far.migrated + so_far.refused_count, so_far.matched);
    });
  }();
  std::vector<Fields> refused;
  refused.reserve(result.refused.size());
  for (const auto& [id, reason] : result.refused) {
    refused.push_back({{"processInstanceId", id, "INSTANCE"}, {"reason", reason, "REASON"}});
  }
  Report report(arguments);
  report.set("migrated", result.migrated);
  report.set("refusedCount", result.refused_count);
  add_migration(report, migration, counted(result.migrated, "instance") + " of " + from.id, result.notes);
  report.table("refused", "Refused", std::move(refused), result.refused_count);
  report.print();
  if (result.refused_count > 0) throw Conflict(counted(result.refused_count, "instance") + " cannot be migrated");
}

void migrate(const Arguments& arguments) {
  const bool is_definition = names_definition(arguments);
  Engine engine = open_engine(arguments);
  if (is_definition) return migrate_all(engine, arguments);
  const ProcessInstance instance = running_instance(engine, arguments);
  const Migration migration = migration_of(engine, arguments, instance.process_key);
  Report report(arguments);
  report.set("id", instance.id);
  add_migration(report, migration, "instance " + instance.id, repairs_of(engine).migrate(instance.id, migration));
  if (!migration.dry_run) add_waits(report, engine, instance.id);
  report.print();
}

void list_audit(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto query = filtered(engine.repairs().audit(), arguments).order_by("time", Order::descending);
  if (!arguments.name.empty()) query.where("user", arguments.name);
  if (!arguments.state.empty()) query.where("action", arguments.state);
  Report report(arguments);
  report.list("Audit trail", query);
  report.print();
}

/// A command on one instance, or on a definition.
Grammar on_either(CLI::App& app, Arguments& arguments, const char* name, const char* help, Command command) {
  return Grammar(app, arguments, name, help, command)
      .on_database()
      .target("INSTANCE", "An instance id; or give --business-key or --definition")
      .options(
          {option::business_key,
           option::process,
           {"--definition", "KEY[:VERSION]", &Arguments::name, "A definition; without a version, only the latest"}});
}

void add_state_commands(CLI::App& app, Arguments& arguments) {
  on_either(app, arguments, "suspend", "Make an instance stand still, or a definition start no more", set_state<true>)
      .flag("--with-instances", &Arguments::all, "The definition's running instances too")
      .example("suspend --db orders.db --business-key A-17")
      .example("suspend --db orders.db --definition order:3 --with-instances");
  on_either(app, arguments, "resume", "Let a suspended instance or definition go on", set_state<false>)
      .flag("--with-instances", &Arguments::all, "The definition's running instances too")
      .example("resume --db orders.db --business-key A-17");
  on_either(app, arguments, "cancel", "End an instance, or all of a definition's; history stays", cancel)
      .options({{"--reason", "TEXT", &Arguments::reason, "Kept in history"}})
      .dry_run()
      .example("cancel --db orders.db 1042 --reason 'ordered twice'")
      .example("cancel --db orders.db --definition order:1 --dry-run");
}

}  // namespace

ProcessDefinition find_definition(Engine& engine, const std::string& name) {
  const Texts parts = split(name, ':');
  auto query = engine.repository().definitions().process_key(parts.empty() ? "" : parts.front());
  if (parts.size() == 1) query.where("latest", true);
  if (parts.size() == 2) query.where("version", parts.back());
  if (parts.size() > 2) query.id(name);
  if (auto found = query.find()) return std::move(*found);
  throw NotFound(fmt::format("there is no definition '{}'; `sluice definition list` shows them", name));
}

std::string system_user() {
  const passwd* account = ::getpwuid(::geteuid());  // NOLINT(concurrency-mt-unsafe): only one thread asks
  return account != nullptr ? account->pw_name : fmt::format("uid {}", ::geteuid());
}

Repairs repairs_of(Engine& engine) { return engine.repairs().as(system_user()); }

void add_repair_commands(CLI::App& app, Arguments& arguments) {
  Grammar(app, arguments, "resend", "Send a triggerable task's request again, or restore a deleted job", resend)
      .on_database()
      .target("EXECUTION", "An execution id; or give --instance or --business-key")
      .options({option::instance, option::business_key, option::activity, option::process})
      .options({{"--older-than", "DURATION", &Arguments::older_than, "Each that has waited this long, such as PT1H"}})
      .dry_run()
      .example("resend --db orders.db --older-than PT1H --process order --dry-run")
      .example("resend --db orders.db 1042-1045")
      .example("resend --db orders.db --business-key A-17 --activity call");
  add_state_commands(app, arguments);
  Grammar(app, arguments, "move", "Cancel tokens, and start others in their place", move)
      .on_database()
      .target("ID", "An instance id or, without --from, an execution id")
      .options({option::business_key, option::process})
      .repeated("--from", "ACTIVITY", &Arguments::from, "Cancel the tokens here; may be repeated")
      .repeated("--to", "ACTIVITY", &Arguments::to, "Start a token here; may be repeated")
      .dry_run()
      .limit()
      .example("move --db orders.db --business-key A-17 --from call --to review")
      .example("move --db orders.db 1042-1045 --to pack --to bill");
  on_either(app, arguments, "migrate", "Put an instance, or all of a definition's, on another version", migrate)
      .options({{"--to", "KEY[:VERSION]", &Arguments::version, "By default the latest version of the same process"}})
      .repeated("--map", "OLD=NEW", &Arguments::mappings,
                "Where an activity goes; one side may list several with commas")
      .variables()
      .dry_run()
      .limit()
      .example("migrate --db orders.db --definition order:1 --map call=verify --dry-run")
      .example("migrate --db orders.db --business-key A-17 --to order:2");
  Grammar(group(app, "audit", "Who has repaired what"), arguments, "list", "List the audit trail, newest first",
          list_audit)
      .on_database()
      .options({{"--user", "NAME", &Arguments::name, "Only what this user did"},
                {"--action", "ACTION", &Arguments::state, "Only this action, such as retry, cancel or migrate"},
                option::instance,
                option::business_key})
      .conditions()
      .limit()
      .example("audit list --db orders.db --instance 1042")
      .example("audit list --db orders.db --user ada --where after=2030-03-01T00:00:00Z");
}

}  // namespace sluice::cli
