#include "runtime/triggers/kinds/webhook_content.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <sluice/detail/characters.hpp>
#include <sluice/webhook.hpp>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::webhook {
namespace {

namespace text = definitions::text;

constexpr std::size_t max_fields = 10'000;

/// As in browsers, a percent sign that begins no escape stands for itself.
std::string decode(std::string_view encoded, char plus) {
  std::string decoded = detail::percent_decoded(encoded, plus).bytes;
  if (!is_utf8(decoded)) throw Refusal(400, "the URL or the form is not UTF-8");
  return decoded;
}

std::string media_type_of(std::string_view content_type) {
  std::string type(text::trim(content_type.substr(0, content_type.find(';'))));
  std::ranges::transform(type, type.begin(), text::lower);
  return type;
}

bool is_name(std::string_view name, std::string_view marks) {
  return !name.empty() &&
         std::ranges::all_of(name, [&](char c) { return detail::is_alphanumeric(c) || marks.contains(c); });
}

}  // namespace

Segments read_path(std::string_view path) {
  Segments segments;
  for (const std::string_view piece : text::split(path, '/')) {
    if (!piece.empty()) segments.push_back(decode(piece, '+'));
  }
  return segments;
}

Json read_fields(std::string_view text) {
  if (std::cmp_greater_equal(std::ranges::count(text, '&'), max_fields)) {
    throw Refusal(413, fmt::format("a form may have {} fields", max_fields));
  }
  std::map<std::string, Json::Array> values;
  for (const std::string_view piece : text::split(text, '&')) {
    if (piece.empty()) continue;
    const std::string_view name = piece.substr(0, piece.find('='));
    values[decode(name, ' ')].emplace_back(decode(piece.substr(std::min(name.size() + 1, piece.size())), ' '));
  }
  Json::Object fields;
  for (auto& [name, all] : values) {
    fields.emplace_back(name, all.size() == 1 ? std::move(all.front()) : Json(std::move(all)));
  }
  return fields;
}

Value read_body(std::string_view content_type, std::string body) {
  if (body.empty()) return {};
  const std::string type = media_type_of(content_type);
  const bool is_json = type == "application/json" || type.ends_with("+json");
  const bool is_form = type == "application/x-www-form-urlencoded";
  // `curl -d` calls anything a form.
  const bool may_be_json = (is_form || type.empty()) && (body.front() == '{' || body.front() == '[');
  try {
    if (is_json || may_be_json) return Json::parse(body);
  } catch (const InvalidArgument& error) {
    if (is_json) throw Refusal(400, error.what());
  }
  if (is_form) return read_fields(body);
  const bool is_text = type.empty() || type.starts_with("text/") || type.ends_with("/xml") || type.ends_with("+xml");
  if (is_text && is_utf8(body)) return {std::move(body)};
  return Value::bytes(std::move(body));
}

void check_header_name(const TriggerSettings& settings, std::string_view setting, std::string_view header) {
  if (is_name(header, "!#$%&'*+-.^_`|~")) return;
  // It is not quoted, since it may be a whole header line with its token.
  settings.error(setting, "this must be just the name of a header, such as X-Request-Id");
}

Path::Segment Path::read_segment(std::string_view text) {
  if (text.size() > 2 && text.starts_with('{') && text.ends_with('}') &&
      is_name(text.substr(1, text.size() - 2), "_")) {
    return {std::string(text.substr(1, text.size() - 2)), true};
  }
  if (text.find_first_of("{}?#") != std::string_view::npos || text == "." || text == "..") {
    throw InvalidArgument(text::quote(text) + " in the path must be plain text, or one parameter such as {orderId}");
  }
  return {decode(text, '+')};
}

Path::Path(const TriggerSettings& settings) {
  std::string path = settings.text("path");
  if (path.empty()) {
    segments_.push_back({settings.trigger_name()});
    return;
  }
  if (path.starts_with(webhook_base)) path.erase(0, webhook_base.size());
  std::set<std::string> parameters;
  try {
    for (const std::string_view piece : text::split(path, '/')) {
      if (piece.empty()) continue;
      const Segment& segment = segments_.emplace_back(read_segment(piece));
      if (segment.is_parameter && !parameters.insert(segment.text).second) {
        throw InvalidArgument(fmt::format("the path has {} twice", piece));
      }
    }
    if (segments_.empty()) throw InvalidArgument("the path needs at least one segment, such as 'orders'");
  } catch (const Error& error) {
    settings.error("path", error.what());
  }
}

std::string Path::address() const {
  std::string address(webhook_base);
  for (const auto& [text, is_parameter] : segments_) {
    if (is_parameter) {
      address += '{' + text + '}';
    } else {
      detail::append_percent_encoded(address, text);
    }
    address += '/';
  }
  address.pop_back();
  return address;
}

bool Path::fits(const Segments& given) const {
  return std::equal(segments_.begin(), segments_.end(), given.begin(), given.end(),
                    [](const Segment& own, const std::string& text) { return own.is_parameter || own.text == text; });
}

bool Path::beats(const Path& other) const {
  return std::ranges::lexicographical_compare(segments_, other.segments_, {}, &Segment::is_parameter,
                                              &Segment::is_parameter);
}

Json Path::parameters(const Segments& given) const {
  Json::Object found;
  for (std::size_t at = 0; at < segments_.size(); ++at) {
    if (segments_[at].is_parameter) found.emplace_back(segments_[at].text, given.at(at));
  }
  return found;
}

}  // namespace sluice::runtime::triggers::webhook
