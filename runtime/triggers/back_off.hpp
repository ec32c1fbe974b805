#pragma once

#include <algorithm>
#include <sluice/trigger_kind.hpp>

namespace sluice::runtime::triggers {

/// The pauses between attempts at a source that fails.
class BackOff {
 public:
  explicit BackOff(Duration at_least_up_to = {})
      : longest_(std::max<Duration>(at_least_up_to, std::chrono::minutes(5))) {}

  /// Call it in a catch block. It reports the failure and returns the pause.
  Duration after_failure(TriggerContext& context) {
    pause_ = std::clamp<Duration>(pause_ * 2, first, longest_);
    std::string cause = "it threw something that is no exception";
    try {
      throw;
    } catch (const TriggerStopped&) {
      // Its stop is on its way.
      return first;
    } catch (const std::exception& error) {
      cause = error.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): `cause` says so
    }
    if (!context.stop_token().stop_requested()) context.report_failure(cause, context.now() + pause_);
    return pause_;
  }
  void reset() { pause_ = {}; }

 private:
  static constexpr Duration first = std::chrono::seconds(1);

  Duration longest_;
  Duration pause_{};
};

}  // namespace sluice::runtime::triggers
