#include "runtime/triggers/timetable.hpp"

#include <fmt/core.h>

#include "engine/state/key.hpp"

namespace sluice::runtime::triggers {

using definitions::DateTime;

Timetable::Timetable(const TriggerSettings& settings, std::string_view element) {
  std::string written;
  const auto read = [&](std::string_view name, const std::function<void(const std::string&)>& use) {
    for (const TriggerSettings& each : settings.children(name)) {
      written += each.content() + '\n';
      try {
        use(each.content());
      } catch (const InvalidArgument& error) {
        each.error({}, error.what());
      }
    }
  };
  for (const char* single : {"timezone", "startdate", "enddate"}) settings.child(single);
  read("timezone", [&](const std::string& text) { zone_ = definitions::Zone(text); });
  read(element, [&](const std::string& text) {
    for (const definitions::Cron& cron : definitions::Cron::parse_either(text)) crons_.push_back(cron);
  });
  fingerprint_ = fmt::format("{:x}", engine::stable_hash(written));
  read("startdate", [&](const std::string& text) { first_ = zone_.moment(DateTime::parse(text)); });
  read("enddate", [&](const std::string& text) {
    const DateTime end = DateTime::parse(text);
    last_ = end.has_time ? zone_.moment(end) : zone_.add(end, {.days = 1}) - Duration(1);
  });
  if (settings.children(element).empty()) settings.error({}, fmt::format("<trigger> needs <{}>", element));
  if (!crons_.empty() && !next(Time())) settings.error(element, "this schedule never fires");
}

std::optional<Time> Timetable::next(Time after) const {
  std::optional<Time> soonest;
  for (const definitions::Cron& cron : crons_) {
    const auto time = cron.next(std::max(after, first_ - Duration(1)), zone_);
    if (time && *time <= last_ && (!soonest || *time < *soonest)) soonest = time;
  }
  return soonest;
}

Time Timetable::latest(Time known, Time until) const {
  // By halving, since a long downtime of a frequent schedule has millions.
  while (known < until) {
    const Time middle = known + (until - known) / 2;
    if (const auto later = next(middle); later && *later <= until) {
      known = *later;
    } else {
      until = middle;
    }
  }
  return known;
}

}  // namespace sluice::runtime::triggers
