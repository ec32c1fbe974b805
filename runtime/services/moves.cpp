// Moving tokens by hand, and sending a request again.
#include "engine/repairs/moves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sluice/repairs.hpp>

#include "engine/jobs.hpp"
#include "engine/triggers.hpp"
#include "runtime/services/audit.hpp"

namespace sluice {
namespace {

using engine::Token;
using runtime::an_execution;
using runtime::Core;
using runtime::UnitOfWork;
using Ids = std::vector<std::string>;

std::vector<const definitions::Node*> nodes_named(const engine::Definition& definition, const Ids& ids,
                                                  std::string_view direction) {
  if (ids.empty()) throw InvalidArgument(fmt::format("name at least one activity to move {}", direction));
  std::vector<const definitions::Node*> nodes;
  for (const std::string& id : ids) {
    runtime::require_activity(definition, id);
    const definitions::Node* node = definition.process->find(id);
    if (!std::ranges::contains(nodes, node)) nodes.push_back(node);
  }
  return nodes;
}

Token& token_in(engine::Instance& tree, const Id& execution_id) {
  Token& token = an_execution.token(tree, an_execution.parse(execution_id).key, execution_id);
  if (!token.is_instance()) return token;
  throw InvalidArgument(fmt::format("{} is a process instance; name an execution in it: {}", execution_id,
                                    engine::triggers::describe_waits(tree, token)));
}

Ids move_tokens(Core& core, UnitOfWork& unit, std::vector<Token*> sources, const Ids& from, const Ids& to,
                std::string target, bool dry_run) {
  engine::Step& step = unit.step();
  Token& instance = step.instance.get(sources.front()->instance);
  const auto targets = nodes_named(*instance.definition, to, "to");
  const std::string reason = printable(fmt::format("moved to '{}'", fmt::join(to, "', '")), 1000);
  const std::string detail =
      printable(fmt::format("from '{}' to '{}'", fmt::join(from, "', '"), fmt::join(to, "', '")), 1000);
  step.record_repair(engine::Event::Kind::moved, instance, detail);
  step.is_quiet = dry_run;
  Ids warnings = engine::moves::move(step, std::move(sources), targets, reason);
  if (dry_run) return warnings;
  runtime::audit(core, unit, instance, "move", std::move(target),
                 fmt::format("{}{}{}", detail, warnings.empty() ? "" : "; ", fmt::join(warnings, "; ")));
  runtime::finish(core, unit);
  return warnings;
}

}  // namespace

Ids Repairs::move(const Id& process_instance_id, const Ids& from, const Ids& to, bool dry_run) {
  const engine::Ref ref = runtime::a_running_instance.parse(process_instance_id);
  UnitOfWork unit(core_, ref.root, {.user = user_});
  Token& instance = runtime::instance_in(unit.instance(), process_instance_id);
  std::vector<Token*> sources;
  for (const definitions::Node* node : nodes_named(*instance.definition, from, "from")) {
    const std::size_t before = sources.size();
    for (const engine::Key key : core_.reader.tokens_at(ref, node->id)) {
      if (Token& token = unit.instance().get(key); !token.is_standby()) sources.push_back(&token);
    }
    if (sources.size() > before) continue;
    throw Conflict(fmt::format("instance {} has no token at '{}'; its executions are {}", process_instance_id, node->id,
                               engine::triggers::describe_waits(unit.instance(), instance)));
  }
  return move_tokens(core_, unit, std::move(sources), from, to, "instance " + process_instance_id, dry_run);
}

Ids Repairs::move_execution(const Id& execution_id, const Ids& to, bool dry_run) {
  UnitOfWork unit(core_, an_execution.parse(execution_id).root, {.user = user_});
  Token& token = token_in(unit.instance(), execution_id);
  if (token.is_standby()) {
    throw Conflict(fmt::format("execution {} is on standby at '{}'; move the activity that it belongs to", execution_id,
                               token.node->id));
  }
  return move_tokens(core_, unit, {&token}, {token.node->id}, to, "execution " + execution_id, dry_run);
}

void Repairs::resend(const Id& execution_id) {
  UnitOfWork unit(core_, an_execution.parse(execution_id).root, {.user = user_});
  Token& token = token_in(unit.instance(), execution_id);
  engine::jobs::resend(unit.step(), token);
  runtime::audit(core_, unit, token, "resend", "execution " + execution_id, fmt::format("at '{}'", token.node->id));
  runtime::finish(core_, unit);
}

}  // namespace sluice
