#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <sluice/error.hpp>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

namespace definitions::xml {
struct Element;
}

/// One element of a trigger's file, for a kind to read while it makes the trigger; it is not valid afterwards.
///
/// A name is that of a child element, or with `@` in front, of an attribute. Mistakes are collected with their lines,
/// and a reader then returns its default, so a kind just reads on. What no one reads is reported too.
class TriggerSettings {
 public:
  struct File {
    std::string name;
    /// What relative paths start from.
    std::filesystem::path folder;
    std::string trigger_name;
    std::vector<Problem> problems;
  };
  TriggerSettings(File& file, const definitions::xml::Element& element) : file_(&file), element_(&element) {}

  const std::string& trigger_name() const { return file_->trigger_name; }
  /// This element's own text, trimmed.
  const std::string& content() const;

  /// False also if it is empty.
  bool has(std::string_view name) const { return !text(name).empty(); }
  std::string text(std::string_view name, std::string_view otherwise = {}) const;
  std::string required(std::string_view name) const;
  /// Text that may hold `${secret:get('NAME')}`, for `TriggerContext::fill`. No error quotes it.
  std::string secret(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t otherwise, std::int64_t least, std::int64_t most) const;
  bool flag(std::string_view name, bool otherwise = false) const;
  /// ISO 8601, from zero to 100 years.
  Duration duration(std::string_view name, Duration otherwise) const;
  /// The place of its text among `words`, in any case. The first is the default.
  std::size_t choice(std::string_view name, std::initializer_list<std::string_view> words) const;
  /// Absolute, or empty if it is absent.
  std::filesystem::path path(std::string_view name) const;
  /// The `<var name= value=/>` children.
  Variables variables() const;

  std::optional<TriggerSettings> child(std::string_view name) const;
  std::vector<TriggerSettings> children(std::string_view name) const;

  /// At the line of `name`, or of this element if that is empty or absent.
  void error(std::string_view name, std::string message) const;
  void warning(std::string_view name, std::string message) const;

 private:
  void report(Problem::Severity severity, std::string_view name, std::string message) const;

  File* file_;
  const definitions::xml::Element* element_;
};

}  // namespace sluice
