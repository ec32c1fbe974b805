// What a record says of a file, be it local or from a server.
#pragma once

#include <sodium.h>

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <sluice/submitter.hpp>
#include <sluice/trigger_settings.hpp>
#include <stop_token>
#include <string>

#include "runtime/triggers/durable_file.hpp"

namespace sluice::runtime::triggers {

/// How the file itself goes into a variable.
struct Content {
  enum Form : std::uint8_t { none, text, bytes } form = none;
  /// Of text that does not name its own.
  std::string charset;
};
Content content_setting(const TriggerSettings& settings);

/// One pass over a file's bytes.
class Reading {
 public:
  static constexpr std::int64_t max_content_bytes = std::int64_t{16} << 20U;

  /// `copy`, if there is one, gets them too.
  explicit Reading(Content content = {}, DurableFile* copy = nullptr);

  void add(std::string_view bytes);
  /// Up to the file's end, or a stop. Throws std::system_error.
  void add_file(const Descriptor& file, const std::filesystem::path& path, const std::stop_token& stop);

  std::int64_t size() const { return size_; }
  std::string digest() const;
  /// Why the content does not fit its variable; empty if it does.
  std::string problem() const;
  void give_content(Variables& variables);

 private:
  /// Nothing if the bytes are not in its charset.
  std::optional<std::string> text() const;

  crypto_generichash_state hash_{};
  Content content_;
  DurableFile* copy_;
  std::string bytes_;
  std::int64_t size_ = 0;
};

/// With what is not UTF-8 replaced, so that a variable can hold it.
inline std::string as_text(const std::string& path) { return printable(path, std::string::npos); }
/// `path` is where the process finds the file, and must be UTF-8.
Variables file_variables(const std::filesystem::path& path, std::int64_t size, std::optional<Time> modified, Time now);

/// Gives a copy the first free numbered name, and returns its path. The caller syncs the folder.
///
/// A crash before the start leaves a copy behind. So if a file made between those two times has one of these names, and
/// the same time and content, it stands in for the new one.
std::filesystem::path place_copy(DurableFile& copy, const std::string& name, const Reading& reading,
                                 std::chrono::nanoseconds made_after, std::chrono::nanoseconds made_before);
void set_modified(const DurableFile& file, std::chrono::nanoseconds since_1970);

}  // namespace sluice::runtime::triggers
