#include <fmt/format.h>

#include <algorithm>
#include <sluice/trigger_settings.hpp>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"
#include "definitions/xml/element.hpp"
#include "engine/variables.hpp"
#include "runtime/secrets/filler.hpp"

namespace sluice {
namespace {

using definitions::text::quote;
using definitions::text::same_letters;
namespace xml = definitions::xml;

std::string shown(std::string_view name) {
  return name.starts_with('@') ? fmt::format("the attribute '{}'", name.substr(1)) : fmt::format("<{}>", name);
}

}  // namespace

const std::string& TriggerSettings::content() const { return element_->text; }

std::vector<TriggerSettings> TriggerSettings::children(std::string_view name) const {
  std::vector<TriggerSettings> found;
  for (const xml::Element* each : element_->any_children(name)) found.emplace_back(*file_, *each);
  return found;
}

std::optional<TriggerSettings> TriggerSettings::child(std::string_view name) const {
  const auto found = children(name);
  if (found.size() > 1) found[1].error({}, fmt::format("<{}> may appear only once here", name));
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string TriggerSettings::text(std::string_view name, std::string_view otherwise) const {
  std::string_view found;
  if (name.starts_with('@')) {
    for (const xml::Attribute& each : element_->attributes) {
      if (each.name != name.substr(1)) continue;
      each.read = true;
      found = each.value;
    }
  } else if (const auto element = child(name)) {
    found = element->content();
  }
  return std::string(found.empty() ? otherwise : found);
}

std::string TriggerSettings::required(std::string_view name) const {
  std::string found = text(name);
  if (found.empty()) error(name, fmt::format("<{}> needs {}", element_->name, shown(name)));
  return found;
}

std::string TriggerSettings::secret(std::string_view name) const {
  std::string found = text(name);
  try {
    runtime::parts_of(found);
  } catch (const InvalidArgument& fault) {
    error(name, fmt::format("{}: {}", shown(name), fault.what()));
  }
  return found;
}

std::int64_t TriggerSettings::integer(std::string_view name, std::int64_t otherwise, std::int64_t least,
                                      std::int64_t most) const {
  const std::string found = text(name);
  if (found.empty()) return otherwise;
  if (const auto number = definitions::read_integer(found); number && *number >= least && *number <= most)
    return *number;
  error(name, fmt::format("{} must be a whole number from {} to {}, not {}", shown(name), least, most, quote(found)));
  return otherwise;
}

bool TriggerSettings::flag(std::string_view name, bool otherwise) const {
  return has(name) ? choice(name, {"false", "true", "no", "yes"}) % 2 == 1 : otherwise;
}

Duration TriggerSettings::duration(std::string_view name, Duration otherwise) const {
  const std::string found = text(name);
  if (found.empty()) return otherwise;
  try {
    const Duration length = found == "0" ? Duration() : parse_duration(found);
    if (length >= Duration::zero() && length <= std::chrono::years(100)) return length;
    error(name, shown(name) + " must be from zero to 100 years");
  } catch (const InvalidArgument& fault) {
    error(name, fmt::format("{}: {}", shown(name), fault.what()));
  }
  return otherwise;
}

std::size_t TriggerSettings::choice(std::string_view name, std::initializer_list<std::string_view> words) const {
  const std::string found = text(name, *words.begin());
  const auto* word = std::ranges::find_if(words, [&](std::string_view each) { return same_letters(each, found); });
  if (word != words.end()) return static_cast<std::size_t>(word - words.begin());
  error(name, fmt::format("{} must be one of {}, not {}", shown(name), fmt::join(words, ", "), quote(found)));
  return 0;
}

std::filesystem::path TriggerSettings::path(std::string_view name) const {
  const std::string found = text(name);
  return found.empty() ? std::filesystem::path() : (file_->folder / found).lexically_normal();
}

Variables TriggerSettings::variables() const {
  Variables found;
  for (const TriggerSettings& each : children("var")) {
    const std::string name = each.required("@name");
    try {
      if (!name.empty()) engine::variables::check_name(name);
    } catch (const InvalidArgument& fault) {
      each.error({}, fault.what());
    }
    found.insert_or_assign(name, each.text("@value", each.content()));
  }
  return found;
}

void TriggerSettings::error(std::string_view name, std::string message) const {
  report(Problem::Severity::error, name, std::move(message));
}

void TriggerSettings::warning(std::string_view name, std::string message) const {
  report(Problem::Severity::warning, name, std::move(message));
}

void TriggerSettings::report(Problem::Severity severity, std::string_view name, std::string message) const {
  constexpr std::size_t most = 100;
  const auto named = std::ranges::find(element_->children, name, &xml::Element::name);
  const int line = named != element_->children.end() ? named->line : element_->line;
  std::vector<Problem>& problems = file_->problems;
  const auto is_same = [&](const Problem& each) { return each.line == line && each.message == message; };
  const auto is_as_grave = [&](const Problem& each) { return each.severity == severity; };
  if (std::ranges::any_of(problems, is_same) ||
      std::cmp_greater_equal(std::ranges::count_if(problems, is_as_grave), most))
    return;
  problems.push_back({severity, file_->name, line, {}, std::move(message)});
}

}  // namespace sluice
