#include "engine/state/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

namespace sluice::engine {
namespace {

bool holds_large_trigger(const Token& token) {
  constexpr std::size_t most_bytes = 4096;
  const auto is_large = [](const auto& variable) { return variable.second.text().size() > most_bytes; };
  return token.held && std::ranges::any_of(token.held->variables, is_large);
}

}  // namespace

Token& Instance::keep(std::unique_ptr<Token> token) {
  Token& kept = *token;
  tokens_.emplace(kept.key, std::move(token));
  if (kept.key == root_) root_token_ = &kept;
  return kept;
}

void Instance::preload(std::unique_ptr<Token> token) {
  if (!tokens_.contains(token->key)) keep(std::move(token));
}

Token* Instance::find(Key key) {
  if (const auto found = tokens_.find(key); found != tokens_.end()) return found->second.get();
  if (is_new_ || retired_.contains(key)) return nullptr;
  auto token = source_->token({root_, key});
  return token ? &keep(std::move(token)) : nullptr;
}

Token* Instance::find_with_job(Key key, Key job) {
  Token* token = find(key);
  return token != nullptr && token->job && token->job->key == job ? token : nullptr;
}

Token& Instance::get(Key key) {
  if (Token* token = find(key)) return *token;
  throw StorageError(fmt::format("the database is damaged: execution {} is missing", id(key)));
}

void Instance::adopt(Token& parent, Source::Tokens stored) {
  for (auto& token : stored) {
    const Key key = token->key;
    if (retired_.contains(key)) continue;
    preload(std::move(token));
    if (get(key).parent == parent.key) parent.children.insert(key);
  }
}

std::vector<Token*> Instance::children(Token& parent) {
  if (!parent.knows_its_children()) adopt(parent, source_->children({root_, parent.key}));
  std::vector<Token*> found;
  found.reserve(parent.children.size());
  for (const Key key : parent.children) found.push_back(&get(key));
  return found;
}

std::vector<Token*> Instance::children_at(Token& parent, const definitions::Node& node) {
  if (!parent.knows_its_children()) {
    adopt(parent, source_->children_at({root_, parent.key}, node.id));
    for (const Token* moved : changes_.tokens) {
      if (moved->node == &node && moved->parent == parent.key && !moved->gone) parent.children.insert(moved->key);
    }
  }
  std::vector<Token*> found;
  for (const Key key : parent.children) {
    if (Token& child = get(key); child.node == &node) found.push_back(&child);
  }
  return found;
}

bool Instance::any_active_child(Token& parent, const std::function<bool(const Token&)>& test) {
  const auto any_known = [&] {
    return std::ranges::any_of(parent.children, [&](Key key) { return !get(key).is_standby() && test(get(key)); });
  };
  for (const auto read : {&Source::some_active_children, &Source::children}) {
    if (any_known()) return true;
    if (parent.knows_its_children()) return false;
    adopt(parent, (source_->*read)({root_, parent.key}));
  }
  return any_known();
}

std::vector<Token*> Instance::subtree(Token& top) {
  std::vector<Token*> found{&top};
  for (std::size_t next = 0; next < found.size(); ++next) found.append_range(children(*found[next]));
  return found;
}

void Instance::link(Token& token) {
  touch(token);
  if (token.parent == 0) return;
  Token& parent = get(token.parent);
  parent.children.insert(token.key);
  if (token.role == Role::listener) parent.listeners.insert(token.key);
  ++parent.child_count;
  parent.standby_count += token.is_standby() ? 1 : 0;
  touch(parent);
}

void Instance::unlink(Token& token) {
  touch(token);
  if (token.parent == 0) return;
  Token& parent = get(token.parent);
  parent.children.erase(token.key);
  parent.listeners.erase(token.key);
  --parent.child_count;
  parent.standby_count -= token.is_standby() ? 1 : 0;
  touch(parent);
}

Token& Instance::add(std::unique_ptr<Token> token) {
  Token& added = keep(std::move(token));
  link(added);
  return added;
}

void Instance::touch(Token& token) {
  if (std::exchange(token.touched, true)) return;
  changes_.tokens.push_back(&token);
  // The root's row carries the revision, so it is part of every commit.
  touch(root());
}

void Instance::remove(Token& token) {
  unlink(token);
  token.gone = true;
  if (token.stored.key != 0) retired_.insert(token.stored.key);
  removed_.push_back(std::move(tokens_.extract(token.key).mapped()));
}

void Instance::rekey(Token& token, Key key) {
  unlink(token);
  if (token.stored.key != 0) retired_.insert(token.stored.key);
  auto entry = tokens_.extract(token.key);
  entry.key() = token.key = key;
  tokens_.insert(std::move(entry));
  link(token);
}

void Instance::move(Token& token, Token& parent, Role role) {
  unlink(token);
  token.parent = parent.key;
  token.role = role;
  link(token);
}

void Instance::subscribe(Token& token, Subscription subscription) {
  subscribers_[{subscription.type, subscription.name}].tokens.push_back(&token);
  token.subscription = std::move(subscription);
  touch(token);
}

std::vector<Token*> Instance::subscribers(Subscription::Type type, const std::string& name) {
  auto& [is_read, tokens] = subscribers_[{type, name}];
  if (!std::exchange(is_read, true) && !is_new_) {
    for (const Key key : source_->subscribers(root_, type, name)) tokens.push_back(find(key));
  }
  std::erase_if(tokens, [&](const Token* token) {
    return token == nullptr || !token->subscription || token->subscription->type != type ||
           token->subscription->name != name;
  });
  std::ranges::sort(tokens, {}, [](const Token* token) { return token->subscription->key; });
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  return tokens;
}

const Value* Instance::read_row(Key scope, const std::string& name, bool may_be_stored) {
  auto row = changes_.variable_rows.find({scope, name});
  if (row == changes_.variable_rows.end()) {
    if (!may_be_stored) return nullptr;
    row =
        changes_.variable_rows.emplace(std::pair(scope, name), VariableRow{source_->variable_row({root_, scope}, name)})
            .first;
  }
  return row->second.value ? &*row->second.value : nullptr;
}

void Instance::write_row(Key scope, Key instance, const std::string& name, std::optional<Value> value) {
  changes_.variable_rows.insert_or_assign({scope, name}, VariableRow{std::move(value), instance, true});
}

Variables Instance::variable_rows(const Token& scope) {
  if (!scope.has_variable_rows) return {};
  Variables found = scope.stored.key != 0 ? source_->variable_rows({root_, scope.scope}) : Variables();
  const auto& rows = changes_.variable_rows;
  for (auto row = rows.lower_bound({scope.scope, ""}); row != rows.end() && row->first.first == scope.scope; ++row) {
    if (row->second.value) {
      found.insert_or_assign(row->first.second, *row->second.value);
    } else {
      found.erase(row->first.second);
    }
  }
  return found;
}

bool Instance::looks_for_mail(const Token& token) {
  const auto& awaited = token.subscription;
  if (!awaited || awaited->type != Subscription::Type::message || token.role == Role::standing) return false;
  return awaited != token.stored.subscription || token.was_migrated() || get(token.instance).header->is_edited;
}

bool Instance::committed() {
  constexpr std::size_t most_tokens = 64;
  const bool is_running = tokens_.contains(root_);
  bool is_large = tokens_.size() > most_tokens;
  for (Token* token : changes_.tokens) {
    if (token->gone) continue;
    token->touched = false;
    if (token->job) token->job->immediate = false;
    if (token->header) token->header->is_edited = false;
    token->mark_stored();
    is_large |= holds_large_trigger(*token);
  }
  is_new_ = false;
  changes_ = {};
  removed_.clear();
  retired_.clear();
  subscribers_.clear();
  changed_scopes.clear();
  transient.clear();
  if (!is_running || is_large) {
    tokens_ = decltype(tokens_)();
    root_token_ = nullptr;
  }
  return is_running;
}

std::unique_ptr<Instance> Instance::detach(const Token& token) {
  auto copy = std::make_unique<Instance>(root_, *source_);
  const auto add_copy = [&](const Token& each, Variables variables) {
    copy->keep(std::make_unique<Token>(Token{.key = each.key,
                                             .scope = each.scope,
                                             .parent = each.parent,
                                             .instance = each.instance,
                                             .definition = each.definition,
                                             .node = each.node,
                                             .role = each.role,
                                             .nonce = each.nonce,
                                             .variables = std::move(variables),
                                             .has_variable_rows = each.has_variable_rows,
                                             .header = each.header,
                                             .task = each.task,
                                             .stored = {.key = each.key}}));
  };
  // These may be gone by the time the copy needs them. The callers in between matter only if the handler throws.
  for (const Token* each = &token;; each = &get(each->parent)) {
    add_copy(*each, each->variables);
    if (each->is_instance()) break;
  }
  if (token.instance != root_) add_copy(root(), {});
  if (token.job && token.job->immediate) copy->transient = transient;
  return copy;
}

}  // namespace sluice::engine
