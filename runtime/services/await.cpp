#include <sluice/history.hpp>
#include <sluice/runtime.hpp>

#include "runtime/services/common.hpp"

namespace sluice {

ProcessInstance Runtime::await(const Id& process_instance_id, const AwaitOptions& options) {
  using Awaited = ProcessInstance::Awaited;
  constexpr runtime::Noun an_instance{"process instance"};
  runtime::check_duration("the time to wait", options.timeout);
  const auto deadline = runtime::Waiters::Clock::now() + options.timeout;
  const engine::Key root = an_instance.parse(process_instance_id).root;
  runtime::Waiters::Place place(core_.waiters, std::to_string(root));
  History history(core_);
  // The history is searched again only after a step.
  std::int64_t searched = -1;
  const auto has_reached = [&] {
    const auto top = core_.reader.token({root, root});
    if (top && std::exchange(searched, top->header->revision) == top->header->revision) return false;
    return !history.activities()
                .process_instance_id(process_instance_id)
                .activity_id(options.activity_id)
                .list(1)
                .empty();
  };
  while (true) {
    core_.peers.ask_for_steps();
    auto instance = history.instances().id(process_instance_id).find();
    if (!instance) an_instance.not_found(process_instance_id);
    instance->awaited = instance->ended() ? Awaited::ended : Awaited::timed_out;
    if (!options.activity_id.empty()) {
      const auto key = engine::parse_definition_id(instance->definition_id).value();
      runtime::require_activity(core_.catalog.get(key), options.activity_id);
      if (has_reached()) instance->awaited = Awaited::reached;
    }
    if (instance->awaited != Awaited::timed_out) instance->variables = history.variables_of(process_instance_id);
    if (instance->awaited != Awaited::timed_out || !place.wait(deadline, options.stop)) return std::move(*instance);
  }
}

}  // namespace sluice
