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

Variables map(Step& step, Token& from, const std::vector<definitions::Mapping>& mappings) {
  Variables values;
  for (const auto& [source, expression, target] : mappings) {
    if (expression) {
      values.insert_or_assign(target, evaluate(step, from, expression));
    } else if (!source.empty()) {
      const Value* value = variables::find(step.instance, from, source);
      values.insert_or_assign(target, value != nullptr ? *value : Value());
    } else {
      Variables all = variables::all(step.instance, from);
      all.merge(values);
      values = std::move(all);
    }
  }
  return values;
}

void receive(Step& step, Token& token, const definitions::Node& catcher, const Variables& payload) {
  if (catcher.in.empty()) return variables::set_all(step.instance, token, payload);
  Variables before = std::exchange(step.instance.transient[token.scope], payload);
  Variables mapped = map(step, token, catcher.in);
  step.instance.transient[token.scope] = std::move(before);
  for (const definitions::Mapping& mapping : catcher.in) {
    if (!mapping.expression && !payload.contains(mapping.source)) mapped.erase(mapping.target);
  }
  variables::set_all(step.instance, token, mapped);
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

}  // namespace sluice::engine::data
