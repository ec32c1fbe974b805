#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"
#include "fields.hpp"

namespace sluice::cli {

/// How many records to show: `--limit`, else a screenful for people and all of them for scripts.
std::int64_t limit_of(const Arguments& arguments);

/// How many candidates an error names.
constexpr std::int64_t most_listed = 10;

/// A page of candidates on one line, each as `describe` gives it.
template <class Record, class Describe>
std::string listed(const Page<Record>& page, Describe describe) {
  std::string text;
  for (const Record& record : page.records) text.append(text.empty() ? "" : ", ").append(describe(record));
  return page.total > std::ssize(page.records) ? text + ", ..." : text;
}

/// A command's result. Each part is added once, and comes out as text or as members of one JSON object.
class Report {
 public:
  explicit Report(const Arguments& arguments) : json_(arguments.json), limit_(limit_of(arguments)) {}

  /// A sentence for people.
  void say(std::string_view sentence);
  /// A text of many lines for people, such as a stack trace.
  void quote(std::string_view title, std::string_view text);
  /// A member for scripts.
  void set(std::string name, Json value);
  /// A sentence, and where the execution stands after it, which is the member `execution`.
  void moved(std::string_view sentence, const std::optional<Execution>& execution);
  /// Every field of one record.
  void details(const Fields& record);
  enum class LeftOut : std::uint8_t { later, earlier };
  /// As many of `records` as the limit allows, under a title such as "Waits". `total` counts those not fetched too.
  void table(std::string name, std::string_view title, std::vector<Fields> records, std::int64_t total = 0,
             LeftOut left_out = LeftOut::later);
  /// The result of a `list` command, as the members `total` and `data`.
  void list(std::string_view title, std::vector<Fields> records, std::int64_t total = 0);
  template <class Record>
  void list(std::string_view title, const Query<Record>& query, const auto&... more) {
    const Page<Record> page = query.page(0, limit_);
    list(title, rows(page.records, more...), page.total);
  }
  /// Reports on one record each, as the members `total` and `data`.
  void list(const std::vector<Report>& parts, std::int64_t total);

  void print() const;

 private:
  void begin_section();
  void say_what_is_left_out(std::int64_t count, LeftOut which = LeftOut::later);

  bool json_;
  std::int64_t limit_;
  std::string text_;
  Json object_ = Json::Object();
};

}  // namespace sluice::cli
