#include "engine/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/correlation.hpp"

namespace sluice::engine::variables {
namespace {

// Keeps a token's row within one database page's share, and what a step rewrites small.
constexpr std::size_t most_inline_each = 256;
constexpr std::size_t most_inline_together = 640;

Token* outer(Instance& instance, const Token& token) {
  return token.is_instance() ? nullptr : &instance.get(token.parent);
}

Variables* transient_of(Instance& instance, const Token& token) {
  if (instance.transient.empty()) return nullptr;
  const auto found = instance.transient.find(token.scope);
  return found != instance.transient.end() ? &found->second : nullptr;
}

const Value* find_in(const Variables* values, std::string_view name) {
  if (values == nullptr) return nullptr;
  const auto found = values->find(name);
  return found != values->end() ? &found->second : nullptr;
}

const Value* find_row(Instance& instance, const Token& token, std::string_view name) {
  return token.has_variable_rows ? instance.read_row(token.scope, std::string(name), token.stored.key != 0) : nullptr;
}

const Value* find_stored(Instance& instance, const Token& token, std::string_view name) {
  const Value* value = find_in(&token.variables, name);
  return value != nullptr ? value : find_row(instance, token, name);
}

/// Such an iteration keeps all that is written in it, or they would overwrite one another's results.
bool is_aggregated(const Token& token) {
  return token.role == Role::iteration && !token.node->loop->aggregations.empty();
}

/// The token that has, or would get, a variable.
Token& owner(Instance& instance, Token& token, std::string_view name, Reach reach) {
  if (is_local(reach)) return token;
  Token* at = &token;
  for (; !at->is_instance(); at = outer(instance, *at)) {
    if ((is_transient(reach) ? find_in(transient_of(instance, *at), name) : find_stored(instance, *at, name))) break;
    if (is_aggregated(*at) && !is_transient(reach)) break;
  }
  return *at;
}

void note_change(Instance& instance, Token& scope, std::string_view name) {
  auto& changed = instance.changed_scopes;
  if (scope.definition->process->may_watch(name) && (changed.empty() || changed.back() != &scope)) {
    changed.push_back(&scope);
  }
}

std::size_t weight(const std::string& name, const Value& value) { return name.size() + value.text().size() + 8; }

bool fits_inline(const Token& token, const std::string& name, const Value& value) {
  std::size_t total = weight(name, value);
  if (total > most_inline_each) return false;
  for (const auto& [other, its_value] : token.variables) total += other != name ? weight(other, its_value) : 0;
  return total <= most_inline_together;
}

void write_row(Instance& instance, Token& token, const std::string& name, std::optional<Value> value) {
  instance.write_row(token.scope, token.instance, name, std::move(value));
  token.has_variable_rows = true;
}

void store(Instance& instance, Token& token, const std::string& name, Value value) {
  instance.touch(token);
  if (fits_inline(token, name, value) &&
      (token.variables.contains(name) || find_row(instance, token, name) == nullptr)) {
    token.variables.insert_or_assign(name, std::move(value));
  } else {
    token.variables.erase(name);
    write_row(instance, token, name, std::move(value));
  }
}

void hint_at(Instance& instance, const Token& token, const std::string& name, const Value& value) {
  instance.changes().hints[{token.scope, name}] = {token.instance, correlation::hint(name, value)};
}

void note_output(Instance& instance, Token& writer, const std::string& name) {
  Token* at = &writer;
  while (at != nullptr && !at->node->gives_result) at = outer(instance, *at);
  if (at == nullptr) return;
  Token& holder = instance.get(writer.instance);
  if (std::ranges::contains(holder.header->outputs, name)) return;
  instance.touch(holder);
  holder.header->outputs.push_back(name);
}

}  // namespace

const Value* find(Instance& instance, Token& token, std::string_view name, Reach reach) {
  for (Token* at = &token; at != nullptr; at = is_local(reach) ? nullptr : outer(instance, *at)) {
    if (const Value* value = find_in(transient_of(instance, *at), name)) return value;
    if (is_transient(reach)) continue;
    if (const Value* value = find_stored(instance, *at, name)) return value;
  }
  return nullptr;
}

Variables all(Instance& instance, Token& token, Reach reach) {
  Variables found;
  for (Token* at = &token; at != nullptr; at = is_local(reach) ? nullptr : outer(instance, *at)) {
    if (const Variables* values = transient_of(instance, *at)) found.insert(values->begin(), values->end());
    if (is_transient(reach)) continue;
    found.insert(at->variables.begin(), at->variables.end());
    found.merge(instance.variable_rows(*at));
  }
  return found;
}

void set(Instance& instance, Token& token, const std::string& name, Value value, Reach reach) {
  check_name(name);
  Token& target = owner(instance, token, name, reach);
  note_change(instance, target, name);
  if (instance.journal != nullptr) {
    instance.journal->push_back({token.scope, is_local(reach), name, value, is_transient(reach)});
  }
  if (is_transient(reach)) {
    instance.transient[target.scope].insert_or_assign(name, std::move(value));
    return;
  }
  if (token.definition->process->has_result_step) note_output(instance, token, name);
  if (target.definition->process->takes_messages) hint_at(instance, target, name, value);
  store(instance, target, name, std::move(value));
}

void set_all(Instance& instance, Token& token, const Variables& values, Reach reach) {
  for (const auto& [name, value] : values) set(instance, token, name, value, reach);
}

void remove(Instance& instance, Token& token, std::string_view name, Reach reach) {
  Token& target = owner(instance, token, name, reach);
  note_change(instance, target, name);
  const std::string key(name);
  if (is_transient(reach)) {
    if (Variables* values = transient_of(instance, target)) values->erase(key);
    return;
  }
  if (instance.journal != nullptr) instance.journal->push_back({token.scope, is_local(reach), key, std::nullopt});
  instance.touch(target);
  if (target.variables.erase(key) == 0 && target.has_variable_rows) write_row(instance, target, key, std::nullopt);
}

void hint_at_all(Instance& instance, Token& token) {
  for (const auto& [name, value] : all(instance, token, Reach::local)) hint_at(instance, token, name, value);
}

void replay(Instance& instance, Token& token, const std::vector<VariableWrite>& writes) {
  for (const VariableWrite& write : writes) {
    Token* at = &token;
    while (at->scope != write.scope && !at->is_instance()) at = outer(instance, *at);
    const Reach reach = definitions::reach_of(write.local, write.transient);
    if (write.value) {
      set(instance, *at, write.name, *write.value, reach);
    } else {
      remove(instance, *at, write.name, reach);
    }
  }
}

void check_name(const std::string& name) {
  constexpr std::size_t longest = 255;
  if (name.empty() || name.size() > longest || !is_utf8(name)) {
    throw InvalidArgument(
        fmt::format("a variable's name must be 1 to {} bytes of UTF-8, unlike '{}'", longest, printable(name, 60)));
  }
}

std::int64_t hash_of(const Variables& values, const Variables& more) {
  std::uint64_t hash = stable_hash({});
  for (const Variables* each : {&values, &more}) {
    for (const auto& [name, value] : *each) {
      hash = stable_hash(value.text(), stable_hash(std::to_string(value.bits()), stable_hash(name, hash) + 1) + 1) + 1;
    }
  }
  return static_cast<std::int64_t>(hash >> 2U) + 1;
}

std::string names_of(const Variables& values) {
  std::string names;
  for (const auto& [name, value] : values) {
    if (names.size() > 200) return names + ", ...";
    if (!names.empty()) names += ", ";
    names += name;
  }
  return names;
}

}  // namespace sluice::engine::variables
