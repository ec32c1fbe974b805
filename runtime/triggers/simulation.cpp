#include "runtime/triggers/simulation.hpp"

#include <sluice/detail/sleep.hpp>

#include "runtime/handler_call.hpp"
#include "runtime/services/common.hpp"
#include "runtime/triggers/context.hpp"
#include "runtime/triggers/requests.hpp"

namespace sluice::runtime::triggers {
namespace {

/// Notes what each new event would do.
class Rehearsal final : public Submitter {
 public:
  Rehearsal(Source source, int limit, std::stop_source stop)
      : source_(std::move(source)), limit_(limit), stop_(std::move(stop)) {}

  using Submitter::submit;
  std::vector<StartRequest> submit_all(std::vector<TriggerRecord> records) override {
    const std::lock_guard lock(mutex_);
    for (const TriggerRecord& record : records) {
      if (stop_.stop_requested()) break;
      if (has_been_taken(source_, record)) continue;
      records_.push_back(rehearse(record));
      if (std::ssize(records_) == limit_) stop_.request_stop();
    }
    if (stop_.stop_requested()) throw TriggerStopped("the simulation is over");
    return {records.size(), {.trigger = source_.definition->name, .status = StartRequest::Status::discarded}};
  }
  StartRequest submit_and_wait(TriggerRecord record, Duration /*timeout*/, std::stop_token /*stop*/) override {
    return submit(std::move(record));
  }
  StartRequest submit(TriggerRecord record, Callback /*done*/) override { return submit(std::move(record)); }
  StartRequest status(const Id& request_id) override { return request(source_.core, request_id); }
  std::int64_t room() override { return limit_; }

  std::vector<SimulatedRecord> records() {
    const std::lock_guard lock(mutex_);
    return records_;
  }

 private:
  SimulatedRecord rehearse(const TriggerRecord& record) const {
    Core& core = source_.core;
    SimulatedRecord shown{.label = label_of(record), .variables = record.variables};
    try {
      Action action = source_.definition->routing.route(record, core.now(), limit_);
      shown = {shown.label, action.process_key, action.message, action.business_key, std::move(action.variables)};
      if (action.message.empty()) require_active(core, core.catalog.latest(action.process_key));
    } catch (const StorageError&) {
      throw;
    } catch (const Error& error) {
      shown.error = storable(error.what(), 2000);
    }
    return shown;
  }

  Source source_;
  int limit_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::vector<SimulatedRecord> records_;
};

}  // namespace

std::vector<SimulatedRecord> simulate(const Source& source, const Secrets& secrets, Time since,
                                      const SimulateOptions& options) {
  if (options.limit < 1 || options.limit > 1000) throw InvalidArgument("a simulation's limit must be from 1 to 1000");
  check_duration("a simulation's timeout", options.timeout);
  std::stop_source stop;
  const auto rehearsal = std::make_shared<Rehearsal>(source, options.limit, stop);
  const auto end_unless_running = [stop](const Context::Status& status) {
    if (status.state != StartTrigger::State::running) stop.request_stop();
  };
  const auto context =
      std::make_shared<Context>(Context::Setup{source, secrets, since, true, stop, rehearsal, end_unless_running});
  const std::stop_callback by_caller(options.stop, [&] { stop.request_stop(); });
  const std::jthread timer([&](const std::stop_token& done) {
    if (detail::sleep_unless_stopped(done, options.timeout)) stop.request_stop();
  });

  std::string error;
  try {
    source.definition->trigger->simulate(context);
    error = context->status().error;
  } catch (const TriggerStopped&) {
    error.clear();
  } catch (const StorageError&) {
    throw;
  } catch (...) {
    error = stop.stop_requested() ? "its source did not answer in time"
                                  : context->masked(message_of(std::current_exception()));
  }
  auto records = rehearsal->records();
  if (error.empty() || !records.empty()) return records;
  throw StepFailed(fmt::format("the start trigger '{}' cannot be simulated: {}", source.definition->name, error));
}

}  // namespace sluice::runtime::triggers
