#pragma once

#include <stop_token>

#include "engine/host.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {

/// What the interpreter gets from an engine during one step.
class StepHost final : public engine::Host {
 public:
  /// `stop` is that of the job that the step belongs to, if any. It reaches the step's synchronous handlers.
  /// `lock` is the instance's, unless it is a detached copy.
  StepHost(Core& core, std::stop_token stop, persistence::Locks::Guard* lock = nullptr)
      : core_(core), stop_(std::move(stop)), lock_(lock) {}

  Limits limits() const override {
    return {core_.options.retry.attempts, core_.options.step_budget, core_.options.loop_limit};
  }
  engine::Key next_key() override { return core_.keys.next(); }
  std::int64_t random() override;
  std::string callback_url(engine::Ref token, std::int64_t nonce) override { return core_.tickets.url({token, nonce}); }
  std::string topic_of(const std::string& handler) override { return core_.handlers.topic_of(handler); }
  bool binds_topics() override { return core_.handlers.has_topics(); }
  bool has_handler(const std::string& name) override { return core_.handlers.has(name); }
  Duration retry_delay(int failures) override;
  const engine::Definition& resolve(const engine::Callee& callee) override;
  std::vector<engine::Key> listening_roots(const std::string& signal, engine::Key after, Time since,
                                           std::size_t most) override {
    return core_.reader.listening_roots(signal, after, since, most);
  }
  engine::Key last_listening_root(const std::string& signal) override {
    return core_.reader.last_listening_root(signal);
  }
  Value call(engine::Step& step, engine::Token& token, const engine::Call& call) override;

 private:
  const engine::Definition& find(const engine::Callee& callee);

  Core& core_;
  std::stop_token stop_;
  persistence::Locks::Guard* lock_;
};

}  // namespace sluice::runtime
