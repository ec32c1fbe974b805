#include "runtime/triggers/loader.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "definitions/load.hpp"
#include "definitions/values/text.hpp"
#include "definitions/xml/element.hpp"
#include "runtime/handler_call.hpp"
#include "runtime/triggers/kinds/kinds.hpp"

namespace sluice {
namespace runtime::triggers {
namespace {

namespace text = definitions::text;
namespace xml = definitions::xml;

/// Those of every trigger, and those that the bases read.
constexpr std::array shared_elements{"name",      "version",    "class",       "processid",    "period",   "domain",
                                     "var",       "message",    "businesskey", "maxrunning",   "interval", "maxpolls",
                                     "activeat",  "maxruntime", "timezone",    "crontabentry", "overlap",  "downtime",
                                     "startdate", "enddate",    "description"};

/// A <dir> has a copy of the variables of those around it, so a file's cost can grow with the square of this.
constexpr std::size_t max_elements = 2000;

using text::ends_in;

std::size_t elements_in(const xml::Element& parent) {
  std::size_t count = parent.children.size();
  for (const xml::Element& child : parent.children) count += elements_in(child);
  return count;
}

const TriggerKind* kind_of(const TriggerSettings& settings, const std::vector<TriggerKind>& kinds) {
  const std::string name = settings.required("class");
  const TriggerKind* best = nullptr;
  std::vector<std::string_view> ids;
  for (const TriggerKind& kind : kinds) {
    if (text::same_letters(name, kind.id)) return &kind;
    if (ends_in(name, kind.id + "Trigger") && (best == nullptr || kind.id.size() > best->id.size())) best = &kind;
    ids.push_back(kind.id);
  }
  if (best == nullptr && !name.empty()) {
    settings.error("class", fmt::format("there is no kind of trigger {} in this program; it has {}", text::quote(name),
                                        fmt::join(ids, ", ")));
  }
  return best;
}

/// Reports what has not been read under `parent`. Of the elements, those among `known` are only warnings.
void report_the_rest(TriggerSettings::File& file, const xml::Element& parent, const std::set<std::string>& known,
                     const std::string& kind) {
  for (const xml::Element& element : parent.children) {
    const TriggerSettings at(file, element);
    if (element.read) {
      for (const xml::Attribute& each : element.attributes) {
        if (each.read || each.space != xml::Space::none) continue;
        at.error({}, fmt::format("<{}> has no attribute {}", element.name, text::quote(each.name)));
      }
      report_the_rest(file, element, {}, kind);
    } else if (known.contains(element.name)) {
      at.warning({}, fmt::format("this {} trigger does not use <{}>", kind, element.name));
    } else {
      const auto near = std::ranges::find_if(known, [&](const auto& each) { return is_near_miss(element.name, each); });
      at.error({}, fmt::format("unknown element <{}> in <{}>{}", printable(element.name, 100), parent.name,
                               near != known.end() ? fmt::format("; did you mean <{}>?", *near) : ""));
    }
  }
}

std::string read_name(const TriggerSettings& settings, std::string_view element, std::string found) {
  constexpr std::size_t longest = 200;
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  if (found.size() <= longest && std::ranges::none_of(found, is_control)) return found;
  settings.error(element, fmt::format("<{}> must be one line of at most {} bytes", element, longest));
  return printable(found, longest);
}

Definition read(TriggerSettings::File& file, const xml::Element& root, const std::vector<TriggerKind>& kinds) {
  const TriggerSettings settings(file, root);
  file.trigger_name = read_name(settings, "name", settings.required("name"));
  Definition definition{.name = file.trigger_name,
                        .version = read_name(settings, "version", settings.text("version")),
                        .routing = Routing(settings),
                        .max_running = settings.integer("maxrunning", 0, 0, 1'000'000)};
  settings.text("description");
  // Each of jawFlow's files has one, whatever its kind.
  settings.text("period");
  const TriggerKind* kind = kind_of(settings, kinds);
  if (kind == nullptr) return definition;
  definition.kind = kind->id;
  try {
    definition.trigger = kind->make(settings);
    definition.runs_on_one_node = definition.trigger->runs_on_one_node();
    definition.address = definition.trigger->address();
    std::set<std::string> known(shared_elements.begin(), shared_elements.end());
    for (const TriggerKind& each : kinds) known.insert(each.elements.begin(), each.elements.end());
    report_the_rest(file, root, known, kind->id);
  } catch (...) {
    settings.error({}, message_of(std::current_exception()));
  }
  return definition;
}

std::string element_of(const std::string& name, const std::string& content) {
  if (!RE2::FullMatch(name, R"([\pL_][\pL\pN_.-]*)"))
    throw InvalidArgument(text::quote(name) + " cannot name a setting");
  std::string escaped;
  for (const char letter : content) {
    escaped +=
        letter == '<' || letter == '&' || letter == '\n' ? fmt::format("&#{};", int{letter}) : std::string{letter};
  }
  return fmt::format("<{0}>{1}</{0}>\n", name, escaped);
}

}  // namespace

const std::shared_ptr<const Definition>& Loaded::value() const {
  if (!definition) throw InvalidModel(problems);
  return definition;
}

std::string Loaded::errors() const {
  std::vector<std::string> lines;
  for (const Problem& each : problems) {
    if (each.severity == Problem::Severity::error && lines.size() < 5) lines.push_back(each.to_string());
  }
  return fmt::to_string(fmt::join(lines, "; "));
}

Loader::Loader() : kinds_{manual_kind(), time_kind(), file_kind(), webhook_kind()} {}

void Loader::add_kind(TriggerKind kind) {
  if (kind.id.empty() || !kind.make) throw InvalidArgument("a kind of trigger needs an id and a way to make one");
  const std::lock_guard lock(mutex_);
  if (std::ranges::any_of(kinds_, [&](const TriggerKind& each) { return text::same_letters(each.id, kind.id); })) {
    throw Conflict(fmt::format("there is a kind of trigger with the id '{}' already", kind.id));
  }
  kinds_.push_back(std::move(kind));
}

Loaded Loader::load(const Resource& file, const std::filesystem::path& folder, xml::Age age) const {
  const auto kinds = [&] {
    const std::lock_guard lock(mutex_);
    return kinds_;
  }();
  TriggerSettings::File reading{file.name, folder};
  Loaded loaded;
  try {
    if (file.content.size() > max_file_size) throw xml::SyntaxError{1, "a trigger file may be at most 1 MiB"};
    const xml::Element root = xml::parse(file.content, age);
    if (root.name != "trigger") throw xml::SyntaxError{root.line, "the root element must be <trigger>"};
    if (age == xml::Age::fresh && elements_in(root) > max_elements) {
      throw xml::SyntaxError{root.line, fmt::format("a trigger may have at most {} elements", max_elements)};
    }
    Definition definition = read(reading, root, kinds);
    definition.file = file;
    definition.folder = folder;
    if (!definitions::has_errors(reading.problems))
      loaded.definition = std::make_shared<Definition>(std::move(definition));
  } catch (const xml::SyntaxError& error) {
    reading.problems.push_back({.file = file.name, .line = error.line, .message = error.message});
  }
  loaded.problems = std::move(reading.problems);
  std::ranges::stable_sort(loaded.problems, {}, &Problem::line);
  return loaded;
}

Resource file_of(const TriggerDefinition& definition) {
  std::string body = element_of("name", definition.name) + element_of("class", definition.kind) +
                     element_of("processid", definition.process_key);
  for (const auto& [name, content] : definition.settings) body += element_of(name, content);
  return {definition.name, "<trigger>" + body + "</trigger>"};
}

}  // namespace runtime::triggers

bool Resource::is_trigger() const {
  using definitions::text::ends_in;
  if (ends_in(name, ".trigger") || ends_in(name, ".trigger.xml")) return true;
  if (is_model() || !ends_in(name, ".xml")) return false;
  // Not by parsing it, so that one with a mistake in it is reported and not passed over.
  static const RE2 opening(R"((?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*<(?:[\w.-]+:)?([\w.-]+))");
  try {
    const std::string text = definitions::xml::to_utf8(content);
    re2::StringPiece rest(text);
    std::string root;
    return RE2::Consume(&rest, opening, &root) && root == "trigger";
  } catch (const definitions::xml::SyntaxError&) {
    return content.contains("<trigger>");
  }
}

}  // namespace sluice
