// Variables as a token sees them: its own, then its ancestors' up to its process instance.
#pragma once

#include "engine/state/instance.hpp"

namespace sluice::engine::variables {

using definitions::Reach;

/// Valid until the next write or the end of the step. A transient variable hides a stored one.
const Value* find(Instance& instance, Token& token, std::string_view name, Reach reach = Reach::visible);
Variables all(Instance& instance, Token& token, Reach reach = Reach::visible);

/// Unless it is local, this updates the nearest variable of that name, or creates it on the process instance.
void set(Instance& instance, Token& token, const std::string& name, Value value, Reach reach = Reach::visible);
void set_all(Instance& instance, Token& token, const Variables& values, Reach reach = Reach::visible);
void remove(Instance& instance, Token& token, std::string_view name, Reach reach = Reach::visible);

/// Lets messages find the instance by the token's own variables, as `set` does in a process that takes messages.
void hint_at_all(Instance& instance, Token& token);

/// Repeats writes that were made on a detached copy of `token`.
void replay(Instance& instance, Token& token, const std::vector<VariableWrite>& writes);

/// Throws InvalidArgument unless it is 1 to 255 bytes of UTF-8.
void check_name(const std::string& name);

/// Above zero, and the same in every build.
std::int64_t hash_of(const Variables& values, const Variables& more);

/// "a, b, c", cut short if there are many.
std::string names_of(const Variables& values);

}  // namespace sluice::engine::variables
