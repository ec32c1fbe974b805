#include "runtime/requests/recipients.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/correlation.hpp"
#include "engine/variables.hpp"

namespace sluice::runtime::recipients {

using engine::Key;
using engine::Token;
using persistence::Letter;

bool is_for(const Letter& letter, engine::Instance& tree, Token& token) {
  const Recipient& to = letter.to;
  const auto is_open_or = [](const std::string& wanted, const std::string& actual) {
    return wanted.empty() || wanted == actual;
  };
  return token.subscription->name == letter.name &&
         is_open_or(to.business_key, tree.get(token.instance).header->business_key) &&
         is_open_or(to.process_instance_id, tree.id(token.instance)) &&
         is_open_or(to.process_key, token.definition->process->key) &&
         std::ranges::all_of(to.correlation, [&](const auto& wanted) {
           const Value* value = engine::variables::find(tree, token, wanted.first);
           return value != nullptr && engine::correlation::are_alike(*value, wanted.second);
         });
}

std::optional<engine::Ref> find(Core& core, const Letter& letter) {
  // A stored letter has no caller to ask, and goes to the first.
  const std::size_t enough = letter.key != 0 ? 1 : 10;
  std::optional<engine::Ref> first;
  std::vector<Id> instances;
  core.database.snapshot([&](persistence::Connection& connection) {
    persistence::StateReader reader(core.database, core.catalog, &connection);
    persistence::Mailbox::each_subscriber(connection, letter, [&](Key root, const std::vector<Key>& tokens) {
      engine::Instance tree(root, reader);
      for (const Key key : tokens) {
        Token& token = tree.get(key);
        if (token.role == engine::Role::standing || !is_for(letter, tree, token)) continue;
        if (!first) first = {root, key};
        if (!std::ranges::contains(instances, tree.id(token.instance))) instances.push_back(tree.id(token.instance));
        if (instances.size() == enough) return false;
      }
      return true;
    });
  });
  if (instances.size() <= 1) return first;
  throw Conflict(fmt::format("several instances wait for this message '{}', among them {}; say which one it is for",
                             letter.name, fmt::join(instances, ", ")));
}

std::optional<Letter> oldest_for(Core& core, engine::Instance& tree, Token& token) {
  const std::string& name = token.subscription->name;
  std::vector<std::int64_t> hints;
  if (core.mailbox.may_have(name, {}, core.now())) {
    hints.push_back(0);
    for (const std::string& variable : core.variable_index.names()) {
      if (const Value* value = engine::variables::find(tree, token, variable))
        hints.push_back(engine::correlation::hint(variable, *value));
    }
  }
  return core.mailbox.first(name, tree.get(token.instance).header->business_key, hints, core.now(),
                            [&](const Letter& each) { return is_for(each, tree, token); });
}

}  // namespace sluice::runtime::recipients
