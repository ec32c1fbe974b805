#include "runtime/handler_call.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include "engine/callbacks.hpp"
#include "engine/code.hpp"
#include "engine/elements/elements.hpp"
#include "engine/elements/faults.hpp"
#include "engine/variables.hpp"
#include "runtime/jobs/crash_guard.hpp"
#include "runtime/services/task_fields.hpp"
#include "runtime/step_host.hpp"

namespace sluice::runtime {
namespace {

using engine::Step;
using engine::Token;
using Entry = HandlerRegistry::Entry;

/// Of the exception being handled, without its namespace.
std::string exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return {};
  const std::unique_ptr<char, void (*)(void*)> full(abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr),
                                                    std::free);
  const std::string name = full ? full.get() : "";
  return name.substr(name.rfind(':') + 1);
}

class TokenTask : public Task {
 protected:
  /// For what may read the database. If that fails, it is not the handler that has.
  template <class Access>
  decltype(auto) stored(Access access) const {
    try {
      return access();
    } catch (const StorageError&) {
      storage_failure_ = std::current_exception();
      throw;
    }
  }

 public:
  TokenTask(Step& step, Token& token, const engine::Call& call) : step_(step), token_(token), call_(call) {}

  Id execution_id() const override { return step_.instance.id(token_.key); }
  Id process_instance_id() const override { return step_.instance.id(token_.instance); }
  const std::string& process_key() const override { return token_.definition->process->key; }
  const std::string& business_key() const override {
    return stored([&] { return &step_.instance.get(token_.instance); })->header->business_key;
  }
  const std::string& activity_id() const override { return token_.node->id; }
  std::string callback_url() override {
    return stored([&] { return engine::callbacks::url(step_, token_); });
  }
  const Trace& trace() const override { return step_.trace; }

  std::optional<Value> find(std::string_view variable) override {
    const Value* value = stored([&] { return engine::variables::find(step_.instance, token_, variable); });
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  Variables variables() override {
    return stored([&] { return engine::variables::all(step_.instance, token_); });
  }
  void set(const std::string& variable, Value value) override {
    stored([&] { engine::variables::set(step_.instance, token_, variable, std::move(value)); });
  }
  void set_local(const std::string& variable, Value value) override {
    stored(
        [&] { engine::variables::set(step_.instance, token_, variable, std::move(value), definitions::Reach::local); });
  }
  void set_transient(const std::string& variable, Value value) override {
    stored([&] {
      engine::variables::set(step_.instance, token_, variable, std::move(value), definitions::Reach::transient);
    });
  }

  const Variables& fields() const override { return call_.fields; }
  std::vector<FieldPart> field_parts(std::string_view name) override {
    const definitions::Code* code = engine::built_in_of(token_, call_.handler);
    if (code == nullptr) return {};
    return stored([&] { return engine::field_parts(step_, token_, *code, name); });
  }
  const std::vector<Value>& arguments() const override { return call_.arguments; }
  void set_result(Value value) override { result_ = std::move(value); }

  const std::string& event() const override { return call_.event; }
  std::optional<UserTask> user_task() const override {
    return token_.task ? std::optional(to_record(step_.instance, token_)) : std::nullopt;
  }
  void update_user_task(const TaskUpdate& update) override {
    if (!token_.task) throw InvalidArgument(fmt::format("'{}' is not an open user task", token_.node->id));
    apply(update, *token_.task);
  }

  Value run(const Entry& entry) {
    try {
      entry.handler(*this);
    } catch (const ReentrantCall&) {
      throw;
    } catch (const BpmnError&) {
      throw;
    } catch (const PermanentFailure& failure) {
      std::throw_with_nested(PermanentFailure(describe(failure.what())));
    } catch (const RetryLater& failure) {
      std::throw_with_nested(RetryLater(describe(failure.what()), failure.delay));
    } catch (...) {
      if (storage_failure_) std::rethrow_exception(storage_failure_);
      const std::string message = message_of(std::current_exception());
      const std::string code = engine::faults::code_for_exception(step_.instance, token_, exception_type());
      if (!code.empty() && !stop_token().stop_requested()) throw BpmnError(code, message);
      std::throw_with_nested(HandlerFailed(describe(message)));
    }
    return std::move(result_);
  }

 protected:
  virtual std::string describe(const std::string& error) const = 0;

  Step& step_;
  Token& token_;
  const engine::Call& call_;

 private:
  Value result_;
  mutable std::exception_ptr storage_failure_;
};

class StepTask final : public TokenTask {
 public:
  StepTask(Step& step, Token& token, const engine::Call& call, Watchdog& watchdog, Duration timeout,
           const std::stop_token& outer)
      : TokenTask(step, token, call), outer_(outer), watchdog_(watchdog), deadline_(Watchdog::Clock::now() + timeout) {}

