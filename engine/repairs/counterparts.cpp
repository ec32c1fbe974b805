#include "engine/repairs/counterparts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>
#include <tuple>

namespace sluice::engine::migration {
namespace {

using namespace definitions;

const Node& named(const Definition& definition, const std::string& id) {
  const Node* node = definition.process->find(id);
  if (node != nullptr && node->scope != nullptr) return *node;
  throw InvalidArgument(fmt::format("a mapping names '{}', which is not in {}", printable(id, 255), definition.id));
}

Variables labels_lost(const Process& old, const Process& now) {
  Variables labels;
  for (const Node& node : old.nodes) {
    const Node* same = now.find(node.id);
    if (node.scope == nullptr || (same != nullptr && same->type == node.type && same->name == node.name)) continue;
    labels.emplace(node.id, fmt::format("{} {}", node.type, node.name));
  }
  for (const Flow& flow : old.flows) {
    const auto same = now.flows_by_id.find(flow.id);
    if (flow.name == (same != now.flows_by_id.end() ? same->second->name : "")) continue;
    labels.emplace(flow.id, "sequenceFlow " + flow.name);
  }
  return labels;
}

/// What the stored state of a running loop depends on.
auto shape_of(const Loop& loop) {
  return std::tuple(loop.is_standard, loop.element_variable, loop.index_variable, loop.aggregations.size());
}

std::string awaited_by(const Node& node) {
  if (const auto* message = node.event_as<Message>()) return message->name.source();
  if (const auto* signal = node.event_as<Signal>()) return signal->name.source();
  if (const auto* conditional = node.event_as<Conditional>()) return conditional->condition.source();
  return {};
}

}  // namespace

Counterparts::Counterparts(const Definition& from, const Definition& to, const std::vector<Mapping>& mappings)
    : from(from), to(to), former_labels(labels_lost(*from.process, *to.process)) {
  for (const Mapping& mapping : mappings) {
    if (std::min(mapping.from.size(), mapping.to.size()) != 1) {
      throw InvalidArgument("a mapping goes from one activity to one or several, or from several to one");
    }
    Rule& rule = rules_.emplace_back(Rule{.merges = mapping.from.size() > 1});
    for (const std::string& id : mapping.to) rule.targets.push_back(&named(to, id));
    for (const std::string& id : mapping.from) {
      if (rule_of_.emplace(&named(from, id), rules_.size() - 1).second) continue;
      throw InvalidArgument(fmt::format("'{}' is mapped twice", id));
    }
  }
}

const Counterparts::Rule* Counterparts::rule_for(const Node& old) const {
  const auto found = rule_of_.find(&old);
  return found != rule_of_.end() ? &rules_[found->second] : nullptr;
}

const Node* Counterparts::of(const Node& old) const {
  if (old.scope == nullptr) return &to.process->root();
  if (const Rule* rule = rule_for(old)) return rule->targets.front();
  const Node* same = to.process->find(old.id);
  return same != nullptr && same->scope != nullptr ? same : nullptr;
}

const Node* Counterparts::of(std::string_view id) const {
  const Node* old = from.process->find(id);
  return old != nullptr ? of(*old) : nullptr;
}

bool Counterparts::is_new(const Node& node) const {
  const auto leads_there = [&](const Rule& rule) { return rule.targets.front() == &node; };
  return of(node.id) != &node && std::ranges::none_of(rules_, leads_there);
}

std::string mismatch(const Node& old, const Node& now) {
  if (old.details.index() != now.details.index()) return fmt::format("a {} becomes a {}", old.type, now.type);
  if (old.is_event_sub_process() != now.is_event_sub_process()) return "only one of them is an event sub-process";
  if (old.triggerable != now.triggerable) return "only one of them is triggerable";
  if (old.loop.has_value() != now.loop.has_value()) return "only one of them is multi-instance or a loop";
  if (old.loop && shape_of(*old.loop) != shape_of(*now.loop)) return "their loops differ in kind or in their variables";
  if (old.is<CatchEvent>() && old.event.index() != now.event.index()) return "they wait for different kinds of event";
  return {};
}

bool calls_the_same(const Node& old, const Node& now) {
  const auto callee = [](const Node& node) {
    const ServiceTask& task = *node.as<ServiceTask>();
    const Code& code = task.code;
    return std::tuple(code.handler, code.computed_handler.source(), code.expression.source(), task.topic.source(),
                      code.is_built_in ? node.id : "");
  };
  return callee(old) == callee(now);
}

bool awaits_the_same(const Node& old, const Node& now) {
  return old.event.index() == now.event.index() && awaited_by(old) == awaited_by(now);
}

}  // namespace sluice::engine::migration
