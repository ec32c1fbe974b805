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
  /// For a listener.
  std::string event;
};

/// The process that a call activity names.
struct Callee {
  /// A process key, or a definition's id.
  std::string name;
  bool is_id = false;
  /// Zero for the latest.
  std::int64_t version = 0;
  /// If set, this definition's deployment is looked in first.
  const Definition* beside = nullptr;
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
  /// Unpredictable, and not zero.
  virtual std::int64_t random() = 0;
  /// Empty if the engine has no public address.
  virtual std::string callback_url(Ref token, std::int64_t nonce) = 0;
  /// The topic whose external workers do this handler's work; empty if it is not bound to one.
  virtual std::string topic_of(const std::string& handler) = 0;
  virtual bool binds_topics() = 0;
  /// Under exactly this name.
  virtual bool has_handler(const std::string& name) = 0;
  /// How long to wait after failure number `failures` of a job with no retry cycle.
  virtual Duration retry_delay(int failures) = 0;
  /// Throws NotFound, or Conflict if it is suspended.
  virtual const Definition& resolve(const Callee& callee) = 0;
  /// The first `most` roots after `after` that have listened for a signal since `since` or before, in rising order.
  virtual std::vector<Key> listening_roots(const std::string& signal, Key after, Time since, std::size_t most) = 0;
  /// Zero if none listens.
  virtual Key last_listening_root(const std::string& signal) = 0;
  /// Runs a handler within the step and returns its result. Throws MissingHandler, BpmnError or HandlerFailed.
  virtual Value call(Step& step, Token& token, const Call& call) = 0;
};

}  // namespace sluice::engine
