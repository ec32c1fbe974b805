#include "runtime/triggers/context.hpp"

#include <fmt/core.h>

#include <sluice/detail/sleep.hpp>

#include "runtime/triggers/requests.hpp"

namespace sluice::runtime::triggers {

using persistence::Connection;
using persistence::MarkRow;
using persistence::StartRequests;
using persistence::TriggerStore;
using State = StartTrigger::State;

namespace {

/// A node that has been held up must not undo what the next owner has done.
std::exception_ptr taken_over() {
  return std::make_exception_ptr(TriggerStopped("another node has the start trigger"));
}

}  // namespace

std::string Context::secret(const std::string& name) {
  return given_out({{.origin = FieldPart::Origin::secret, .value = name}});
}

std::string Context::fill(const std::string& text) { return given_out(parts_of(text)); }

std::string Context::given_out(const Parts& parts) {
  Filler filler(setup_.secrets);
  std::string filled = filler.fill(parts);
  std::string written;
  for (const FieldPart& part : parts) written += part.value.to_string();
  const std::lock_guard lock(mutex_);
  redactors_.insert_or_assign(std::move(written), std::move(filler.redactor()));
  return filled;
}

std::string Context::masked(const std::string& text) {
  std::string result = text;
  const std::lock_guard lock(mutex_);
  for (const auto& each : redactors_) result = each.second.mask(std::move(result));
  return storable(result, 2000);
}

void Context::write_each(std::size_t count, const std::function<void(Connection&, std::size_t)>& write) {
  constexpr std::size_t per_commit = 500;
  for (std::size_t first = 0; first < count && !setup_.is_simulation; first += per_commit) {
    core_.database.write([&](Connection& connection) {
      const Source& source = setup_.source;
      if (!TriggerStore::is_with(connection, source.key, source.gate.owner)) std::rethrow_exception(taken_over());
      for (std::size_t at = first; at < std::min(first + per_commit, count); ++at) write(connection, at);
    });
  }
}

std::optional<std::string> Context::checkpoint() { return TriggerStore(core_.database).checkpoint(setup_.source.key); }

void Context::save_checkpoint(const std::string& bytes) {
  if (setup_.is_simulation) return;
  core_.database.write([&](Connection& connection) {
    TriggerStore::save_checkpoint(connection, setup_.source.key, setup_.source.gate.owner, bytes, taken_over);
  });
}

std::optional<TriggerContext::Mark> Context::mark(const std::string& id) {
  auto found = StartRequests(core_.database).marks(setup_.source.key, {key_of(id)});
  if (found.empty()) return std::nullopt;
  MarkRow& row = found.begin()->second;
  return Mark{std::move(row.version), std::move(row.note), row.is_unread};
}

std::unordered_map<std::string, TriggerContext::Mark> Context::kept_marks() {
  std::unordered_map<std::string, Mark> marks;
  StartRequests(core_.database).each_kept_mark(setup_.source.key, [&](MarkRow row) {
    marks.emplace(std::move(row.id), Mark{std::move(row.version), std::move(row.note), row.is_unread});
  });
  return marks;
}

void Context::amend(const std::vector<std::pair<std::string, std::string>>& notes) {
  write_each(notes.size(), [&](Connection& connection, std::size_t at) {
    StartRequests::set_note(connection, setup_.source.key, key_of(notes[at].first), notes[at].second);
  });
}

void Context::forget(const std::vector<std::string>& ids) {
  write_each(ids.size(), [&](Connection& connection, std::size_t at) {
    StartRequests::forget(connection, setup_.source.key, key_of(ids[at]));
  });
}

std::int64_t Context::running_instances() { return TriggerStore(core_.database).count_running(setup_.source.key); }

bool Context::sleep_for(Duration duration) { return detail::sleep_unless_stopped(stop_token(), duration); }

bool Context::sleep_until(Time time) {
  // In pieces, since process time can jump.
  for (Time at = now(); at < time; at = now()) {
    if (!sleep_for(std::min(time - at, core_.options.executor.poll_interval))) return false;
  }
  return !setup_.stop.stop_requested();
}

Context::Status Context::status() {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Context::report(State state, std::optional<Time> next) {
  std::unique_lock lock(mutex_);
  if (status_.state == state && status_.next == next) return;
  const bool has_recovered = std::exchange(status_.state, state) == State::failing && state == State::running;
  status_.next = next;
  const Status status = status_;
  lock.unlock();
  if (has_recovered) log(LogLevel::info, "its source works again");
  setup_.on_change(status);
}

void Context::report_failure(const std::string& error, std::optional<Time> next) {
  const Status status{State::failing, next, masked(error), now()};
  std::unique_lock lock(mutex_);
  if (status_.state == State::failing && status_.error == status.error && status_.next == next) return;
  const Status before = std::exchange(status_, status);
  lock.unlock();
  if (before.state != State::failing || before.error != status.error) log(LogLevel::error, status.error);
  setup_.on_change(status);
}

void Context::log(LogLevel level, const std::string& message) {
  if (!setup_.is_simulation) core_.log(level, fmt::format("start trigger '{}': {}", name(), masked(message)));
}

}  // namespace sluice::runtime::triggers
