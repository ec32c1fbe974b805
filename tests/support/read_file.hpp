#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace sluice::test {

/// Nothing if the file cannot be opened.
inline std::optional<std::string> try_read_file(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  return (std::ostringstream() << stream.rdbuf()).str();
}

inline std::string read_file(const std::filesystem::path& file) {
  if (auto content = try_read_file(file)) return std::move(*content);
  throw std::runtime_error("cannot open " + file.string());
}

}  // namespace sluice::test
