#pragma once

#include <sluice/trigger_settings.hpp>

#include "definitions/time/cron.hpp"

namespace sluice::runtime::triggers {

/// The times that some cron entries name together, within `startdate` and `enddate`, in `timezone`.
class Timetable {
 public:
  /// `element` is the one that holds an entry.
  Timetable(const TriggerSettings& settings, std::string_view element);

  std::optional<Time> next(Time after) const;
  /// The last one that is not after `until`, given one that is not.
  Time latest(Time known, Time until) const;
  /// Differs between timetables that are written differently.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  definitions::Zone zone_{""};
  std::vector<definitions::Cron> crons_;
  Time first_;
  Time last_ = Time::max();
  std::string fingerprint_;
};

}  // namespace sluice::runtime::triggers
