#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sluice/error.hpp>
#include <sluice/secrets.hpp>
#include <sluice/value.hpp>

namespace sluice {
namespace {

constexpr std::size_t longest_secret = std::size_t{64} << 10U;

}  // namespace

Secrets& Secrets::add(const std::string& name, Source source) {
  if (sources_.emplace(name, std::move(source)).second) return *this;
  throw InvalidArgument(fmt::format("there is already a secret named '{}'", name));
}

Secrets& Secrets::add_from_environment(const std::string& name, const std::string& variable) {
  return add(name, [name, variable]() -> std::string {
    if (const char* value = std::getenv(variable.c_str())) return value;  // NOLINT(concurrency-mt-unsafe): only read
    throw InvalidArgument(fmt::format("the secret '{}' needs the environment variable {}", name, variable));
  });
}

Secrets& Secrets::add_from_file(const std::string& name, const std::filesystem::path& file) {
  return add(name, [name, file] {
    std::ifstream in(file, std::ios::binary);
    std::string value(longest_secret + 1, '\0');
    value.resize(in.read(value.data(), std::ssize(value)).gcount());
    if (!in.is_open() || in.bad()) {
      throw InvalidArgument(fmt::format("the secret '{}' cannot be read from {}", name, file.string()));
    }
    if (in.eof()) value.erase(value.find_last_not_of("\r\n") + 1);
    return value;
  });
}

std::string Secrets::get(const std::string& name) const {
  const auto found = sources_.find(name);
  if (found == sources_.end()) {
    throw InvalidArgument(fmt::format(
        "there is no secret '{}'; declare it under [secrets] in the server's configuration, or with Secrets::add",
        name));
  }
  std::string value = found->second();
  if (value.empty()) throw InvalidArgument(fmt::format("the secret '{}' is empty", name));
  if (value.size() > longest_secret || !is_utf8(value) || value.contains('\0')) {
    throw InvalidArgument(fmt::format("the secret '{}' must be UTF-8 text of at most {} bytes", name, longest_secret));
  }
  return value;
}

}  // namespace sluice
