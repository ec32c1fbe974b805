#include <fmt/core.h>

#include <array>
#include <cmath>
#include <sluice/error.hpp>
#include <sluice/json.hpp>
#include <utility>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice {
namespace {

namespace text = definitions::text;

void expect(const Json& json, bool as_expected, std::string_view expected) {
  if (!as_expected) throw InvalidArgument(fmt::format("expected {} in JSON, but found {}", expected, json.kind_name()));
}

class Writer {
 public:
  explicit Writer(bool indented) : indented_(indented) {}

  std::string finish() { return std::move(out_); }

  void write(const Json& json) {
    switch (json.kind()) {
      case Json::Kind::null:
        out_ += "null";
        break;
      case Json::Kind::boolean:
      case Json::Kind::number:
        out_ += json.text();
        break;
      case Json::Kind::string:
        write_string(json.text());
        break;
      case Json::Kind::array:
        write_all('[', json.items(), ']');
        break;
      case Json::Kind::object:
        write_all('{', json.members(), '}');
        break;
    }
  }

 private:
  void write(const Json::Member& member) {
    write_string(member.first);
    out_ += ':';
    if (indented_) out_ += ' ';
    write(member.second);
  }

  template <class Entries>
  void write_all(char open, const Entries& entries, char close) {
    out_ += open;
    ++depth_;
    for (const auto& entry : entries) {
      if (&entry != entries.data()) out_ += ',';
      break_line();
      write(entry);
    }
    --depth_;
    if (!entries.empty()) break_line();
    out_ += close;
  }

  void break_line() {
    if (indented_) out_.append("\n").append(2 * depth_, ' ');
  }

  void write_string(std::string_view content) {
    out_ += '"';
    std::size_t written = 0;
    for (std::size_t at = 0; at < content.size();) {
      const auto byte = static_cast<unsigned char>(content[at]);
      if (byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\') {
        ++at;
      } else if (const std::size_t size = text::character_size(content.substr(at)); size > 1) {
        at += size;
      } else {
        out_ += content.substr(written, at - written);
        write_escaped(byte);
        written = ++at;
      }
    }
    out_ += content.substr(written);
    out_ += '"';
  }

  void write_escaped(unsigned char byte) {
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\bfnrt";
    if (byte >= 0x80) {
      out_ += text::replacement_character;
    } else if (const auto at = special.find(static_cast<char>(byte)); at != std::string_view::npos) {
      out_ += '\\';
      out_ += letters[at];
    } else {
      out_ += fmt::format("\\u{:04x}", byte);
    }
  }

  std::string out_;
  std::size_t depth_ = 0;
  bool indented_;
};

}  // namespace

Json::Json(bool value) : Json(Kind::boolean, value ? "true" : "false") {}

Json::Json(double value)
    : Json(std::isfinite(value) ? Kind::number : Kind::string, definitions::format_double(value)) {}

std::string_view Json::kind_name() const {
  constexpr std::array<std::string_view, 6> names{"null", "a boolean", "a number", "a string", "an array", "an object"};
  return names.at(static_cast<std::size_t>(kind_));
}

const std::string& Json::text() const {
  expect(*this, kind_ == Kind::string || kind_ == Kind::number || kind_ == Kind::boolean, "a string");
  return std::get<std::string>(content_);
}

bool Json::boolean() const {
  expect(*this, kind_ == Kind::boolean, "a boolean");
  return text() == "true";
}

const Json::Array& Json::items() const {
  expect(*this, kind_ == Kind::array, "an array");
  return std::get<Array>(content_);
}

Json::Array& Json::items() { return const_cast<Array&>(std::as_const(*this).items()); }

const Json::Object& Json::members() const {
  expect(*this, kind_ == Kind::object, "an object");
  return std::get<Object>(content_);
}

Json::Object& Json::members() { return const_cast<Object&>(std::as_const(*this).members()); }

void Json::set(std::string name, Json value) {
  for (auto& [known, content] : members()) {
    if (known != name) continue;
    content = std::move(value);
    return;
  }
  members().emplace_back(std::move(name), std::move(value));
}

const Json* Json::find(std::string_view name) const {
  if (kind_ != Kind::object) return nullptr;
  for (const auto& [known, content] : members()) {
    if (known == name) return &content;
  }
  return nullptr;
}

const Json& Json::operator[](std::string_view name) const {
  static const Json null;
  const Json* member = find(name);
  return member != nullptr ? *member : null;
}

std::string Json::dump(bool indented) const {
  Writer writer(indented);
  writer.write(*this);
  return writer.finish();
}

}  // namespace sluice
