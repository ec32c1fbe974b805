// What an external worker gets of a job, and what becomes of its answer.
#pragma once

#include <string>

#include "engine/step.hpp"

namespace sluice::engine::external_jobs {

/// False if the job cannot be had now.
bool lock(Step& step, Token& token, const std::string& worker, Time until);
/// What the task's in-parameters give, or else all that it sees.
Variables inputs(Step& step, Token& token);
/// The writes that a worker's variables become. `is_result` applies the task's out-parameters.
std::vector<VariableWrite> writes_of(Step& step, Token& token, const Variables& returned, bool is_result);

}  // namespace sluice::engine::external_jobs
