#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

#include "definitions/time/cron.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

struct Field {
  std::string_view name;
  int low;
  int high;
  /// Words for the values from `low` on.
  std::string_view words;
};

constexpr Field second{"second", 0, 59};
constexpr Field minute{"minute", 0, 59};
constexpr Field hour{"hour", 0, 23};
constexpr Field day{"day of the month", 1, 31};
constexpr Field month{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"};
constexpr Field weekday{"day of the week", 1, 7, "SUN MON TUE WED THU FRI SAT"};
constexpr Field unix_weekday{"day of the week", 0, 7, weekday.words};
constexpr Field year{"year", Cron::first_year, Cron::last_year};
constexpr Field days_before_last{"number after L-", 0, 30};
constexpr Field occurrence{"number after #", 1, 5};

int read_value(std::string_view token, const Field& field) {
  if (!field.words.empty()) {
    const auto words = text::split(field.words, ' ');
    const auto word = std::ranges::find(words, token);
    if (word != words.end()) return field.low + static_cast<int>(word - words.begin());
  }
  const auto number = read_integer(token);
  if (number && *number >= field.low && *number <= field.high) return static_cast<int>(*number);
  throw InvalidArgument(
      fmt::format("the {} must be from {} to {}, not {}", field.name, field.low, field.high, text::quote(token)));
}

Cron::Set only(std::string_view token, const Field& field) {
  return Cron::Set().set(static_cast<std::size_t>(read_value(token, field) - field.low));
}

/// Removes and returns what follows the first `separator`, if there is one.
std::optional<std::string_view> cut(std::string_view& token, char separator) {
  const std::size_t at = token.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view tail = token.substr(at + 1);
  token = token.substr(0, at);
  return tail;
}

/// `*`, `5`, `1-5` or `FRI-MON`, each with an optional `/step`.
void add_range(std::string_view token, const Field& field, Cron::Set& set) {
  const int size = field.high - field.low + 1;
  const auto step = cut(token, '/');
  const auto end = cut(token, '-');
  const bool all = !end && (token == "*" || (token.empty() && step));
  const int first = all ? field.low : read_value(token, field);
  const int open_end = all || step ? field.high : first;
  const int last = end ? read_value(*end, field) : open_end;
  if (last < first && field.name == year.name) throw InvalidArgument("a range of years must not run backwards");

  const int stride = step ? read_value(*step, {"step", 1, size}) : 1;
  const int span = (last - first + size) % size;
  for (int offset = 0; offset <= span; offset += stride) {
    set.set(static_cast<std::size_t>((first - field.low + offset) % size));
  }
}

Cron::Set read_list(std::string_view list, const Field& field) {
  Cron::Set set;
  for (const std::string_view token : text::split(list, ',')) add_range(token, field, set);
  return set;
}

void read_days(std::string_view token, Cron& cron) {
  cron.nearest_weekday = token.ends_with('W');
  if (cron.nearest_weekday) token.remove_suffix(1);
  if (token == "L" || token.starts_with("L-")) {
    cron.before_last_day = read_value(cut(token, '-').value_or("0"), days_before_last);
  } else {
    cron.days = cron.nearest_weekday ? only(token, day) : read_list(token, day);
  }
}

void read_weekdays(std::string_view token, Cron& cron) {
  if (token == "L") {
    cron.weekdays = only("SAT", weekday);
  } else if (token.ends_with('L')) {
    cron.occurrence = -1;
    cron.weekdays = only(token.substr(0, token.size() - 1), weekday);
  } else if (const auto number = cut(token, '#')) {
    cron.occurrence = read_value(*number, occurrence);
    cron.weekdays = only(token, weekday);
  } else {
    cron.weekdays = read_list(token, weekday);
  }
}

Cron read_fields(std::vector<std::string_view> fields) {
  if (fields.size() == 6) fields.emplace_back("*");
  if (fields.size() != 7) {
    throw InvalidArgument(
        "expected second, minute, hour, day of the month, month, day of the week and an optional "
        "year, as in '0 30 9 ? * MON-FRI'");
  }
  if ((fields[3] == "?") == (fields[5] == "?")) throw InvalidArgument("exactly one of the two day fields must be '?'");
  Cron cron{.seconds = read_list(fields[0], second),
            .minutes = read_list(fields[1], minute),
            .hours = read_list(fields[2], hour),
            .months = read_list(fields[4], month),
            .years = read_list(fields[6], year)};
  read_days(fields[3] == "?" ? "*" : fields[3], cron);
  read_weekdays(fields[5] == "?" ? "*" : fields[5], cron);
  return cron;
}

std::vector<Cron> read_either(std::vector<std::string_view> fields) {
  constexpr auto names = std::to_array<std::pair<std::string_view, std::string_view>>({{"@HOURLY", "0 * * * *"},
                                                                                       {"@DAILY", "0 0 * * *"},
                                                                                       {"@MIDNIGHT", "0 0 * * *"},
                                                                                       {"@WEEKLY", "0 0 * * 0"},
                                                                                       {"@MONTHLY", "0 0 1 * *"},
                                                                                       {"@YEARLY", "0 0 1 1 *"},
                                                                                       {"@ANNUALLY", "0 0 1 1 *"}});
  for (const auto& [name, meaning] : names) {
    if (fields.size() == 1 && fields[0] == name) fields = text::split(meaning, ' ');
  }
  if ((fields.size() == 6 || fields.size() == 7) && std::ranges::contains(fields, "?"))
    return {read_fields(std::move(fields))};
  if (fields.size() != 5) {
    throw InvalidArgument(
        "expected five fields as in '30 9 * * MON-FRI', or Quartz's six or seven with one '?', as in '0 30 9 ? * "
        "MON-FRI'");
  }
  const Cron by_day = read_fields({"0", fields[0], fields[1], fields[2], fields[3], "?"});
  Cron::Set weekdays = read_list(fields[4], unix_weekday);
  weekdays[0] = weekdays[0] || weekdays[7];
  const bool needs_both = fields[2].starts_with('*') || fields[4].starts_with('*');
  Cron by_weekday = needs_both ? by_day : read_fields({"0", fields[0], fields[1], "*", fields[3], "?"});
  by_weekday.weekdays = weekdays;
  return needs_both ? std::vector{by_weekday} : std::vector{by_day, by_weekday};
}

template <class Read>
auto read_schedule(std::string_view text, Read read) {
  std::string plain(text);
  for (char& c : plain) c = c == '\t' || c == '\n' || c == '\r' ? ' ' : text::upper(c);
  auto fields = text::split(plain, ' ');
  std::erase(fields, "");
  try {
    return read(std::move(fields));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("{} is not a cron schedule: {}", text::quote(text), error.what()));
  }
}

}  // namespace

Cron Cron::parse(std::string_view text) { return read_schedule(text, read_fields); }

std::vector<Cron> Cron::parse_either(std::string_view text) { return read_schedule(text, read_either); }

}  // namespace sluice::definitions
