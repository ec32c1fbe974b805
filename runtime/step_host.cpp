#include "runtime/step_host.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "runtime/handler_call.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime {

Duration StepHost::retry_delay(int failures) {
  thread_local std::minstd_rand random(std::random_device{}());
  const RetryPolicy& retry = core_.options.retry;
  const double growth = std::min(std::pow(retry.factor, failures - 1), 1e18);
  const double full =
      std::min(static_cast<double>(retry.first_delay.count()) * growth, static_cast<double>(retry.max_delay.count()));
  return Duration(std::llround(full * (1 - (retry.jitter * std::generate_canonical<double, 24>(random)))));
}

std::int64_t StepHost::random() { return crypto::random_number(); }

const engine::Definition& StepHost::resolve(const engine::Callee& callee) {
  const engine::Definition& definition = find(callee);
  require_active(core_, definition);
  return definition;
}

const engine::Definition& StepHost::find(const engine::Callee& callee) {
  persistence::Catalog& catalog = core_.catalog;
  if (callee.is_id) return catalog.by_id(callee.name);
  if (callee.version != 0) {
    if (const auto* found = catalog.find(callee.name, callee.version)) return *found;
    throw NotFound(fmt::format("the process '{}' has no version {}", printable(callee.name, 300), callee.version));
  }
  const auto* near = callee.beside != nullptr ? catalog.find(callee.name, *callee.beside) : nullptr;
  return near != nullptr ? *near : catalog.latest(callee.name);
}

Value StepHost::call(engine::Step& step, engine::Token& token, const engine::Call& call) {
  // The handler may give a new instance's id away, and whoever uses it must wait for this step.
  if (lock_ != nullptr) lock_->share();
  return call_in_step(core_, step, token, call, stop_);
}

}  // namespace sluice::runtime
