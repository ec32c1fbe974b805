#include "runtime/triggers/kinds/file/name_filter.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "definitions/values/text.hpp"
#include "runtime/triggers/durable_file.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace text = definitions::text;

constexpr auto unfinished_prefixes = std::to_array<std::string_view>({".", "~$"});
constexpr auto unfinished_suffixes =
    std::to_array<std::string_view>({".part", ".partial", ".filepart", ".crdownload", ".tmp", ".temp", ".swp", "~"});

using text::ends_in;

bool passes_over(std::string_view pattern, std::string_view name) {
  const auto begins = [&](std::string_view mark) { return name.starts_with(mark) && !pattern.starts_with(mark); };
  const auto ends = [&](std::string_view mark) { return ends_in(name, mark) && !ends_in(pattern, mark); };
  return std::ranges::any_of(unfinished_prefixes, begins) || std::ranges::any_of(unfinished_suffixes, ends);
}

}  // namespace

NameFilter::NameFilter(std::string_view patterns) : whole_(patterns) {
  std::string separated(patterns);
  std::ranges::replace(separated, ';', ',');
  for (const std::string_view piece : text::split(separated, ',')) {
    if (const std::string_view pattern = text::trim(piece); !pattern.empty()) patterns_.emplace_back(pattern);
  }
  if (patterns_.empty()) patterns_.emplace_back("*");
}

NameFilter NameFilter::read(const TriggerSettings& settings, std::string_view name) {
  const std::string patterns = settings.text(name);
  if (patterns.contains("\\.") || patterns.ends_with('$')) {
    settings.warning(name,
                     "this looks like a regular expression, but a filter is shell patterns, such as *.csv, *.txt");
  }
  return NameFilter(patterns);
}

bool NameFilter::matches(const std::string& name) const {
  if (name.starts_with(own_file_prefix)) return false;
  return name == whole_ || std::ranges::any_of(patterns_, [&](const std::string& pattern) {
           return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0 && !passes_over(pattern, name);
         });
}

}  // namespace sluice::runtime::triggers
