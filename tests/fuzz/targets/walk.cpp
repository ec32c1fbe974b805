#include "targets/walk.hpp"

#include "engine/elements/elements.hpp"
#include "engine/elements/events.hpp"
#include "engine/jobs.hpp"
#include "engine/triggers.hpp"
#include "targets/checks.hpp"

namespace sluice::fuzz {
namespace {

using namespace engine;

constexpr Key root = 1;
constexpr std::size_t most_steps = 16;

/// Nothing is ever stored. The process can call itself, and a handler named "fail" raises a BPMN error.
class Nowhere final : public Host, public Source {
 public:
  explicit Nowhere(const engine::Definition& definition) : definition_(definition) {}

  Limits limits() const override { return {.attempts = 1, .step_budget = 20, .loop_limit = 60}; }
  Key next_key() override { return ++last_key_; }
  std::int64_t random() override { return 1; }
  std::string callback_url(Ref /*token*/, std::int64_t /*nonce*/) override { return {}; }
  std::string topic_of(const std::string& /*handler*/) override { return {}; }
  bool binds_topics() override { return false; }
  bool has_handler(const std::string& /*name*/) override { return false; }
  Duration retry_delay(int /*failures*/) override { return {}; }
  const engine::Definition& resolve(const Callee& callee) override {
    if (callee.name != definition_.process->key) throw NotFound("there is no such process");
    return definition_;
  }
  std::vector<Key> listening_roots(const std::string& /*signal*/, Key /*after*/, Time /*since*/,
                                   std::size_t /*most*/) override {
    return {};
  }
  Key last_listening_root(const std::string& /*signal*/) override { return 0; }
  Value call(Step& /*step*/, Token& /*token*/, const Call& call) override {
    if (call.handler == "fail") throw BpmnError("7");
    return true;
  }

  std::unique_ptr<Token> token(Ref /*ref*/) override { return nullptr; }
  Tokens children(Ref /*parent*/) override { return {}; }
  Tokens children_at(Ref /*parent*/, const std::string& /*activity*/) override { return {}; }
  Tokens some_active_children(Ref /*parent*/) override { return {}; }
  std::vector<Key> subscribers(Key /*root*/, Subscription::Type /*type*/, const std::string& /*name*/) override {
    return {};
  }
  std::optional<Value> variable_row(Ref /*scope*/, const std::string& /*name*/) override { return {}; }
  Variables variable_rows(Ref /*scope*/) override { return {}; }

 private:
  const engine::Definition& definition_;
  Key last_key_ = root;
};

bool takes_event(const Token& token) {
  return token.subscription && token.subscription->type != Subscription::Type::conditional;
}

bool can_move(const Token& token) {
  if (token.job) return token.job->topic.empty() && token.job->state != JobState::dead;
  return token.awaits == Awaits::task || token.awaits == Awaits::trigger || takes_event(token);
}

void move(Step& step, Token& token) {
  if (token.job) {
    if (jobs::claim(step, token, 1)) jobs::run(step, token);
  } else if (token.awaits == Awaits::task) {
    elements::complete_task(step, token, {{"done", true}}, {});
  } else if (token.awaits == Awaits::trigger) {
    triggers::trigger(step, token, {.received = step.now});
  } else {
    events::fire(step, token, {{"done", true}});
  }
}

void run(const engine::Definition& definition) {
  Nowhere nowhere(definition);
  Instance instance(root, nowhere, true);
  Time now = parse_time("2025-03-01");
  Step first(instance, nowhere, now);
  elements::start_instance(first, root, {definition, {}, {}, {}});
  first.drain();
  for (std::size_t count = 0; count < most_steps && instance.find(root) != nullptr; ++count) {
    auto tokens = instance.subtree(instance.root());
    std::erase_if(tokens, [](const Token* token) { return !can_move(*token); });
    if (tokens.empty()) return;
    // The size of the model picks the order, so that the fuzzer can vary it.
    Token& token = *tokens[(count + definition.process->nodes.size()) % tokens.size()];
    if (token.job) now = std::max(now, token.job->due);
    instance.transient.clear();
    Step step(instance, nowhere, now);
    move(step, token);
    step.drain();
  }
}

}  // namespace

void walk(const std::shared_ptr<const definitions::Process>& process) {
  try {
    run({1, "p:1:1", process});
  } catch (const Error& error) {
    require(dynamic_cast<const StorageError*>(&error) == nullptr, "a model cannot damage its instance", error.what());
  }
}

}  // namespace sluice::fuzz
