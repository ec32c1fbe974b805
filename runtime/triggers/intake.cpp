#include "runtime/triggers/intake.hpp"

#include <sluice/detail/sleep.hpp>

#include "persistence/trigger_store.hpp"
#include "runtime/services/common.hpp"

namespace sluice {

StartRequest Submitter::submit(TriggerRecord record) {
  std::vector<TriggerRecord> records;
  records.push_back(std::move(record));
  return std::move(submit_all(std::move(records)).front());
}

namespace runtime::triggers {

std::int64_t Intake::room() {
  const std::int64_t cap = source_.definition->max_running;
  if (cap == 0 || if_full_ == IfFull::go_on) return std::numeric_limits<std::int64_t>::max();
  const std::int64_t left = cap - persistence::TriggerStore(source_.core.database).count_running(source_.key);
  was_full_ = left <= 0;
  return std::max<std::int64_t>(left, 0);
}

void Intake::require_open() const {
  if (!stop_.stop_requested() && source_.core.now() < end->load()) return;
  throw TriggerStopped(fmt::format("the start trigger '{}' is stopping", source_.definition->name));
}

std::int64_t Intake::await_room() {
  const Definition& definition = *source_.definition;
  for (Duration pause(2);; pause = std::min(pause * 2, Duration(250))) {
    require_open();
    if (const std::int64_t left = room(); left > 0) return left;
    if (if_full_ == IfFull::refuse) {
      throw TriggerFull(
          fmt::format("the start trigger '{}' has its {} running instances", definition.name, definition.max_running));
    }
    detail::sleep_unless_stopped(stop_, pause);
  }
}

std::vector<Haul::Taken> Intake::take_some(std::span<const TriggerRecord> records, engine::Key retried) {
  const std::string& name = source_.definition->name;
  persistence::Locks& locks = source_.core.database.locks();
  for (require_open();; await_room()) {
    // Marks keep a twin from committing. This keeps it from running a handler first.
    std::optional<persistence::Locks::Guard> twin;
    if (const std::string& id = records.front().id; records.size() == 1 && !id.empty()) {
      twin.emplace(locks.acquire_named("start event", fmt::format("{}\n{}", name, id)));
    }
    std::optional<persistence::Locks::Guard> cap;
    if (source_.definition->max_running > 0) cap.emplace(locks.acquire_named("start trigger", name));
    auto taken = Haul(source_, room(), retried).take(records);
    if (!taken.empty()) return taken;
  }
}

std::vector<StartRequest> Intake::submit_all(std::vector<TriggerRecord> records) {
  std::vector<StartRequest> requests;
  std::exception_ptr failure;
  while (requests.size() < records.size()) {
    for (auto& [request, may_acknowledge] : take_some(std::span(records).subspan(requests.size()))) {
      if (request.status == StartRequest::Status::set_aside && !request.is_repeat) {
        source_.core.log(LogLevel::warning,
                         fmt::format("start trigger '{}': the event '{}' is set aside as request {}: {}",
                                     request.trigger, request.label, request.id, request.error));
      }
      const auto& acknowledge = records[requests.size()].acknowledge;
      requests.push_back(std::move(request));
      try {
        if (may_acknowledge && acknowledge) acknowledge();
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  return requests;
}

StartRequest Intake::submit_and_wait(TriggerRecord record, Duration timeout, std::stop_token stop) {
  check_duration("the time to wait", timeout);
  StartRequest request = submit(std::move(record));
  std::stop_source either;
  const auto end_wait = [&] { either.request_stop(); };
  const std::stop_callback by_caller(stop, end_wait);
  const std::stop_callback by_trigger(stop_, end_wait);
  await_result(source_.core, request, timeout, either.get_token());
  return request;
}

StartRequest Intake::submit(TriggerRecord record, Callback done) {
  StartRequest request = submit(std::move(record));
  if (done) callbacks_.add(request, std::move(done));
  return request;
}

void Intake::retry(engine::Key request, const TriggerRecord& record) { take_some({&record, 1}, request); }

}  // namespace runtime::triggers
}  // namespace sluice
