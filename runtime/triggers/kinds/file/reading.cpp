#include "runtime/triggers/kinds/file/reading.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "definitions/values/text.hpp"
#include "definitions/xml/encoding.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/triggers/kinds/file/stamp.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace fs = std::filesystem;
using std::chrono::floor;
using std::chrono::seconds;

constexpr std::size_t digest_bytes = 24;

bool has_digest(const fs::path& path, const std::string& digest) {
  const Descriptor file = open_to_read(path);
  if (!file) return false;
  Reading reading;
  reading.add_file(file, path, {});
  return reading.digest() == digest;
}

}  // namespace

Content content_setting(const TriggerSettings& settings) {
  Content content{static_cast<Content::Form>(settings.choice("content", {"none", "text", "bytes"}))};
  if (content.form != Content::text) return content;
  content.charset = settings.text("charset", "UTF-8");
  try {
    definitions::xml::to_utf8({}, content.charset);
  } catch (const definitions::xml::SyntaxError&) {
    settings.error("charset", "there is no charset " + definitions::text::quote(content.charset));
  }
  return content;
}

Reading::Reading(Content content, DurableFile* copy) : content_(std::move(content)), copy_(copy) {
  crypto::initialise();
  crypto_generichash_init(&hash_, nullptr, 0, digest_bytes);
}

void Reading::add(std::string_view bytes) {
  crypto_generichash_update(&hash_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  size_ += std::ssize(bytes);
  if (content_.form != Content::none && size_ <= max_content_bytes) bytes_ += bytes;
  if (copy_ != nullptr) copy_->write(bytes);
}

void Reading::add_file(const Descriptor& file, const fs::path& path, const std::stop_token& stop) {
  std::array<char, std::size_t{64} << 10U> block;
  while (!stop.stop_requested()) {
    const ssize_t size = ::read(file.get(), block.data(), block.size());
    if (size == 0) return;
    if (size < 0 && errno != EINTR) throw_errno("read", path);
    if (size > 0) add({block.data(), static_cast<std::size_t>(size)});
  }
}

std::string Reading::digest() const {
  crypto_generichash_state hash = hash_;
  std::string bytes(digest_bytes, '\0');
  crypto_generichash_final(&hash, reinterpret_cast<unsigned char*>(bytes.data()), bytes.size());
  return definitions::text::to_base64(bytes);
}

std::string Reading::problem() const {
  if (content_.form != Content::none && size_ > max_content_bytes) {
    return fmt::format("it is larger than the {} bytes that <content> allows", max_content_bytes);
  }
  if (content_.form != Content::text || text()) return {};
  return fmt::format("it is not {} text; set <charset>, or use <content>bytes</content>", content_.charset);
}

std::optional<std::string> Reading::text() const {
  try {
    std::string decoded = definitions::xml::to_utf8(bytes_, content_.charset);
    if (is_utf8(decoded)) return decoded;
  } catch (const definitions::xml::SyntaxError&) {  // NOLINT(bugprone-empty-catch): `problem` says so
  }
  return std::nullopt;
}

void Reading::give_content(Variables& variables) {
  if (content_.form == Content::none) return;
  variables["InputFileContent"] =
      content_.form == Content::text ? Value(text().value()) : Value::bytes(std::move(bytes_));
}

Variables file_variables(const fs::path& path, std::int64_t size, std::optional<Time> modified, Time now) {
  const std::string suffix = path.extension();
  return {{"InputFile", path.stem().native()},
          {"InputFileSuffix", suffix.substr(suffix.empty() ? 0 : 1)},
          {"InputFileName", path.filename().native()},
          {"InputFileDir", path.parent_path().native()},
          {"InputFilePath", path.native()},
          {"FileLength", size},
          {"LastModified", modified ? Value(*modified) : Value()},
          {"FileNotificationTimeStamp", now}};
}

fs::path place_copy(DurableFile& copy, const std::string& name, const Reading& reading,
                    std::chrono::nanoseconds made_after, std::chrono::nanoseconds made_before) {
  constexpr std::size_t longest_with_room_for_a_number = 240;
  const std::optional<Stamp> ours = Stamp::of(copy.descriptor());
  for (int number = 1;; ++number) {
    const bool must_shorten = number > 1 && name.size() > longest_with_room_for_a_number;
    const std::string candidate = numbered_name(must_shorten ? safe_file_name(name) : name, number);
    fs::path path = copy.folder() / candidate;
    if (copy.rename_to(candidate)) return path;
    const std::optional<Stamp> other = Stamp::of(path);
    if (ours && other && other->size == ours->size && other->modified == ours->modified &&
        other->changed > made_after && other->changed < made_before && has_digest(path, reading.digest())) {
      return path;
    }
  }
}

void set_modified(const DurableFile& file, std::chrono::nanoseconds since_1970) {
  const seconds whole = floor<seconds>(since_1970);
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {whole.count(), (since_1970 - whole).count()}}};
  // Some network file systems refuse, and the copy is good without it.
  ::futimens(file.descriptor(), times.data());
}

}  // namespace sluice::runtime::triggers
