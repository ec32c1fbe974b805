#include <fmt/core.h>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"
#include "runtime/triggers/kinds/kinds.hpp"
#include "runtime/triggers/timetable.hpp"

namespace sluice {
namespace {

using runtime::triggers::Timetable;

/// A firing that comes up later than this was missed, as if the program had been down.
constexpr Duration patience = std::chrono::minutes(1);

struct Progress {
  /// Every firing up to this has been dealt with.
  Time done;
  /// Those up to this were not missed, but wait for an instance to end.
  Time queued;
};

std::string checkpoint_of(const Timetable& timetable, Progress progress) {
  return fmt::format("{} {} {}", timetable.fingerprint(), progress.done.time_since_epoch().count(),
                     progress.queued.time_since_epoch().count());
}

/// Nothing if the schedule is new or has been edited, since it then has missed nothing.
std::optional<Progress> progress_in(const Timetable& timetable, std::string_view checkpoint) {
  const auto words = definitions::text::split(checkpoint, ' ');
  if (words.size() != 3 || words[0] != timetable.fingerprint()) return std::nullopt;
  const auto time = [](std::string_view word) { return Time(Duration(definitions::read_integer(word).value())); };
  return Progress{time(words[1]), time(words[2])};
}

}  // namespace

ScheduledTrigger::ScheduledTrigger(const TriggerSettings& settings)
    : EventTrigger(settings),
      timetable_(std::make_shared<Timetable>(settings, "crontabentry")),
      overlap_(static_cast<Overlap>(settings.choice("overlap", {"skip", "queue", "allow"}))),
      downtime_(static_cast<Downtime>(settings.choice("downtime", {"once", "skip", "all"}))) {}

TriggerRecord ScheduledTrigger::record_at(Time scheduled) {
  TriggerRecord record{.variables = variables_at(scheduled), .label = format_time(scheduled)};
  record.variables.insert_or_assign("scheduledTime", scheduled);
  return record;
}

std::optional<TriggerRecord> ScheduledTrigger::by_hand(Variables variables, Time now) {
  variables.merge(record_at(now).variables);
  return TriggerRecord{std::move(variables)};
}

void ScheduledTrigger::simulate(const std::shared_ptr<TriggerContext>& context) {
  for (auto due = timetable_->next(context->now()); due; due = timetable_->next(*due)) {
    context->submitter().submit(record_at(*due));
  }
}

void ScheduledTrigger::listen(TriggerContext& context) {
  const Time began = context.started();
  const auto stored = progress_in(*timetable_, context.checkpoint().value_or(""));
  Time done = stored ? std::max(stored->done, context.since()) : began;
  Time queued = stored ? stored->queued : Time();
  const auto pass_over = [&](Time until) {
    context.save_checkpoint(checkpoint_of(*timetable_, {done = until, queued}));
  };
  if (!stored) pass_over(began);
  for (auto due = timetable_->next(done); due; due = timetable_->next(done)) {
    if (*due > context.now()) context.report(StartTrigger::State::running, due);
    if (!context.sleep_until(*due)) return;
    const Time missed_until = overlap_ == Overlap::queue ? began : std::max(began, context.now() - patience);
    const bool is_missed = *due > queued && *due <= missed_until;
    if (is_missed && downtime_ == Downtime::skip) {
      pass_over(missed_until);
      continue;
    }
    if (is_missed && downtime_ == Downtime::once) due = timetable_->latest(*due, missed_until);

    if (overlap_ == Overlap::allow || context.running_instances() == 0) {
      TriggerRecord record = record_at(*due);
      record.id = record.label;
      record.checkpoint = checkpoint_of(*timetable_, {*due, queued});
      context.submitter().submit(std::move(record));
      done = *due;
    } else if (overlap_ == Overlap::queue || (is_missed && downtime_ == Downtime::all)) {
      // Once it has caught up with its downtime, each firing that falls due joins the queue.
      const Time latest = timetable_->latest(*due, context.now());
      if (*due > began && latest > queued) {
        queued = latest;
        pass_over(done);
      }
      context.report(StartTrigger::State::full, due);
      context.sleep_for(Duration(100));
    } else {
      context.log(LogLevel::warning,
                  fmt::format("the firing of {} is skipped, since an earlier instance still runs", format_time(*due)));
      pass_over(*due);
    }
  }
}

TriggerKind runtime::triggers::time_kind() { return trigger_kind<ScheduledTrigger>("time"); }

}  // namespace sluice
