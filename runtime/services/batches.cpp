// Many calls from one caller. They are the ordinary calls, made from several threads, so group commit does the rest.
#include <algorithm>
#include <latch>
#include <sluice/repairs.hpp>
#include <sluice/runtime.hpp>

#include "runtime/core.hpp"

namespace sluice {
namespace {

using runtime::Core;

/// Places in a batch, of calls that must be made in this order.
using Row = std::vector<std::size_t>;

/// What a call's order matters to. Empty if nothing.
std::string subject_of(const StartCall& call) { return call.options.business_key; }

std::string subject_of(const Id& id) {
  const auto ref = engine::Ref::parse(id);
  return ref ? std::to_string(ref->root) : "";
}

std::string subject_of(const TriggerCall& call) {
  const Wait* wait = std::get_if<Wait>(&call.target);
  if (wait == nullptr) return subject_of(std::get<Id>(call.target));
  return wait->process_instance_id.empty() ? wait->business_key : subject_of(wait->process_instance_id);
}

template <class Call>
std::vector<Row> rows_of(std::span<const Call> calls) {
  std::vector<Row> rows;
  std::unordered_map<std::string, std::size_t> row_by_subject;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const std::string subject = subject_of(calls[place]);
    const std::size_t row = subject.empty() ? rows.size() : row_by_subject.emplace(subject, rows.size()).first->second;
    if (row == rows.size()) rows.emplace_back();
    rows[row].push_back(place);
  }
  return rows;
}

/// The threads that work on one batch. One that starts late may outlive the batch, and then finds no row left.
struct Crew {
  Crew(std::vector<Row> all, std::function<void(std::size_t)> call) : rows(std::move(all)), make(std::move(call)) {}

  void work() {
    for (std::size_t row = next++; row < rows.size(); row = next++) {
      std::ranges::for_each(rows[row], std::cref(make));
      unfinished.count_down();
    }
  }

  std::vector<Row> rows;
  std::function<void(std::size_t)> make;
  std::atomic<std::size_t> next = 0;
  std::latch unfinished{std::ssize(rows)};
};

/// `make` must not throw.
void side_by_side(Core& core, std::vector<Row> rows, std::function<void(std::size_t)> make) {
  // Of all of an engine's batches together. More would not make its commits any fuller.
  constexpr int most_threads = 64;
  const auto crew = std::make_shared<Crew>(std::move(rows), std::move(make));
  // Another thread would wait for the caller's own step, where this one is told of it.
  const std::size_t wanted = core.database.locks().this_thread_holds_any() ? 1 : crew->rows.size();
  for (std::size_t threads = 1; threads < wanted; ++threads) {
    if (++core.batch_threads > most_threads) {
      --core.batch_threads;
      break;
    }
    core.workers.submit([&core, crew] {
      crew->work();
      --core.batch_threads;
    });
  }
  crew->work();
  crew->unfinished.wait();
}

template <class Call, class Make>
auto make_all(Core& core, std::span<const Call> calls, Make make) {
  std::vector<CallResult<std::invoke_result_t<Make, const Call&>>> results(calls.size());
  // In an outage, each call would wait out a timeout of its own.
  constexpr int most_storage_errors = 16;
  std::atomic<int> storage_errors = 0;
  side_by_side(core, rows_of(calls), [&](std::size_t place) {
    try {
      if (storage_errors >= most_storage_errors) throw Busy("it was not tried, since the database is failing");
      results[place].answer = make(calls[place]);
    } catch (const StorageError&) {
      ++storage_errors;
      results[place].error = std::current_exception();
    } catch (...) {
      results[place].error = std::current_exception();
    }
  });
  return results;
}

/// `service` is Runtime or Repairs.
std::vector<CallResult<TriggerResult>> trigger_through(auto& service, Core& core, std::span<const TriggerCall> calls) {
  return make_all(core, calls, [&](const TriggerCall& call) {
    return std::visit([&](const auto& target) { return service.trigger(target, call.variables, call.options); },
                      call.target);
  });
}

}  // namespace

std::vector<CallResult<ProcessInstance>> Runtime::start_all(std::span<const StartCall> starts) {
  return make_all(core_, starts, [this](const StartCall& call) {
    if (call.options.wait) throw InvalidArgument("a start in a batch cannot wait; await its instance afterwards");
    return start(call);
  });
}

std::vector<CallResult<TriggerResult>> Runtime::trigger_all(std::span<const TriggerCall> triggers) {
  return trigger_through(*this, core_, triggers);
}

std::vector<CallResult<TriggerResult>> Repairs::trigger_all(std::span<const TriggerCall> triggers) {
  return trigger_through(*this, core_, triggers);
}

std::vector<CallResult<bool>> Repairs::cancel_all(std::span<const Id> process_instance_ids, const std::string& reason) {
  return make_all(core_, process_instance_ids, [&](const Id& id) {
    try {
      cancel(id, reason);
      return true;
    } catch (const NotFound&) {
      return false;
    }
  });
}

}  // namespace sluice
