#include "engine/elements/faults.hpp"

#include <fmt/core.h>

#include "engine/data.hpp"
#include "engine/elements/events.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::faults {
namespace {

using definitions::Fault;
using definitions::Node;

struct Catcher {
  Token* owner = nullptr;
  const Node* event = nullptr;
};

bool has_code(const Node& catcher, const Thrown& thrown) {
  const std::string& code = catcher.event_as<Fault>()->code;
  const auto& declared = catcher.process->fault_codes;
  const auto resolved = declared.find(thrown.reference.empty() ? thrown.code : thrown.reference);
  return code == thrown.code || (resolved != declared.end() && resolved->second == code);
}

/// One with the code beats one that takes any. An event sub-process does not catch what comes `from` itself, or it
/// could do so for ever.
const Node* best_of(const std::vector<const Node*>& events, const Thrown& thrown, const Node* from = nullptr) {
  const Node* any = nullptr;
  for (const Node* event : events) {
    const auto* fault = event->event_as<Fault>();
    if (fault == nullptr || fault->kind != thrown.kind || event->scope == from) continue;
    if (has_code(*event, thrown)) return event;
    if (any == nullptr && (fault->code.empty() || thrown.code.empty())) any = event;
  }
  return any;
}

Catcher find(Step& step, Token& token, const Thrown& thrown) {
  const Token* from = nullptr;
  for (Token* at = &token; at != nullptr; from = at, at = at->parent != 0 ? step.instance.find(at->parent) : nullptr) {
    if (at->gone) continue;
    const bool is_ending = at->is_instance() && !at->header->end_activity.empty();
    if (from != nullptr && !at->loop && !is_ending) {
      if (const Node* start = best_of(at->node->event_starts, thrown, from->node)) return {at, start};
    }
    if (at->role != Role::iteration && (at->visit != 0 || at->is_loop_body())) {
      if (const Node* boundary = best_of(at->node->boundaries, thrown)) return {at, boundary};
    }
  }
  return {};
}

}  // namespace

Thrown thrown_by(const BpmnError& error) {
  return {.code = printable(error.code, 255), .message = printable(error.what(), 2000)};
}

Variables as_carried(const Thrown& thrown) { return {{"code", thrown.code}, {"message", thrown.message}}; }

Thrown from_carried(const Variables& carried) {
  return {.code = carried.at("code").text(), .message = carried.at("message").text()};
}

std::string describe(const Thrown& thrown) {
  return fmt::format("BPMN error '{}'{}{}", thrown.code, thrown.message.empty() ? "" : ": ", thrown.message);
}

bool is_caught(Step& step, Token& token, const Thrown& thrown) { return find(step, token, thrown).event != nullptr; }

bool would_interrupt(Step& step, Token& token, const Thrown& thrown) {
  const Node* event = find(step, token, thrown).event;
  return event != nullptr && event->interrupts;
}

void raise(Step& step, Token& token, const Thrown& thrown) {
  const bool is_error = thrown.kind == Fault::Kind::error;
  const auto [owner, event] = find(step, token, thrown);
  if (event == nullptr) {
    if (is_error) throw StepFailed(fmt::format("at '{}': nothing catches the {}", token.node->id, describe(thrown)));
    return;
  }
  const bool leaves_instance = is_error && owner->instance != token.instance;
  Token& caught = events::catch_at(step, *owner, *event, leaves_instance ? "ERROR_EVENT " + thrown.code : "");

  const Fault& fault = *event->event_as<Fault>();
  if (!fault.code_variable.empty())
    variables::set(step.instance, caught, fault.code_variable, thrown.code, fault.variable_reach);
  if (!fault.message_variable.empty()) variables::set(step.instance, caught, fault.message_variable, thrown.message);
  if (event->in.empty()) return;
  Variables payload = thrown.payload;
  payload.insert({{"errorCode", thrown.code},
                  {"errorMessage", thrown.message},
                  {"error", Json(Json::Object{{"errorCode", thrown.code}, {"message", thrown.message}})}});
  data::receive(step, caught, *event, payload);
}

std::string code_for_exception(Instance& instance, const Token& token, std::string_view type) {
  for (const Token* at = &token; at != nullptr; at = at->parent != 0 ? instance.find(at->parent) : nullptr) {
    for (const definitions::ExceptionMapping& mapping : at->node->exception_mappings) {
      if (mapping.type.empty() || mapping.type == type) return mapping.error_code;
    }
  }
  return {};
}

}  // namespace sluice::engine::faults
