#pragma once

#include <string>
#include <vector>

#include "engine/state/token.hpp"

namespace sluice::engine {

class Step;

/// A call of a handler.
struct Call {
  std::string handler;
  Variables fields;
  std::vector<Value> arguments;
};

/// All that the interpreter needs from outside.
class Host {
 public:
  struct Limits {
    int attempts;
    int step_budget;
    std::int64_t loop_limit;
  };

  virtual ~Host() = default;

  virtual Limits limits() const = 0;
  virtual Key next_key() = 0;
  /// How long to wait after failure number `failures` of a job with no retry cycle.
  virtual Duration retry_delay(int failures) = 0;
  /// Runs a handler within the step and returns its result. Throws MissingHandler or HandlerFailed.
  virtual Value call(Step& step, Token& token, const Call& call) = 0;
};

}  // namespace sluice::engine
