// Multi-instance activities and standard loops. The body is the token that stands for the whole activity.
#pragma once

#include <string>

#include "engine/step.hpp"

namespace sluice::engine::loops {

/// How many instances one activity may have.
constexpr std::int64_t most_instances = 1'000'000;

void begin(Step& step, Token& body);
/// Starts as many more iterations as may run. Past a few thousand, a job starts the rest.
void spread(Step& step, Token& body);
void finish_iteration(Step& step, Token& iteration);
/// Cancels the iterations that still run, and completes the body.
void finish(Step& step, Token& body, const std::string& reason);
/// Removes the rows that the body keeps for itself.
void clear(Step& step, Token& body);

}  // namespace sluice::engine::loops
