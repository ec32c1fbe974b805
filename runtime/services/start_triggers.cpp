#include <sluice/detail/batch_keys.hpp>
#include <sluice/engine.hpp>
#include <sluice/repairs.hpp>

#include "runtime/services/common.hpp"
#include "runtime/triggers/simulation.hpp"
#include "runtime/triggers/supervisor.hpp"

namespace sluice {
namespace {

using persistence::Connection;
using persistence::RequestRow;
using persistence::StartRequests;
using persistence::TriggerRow;
using persistence::TriggerStore;
using runtime::Core;
using runtime::triggers::Intake;
using runtime::triggers::Source;
using Mode = TriggerRow::Mode;

TriggerRow row_of(Core& core, const std::string& name) {
  const auto find = [&] {
    auto row = TriggerStore(core.database).find(runtime::triggers::storable(name, 300));
    return row && !row->is_removed ? std::move(row) : std::nullopt;
  };
  if (auto row = find()) return std::move(*row);
  if (!core.start_triggers->inventory.refresh().contains(name))
    throw NotFound(fmt::format("there is no start trigger named '{}'", printable(name, 300)));
  // The round that should have added its row has met a failure of the database, or has yet to come.
  core.start_triggers->catch_up();
  if (auto row = find()) return std::move(*row);
  throw Busy(fmt::format("the start trigger '{}' could not be entered in the database yet; try again", name));
}

Source source_of(Core& core, const TriggerRow& row) {
  return {core, core.start_triggers->inventory.definition_of(row), row.key};
}

engine::Key set_mode(Core& core, const std::string& name, Mode mode) {
  const TriggerRow row = row_of(core, name);
  if (row.description.kind.empty())
    throw Conflict(fmt::format("'{}' has not loaded: {}", name, row.description.file_error));
  TriggerStore(core.database).set_mode(row.key, mode, core.now());
  core.start_triggers->catch_up_if_running();
  return row.key;
}

void ask_for_poll(Core& core, const TriggerRow& row) {
  using State = StartTrigger::State;
  TriggerStore store(core.database);
  const State state = store.show(row).state;
  if (state != State::running && state != State::waiting && state != State::failing && state != State::full) {
    throw Conflict(
        fmt::format("the start trigger '{}' cannot poll, since it is {}", row.description.name, to_string(state)));
  }
  store.ask_for_poll(row.key);
  core.start_triggers->catch_up_if_running();
}

RequestRow set_aside(Core& core, const StartRequest& request) {
  auto row = StartRequests(core.database).row(engine::parse_key(request.id).value());
  if (row && row->outcome == RequestRow::Outcome::set_aside) return std::move(*row);
  throw Conflict(fmt::format("start request {} is not set aside", request.id));
}

void close(Connection& connection, RequestRow row, RequestRow::Outcome outcome, Time now) {
  row.outcome = outcome;
  row.time = now;
  StartRequests::replace(connection, row);
}

}  // namespace

StartTriggers& Engine::start_triggers() { return core_->start_triggers->service; }

StartTriggers StartTriggers::as(std::string user) const {
  StartTriggers named(core_);
  named.user_ = runtime::checked_key("a user", std::move(user));
  return named;
}

void StartTriggers::audit(const std::string& action, const std::string& target, const std::string& detail) {
  Repairs(core_).as(user_).record(action, target, detail);
}

void StartTriggers::add_kind(TriggerKind kind) { core_.start_triggers->inventory.add_kind(std::move(kind)); }

void StartTriggers::set_secrets(Secrets secrets) { core_.start_triggers->set_secrets(std::move(secrets)); }

std::vector<Problem> StartTriggers::install(const Resource& file) {
  auto& supervisor = *core_.start_triggers;
  runtime::triggers::Loaded loaded = supervisor.inventory.loader().load(file);
  supervisor.inventory.add(loaded.value());
  supervisor.catch_up();
  return std::move(loaded.problems);
}

std::vector<Problem> StartTriggers::install(const TriggerDefinition& definition) {
  return install(runtime::triggers::file_of(definition));
}

void StartTriggers::remove(const std::string& name) {
  const TriggerRow row = row_of(core_, name);
  const bool was_installed = core_.start_triggers->inventory.remove(name);
  if (!was_installed && (!row.node.empty() || core_.start_triggers->inventory.covers(row.description.origin))) {
    throw Conflict(fmt::format("the start trigger '{}' is in use; stop it, or delete what it comes from: {}", name,
                               row.description.origin));
  }
  if (row.node.empty()) TriggerStore(core_.database).remove(row.key);
  core_.start_triggers->catch_up_if_running();
}

void StartTriggers::watch(const std::filesystem::path& folder) {
  core_.start_triggers->inventory.watch(folder);
  core_.start_triggers->catch_up();
}

void StartTriggers::start() { core_.start_triggers->start(); }

void StartTriggers::shut_down() { core_.start_triggers->shut_down(); }

std::vector<StartTrigger> StartTriggers::list() {
  TriggerStore store(core_.database);
  std::vector<StartTrigger> all;
  for (const TriggerRow& row : store.all()) all.push_back(store.show(row));
  return all;
}

StartTrigger StartTriggers::get(const std::string& name) {
  return TriggerStore(core_.database).show(row_of(core_, name));
}

void StartTriggers::pause(const std::string& name) {
  set_mode(core_, name, Mode::paused);
  audit("pause trigger", name);
}

void StartTriggers::resume(const std::string& name) {
  set_mode(core_, name, Mode::on);
  audit("resume trigger", name);
}

std::size_t StartTriggers::stop(const std::string& name, StopMode mode) {
  const engine::Key key = set_mode(core_, name, Mode::stopped);
  audit("stop trigger", name, mode == StopMode::immediate ? "cancels its instances" : "");
  std::size_t cancelled = 0;
  while (mode == StopMode::immediate && row_of(core_, name).mode == Mode::stopped) {
    auto roots = TriggerStore(core_.database).some_running(key);
    if (roots.empty()) break;
    cancelled += roots.size();
    runtime::cancel_instances(core_, std::move(roots), fmt::format("the start trigger '{}' was stopped", name));
  }
  return cancelled;
}

std::optional<StartRequest> StartTriggers::fire(const std::string& name, const FireOptions& options) {
  const TriggerRow row = row_of(core_, name);
  const Source source = source_of(core_, row);
  auto record = source.definition->trigger->by_hand(options.variables, core_.now());
  if (!record) {
    ask_for_poll(core_, row);
    return std::nullopt;
  }
  if (!options.business_key.empty()) record->business_key = options.business_key;
  if (!options.idempotency_key.empty())
    record->id =
        "by hand: " + runtime::checked("an idempotency key", options.idempotency_key, detail::longest_idempotency_key);
  if (record->label.empty()) record->label = "by hand";
  record->trace = options.trace;
  Intake intake(source, core_.start_triggers->callbacks, Intake::IfFull::go_on);
  return options.wait ? intake.submit_and_wait(std::move(*record), *options.wait, options.stop)
                      : intake.submit(std::move(*record));
}

std::vector<SimulatedRecord> StartTriggers::simulate(const std::string& name, const SimulateOptions& options) {
  const TriggerRow row = row_of(core_, name);
  Source source = source_of(core_, row);
  auto& supervisor = *core_.start_triggers;
  source.definition = supervisor.inventory.loader()
                          .load(source.definition->file, source.definition->folder, definitions::xml::Age::deployed)
                          .value();
  return runtime::triggers::simulate(source, supervisor.secrets(), row.since, options);
}

std::shared_ptr<Submitter> StartTriggers::submitter(const std::string& name) {
  Source source = source_of(core_, row_of(core_, name));
  source.gate.must_be_on = true;
  return std::make_shared<Intake>(std::move(source), core_.start_triggers->callbacks, Intake::IfFull::refuse);
}

Query<StartRequest> StartTriggers::requests() { return runtime::triggers::requests(core_); }

StartRequest StartTriggers::request(const Id& request_id) { return runtime::triggers::request(core_, request_id); }

StartRequest StartTriggers::retry(const Id& request_id) {
  const auto lock = core_.database.locks().acquire_named("start request", request_id);
  const StartRequest found = request(request_id);
  const RequestRow row = set_aside(core_, found);
  const TriggerRecord record = runtime::triggers::decode_record(row.record);
  if (record.problem.empty()) {
    Intake(source_of(core_, row_of(core_, found.trigger)), core_.start_triggers->callbacks, Intake::IfFull::refuse)
        .retry(row.key, record);
  } else {
    core_.database.write([&](Connection& connection) {
      close(connection, row, RequestRow::Outcome::read_again, core_.now());
      StartRequests::forget(connection, row.trigger, runtime::triggers::key_of(record.id), row.key);
      TriggerStore::restart(connection, row.trigger);
    });
  }
  audit("retry event", request_id, fmt::format("{} of {}", found.label, found.trigger));
  return request(request_id);
}

void StartTriggers::discard(const Id& request_id) {
  const RequestRow row = set_aside(core_, request(request_id));
  core_.database.write(
      [&](Connection& connection) { close(connection, row, RequestRow::Outcome::discarded, core_.now()); });
  audit("discard event", request_id, row.label);
}

}  // namespace sluice
