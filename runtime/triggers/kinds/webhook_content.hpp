// What a delivery to a webhook says: its path, its query and its body.
#pragma once

#include <optional>
#include <sluice/trigger_settings.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::runtime::triggers::webhook {

/// A delivery that is turned away. Its sender may see the message.
struct Refusal : Error {
  Refusal(int code, const std::string& message) : Error(message), status(code) {}
  int status;
};

using Segments = std::vector<std::string>;

/// Decoded, and without the empty ones. Throws Refusal.
Segments read_path(std::string_view path);
/// A query or a form, as an object. A name that is given several times has an array. Throws Refusal.
Json read_fields(std::string_view text);
/// JSON, a form's fields, text or bytes, or null if it is empty. Throws Refusal.
Value read_body(std::string_view content_type, std::string body);

/// Reports a setting that no header can be named as.
void check_header_name(const TriggerSettings& settings, std::string_view setting, std::string_view header);

/// Where a webhook is served: its `path`, or else its name.
class Path {
 public:
  explicit Path(const TriggerSettings& settings);

  /// With the base, and encoded.
  std::string address() const;
  bool fits(const Segments& given) const;
  /// Of two that fit one delivery, true if this has a literal where they first differ.
  bool beats(const Path& other) const;
  /// What stands at each parameter of a path that fits.
  Json parameters(const Segments& given) const;

 private:
  struct Segment {
    std::string text;
    bool is_parameter = false;
  };
  static Segment read_segment(std::string_view text);

  std::vector<Segment> segments_;
};

}  // namespace sluice::runtime::triggers::webhook
