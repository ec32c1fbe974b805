// The stored form of tokens, variables and history. Damaged bytes are a StorageError.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/state/changes.hpp"

namespace sluice::persistence::codec {

using FindDefinition = std::function<const engine::Definition&(engine::Key)>;

std::string encode(engine::Key root, const engine::Token& token);
std::unique_ptr<engine::Token> decode_token(engine::Key root, std::string_view bytes, const FindDefinition& find);

std::string encode(engine::Key root, Time time, const std::vector<engine::Event>& events);
std::vector<engine::Event> decode_events(engine::Key root, Time time, std::string_view bytes);

std::string encode(const Value& value);
Value decode_value(std::string_view bytes);

std::string encode(const Variables& variables);
Variables decode_variables(std::string_view bytes);

}  // namespace sluice::persistence::codec
