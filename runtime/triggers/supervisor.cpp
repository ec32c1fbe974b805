#include "runtime/triggers/supervisor.hpp"

#include <fmt/core.h>

#include "runtime/handler_call.hpp"
#include "runtime/triggers/addresses.hpp"

namespace sluice::runtime::triggers {
namespace {

using engine::Key;
using persistence::TriggerRow;
using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

/// By the name of each trigger whose address another had first, the error.
std::map<std::string, std::string> address_conflicts(const std::map<std::string, Entry>& entries,
                                                     const std::map<std::string, TriggerRow>& rows) {
  std::map<std::pair<Time, Key>, const TriggerRow::Description*> by_age;
  for (const auto& [name, row] : rows) {
    const auto entry = entries.find(name);
    if (entry != entries.end()) by_age[{row.address_since, row.key}] = &entry->second.description;
  }
  Addresses addresses;
  std::map<std::string, std::string> conflicts;
  for (const auto& each : by_age) {
    const TriggerRow::Description& trigger = *each.second;
    if (auto error = addresses.take(trigger.address, trigger.name)) conflicts[trigger.name] = std::move(*error);
  }
  return conflicts;
}

}  // namespace

std::shared_ptr<const Installed> installed(Core& core) { return core.start_triggers->installed(); }

std::shared_ptr<const Installed> Supervisor::installed() {
  const std::lock_guard lock(mutex_);
  return installed_;
}

Secrets Supervisor::secrets() {
  const std::lock_guard lock(mutex_);
  return secrets_;
}

void Supervisor::set_secrets(Secrets secrets) {
  const std::lock_guard lock(mutex_);
  if (is_running_) throw Conflict("give the start triggers their secrets before they are started");
  secrets_ = std::move(secrets);
}

Supervisor::Rows Supervisor::declare(const Entries& entries, Key node) {
  const auto read = [&] {
    Rows rows;
    for (TriggerRow& row : store_.all()) rows[row.description.name] = row;
    return rows;
  };
  const auto may_write = [&](const TriggerRow& row) { return row.node.empty() || row.owner == node; };
  Rows rows = read();
  bool has_written = false;
  for (const auto& [name, row] : rows) {
    const bool was_ours = node != 0 && row.owner == node;
    if (entries.contains(name) || !may_write(row) || !(was_ours || inventory.covers(row.description.origin))) continue;
    store_.remove(row.key);
    has_written = true;
  }
  for (const auto& [name, entry] : entries) {
    if (const auto found = rows.find(name); found != rows.end()) {
      const TriggerRow& row = found->second;
      const bool is_current = row.description == entry.description && (row.owner == node || !entry.definition);
      // A failure to load is told only by a node that would run it, and of two such nodes by one.
      const bool may_tell_of_failure =
          row.description.kind.empty() ? inventory.covers(row.description.origin) : node != 0;
      if (!may_write(row) || is_current || (!entry.definition && !may_tell_of_failure)) continue;
    }
    if (!entry.definition && node != 0) store_.release(name, node);
    store_.declare(core_.keys.next(), entry.description, entry.definition ? node : 0, core_.now());
    has_written = true;
  }
  return has_written ? read() : std::move(rows);
}

void Supervisor::end_runs(const std::function<bool(const std::string&, const Run&)>& is_over) {
  const auto patience = Clock::now() + seconds(1);
  std::vector<std::future<void>*> ending_now;
  for (auto each = runs_.begin(); each != runs_.end();) {
    const auto run = each++;
    if (!is_over(run->first, run->second)) continue;
    std::future<void>& ending = ending_[run->first];
    ending = std::async(std::launch::async, [held = runs_.extract(run)]() mutable { held = {}; });
    ending_now.push_back(&ending);
  }
  for (const std::future<void>* each : ending_now) each->wait_until(patience);
  std::erase_if(ending_,
                [](const auto& each) { return each.second.wait_for(seconds(0)) == std::future_status::ready; });
}

void Supervisor::tend(const Entries& entries, const Rows& rows, Key node) {
  const auto conflicts = address_conflicts(entries, rows);
  auto installed = std::make_shared<Installed>();
  std::map<std::string, Run::Terms> wanted;
  for (const auto& [name, entry] : entries) {
    const auto row = rows.find(name);
    if (!entry.definition && !entry.description.address.empty()) installed->lacks_an_address = true;
    if (!entry.definition || row == rows.end() || conflicts.contains(name)) continue;
    installed->triggers.emplace_back(entry.definition->trigger);
    const bool runs_alone = entry.definition->runs_on_one_node;
    if (row->second.mode != TriggerRow::Mode::on || (runs_alone && row->second.owner != node)) continue;
    wanted[name] = {entry.definition, row->second.key, row->second.turn, runs_alone ? node : 0};
  }
  end_runs([&](const std::string& name, const Run& run) {
    return !wanted.contains(name) || wanted.at(name) != run.terms();
  });

  for (const auto& [name, row] : rows) {
    // The last error stays on show until there is another.
    TriggerRow::Status status{.error = row.status.error, .error_time = row.status.error_time};
    if (ending_.contains(name)) {
      status.state = StartTrigger::State::failing;
      status.error = "its last run has yet to stop";
    } else if (const auto terms = wanted.find(name); terms != wanted.end()) {
      if (!runs_.contains(name))
        runs_.try_emplace(name, core_, terms->second, row, secrets(), callbacks, [this] { wake(); });
      const TriggerRow::Status latest = runs_.at(name).tend(row);
      status =
          latest.error_time ? latest : TriggerRow::Status{latest.state, latest.next, status.error, status.error_time};
    } else if (const auto conflict = conflicts.find(name); conflict != conflicts.end()) {
      status.state = StartTrigger::State::error;
      if (std::exchange(status.error, conflict->second) != conflict->second) status.error_time = core_.now();
      if (row.owner == node && status != row.status)
        core_.log(LogLevel::error, fmt::format("start trigger '{}': {}", name, status.error));
    }
    if (row.owner == node && status != row.status) store_.report(row.key, node, status);
  }
  const std::lock_guard lock(mutex_);
  installed_ = std::move(installed);
}

bool Supervisor::try_round(bool runs) {
  try {
    const Entries entries = inventory.refresh();
    if (runs && !entries.empty()) node_ = core_.lease.node();
    const Rows rows = declare(entries, runs ? node_ : 0);
    if (runs && node_ != 0) tend(entries, rows, node_);
    last_failure_.clear();
    return !entries.empty();
  } catch (...) {
    const std::string error = message_of(std::current_exception());
    if (std::exchange(last_failure_, error) != error) {
      core_.log(LogLevel::error, fmt::format("cannot look after the start triggers: {}", error));
    }
    return true;
  }
}

void Supervisor::loop(const std::stop_token& stop) {
  Clock::time_point next_pruning;
  const Duration interval = core_.options.executor.poll_interval;
  std::unique_lock lock(mutex_);
  for (bool has_work = true;;) {
    changed_.wait_for(lock, stop, has_work ? interval : interval * 4, [&] { return rounds_asked_ > rounds_done_; });
    if (stop.stop_requested()) return;
    const std::int64_t round = rounds_asked_;
    lock.unlock();
    has_work = try_round(true);
    try {
      const auto until = Clock::now() + Duration(50);
      while (Clock::now() >= next_pruning && Clock::now() < until) {
        if (!persistence::StartRequests(core_.database).prune(core_.now())) next_pruning = until + interval * 240;
      }
    } catch (const StorageError& error) {
      next_pruning = Clock::now() + seconds(60);
      core_.log(LogLevel::warning, fmt::format("cannot delete old start requests yet: {}", error.what()));
    }
    lock.lock();
    rounds_done_ = round;
    changed_.notify_all();
  }
}

void Supervisor::wake() {
  const std::lock_guard lock(mutex_);
  ++rounds_asked_;
  changed_.notify_all();
}

bool Supervisor::catch_up_if_running() {
  std::unique_lock lock(mutex_);
  if (!is_running_) return false;
  const std::int64_t round = ++rounds_asked_;
  changed_.notify_all();
  changed_.wait_for(lock, seconds(5), [&] { return rounds_done_ >= round || !is_running_; });
  return true;
}

void Supervisor::catch_up() {
  if (catch_up_if_running()) return;
  const std::lock_guard life(life_);
  if (!catch_up_if_running()) try_round(false);
}

void Supervisor::start() {
  const std::lock_guard life(life_);
  if (thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_running_ = true;
  }
  try_round(true);
  thread_ = std::jthread([this](const std::stop_token& stop) { loop(stop); });
}

void Supervisor::shut_down() {
  const std::lock_guard life(life_);
  if (!thread_.joinable()) return;
  thread_ = {};
  end_runs([](const std::string&, const Run&) { return true; });
  ending_.clear();
  try {
    if (node_ != 0) store_.release_all(node_);
  } catch (const StorageError& error) {
    core_.log(LogLevel::warning, fmt::format("cannot hand the start triggers over: {}", error.what()));
  }
  const std::lock_guard lock(mutex_);
  is_running_ = false;
  changed_.notify_all();
}

}  // namespace sluice::runtime::triggers
