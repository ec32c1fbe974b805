#pragma once

#include <functional>
#include <map>
#include <memory>
#include <sluice/finding.hpp>

#include "persistence/catalog.hpp"

namespace sluice::persistence {

using Findings = std::function<void(const Finding&)>;

/// Reads all running instances as of one commit. It takes no lock, and changes nothing.
void check_database(Database& database, Catalog& catalog, const Findings& report);

/// All the tokens of one root.
struct TokenTree {
  engine::Key root = 0;
  std::map<engine::Key, std::unique_ptr<engine::Token>> tokens;

  const engine::Token* find(engine::Key key) const {
    const auto found = tokens.find(key);
    return found != tokens.end() ? found->second.get() : nullptr;
  }
  Finding about(const engine::Token& token, std::string kind, std::string message) const {
    return {std::move(kind), engine::Ref{root, token.instance}.id(), engine::Ref{root, token.key}.id(),
            token.is_instance() && token.role != engine::Role::standing ? "" : token.node->id, std::move(message)};
  }
};

/// What is wrong among the tokens themselves.
void check_tokens(const TokenTree& tree, const Findings& report);

}  // namespace sluice::persistence
