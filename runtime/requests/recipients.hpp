// Which subscriber a message is for.
#pragma once

#include "runtime/core.hpp"

namespace sluice::runtime::recipients {

/// `token` waits for a message.
bool is_for(const persistence::Letter& letter, engine::Instance& tree, engine::Token& token);

/// The token to take a letter to, as of one commit. For a new letter, several instances are a Conflict.
std::optional<engine::Ref> find(Core& core, const persistence::Letter& letter);

/// The oldest stored letter that is for this token.
std::optional<persistence::Letter> oldest_for(Core& core, engine::Instance& tree, engine::Token& token);

}  // namespace sluice::runtime::recipients
