#include "engine/external_jobs.hpp"

#include "engine/data.hpp"
#include "engine/jobs.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::external_jobs {

bool lock(Step& step, Token& token, const std::string& worker, Time until) {
  Job& job = *token.job;
  const bool is_due = job.state == JobState::ready || job.due <= step.now;
  if (job.topic.empty() || !is_due || !jobs::claim(step, token, external_owner)) return false;
  job.worker = worker;
  job.due = until;
  return true;
}

Variables inputs(Step& step, Token& token) {
  if (!token.node->in.empty()) return data::map(step, token, token.node->in);
  if (token.node->as<definitions::ServiceTask>()->withholds_variables) return {};
  return variables::all(step.instance, token);
}

std::vector<VariableWrite> writes_of(Step& step, Token& token, const Variables& returned, bool is_result) {
  Variables stored = returned;
  Variables transient;
  if (is_result && !token.node->out.empty()) {
    // The sources see the worker's variables alone.
    const auto copy = step.instance.detach(token);
    Token& alone = copy->get(token.key);
    alone.header.emplace();
    alone.variables = returned;
    alone.has_variable_rows = false;
    copy->transient.clear();
    Step aside(*copy, step.host, step.now);
    stored = data::map(aside, alone, token.node->out, &transient);
  }
  std::vector<VariableWrite> writes;
  for (auto& [name, value] : stored) writes.push_back({token.scope, false, name, std::move(value)});
  for (auto& [name, value] : transient) writes.push_back({token.scope, false, name, std::move(value), true});
  return writes;
}

}  // namespace sluice::engine::external_jobs
