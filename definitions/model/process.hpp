// An execution graph. It does not change once loaded, so any thread may read it.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "definitions/model/elements.hpp"

namespace sluice::definitions {

struct Process;

struct Flow {
  std::string id;
  std::string name;
  int line = 1;
  const Node* source = nullptr;
  const Node* target = nullptr;
  Expression condition;
  Expression skip;
  std::vector<Listener> listeners;
};

struct Node {
  std::string id;
  std::string name;
  /// As history names it.
  std::string_view type;
  int line = 1;
  /// Its vertex in the graph. Never stored.
  std::size_t index = 0;
  const Process* process = nullptr;
  /// The process or sub-process around it; null for the process.
  const Node* scope = nullptr;
  Details details;

  bool async = false;
  bool exclusive = true;
  bool async_leave = false;
  bool exclusive_leave = true;
  /// True for a receive task and a triggerable service task.
  bool triggerable = false;
  /// True if it is triggerable, or a path with no other wait leads from it to a node that is.
  bool leads_to_trigger = false;
  /// As that, along a path on which the token keeps its id: through no sub-process or loop.
  bool keeps_id_to_trigger = false;
  /// If set, the only variables that a callback may bring.
  std::optional<std::vector<std::string>> callback_variables;
  Expression retry_cycle;
  Expression skip;
  std::vector<Listener> listeners;
  std::optional<Loop> loop;
  std::vector<Mapping> in, out;
  std::vector<Parameter> inputs, outputs;
  std::vector<ExceptionMapping> exception_mappings;
  bool is_for_compensation = false;
  /// What it sets is the instance's result.
  bool gives_result = false;

  /// Of an event, and of a receive task that takes a message.
  EventDefinition event;
  /// Of a boundary event, and of an event sub-process's start event.
  bool interrupts = true;
  std::vector<const Node*> boundaries;

  /// In the order of the file.
  std::vector<const Flow*> outgoing;
  std::vector<const Flow*> incoming;
  const Flow* default_flow = nullptr;

  // Of a scope.

  /// Where a plain start begins.
  const Node* start = nullptr;
  /// The start events of its event sub-processes.
  std::vector<const Node*> event_starts;
  Variables data_objects;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&details);
  }
  bool is_join() const { return (is<ParallelGateway>() || is<InclusiveGateway>()) && incoming.size() > 1; }
  bool is_event_sub_process() const { return is<SubProcess>() && as<SubProcess>()->is_for_events; }
  template <class Kind>
  const Kind* event_as() const {
    return std::get_if<Kind>(&event);
  }
  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(details);
  }
};

struct Graph;

struct Process {
  std::string key;
  std::string name;
  std::string description;
  std::string category;
  /// Who is meant to start it. Queries use these; they keep nobody out.
  std::vector<std::string> candidate_starter_users, candidate_starter_groups;
  bool has_diagram = false;
  bool has_start_form = false;
  /// True if a step may run a handler before it commits.
  bool calls_in_step = false;
  bool has_inclusive_join = false;
  bool has_result_step = false;
  /// True if a running instance can wait for a message.
  bool takes_messages = false;
  bool limits_callback_variables = false;
  /// The text of all its conditional events, and whether one of them can read a variable that it does not name.
  std::string conditions;
  bool watches_all = false;
  /// The message, signal and timer start events of the process itself.
  std::vector<const Node*> starters;
  /// By the id of each <error> and <escalation> in its file.
  std::unordered_map<std::string, std::string> fault_codes;
  /// The nodes that run the handler bound to their id, because Sluice cannot run them itself, each with the reason.
  std::vector<std::pair<const Node*, std::string>> delegated;

  /// The first is the process itself.
  std::deque<Node> nodes;
  std::deque<Flow> flows;
  std::unordered_map<std::string_view, const Node*> nodes_by_id;
  std::unordered_map<std::string_view, const Flow*> flows_by_id;
  std::shared_ptr<const Graph> graph;

  const Node& root() const { return nodes.front(); }
  /// False if no conditional event depends on this variable.
  bool may_watch(std::string_view name) const { return watches_all || conditions.contains(name); }
  const Node* find(std::string_view id) const {
    const auto found = nodes_by_id.find(id);
    return found != nodes_by_id.end() ? found->second : nullptr;
  }
};

/// True for a node at which a token waits for something other than a trigger. No trigger is held beyond it.
inline bool is_other_wait(const Node& node) {
  return node.is<UserTask>() || node.is<CallActivity>() || (node.is<CatchEvent>() && node.event_as<Link>() == nullptr);
}

/// True if `wait` is `from`, or a path leads to it from there that passes no other wait.
bool is_next_wait(const Node& from, const Node& wait);

}  // namespace sluice::definitions
