#include <fmt/core.h>

#include "engine/code.hpp"
#include "engine/data.hpp"
#include "engine/elements/elements.hpp"
#include "engine/jobs.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::elements {
namespace {

using definitions::CallActivity;
using definitions::Reach;

const Definition& callee_of(Step& step, Token& token, const CallActivity& call) {
  Callee callee{.name = evaluate_text(step, token, call.called),
                .is_id = call.is_by_id,
                .beside = call.same_deployment ? token.definition : nullptr};
  if (const std::string version = evaluate_text(step, token, call.version); !version.empty()) {
    callee.version = at_element(token.node->id, [&] { return Value::parse(Type::int32, version).get<int>(); });
  }
  try {
    return step.host.resolve(callee);
  } catch (const NotFound& missing) {
    throw StepFailed(fmt::format("at '{}': {}", token.node->id, missing.what()));
  }
}

}  // namespace

void execute(Step& step, Token& token, const CallActivity& call) {
  const Definition& definition = callee_of(step, token, call);
  Header header{evaluate_text(step, token, call.business_key), evaluate_text(step, token, call.instance_name),
                step.user};
  if (!call.business_key && call.inherits_business_key) {
    header.business_key = step.instance.get(token.instance).header->business_key;
  }
  header.calling_instance = token.instance;
  Variables transient;
  const Variables values = data::map(step, token, token.node->in, &transient);
  token.called = step.host.next_key();
  if (const std::string name = evaluate_text(step, token, call.id_variable); !name.empty()) {
    variables::set(step.instance, token, name, step.instance.id(token.called));
  }
  step.wait(token, Awaits::children);
  start_instance(step, token.called,
                 {.definition = definition,
                  .header = std::move(header),
                  .variables = values,
                  .transient = transient,
                  .caller = token.key});
}

void return_to_caller(Step& step, Token& called) {
  Token& caller = step.instance.get(called.parent);
  if (!caller.node->as<CallActivity>()->completes_async) return finish_call(step, caller);
  step.instance.touch(called);
  jobs::create(step, caller, JobKind::finish, true);
}

void finish_call(Step& step, Token& caller) {
  Token& called = step.instance.get(caller.called);
  const bool is_local = caller.node->as<CallActivity>()->out_is_local;
  Variables transient;
  variables::set_all(step.instance, caller, data::map(step, called, caller.node->out, &transient),
                     is_local ? Reach::local : Reach::visible);
  variables::set_all(step.instance, caller, transient, is_local ? Reach::transient_local : Reach::transient);
  end_instance(step, called);
  step.complete(caller);
}

}  // namespace sluice::engine::elements
