// For writing a kind of start trigger. Derive from one of the four bases, and give a TriggerKind to
// `engine.start_triggers().add_kind`.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <sluice/options.hpp>
#include <sluice/submitter.hpp>
#include <sluice/trigger_settings.hpp>
#include <stop_token>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace sluice {

/// What a trigger has from one start to its stop. It is safe from any thread, and must not outlive the engine.
class TriggerContext {
 public:
  virtual ~TriggerContext() = default;

  virtual const std::string& name() const = 0;
  virtual Submitter& submitter() = 0;
  /// In a simulation nothing here is stored, and the kind must change nothing at its source or on disk.
  virtual bool is_simulation() const = 0;

  // These read a secret anew each time, and throw InvalidArgument if they cannot. Errors and logs mask what they give.

  virtual std::string secret(const std::string& name) = 0;
  /// Of text from `TriggerSettings::secret`.
  virtual std::string fill(const std::string& text) = 0;

  /// Bytes of the kind's choosing, which outlive restarts and edits and go with the trigger to another node.
  virtual std::optional<std::string> checkpoint() = 0;
  virtual void save_checkpoint(const std::string& bytes) = 0;

  // The events that it has taken, by id. A kind can look here to spare itself reading one again.

  struct Mark {
    std::string version;
    std::string note;
    /// Its record had a `problem`, so it must stay at its source.
    bool is_unread = false;
  };
  virtual std::optional<Mark> mark(const std::string& id) = 0;
  /// Those that are kept until they are forgotten.
  virtual std::unordered_map<std::string, Mark> kept_marks() = 0;
  /// Replaces the notes of marks, by id.
  virtual void amend(const std::vector<std::pair<std::string, std::string>>& notes) = 0;
  /// Events with these ids will be new again.
  virtual void forget(const std::vector<std::string>& ids) = 0;

  virtual std::int64_t running_instances() = 0;
  /// When it was installed, or resumed after a stop.
  virtual Time since() const = 0;
  /// When this run began.
  virtual Time started() const = 0;
  /// Process time.
  virtual Time now() = 0;

  /// Requested just before `Trigger::stop`.
  virtual std::stop_token stop_token() const = 0;
  /// By process time, and by real time. They return false, at once, if it is to stop.
  virtual bool sleep_until(Time time) = 0;
  virtual bool sleep_for(Duration duration) = 0;
  /// From then on, its submitter throws TriggerStopped.
  virtual void take_events_until(Time end) = 0;
  /// True once for each time that an operator has asked for a poll.
  virtual bool is_poll_asked() = 0;

  /// What lists show of it: `running`, `waiting` or `finished`. It is `running` at the start.
  virtual void report(StartTrigger::State state, std::optional<Time> next = {}) = 0;
  /// Shows it as failing until the next `report`.
  virtual void report_failure(const std::string& error, std::optional<Time> next = {}) = 0;
  virtual void log(LogLevel level, const std::string& message) = 0;
};

/// One installed trigger. Its constructor reads the settings and touches nothing, since a file is also loaded just to
/// check it. Start and stop alternate, on one thread at a time.
class Trigger {
 public:
  virtual ~Trigger() = default;

  /// Must not block. If it throws, the trigger is failing and is started again later.
  virtual void start(std::shared_ptr<TriggerContext> context) = 0;
  /// Returns once no thread of its own uses the context.
  virtual void stop() = 0;

  /// If true, one node at a time runs it; otherwise every node that has it.
  virtual bool runs_on_one_node() const { return true; }
  /// Where it is reached. Of two triggers with one address, the later is in error. What stands in {} does not count.
  virtual std::string address() const { return {}; }
  /// The event for a firing by hand. If there is none, the running trigger is asked to poll instead.
  virtual std::optional<TriggerRecord> by_hand(Variables variables, Time now);
  /// Submits what it would submit next, and returns at the latest when the context says stop. By default it is started
  /// and left to run until then.
  virtual void simulate(const std::shared_ptr<TriggerContext>& context);
};

