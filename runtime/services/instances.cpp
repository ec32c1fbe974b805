// Starting, finding and deleting instances.
#include <algorithm>
#include <array>
#include <sluice/history.hpp>
#include <sluice/repairs.hpp>

#include "engine/elements/elements.hpp"
#include "engine/variables.hpp"
#include "runtime/requests/once.hpp"
#include "runtime/services/afterwards.hpp"
#include "runtime/services/audit.hpp"

namespace sluice {

using engine::Key;
using engine::Token;
using persistence::Queries;
using runtime::UnitOfWork;

namespace {

persistence::Locks::Guard reserve_business_key(runtime::Core& core, const std::string& process_key,
                                               const std::string& key) {
  if (key.empty()) throw InvalidArgument("a start that asks for a unique business key needs a business key");
  auto lock = runtime::lock_business_key(core, key);
  if (const auto other = runtime::running_with(core, process_key, key)) {
    throw Conflict(fmt::format("instance {} of '{}' is running with the business key '{}'", *other, process_key, key));
  }
  return lock;
}

ProcessInstance start_instance(runtime::Core& core, const engine::Definition& definition, const StartOptions& options,
                               runtime::Once& once, const definitions::Node* event = nullptr) {
  const definitions::Process& process = *definition.process;
  runtime::require_active(core, definition);
  if (options.wait) {
    runtime::check_duration("the time to wait", options.wait->timeout);
    if (!options.wait->activity_id.empty()) runtime::require_activity(definition, options.wait->activity_id);
  }
  const engine::Header header{runtime::checked_key("a business key", options.business_key),
                              runtime::checked("an instance's name", options.name),
                              runtime::checked_key("a user", options.user)};
  const Key root = core.keys.next();
  ProcessInstance started{.id = std::to_string(root),
                          .name = options.name,
                          .business_key = options.business_key,
                          .definition_id = definition.id,
                          .process_key = process.key,
                          .process_name = process.name,
                          .process_description = process.description,
                          .start_user = options.user};
  runtime::ClaimList claims;
  bool had_mail = false;
  {
    std::optional<persistence::Locks::Guard> reserved;
    if (options.unique_business_key) reserved.emplace(reserve_business_key(core, process.key, options.business_key));
    // A handler in this step may cause a trigger by business key before there is any row to find.
    std::optional<persistence::Locks::Guard> announced;
    if (process.calls_in_step && !options.business_key.empty()) {
      announced.emplace(core.database.locks().announce_start(options.business_key, root));
    }
    UnitOfWork unit(core, root, {.user = options.user, .trace = options.trace, .is_new = true});
    unit.step().cause = once.cause();
    Token& instance = engine::elements::start_instance(
        unit.step(), root, {definition, header, options.variables, options.transient_variables, event});
    claims = unit.commit([&] {
      started.start_time = unit.step().now;
      started.start_activity_id = instance.header->start_activity;
      if (instance.gone) {
        started.end_time = started.start_time;
        started.end_activity_id = instance.header->end_activity;
        started.delete_reason = instance.header->delete_reason;
      }
      if (options.return_variables) started.variables = engine::variables::all(unit.instance(), instance);
      once.keep(unit, started);
    });
    had_mail = unit.had_mail();
  }
  if (runtime::run_claims(core, std::move(claims)).jobs > 0 || had_mail) {
    runtime::refresh(core, started, [&] {
      History history(core);
      ProcessInstance latest = history.instances().id(started.id).find().value_or(started);
      if (options.return_variables) latest.variables = history.variables_of(started.id);
      return latest;
    });
    once.amend(started);
  }
  return started;
}

/// `how` and `what` say which process to start, and `start` does it.
ProcessInstance start_once(runtime::Core& core, const char* how, const std::string& what, const StartOptions& options,
                           const std::function<ProcessInstance(runtime::Once&)>& start) {
  ProcessInstance started;
  {
    runtime::Once once(core, options, how, what, options.business_key, options.variables, options.name,
                       options.transient_variables, options.return_variables, options.unique_business_key);
    auto earlier = once.earlier<ProcessInstance>();
    started = earlier ? std::move(*earlier) : start(once);
  }
  if (!options.wait) return started;
  return runtime::having_stored(fmt::format("instance {} has been started", started.id),
                                [&] { return Runtime(core).await(started.id, *options.wait); });
}

}  // namespace

ProcessInstance Runtime::start(const std::string& process_key, const StartOptions& options) {
  return start_once(core_, "start", process_key, options, [&](runtime::Once& once) {
    return start_instance(core_, core_.catalog.latest(process_key), options, once);
  });
}

ProcessInstance Runtime::start_definition(const Id& definition_id, const StartOptions& options) {
  return start_once(core_, "start definition", definition_id, options, [&](runtime::Once& once) {
    return start_instance(core_, core_.catalog.by_id(definition_id), options, once);
  });
}

ProcessInstance Runtime::start_by_message(const std::string& message, const StartOptions& options) {
  return start_once(core_, "start by message", message, options, [&](runtime::Once& once) {
    const auto start = runtime::message_start(core_, message);
    if (!start) throw NotFound(fmt::format("no deployed process starts on the message '{}'", printable(message, 300)));
    const engine::Definition& definition = core_.catalog.by_id(start->definition_id);
    return start_instance(core_, definition, options, once, definition.process->find(start->activity_id));
  });
}

ProcessInstance Runtime::start(const StartCall& call) {
  const auto& [key, definition_id, message, options] = call;
  if (std::ranges::count(std::array{key.empty(), definition_id.empty(), message.empty()}, false) != 1) {
    throw InvalidArgument("a start needs exactly one of a process key, a definition id and a message");
  }
  if (!key.empty()) return start(key, options);
  return message.empty() ? start_definition(definition_id, options) : start_by_message(message, options);
}

void Repairs::cancel(const Id& process_instance_id, const std::string& reason) {
  runtime::repair_instance(core_, user_, process_instance_id, "cancel", [&](engine::Step& step, Token& instance) {
    engine::elements::delete_instance(
        step, instance, reason.empty() ? "process instance deleted" : runtime::checked("a reason", reason));
    return reason;
  });
}

void Runtime::delete_instance(const Id& process_instance_id, const std::string& reason) {
  Repairs(core_).cancel(process_instance_id, reason);
}

void runtime::cancel_instances(Core& core, std::vector<Key> roots, const std::string& reason) {
  runtime::for_each_root(core, std::move(roots), [&](UnitOfWork& unit) {
    unit.step().is_quiet = true;
    if (Token* root = unit.instance().find(unit.instance().root_key())) unit.step().cancel(*root, reason);
  }).throw_first();
}

Query<ProcessInstance> Runtime::instances() { return make_query(core_, &Queries::running_instances); }

Query<Execution> Runtime::executions() { return make_query(core_, &Queries::executions); }

Query<EventSubscription> Runtime::event_subscriptions() { return make_query(core_, &Queries::subscriptions); }

}  // namespace sluice
