#include "runtime/triggers/haul.hpp"

#include <set>

#include "engine/elements/elements.hpp"
#include "persistence/trigger_store.hpp"
#include "runtime/jobs/crash_guard.hpp"
#include "runtime/requests/postman.hpp"
#include "runtime/services/common.hpp"
#include "runtime/triggers/requests.hpp"

namespace sluice::runtime::triggers {
namespace {

using engine::Key;
using persistence::Connection;
using persistence::MarkRow;
using persistence::RequestRow;
using persistence::StartRequests;
using Outcome = RequestRow::Outcome;
using Status = StartRequest::Status;

/// Another thread or node has taken one of the events since its mark was read.
struct Overtaken {};

/// With the mark's id but another version, it is a new event.
bool repeats(const TriggerRecord& record, const MarkRow& mark) { return record.version == mark.version; }

}  // namespace

std::string label_of(const TriggerRecord& record) {
  return storable(record.label.empty() ? record.id : record.label, 500);
}

bool has_been_taken(const Source& source, const TriggerRecord& record) {
  if (record.id.empty()) return false;
  const auto marks = StartRequests(source.core.database).marks(source.key, {key_of(record.id)});
  return !marks.empty() && repeats(record, marks.begin()->second);
}

std::vector<Haul::Taken> Haul::take(std::span<const TriggerRecord> records) {
  while (true) {
    batch_.emplace(core_);
    taken_.clear();
    starts_ = 0;
    try {
      gather(records.first(std::min(records.size(), StepBatch::best_size)));
      batch_->commit();
      return std::move(taken_);
    } catch (const Overtaken&) {
      continue;
    }
  }
}

void Haul::gather(std::span<const TriggerRecord> records) {
  std::vector<Event> events;
  std::set<std::string> keys;
  for (const TriggerRecord& record : records) {
    const Event event{record, record.id.empty() || retried_ != 0 ? "" : key_of(record.id)};
    // The second with one id must see the mark of the first.
    if (!event.mark_key.empty() && !keys.insert(event.mark_key).second) break;
    events.push_back(event);
  }
  const auto marks = StartRequests(core_.database).marks(source_.key, {keys.begin(), keys.end()});
  for (Event& event : events) {
    const auto mark = marks.find(event.mark_key);
    if (mark != marks.end() && repeats(event.record, mark->second)) {
      add_repeat(event, mark->second);
      continue;
    }
    if (mark != marks.end()) event.earlier = mark->second.request;
    if (add_new(event) == Next::commit) break;
  }
}

void Haul::add_repeat(const Event& event, const MarkRow& mark) {
  const Id id = std::to_string(mark.request);
  const StartRequest forgotten{id, source_.definition->name, label_of(event.record), core_.now(), Status::completed};
  Taken& taken = taken_.emplace_back(
      Taken{requests(core_).id(id).find().value_or(forgotten), !mark.is_unread && event.record.problem.empty()});
  taken.request.is_repeat = true;
  if (!event.record.checkpoint) return;
  in_new_tree([&](UnitOfWork& unit) {
    unit.also([this, &bytes = *event.record.checkpoint](Connection& connection) {
      persistence::TriggerStore::save_checkpoint(connection, source_.key, source_.gate.owner, bytes);
    });
  });
}

Haul::Next Haul::add_new(const Event& event) {
  // Its source offers it again after a crash. Once the guard is spent, it is set aside.
  std::optional<CrashGuard> guard;
  if (!event.mark_key.empty()) guard.emplace(core_, fmt::format("event {} {}", source_.key, event.mark_key));
  try {
    Action action = source_.definition->routing.route(event.record, core_.now());
    if (action.message.empty()) return start(event, action);
    // A message's step is on a running instance, and commits by itself.
    if (batch_->size() == 0) send(event, std::move(action));
    return Next::commit;
  } catch (const StorageError&) {
    throw;
  } catch (const TriggerStopped&) {
    throw;
  } catch (const Error& error) {
    set_aside(event, error.what());
    return Next::go_on;
  }
}

Haul::Next Haul::start(const Event& event, const Action& action) {
  const engine::Definition& definition = core_.catalog.latest(action.process_key);
  require_active(core_, definition);
  const definitions::Process& process = *definition.process;
  // The listeners of the process itself cannot be left to a job, so they get a commit of their own.
  const bool calls_now = process.calls_in_step && !process.root().listeners.empty();
  if (starts_ >= room_ || (calls_now && batch_->size() > 0)) return Next::commit;

  Taken taken;
  const engine::Header header{.business_key = checked_key("a business key", action.business_key),
                              .start_trigger = source_.key};
  const auto begin = [&](UnitOfWork& unit) {
    const Key root = unit.instance().root_key();
    unit.step().cause = calls_now ? cause_of(event) : "";
    unit.step().goes_on_in_a_job = process.calls_in_step;
    const engine::Token& instance =
        engine::elements::start_instance(unit.step(), root, {definition, header, action.variables, {}});
    unit.step().drain();
    taken = keep(unit, event, {.outcome = Outcome::started, .subject = {root, root}});
    taken.request.status = instance.gone ? Status::completed : Status::running;
    taken.request.process_instance_id = std::to_string(root);
  };
  in_new_tree(begin, event.record.trace);
  taken_.push_back(std::move(taken));
  ++starts_;
  return calls_now ? Next::commit : Next::go_on;
}

void Haul::send(const Event& event, Action action) {
  const Routing& routing = source_.definition->routing;
  const Message message{
      .name = std::move(action.message),
      .to = {std::move(action.business_key), {}, std::move(action.process_key), std::move(action.correlation)},
      .variables = std::move(action.variables),
      .time_to_live = routing.time_to_live(),
      .start_if_absent = routing.starts_if_absent(),
      .trace = event.record.trace};
  Taken taken;
  const auto keep_outcome = [&](UnitOfWork& unit, const MessageResult& result) {
    constexpr std::array<std::pair<Outcome, Status>, 3> meanings{{{Outcome::delivered, Status::delivered},
                                                                  {Outcome::started, Status::running},
                                                                  {Outcome::buffered, Status::buffered}}};
    const auto [outcome, status] = meanings.at(static_cast<std::size_t>(result.outcome));
    const Id& subject = result.message_id.empty() ? result.process_instance_id : result.message_id;
    taken = keep(unit, event, {.outcome = outcome, .subject = engine::Ref::parse(subject).value()});
    taken.request.status = status;
    taken.request.process_instance_id = result.process_instance_id;
    taken.request.message_id = result.message_id;
  };
  send_message(core_, message, {cause_of(event), keep_outcome});
  taken_.push_back(std::move(taken));
}

void Haul::set_aside(const Event& event, const std::string& error) {
  in_new_tree([&](UnitOfWork& unit) {
    taken_.push_back(keep(unit, event, {.error = storable(error, 2000), .record = encode(event.record)}));
  });
}

Haul::Taken Haul::keep(UnitOfWork& unit, const Event& event, RequestRow row) const {
  row.key = retried_ != 0 ? retried_ : core_.keys.next();
  row.trigger = source_.key;
  row.time = unit.step().now;
  row.label = label_of(event.record);
  Taken taken{{.id = std::to_string(row.key),
               .trigger = source_.definition->name,
               .label = row.label,
               .time = row.time,
               .error = row.error},
              event.record.problem.empty()};
  unit.also([this, event, row = std::move(row)](Connection& connection) {
    if (retried_ != 0) return StartRequests::replace(connection, row);
    const TriggerRecord& record = event.record;
    StartRequests::add(connection, row, source_.gate, [this] {
      return std::make_exception_ptr(
          TriggerStopped(fmt::format("the start trigger '{}' takes no events now", source_.definition->name)));
    });
    if (!event.mark_key.empty()) {
      StartRequests::set_mark(
          connection, source_.key, event.mark_key,
          {record.id, record.version, record.note, row.key, !record.problem.empty(), record.is_kept}, event.earlier,
          row.time, [] { return std::make_exception_ptr(Overtaken()); });
    }
    if (record.checkpoint)
      persistence::TriggerStore::save_checkpoint(connection, source_.key, source_.gate.owner, *record.checkpoint);
  });
  return taken;
}

void Haul::in_new_tree(const std::function<void(UnitOfWork&)>& change, const Trace& trace) {
  const Key root = core_.keys.next();
  batch_->add(root, {.trace = trace, .is_new = true}, core_.database.locks().acquire_new(root), change);
}

std::string Haul::cause_of(const Event& event) const {
  const TriggerRecord& record = event.record;
  if (record.id.empty()) return {};
  // The note tells a file from an equal one that had its name before.
  return core_.tickets.local_name(
      fmt::format("{} {} {} {}", source_.key, key_of(record.id), key_of(record.version), record.note));
}

}  // namespace sluice::runtime::triggers