struct TriggerKind {
  /// What `<class>` says, in any case. A dotted name that ends in the id and "Trigger" also means it.
  std::string id;
  /// The elements that it may read. In a trigger of another kind they are a warning, and not an error.
  std::vector<std::string> elements;
  std::function<std::unique_ptr<Trigger>(const TriggerSettings&)> make;
};

/// A kind whose class has a constructor from the settings.
template <class Kind>
TriggerKind trigger_kind(std::string id, std::vector<std::string> elements = {}) {
  return {std::move(id), std::move(elements),
          [](const TriggerSettings& settings) { return std::make_unique<Kind>(settings); }};
}

/// Fires only by hand, or through `StartTriggers::submitter`. Override `by_hand` to check or add variables.
class ManualTrigger : public Trigger {
 public:
  explicit ManualTrigger(const TriggerSettings& /*settings*/) {}

  void start(std::shared_ptr<TriggerContext> /*context*/) override {}
  void stop() override {}
  bool runs_on_one_node() const override { return false; }
  void simulate(const std::shared_ptr<TriggerContext>& context) override;
};

/// Has a thread of its own, on which it waits for events.
class EventTrigger : public Trigger {
 public:
  explicit EventTrigger(const TriggerSettings& /*settings*/) {}

  void start(std::shared_ptr<TriggerContext> context) override;
  void stop() override;

 protected:
  /// Submits events until the context says stop; if it returns before that, the trigger is finished. If it throws, the
  /// trigger is failing and this is called again, after a pause that doubles from a second to five minutes. Report
  /// `running` once the source works.
  virtual void listen(TriggerContext& context) = 0;

 private:
  std::thread thread_;
};

namespace runtime::triggers {
class Timetable;
}

/// Looks at its source again and again. It reads `period` or `interval`, `maxpolls`, `maxruntime`, `activeat` and
/// `timezone`. A poll that throws makes it failing, and lengthens the pause.
class PollingTrigger : public EventTrigger {
 public:
  explicit PollingTrigger(const TriggerSettings& settings, Duration default_interval = std::chrono::minutes(1));

  std::optional<TriggerRecord> by_hand(Variables variables, Time now) override;
  /// One poll.
  void simulate(const std::shared_ptr<TriggerContext>& context) override;

 protected:
  virtual void poll(TriggerContext& context) = 0;
  /// Called after the last poll before a stop, a failure or a wait for the schedule. Drop connections and whatever has
  /// been remembered in memory: another node may poll before this one does again.
  virtual void rest() {}
  /// How long this poll may wait for something that is not quite ready: the interval, but a minute if it is the last.
  Duration time_to_wait() const {
    return is_last_poll_ ? std::max<Duration>(interval_, std::chrono::minutes(1)) : interval_;
  }
  /// For a poll that has gone on past a fault. The trigger shows as failing until a poll has none, and keeps its pace.
  void report_trouble(std::string error) { trouble_ = std::move(error); }

 private:
  void listen(TriggerContext& context) final;
  void poll_until(TriggerContext& context, Time end, std::int64_t most);

  Duration interval_;
  std::int64_t max_polls_;
  Duration max_time_;
  std::shared_ptr<const runtime::triggers::Timetable> activations_;
  bool is_last_poll_ = false;
  std::string trouble_;
};

/// Fires on a schedule. It reads `crontabentry`, `timezone`, `startdate`, `enddate`, `overlap` and `downtime`, and it
/// uses the checkpoint.
class ScheduledTrigger : public EventTrigger {
 public:
  explicit ScheduledTrigger(const TriggerSettings& settings);

  std::optional<TriggerRecord> by_hand(Variables variables, Time now) override;
  /// The coming firings.
  void simulate(const std::shared_ptr<TriggerContext>& context) override;

 protected:
  /// The variables of one firing, beside `scheduledTime`. If it throws, the firing is tried again.
  virtual Variables variables_at(Time /*scheduled*/) { return {}; }

 private:
  enum class Overlap : std::uint8_t { skip, queue, allow };
  enum class Downtime : std::uint8_t { once, skip, all };

  void listen(TriggerContext& context) final;
  TriggerRecord record_at(Time scheduled);

  std::shared_ptr<const runtime::triggers::Timetable> timetable_;
  Overlap overlap_;
  Downtime downtime_;
};

}  // namespace sluice
