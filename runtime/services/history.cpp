#include <sluice/history.hpp>
#include <sluice/insight.hpp>

#include "persistence/queries/timeline.hpp"
#include "persistence/state_writer.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using persistence::Queries;

constexpr runtime::Noun an_instance{"process instance"};

ProcessInstance find_instance(History& history, const Id& id) {
  an_instance.parse(id);
  auto found = history.instances().id(id).find();
  if (!found) an_instance.not_found(id);
  return std::move(*found);
}

engine::Ref known_instance(runtime::Core& core, const Id& id) {
  History history(core);
  return an_instance.parse(find_instance(history, id).id);
}

}  // namespace

Query<ProcessInstance> History::instances() { return make_query(core_, &Queries::instances); }

Query<ActivityInstance> History::activities() { return make_query(core_, &Queries::activities); }

Query<VariableInstance> History::variables() { return make_query(core_, &Queries::variables); }

Variables History::variables_of(const Id& process_instance_id) {
  an_instance.parse(process_instance_id);
  Variables found;
  for (VariableInstance& each :
       variables().process_instance_id(process_instance_id).where("excludeLocalVariables", true).list()) {
    found.emplace(std::move(each.name), std::move(each.value));
  }
  if (found.empty()) find_instance(*this, process_instance_id);
  return found;
}

std::vector<HistoryEvent> History::timeline(const Id& process_instance_id) {
  return core_.queries.timeline(known_instance(core_, process_instance_id));
}

Query<HistoryEvent> Insight::timeline(const Id& process_instance_id) {
  return Query<HistoryEvent>([&core = core_, instance = known_instance(core_, process_instance_id)](
                                 const Criteria& criteria) { return timeline_of(core.database, instance, criteria); });
}

std::vector<std::string> Insight::path(const Id& process_instance_id) {
  return path_of(core_.database, known_instance(core_, process_instance_id));
}

void History::delete_instance(const Id& process_instance_id) {
  const ProcessInstance instance = find_instance(*this, process_instance_id);
  if (!instance.ended()) {
    throw Conflict(fmt::format("process instance {} is still running; delete it first", process_instance_id));
  }
  const engine::Ref ref = an_instance.parse(process_instance_id);
  if (ref.key != ref.root) {
    throw Conflict(fmt::format("process instance {} was called, and its history goes with that of {}",
                               process_instance_id, ref.root));
  }
  runtime::erase_instances(core_, {ref.root});
}

void runtime::erase_instances(Core& core, const std::vector<engine::Key>& roots) {
  core.database.write([&](persistence::Connection& connection) { persistence::erase_history(connection, roots); });
}

}  // namespace sluice
