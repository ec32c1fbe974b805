#include "definitions/expression/regex.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <sluice/error.hpp>
#include <sluice/value.hpp>
#include <vector>

#include "definitions/values/json_limits.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel::regex {
namespace {

/// Walks over the matches in a subject.
class Matcher {
 public:
  Matcher(std::string_view subject, const std::string& pattern) : subject_(subject), regex_(pattern, RE2::Quiet) {
    if (!regex_.ok()) {
      throw InvalidArgument(fmt::format("{} is not a regular expression in RE2's syntax: {}", text::quote(pattern),
                                        printable(regex_.error(), 100)));
    }
    groups_.resize(static_cast<std::size_t>(std::min(regex_.NumberOfCapturingGroups(), 9)) + 1);
  }

  bool matches_whole() const { return RE2::FullMatch(subject_, regex_); }

  bool next() {
    while (from_ <= subject_.size() && regex_.Match(subject_, from_, subject_.size(), RE2::UNANCHORED, groups_.data(),
                                                    static_cast<int>(groups_.size()))) {
      from_ = end() + (group(0).empty() ? 1 : 0);
      // RE2 works on bytes, so it also finds empty matches inside a character.
      if (start() == subject_.size() || text::character_size(subject_.substr(start())) != 0) return true;
    }
    return false;
  }

  std::size_t start() const { return static_cast<std::size_t>(groups_.front().data() - subject_.data()); }
  std::size_t end() const { return start() + groups_.front().size(); }

  std::string_view group(std::size_t number) const {
    if (number >= groups_.size()) throw InvalidArgument(fmt::format("the regular expression has no group {}", number));
    return {groups_[number].data(), groups_[number].size()};
  }

 private:
  std::string_view subject_;
  RE2 regex_;
  std::vector<re2::StringPiece> groups_;
  std::size_t from_ = 0;
};

void append_replacement(std::string& result, std::string_view replacement, const Matcher& matcher) {
  for (; !replacement.empty(); replacement.remove_prefix(1)) {
    const bool is_group = text::take(replacement, '$');
    if (!is_group) text::take(replacement, '\\');
    if (replacement.empty() || (is_group && !text::is_digit(replacement.front()))) {
      throw InvalidArgument("in a replacement, a digit must follow $ and a character must follow a backslash");
    }
    text::append(result, is_group ? matcher.group(static_cast<std::size_t>(replacement.front() - '0'))
                                  : replacement.substr(0, 1));
  }
}

}  // namespace

bool matches(std::string_view subject, const std::string& pattern) { return Matcher(subject, pattern).matches_whole(); }

Json::Array split(std::string_view subject, const std::string& pattern, std::int64_t limit) {
  Matcher matcher(subject, pattern);
  Json::Array pieces;
  std::size_t done = 0;
  while ((limit <= 0 || std::ssize(pieces) + 1 < limit) && matcher.next()) {
    if (matcher.end() == 0) continue;
    pieces.emplace_back(subject.substr(done, matcher.start() - done));
    check_json_values(pieces.size());
    done = matcher.end();
  }
  pieces.emplace_back(subject.substr(done));
  while (limit == 0 && done > 0 && !pieces.empty() && pieces.back().text().empty()) pieces.pop_back();
  return pieces;
}

std::string replace(std::string_view subject, const std::string& pattern, std::string_view replacement, bool all) {
  Matcher matcher(subject, pattern);
  std::string result;
  std::size_t done = 0;
  for (bool wanted = true; wanted && matcher.next(); wanted = all) {
    text::append(result, subject.substr(done, matcher.start() - done));
    append_replacement(result, replacement, matcher);
    done = matcher.end();
  }
  return result.append(subject.substr(done));
}

}  // namespace sluice::definitions::juel::regex
