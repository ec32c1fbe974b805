#include "definitions/time/zone.hpp"

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

/// cctz opens the name as a path, so it must stay inside the folder of zones.
bool looks_like_zone(std::string_view name) {
  const auto is_letter = [](char c) { return text::upper(c) != text::lower(c); };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || text::is_digit(c) || std::string_view("/_+-").contains(c);
  };
  return name.size() <= 64 && is_letter(name.front()) && std::ranges::all_of(name, is_allowed);
}

}  // namespace

Zone::Zone(std::string_view name) {
  if (name.empty()) {
    rules_ = cctz::local_time_zone();
  } else if (!looks_like_zone(name) || !cctz::load_time_zone(std::string(name), &rules_)) {
    throw InvalidArgument(text::quote(name) + " is not a time zone: use an IANA name, such as Europe/Berlin or UTC");
  }
}

cctz::civil_second Zone::local(Time time) const {
  return rules_.lookup(std::chrono::floor<std::chrono::seconds>(time)).cs;
}

Time Zone::moment(cctz::civil_second civil) const { return rules_.lookup(civil).pre; }

Time Zone::moment(const DateTime& time) const {
  return time.offset ? time.to_time() : moment(time.civil) + std::chrono::floor<Duration>(time.fraction);
}

Time Zone::add(Time start, const Period& period, std::int64_t count) const {
  if (count == 0 || (period.months == 0 && period.days == 0)) return start + count * period.time;
  return add(DateTime{local(start), start - std::chrono::floor<std::chrono::seconds>(start)}, period, count);
}

Time Zone::add(const DateTime& start, const Period& period, std::int64_t count) const {
  if (start.offset) return add(start.to_time(), period, count);
  constexpr std::int64_t day = std::chrono::days(1) / std::chrono::seconds(1);
  const cctz::civil_second civil = add_months(start.civil, count * period.months) + count * period.days * day;
  return moment(DateTime{civil, start.fraction}) + count * period.time;
}

}  // namespace sluice::definitions
