#include "runtime/triggers/network/ftp/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sluice/error.hpp>
#include <vector>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::ftp {
namespace {

namespace text = definitions::text;

std::vector<std::string_view> lines_of(std::string_view listing) {
  std::vector<std::string_view> lines = text::split(listing, '\n');
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == '/'; });
}

std::optional<std::int64_t> read_size(std::string_view digits) {
  std::int64_t size = 0;
  const bool is_read = std::from_chars(digits.begin(), digits.end(), size).ec == std::errc();
  return is_read && size >= 0 ? std::optional(size) : std::nullopt;
}

/// YYYYMMDDHHMMSS in UTC. A fraction may follow.
std::optional<Time> read_time(std::string_view digits) {
  if (digits.size() < 14) return {};
  const auto two = [&](std::size_t at) { return digits.substr(at, 2); };
  try {
    return parse_time(fmt::format("{}-{}-{}T{}:{}:{}Z", digits.substr(0, 4), two(4), two(6), two(8), two(10), two(12)));
  } catch (const InvalidArgument&) {
    return {};
  }
}

/// Nothing for a folder.
std::optional<Listed> read_facts(std::string_view list) {
  Facts facts;
  bool is_file = false;
  for (const std::string_view fact : text::split(list, ';')) {
    const std::string_view name = fact.substr(0, fact.find('='));
    const std::string_view value = fact.substr(std::min(name.size() + 1, fact.size()));
    if (text::same_letters(name, "size")) facts.size = read_size(value);
    if (text::same_letters(name, "modify")) facts.modified = read_time(value);
    if (!text::same_letters(name, "type")) continue;
    const auto is = [&](std::string_view type) { return text::same_letters(value, type); };
    if (is("dir") || is("cdir") || is("pdir")) return {};
    is_file = is("file");
  }
  // Those of a link are not its file's.
  return is_file ? Listed{facts} : Listed{};
}

/// A line ends with a space and the name, which may itself have spaces.
Listing::iterator find_named(Listing& listing, std::string_view line) {
  for (std::size_t space = line.find(' '); space != std::string_view::npos; space = line.find(' ', space + 1)) {
    if (const auto found = listing.find(std::string(line.substr(space + 1))); found != listing.end()) return found;
  }
  return listing.end();
}

/// A folder, FIFO, socket or device, as `ls -l` shows it.
bool is_special(std::string_view line) {
  return line.size() > 10 && std::string_view("dpsbc").contains(line[0]) && (line[1] == 'r' || line[1] == '-') &&
         (line[2] == 'w' || line[2] == '-');
}

}  // namespace

std::string Facts::stamp() const {
  return fmt::format("{} {}", size.value_or(-1), modified ? modified->time_since_epoch().count() : -1);
}

Listing read_machine_listing(std::string_view lines) {
  Listing listing;
  for (const std::string_view line : lines_of(lines)) {
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos || !is_plain_name(line.substr(space + 1))) continue;
    if (auto listed = read_facts(line.substr(0, space))) listing.emplace(line.substr(space + 1), std::move(*listed));
  }
  return listing;
}

Listing read_plain_listing(std::string_view names, std::string_view lines) {
  Listing listing;
  for (std::string_view name : lines_of(names)) {
    if (name.starts_with("./")) name.remove_prefix(2);
    if (is_plain_name(name)) listing.emplace(name, Listed{});
  }
  for (const std::string_view line : lines_of(lines)) {
    // A link's line ends with its target.
    if (line.starts_with('l')) continue;
    if (const auto found = find_named(listing, line); found != listing.end()) found->second.line = line;
  }
  std::erase_if(listing, [](const auto& entry) { return is_special(entry.second.line); });
  return listing;
}

}  // namespace sluice::runtime::triggers::ftp