  std::string idempotency_key() const override {
    if (key_.empty()) key_ = stored([&] { return step_.next_idempotency_key(token_); });
    return key_;
  }
  int attempt() const override { return 1; }

  // Most synchronous handlers never ask, and are spared the watchdog.
  std::stop_token stop_token() override {
    if (!watch_) {
      stop_ = std::stop_source();
      const auto pass_on = [stop = stop_] { stop.request_stop(); };
      watch_.emplace(watchdog_, deadline_, pass_on);
      chained_.emplace(outer_, pass_on);
    }
    return stop_.get_token();
  }

 private:
  std::string describe(const std::string& error) const override {
    return fmt::format("handler '{}' failed at '{}': {}", call_.handler, token_.node->id, error);
  }

  const std::stop_token& outer_;
  Watchdog& watchdog_;
  Watchdog::Clock::time_point deadline_;
  mutable std::string key_;
  std::stop_source stop_{std::nostopstate};
  std::optional<Watchdog::Watch> watch_;
  std::optional<std::stop_callback<std::function<void()>>> chained_;
};

class JobTask final : public TokenTask {
 public:
  JobTask(Step& step, Token& token, const engine::Call& call, Claim& claim)
      : TokenTask(step, token, call), claim_(claim) {}

  std::string idempotency_key() const override {
    return stored([&] { return step_.name_of(claim_.job.key, claim_.job.created); });
  }
  int attempt() const override { return claim_.job.claims; }
  std::stop_token stop_token() override { return claim_.stop.get_token(); }

 private:
  // The job says where it failed.
  std::string describe(const std::string& error) const override { return error; }

  Claim& claim_;
};

/// Asked when the call is made, since the program that made the job may have had other handlers.
bool is_replaced(const Core& core, const std::string& handler, const Token& token) {
  return engine::built_in_of(token, handler) != nullptr && core.handlers.find(token.node->id) != nullptr;
}

const Entry& entry_for(Core& core, const std::string& handler, const Token& token) {
  if (const Entry* entry = core.handlers.find(handler)) return *entry;
  if (engine::built_in_of(token, handler) != nullptr) {
    throw MissingHandler(fmt::format("'{}' is an HTTP or mail task, which this program does not run; go through "
                                     "`sluice serve`, or call sluice::enable_outbound_tasks",
                                     token.node->id),
                         handler);
  }
  throw MissingHandler(fmt::format("'{}' needs the handler '{}', which this program does not have; add it with "
                                   "Handlers::add, or as [handlers.\"{}\"] in the server's configuration",
                                   token.node->id, handler, handler),
                       handler);
}

Duration timeout_of(const Core& core, const Entry& entry) {
  return entry.options.timeout.value_or(core.options.executor.handler_timeout);
}

}  // namespace

Value call_in_step(Core& core, Step& step, Token& token, const engine::Call& call, const std::stop_token& stop) {
  if (is_replaced(core, call.handler, token)) {
    return call_in_step(core, step, token, engine::elements::call_of(step, token, token.node->id), stop);
  }
  const Entry& entry = entry_for(core, call.handler, token);
  CrashGuard::before_handler(core);
  return StepTask(step, token, call, core.watchdog, timeout_of(core, entry), stop).run(entry);
}

CallOutcome call_for_job(Core& core, Claim& claim, std::function<void(const std::string&)> on_timeout) {
  CallOutcome outcome;
  const auto view = std::move(claim.view);
  view->journal = &outcome.writes;
  StepHost host(core, claim.stop.get_token());
  Step step(*view, host, core.now());
  step.trace = claim.job.trace;
  Token& token = view->get(claim.ref.token);
  const std::string& handler = is_replaced(core, claim.job.handler, token) ? token.node->id : claim.job.handler;
  const Entry& entry = entry_for(core, handler, token);
  const engine::Call call = engine::elements::call_of(step, token, handler);

  const Duration timeout = timeout_of(core, entry);
  const auto too_late = [timeout] { return fmt::format("the handler timed out after {} ms", timeout.count()); };
  const Watchdog::Watch watch(core.watchdog, Watchdog::Clock::now() + timeout,
                              [too_late, on_timeout = std::move(on_timeout)] { on_timeout(too_late()); });
  try {
    outcome.result = JobTask(step, token, call, claim).run(entry);
  } catch (const BpmnError& error) {
    outcome.error = error;
  } catch (...) {
    if (claim.interruption == Interruption::timeout) throw HandlerFailed(too_late());
    throw;
  }
  return outcome;
}

std::string message_of(const std::exception_ptr& error) {
  const auto or_else = [](const char* text) -> std::string {
    return text != nullptr && *text != '\0' ? text : "an exception with no message";
  };
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return or_else(exception.what());
  } catch (const std::string& text) {
    return or_else(text.c_str());
  } catch (const char* text) {
    return or_else(text);
  } catch (...) {
    return "something that is not an exception was thrown";
  }
}

}  // namespace sluice::runtime
