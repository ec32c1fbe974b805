#include "engine/code.hpp"
#include "engine/elements/elements.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::elements {

Token& start_instance(Step& step, Key key, const Start& start) {
  const definitions::Node& root = start.definition.process->root();
  Token& instance = step.instance.add(std::make_unique<Token>(Token{.key = key,
                                                                    .scope = key,
                                                                    .instance = key,
                                                                    .definition = &start.definition,
                                                                    .node = &root,
                                                                    .since = step.now,
                                                                    .header = start.header}));
  step.instance.changes().started.emplace_back(&instance, root.start);
  if (const std::string& initiator = root.start->as<definitions::StartEvent>()->initiator; !initiator.empty()) {
    variables::set(step.instance, instance, initiator, step.user.empty() ? Value() : Value(step.user));
  }
  variables::set_all(step.instance, instance, start.variables);
  variables::set_all(step.instance, instance, start.transient, definitions::Reach::transient);
  execute(step, instance, definitions::ProcessScope{});
  return instance;
}

void execute(Step& step, Token& token, const definitions::ProcessScope& /*process*/) {
  step.wait(token, Awaits::children);
  notify(step, token, token.node->listeners, "start");
  step.arrive(step.spawn(token, *token.node->start));
}

void finish_instance(Step& step, Token& instance, const std::string& end_activity) {
  notify(step, instance, instance.node->listeners, "end");
  step.instance.changes().ended.push_back({instance.key, end_activity});
  step.discard(instance);
}

}  // namespace sluice::engine::elements
