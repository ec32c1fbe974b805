#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "terminal.hpp"

namespace sluice::cli {
namespace {

constexpr std::int64_t screenful = 50;
constexpr std::size_t max_cell = 60;
/// The last column pushes no other aside.
constexpr std::size_t max_last_cell = 400;

std::string as_text(const Json& value) {
  if (value.is_null()) return "-";
  return value.kind() == Json::Kind::string ? value.text() : value.dump();
}

std::string shortened(const std::string& text, std::size_t limit) {
  return text.size() <= limit ? text : printable(text, limit) + "...";
}

/// A column is left out if it is empty in every row.
std::string as_table(const std::vector<Fields>& records) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < records.front().size(); ++i) {
    const bool used = std::ranges::any_of(records, [i](const Fields& record) { return !record[i].value.is_null(); });
    if (used && !records.front()[i].heading.empty()) columns.push_back(i);
  }
  std::vector<std::vector<std::string>> lines(records.size() + 1);
  for (const std::size_t column : columns) {
    const std::size_t limit = column == columns.back() ? max_last_cell : max_cell;
    lines.front().emplace_back(records.front()[column].heading);
    for (std::size_t row = 0; row < records.size(); ++row) {
      lines[row + 1].push_back(shortened(as_text(records[row][column].value), limit));
    }
  }
  return aligned(std::move(lines));
}

}  // namespace

std::int64_t limit_of(const Arguments& arguments) {
  const std::int64_t limit = arguments.limit.value_or(arguments.json ? 0 : screenful);
  return limit == 0 ? std::numeric_limits<std::int64_t>::max() : limit;
}

void Report::say(std::string_view sentence) { text_ += escaped(sentence) + '\n'; }

void Report::quote(std::string_view title, std::string_view text) {
  begin_section();
  say(fmt::format("{}:", title));
  for (const auto part : text | std::views::split('\n')) {
    std::string line(std::from_range, part);
    std::erase(line, '\r');
    std::ranges::replace(line, '\t', ' ');
    say("  " + line);
  }
}

void Report::set(std::string name, Json value) { object_.set(std::move(name), std::move(value)); }

void Report::moved(std::string_view sentence, const std::optional<Execution>& execution) {
  set("execution", execution ? to_json(fields(*execution)) : Json());
  say(execution ? fmt::format("{} It now waits at {} as execution {}.", sentence, execution->activity_id, execution->id)
                : fmt::format("{} The execution has ended.", sentence));
}

void Report::details(const Fields& record) {
  std::vector<std::vector<std::string>> lines;
  for (const Field& field : record) {
    if (field.name.empty()) continue;
    set(std::string(field.name), field.value);
    if (!field.value.is_null()) lines.push_back({std::string(field.name), as_text(field.value)});
  }
  begin_section();
  text_ += aligned(std::move(lines));
}

void Report::table(std::string name, std::string_view title, std::vector<Fields> records, std::int64_t total,
                   LeftOut left_out) {
  total = std::max<std::int64_t>(total, std::ssize(records));
  if (std::ssize(records) > limit_) records.resize(limit_);
  if (json_) {
    set(std::move(name), to_json(records));
    return;
  }
  begin_section();
  say(fmt::format("{}: {}", title, total == 0 ? "none" : std::to_string(total)));
  if (!records.empty()) text_ += as_table(records);
  say_what_is_left_out(total - std::ssize(records), left_out);
}

void Report::list(std::string_view title, std::vector<Fields> records, std::int64_t total) {
  set("total", std::max<std::int64_t>(total, std::ssize(records)));
  table("data", title, std::move(records), total);
}

void Report::list(const std::vector<Report>& parts, std::int64_t total) {
  Json::Array data;
  for (const Report& part : parts) {
    data.push_back(part.object_);
    begin_section();
    text_ += part.text_;
  }
  set("total", total);
  set("data", std::move(data));
  say_what_is_left_out(total - std::ssize(parts));
}

void Report::print() const { fmt::print("{}", json_ ? object_.dump(true) + '\n' : text_); }

void Report::begin_section() {
  if (!text_.empty()) text_ += '\n';
}

void Report::say_what_is_left_out(std::int64_t count, LeftOut which) {
  if (count > 0)
    say(fmt::format("... and {} {}; --limit 0 shows all", count, which == LeftOut::later ? "more" : "earlier"));
}

}  // namespace sluice::cli
