#include "runtime/ledger.hpp"

#include <fmt/core.h>

#include "runtime/core.hpp"

namespace sluice::runtime {

void Ledger::note(engine::Step& step) {
  using Kind = engine::Event::Kind;
  engine::Instance& tree = step.instance;
  ++steps_;
  for (const engine::Token* token : tree.changes().tokens) {
    if (!token->is_instance() || token->role == engine::Role::standing) continue;
    if (token->stored.key == 0) ++started_;
    if (token->gone) ++ended_;
  }
  const auto& events = tree.changes().events;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const engine::Event& event = events[i];
    if (event.kind == Kind::triggered) ++triggers_;
    if (event.kind != Kind::failed) continue;
    ++failures_;
    const bool has_died = i + 1 < events.size() && events[i + 1].kind == Kind::died;
    if (has_died) ++deaths_;
    const engine::Token* token = tree.find(event.token);
    if (token == nullptr) continue;
    const std::string& process_key = token->definition->process->key;
    core_.log({.level = has_died ? LogLevel::error : LogLevel::warning,
               .message = fmt::format("job {} at '{}' of '{}' {}: {}", tree.id(event.key), event.element, process_key,
                                      has_died ? "is a dead letter" : "failed", printable(event.detail, 2000)),
               .process_instance_id = token->role == engine::Role::standing ? "" : tree.id(event.instance),
               .job_id = tree.id(event.key),
               .process_key = process_key,
               .activity_id = event.element,
               .trace_id = step.trace.id()});
  }
}

}  // namespace sluice::runtime
