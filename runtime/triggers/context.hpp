#pragma once

#include "persistence/trigger_store.hpp"
#include "runtime/secrets/filler.hpp"
#include "runtime/triggers/haul.hpp"

namespace sluice::runtime::triggers {

/// One run of a trigger, or one simulation.
class Context final : public TriggerContext {
 public:
  using Status = persistence::TriggerRow::Status;
  struct Setup {
    Source source;
    Secrets secrets;
    Time since;
    bool is_simulation = false;
    std::stop_source stop;
    std::shared_ptr<Submitter> submitter;
    /// Called when the status has changed.
    std::function<void(const Status&)> on_change;
    std::shared_ptr<std::atomic<Time>> end = std::make_shared<std::atomic<Time>>(Time::max());
  };
  explicit Context(Setup setup) : setup_(std::move(setup)), core_(setup_.source.core), started_(core_.now()) {}

  const std::string& name() const override { return setup_.source.definition->name; }
  Submitter& submitter() override { return *setup_.submitter; }
  bool is_simulation() const override { return setup_.is_simulation; }
  std::string secret(const std::string& name) override;
  std::string fill(const std::string& text) override;

  std::optional<std::string> checkpoint() override;
  void save_checkpoint(const std::string& bytes) override;
  std::optional<Mark> mark(const std::string& id) override;
  std::unordered_map<std::string, Mark> kept_marks() override;
  void amend(const std::vector<std::pair<std::string, std::string>>& notes) override;
  void forget(const std::vector<std::string>& ids) override;

  std::int64_t running_instances() override;
  Time since() const override { return setup_.since; }
  Time started() const override { return started_; }
  Time now() override { return core_.now(); }
  std::stop_token stop_token() const override { return setup_.stop.get_token(); }
  bool sleep_until(Time time) override;
  bool sleep_for(Duration duration) override;
  void take_events_until(Time end) override { *setup_.end = end; }
  bool is_poll_asked() override { return is_poll_asked_.exchange(false); }

  void report(StartTrigger::State state, std::optional<Time> next) override;
  void report_failure(const std::string& error, std::optional<Time> next) override;
  void log(LogLevel level, const std::string& message) override;

  void ask_for_poll() { is_poll_asked_ = true; }
  Status status();
  /// Without the secrets that it has given out.
  std::string masked(const std::string& text);

 private:
  std::string given_out(const Parts& parts);
  /// In commits that hold up nobody for long. A simulation writes nothing.
  void write_each(std::size_t count, const std::function<void(persistence::Connection&, std::size_t)>& write);

  Setup setup_;
  Core& core_;
  Time started_;
  std::atomic<bool> is_poll_asked_ = false;
  std::mutex mutex_;
  Status status_;
  /// For each text that has been filled, what masks its latest secrets.
  std::map<std::string, Redactor> redactors_;
};

}  // namespace sluice::runtime::triggers
