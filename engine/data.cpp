#include "engine/data.hpp"

#include "engine/context.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::data {
namespace {

using definitions::Parameter;
using definitions::Reach;

Value value_of(Step& step, Token& token, const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::value) return evaluate(step, token, parameter.value);
  Json whole = parameter.kind == Parameter::Kind::list ? Json(Json::Array()) : Json(Json::Object());
  for (const Parameter& item : parameter.items) {
    Json value = value_of(step, token, item).to_json();
    if (parameter.kind == Parameter::Kind::list) {
      whole.items().push_back(std::move(value));
    } else {
      whole.set(item.name, std::move(value));
    }
  }
  return whole;
}

}  // namespace

Variables map(Step& step, Token& from, const Mappings& mappings, Variables* transient) {
  Variables values;
  for (const auto& [source, expression, target, is_transient] : mappings) {
    if (!target) {
      Variables all = variables::all(step.instance, from);
      all.merge(values);
      values = std::move(all);
      continue;
    }
    std::string name = evaluate_text(step, from, target);
    at_element(from.node->id, [&] { variables::check_name(name); });
    const Value* named = expression ? nullptr : variables::find(step.instance, from, source);
    (is_transient && transient != nullptr ? *transient : values)
        .insert_or_assign(std::move(name), named != nullptr ? *named : evaluate(step, from, expression));
  }
  return values;
}

Mappings without_missing(Mappings mappings, const std::function<bool(const std::string&)>& exists) {
  std::erase_if(mappings, [&](const auto& each) { return each.target && !each.expression && !exists(each.source); });
  return mappings;
}

void receive(Step& step, Token& token, const definitions::Node& catcher, const Variables& payload) {
  if (catcher.in.empty()) return variables::set_all(step.instance, token, payload);
  const Mappings given = without_missing(catcher.in, [&](const std::string& name) { return payload.contains(name); });
  Variables transient;
  Variables before = std::exchange(step.instance.transient[token.scope], payload);
  const Variables stored = map(step, token, given, &transient);
  step.instance.transient[token.scope] = std::move(before);
  variables::set_all(step.instance, token, stored);
  variables::set_all(step.instance, token, transient, Reach::transient);
}

void enter(Step& step, Token& token) {
  for (const Parameter& input : token.node->inputs) {
    variables::set(step.instance, token, input.name, value_of(step, token, input), Reach::local);
  }
}

void leave(Step& step, Token& token) {
  Variables outputs;
  for (const Parameter& output : token.node->outputs)
    outputs.insert_or_assign(output.name, value_of(step, token, output));
  for (const Parameter& input : token.node->inputs) variables::remove(step.instance, token, input.name, Reach::local);
  if (outputs.empty()) return;
  // A sub-process's own variables end with it. An iteration's may be aggregated.
  variables::set_all(step.instance, token.role == Role::iteration ? token : step.instance.get(token.parent), outputs);
}

void keep_result(Step& step, Token& token) {
  Token& holder = step.instance.get(token.instance);
  step.instance.touch(holder);
  std::vector<std::string> names = std::exchange(holder.header->outputs, {});
  if (!token.node->outputs.empty()) names.clear();
  for (const Parameter& output : token.node->outputs) names.push_back(output.name);
  Variables result;
  for (const std::string& name : names) {
    if (const Value* value = variables::find(step.instance, token, name)) result.emplace(name, *value);
  }
  step.record(Event::Kind::result, token).variables = std::move(result);
}

}  // namespace sluice::engine::data
