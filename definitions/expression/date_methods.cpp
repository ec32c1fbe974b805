// The methods of Java's Date, Instant, LocalDate and LocalDateTime. Dates and instants count in UTC.
#include <array>
#include <sluice/error.hpp>

#include "definitions/expression/methods.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/time/iso8601.hpp"

namespace sluice::definitions::juel {
namespace {

using namespace std::chrono;

DateTime read(const Call& call) { return DateTime::parse(call.self().to_string()); }

Value write(Type type, const DateTime& time) {
  time.check_year();
  return Value::parse(type, type == Type::local_date ? time.format_date() : time.format_local());
}

/// The receiver, which must be a date or an instant.
Time moment(const Call& call) { return call.self().get<Time>(); }

/// The receiver, which must be a local date or date-time.
cctz::civil_second calendar_time(const Call& call) {
  const DateTime time = read(call);
  if (time.offset) throw InvalidArgument(describe(call.self()) + " has no calendar fields, as it has no time zone");
  return time.civil;
}

template <Operator Op>
Operand is(Call& call) {
  return satisfies(Op, natural_order(call.self(), call.value(0)));
}

template <class Unit, int Sign>
Operand shift(Call& call) {
  constexpr std::int64_t limit = years(DateTime::last_year + 1) / Unit(1);
  const std::int64_t count = call.integer(0);
  if (count < -limit || count > limit) throw InvalidArgument("a date cannot move by more than 10,000 years");
  if (Unit(1) < days(1) && call.self().type() == Type::local_date) {
    throw InvalidArgument(describe(call.self()) + " has no time of day; call atStartOfDay() first");
  }
  DateTime time = read(call);
  const Unit distance(Sign * count);
  if constexpr (Unit(1) >= months(1)) {
    time.civil = add_months(time.civil, months(distance).count());
  } else {
    const nanoseconds rest = time.fraction + distance % seconds(1);
    const seconds carry = floor<seconds>(rest);
    time.civil += (duration_cast<seconds>(distance) + carry).count();
    time.fraction = rest - carry;
  }
  return write(call.self().type(), time);
}

Operand epoch_milliseconds(Call& call) { return moment(call).time_since_epoch().count(); }
Operand epoch_seconds(Call& call) { return floor<seconds>(moment(call)).time_since_epoch().count(); }

Operand day_of_week(Call& call) {
  constexpr std::array names{"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"};
  return Value(names.at(static_cast<std::size_t>(cctz::get_weekday(cctz::civil_day(calendar_time(call))))));
}

Operand start_of_day(Call& call) { return write(Type::local_date_time, {cctz::civil_day(calendar_time(call))}); }

constexpr auto of_date = std::to_array<Method>({
    {"before", {1}, is<Operator::less>},
    {"isBefore", {1}, is<Operator::less>},
    {"after", {1}, is<Operator::greater>},
    {"isAfter", {1}, is<Operator::greater>},
    {"isEqual", {1}, [](Call& call) -> Operand { return std::is_eq(natural_order(call.self(), call.value(0))); }},
    {"getTime", {0}, epoch_milliseconds},
    {"toEpochMilli", {0}, epoch_milliseconds},
    {"getEpochSecond", {0}, epoch_seconds},
    {"toInstant", {0}, [](Call& call) -> Operand { return Value::parse(Type::instant, format_time(moment(call))); }},
    {"toLocalDate", {0}, [](Call& call) -> Operand { return write(Type::local_date, {calendar_time(call)}); }},
    {"atStartOfDay", {0}, start_of_day},
    {"getYear", {0}, [](Call& call) -> Operand { return static_cast<int>(calendar_time(call).year()); }},
    {"getMonthValue", {0}, [](Call& call) -> Operand { return calendar_time(call).month(); }},
    {"getDayOfMonth", {0}, [](Call& call) -> Operand { return calendar_time(call).day(); }},
    {"getDayOfYear",
     {0},
     [](Call& call) -> Operand { return cctz::get_yearday(cctz::civil_day(calendar_time(call))); }},
    {"getDayOfWeek", {0}, day_of_week},
    {"getHour", {0}, [](Call& call) -> Operand { return calendar_time(call).hour(); }},
    {"getMinute", {0}, [](Call& call) -> Operand { return calendar_time(call).minute(); }},
    {"getSecond", {0}, [](Call& call) -> Operand { return calendar_time(call).second(); }},
    {"plusYears", {1}, shift<years, 1>},
    {"plusMonths", {1}, shift<months, 1>},
    {"plusWeeks", {1}, shift<weeks, 1>},
    {"plusDays", {1}, shift<days, 1>},
    {"plusHours", {1}, shift<hours, 1>},
    {"plusMinutes", {1}, shift<minutes, 1>},
    {"plusSeconds", {1}, shift<seconds, 1>},
    {"plusMillis", {1}, shift<milliseconds, 1>},
    {"minusYears", {1}, shift<years, -1>},
    {"minusMonths", {1}, shift<months, -1>},
    {"minusWeeks", {1}, shift<weeks, -1>},
    {"minusDays", {1}, shift<days, -1>},
    {"minusHours", {1}, shift<hours, -1>},
    {"minusMinutes", {1}, shift<minutes, -1>},
    {"minusSeconds", {1}, shift<seconds, -1>},
    {"minusMillis", {1}, shift<milliseconds, -1>},
});

}  // namespace

Methods date_methods() { return of_date; }

}  // namespace sluice::definitions::juel
