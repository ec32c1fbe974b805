#pragma once

#include <atomic>

#include "runtime/triggers/haul.hpp"
#include "runtime/triggers/results.hpp"

namespace sluice::runtime::triggers {

/// The submitter that takes events for real.
class Intake final : public Submitter {
 public:
  enum class IfFull : std::uint8_t { wait, refuse, go_on };
  Intake(Source source, ResultCallbacks& callbacks, IfFull if_full, std::stop_token stop = {})
      : source_(std::move(source)), callbacks_(callbacks), if_full_(if_full), stop_(std::move(stop)) {}

  using Submitter::submit;
  std::vector<StartRequest> submit_all(std::vector<TriggerRecord> records) override;
  StartRequest submit_and_wait(TriggerRecord record, Duration timeout, std::stop_token stop) override;
  StartRequest submit(TriggerRecord record, Callback done) override;
  StartRequest status(const Id& request_id) override { return request(source_.core, request_id); }
  std::int64_t room() override;
  std::int64_t await_room() override;

  /// Of a request that is set aside.
  void retry(engine::Key request, const TriggerRecord& record);
  /// It takes no event from this time on.
  const std::shared_ptr<std::atomic<Time>> end = std::make_shared<std::atomic<Time>>(Time::max());
  /// True if it was at its cap when it last looked.
  bool was_full() const { return was_full_; }

 private:
  /// Takes at least one.
  std::vector<Haul::Taken> take_some(std::span<const TriggerRecord> records, engine::Key retried = 0);
  void require_open() const;

  Source source_;
  ResultCallbacks& callbacks_;
  IfFull if_full_;
  std::stop_token stop_;
  std::atomic<bool> was_full_ = false;
};

}  // namespace sluice::runtime::triggers
