// Reads model files and archives.
#include <fmt/core.h>
#include <zip.h>

#include <array>
#include <fstream>
#include <memory>
#include <sluice/detail/archives.hpp>
#include <sluice/repository.hpp>
#include <system_error>

#include "definitions/values/text.hpp"

namespace sluice {
namespace {

constexpr std::size_t most_bytes = std::size_t{128} << 20U;
constexpr zip_int64_t most_entries = 10'000;

/// Folders, and the shadow files that macOS adds, which bear the names of the real ones.
bool is_clutter(std::string_view name) {
  return name.ends_with('/') || name.starts_with("__MACOSX/") || name.substr(name.rfind('/') + 1).starts_with("._");
}

/// Appends what `read` yields until it yields nothing. The size that a file claims is never trusted.
template <class Read>
std::string read_all(const std::string& name, std::size_t& allowance, Read read) {
  std::string content;
  std::array<char, 65536> buffer{};
  while (const std::size_t count = read(buffer.data(), buffer.size())) {
    if (count > allowance) {
      throw InvalidArgument(fmt::format("{}: a deployment may be at most {} MiB, unpacked", name, most_bytes >> 20U));
    }
    allowance -= count;
    content.append(buffer.data(), count);
  }
  return content;
}

std::unique_ptr<zip_t, void (*)(zip_t*)> open_archive(const Resource& file) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(file.content.data(), file.content.size(), 0, &error);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive != nullptr) return {archive, zip_discard};
  zip_source_free(source);
  throw InvalidArgument(fmt::format("{}: cannot be read as a zip archive: {}", file.name, cause));
}

}  // namespace

bool detail::is_archive(std::string_view name) {
  return definitions::text::ends_in(name, ".bar") || definitions::text::ends_in(name, ".zip");
}

std::vector<Resource> unpack(Resource file) {
  std::vector<Resource> resources;
  if (!detail::is_archive(file.name)) {
    resources.push_back(std::move(file));
    return resources;
  }
  const auto archive = open_archive(file);
  const zip_int64_t entries = zip_get_num_entries(archive.get(), 0);
  if (entries > most_entries) {
    throw InvalidArgument(fmt::format("{}: an archive may hold at most {} files", file.name, most_entries));
  }
  std::size_t allowance = most_bytes;
  for (zip_uint64_t index = 0; std::cmp_less(index, entries); ++index) {
    const char* name = zip_get_name(archive.get(), index, 0);
    if (name == nullptr || is_clutter(name)) continue;
    const auto unreadable = [&](const char* cause) {
      return InvalidArgument(fmt::format("{}: cannot read {}: {}", file.name, printable(name, 300), cause));
    };
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen_index(archive.get(), index, 0), zip_fclose);
    if (!entry) throw unreadable(zip_strerror(archive.get()));
    resources.push_back({name, read_all(file.name, allowance, [&](char* into, std::size_t size) {
                           const zip_int64_t count = zip_fread(entry.get(), into, size);
                           if (count < 0) throw unreadable(zip_file_strerror(entry.get()));
                           return static_cast<std::size_t>(count);
                         })});
  }
  return resources;
}

std::vector<Resource> read_resources(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in || std::filesystem::is_directory(file)) {
    throw NotFound(
        fmt::format("{}: cannot be read: {}", file.string(), std::generic_category().message(in ? EISDIR : errno)));
  }
  std::size_t allowance = most_bytes;
  return unpack({file.filename(), read_all(file, allowance, [&](char* into, std::size_t size) {
                   if (in.read(into, static_cast<std::streamsize>(size)).bad()) {
                     throw InvalidArgument(fmt::format("{}: cannot be read to its end", file.string()));
                   }
                   return static_cast<std::size_t>(in.gcount());
                 })});
}

}  // namespace sluice
