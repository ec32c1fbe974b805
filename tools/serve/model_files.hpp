#pragma once

#include <filesystem>
#include <vector>

namespace sluice::tools {

/// For a folder, the models and archives in it at any depth, sorted, and then its trigger files. For any other path,
/// that path. Throws InvalidArgument if a folder cannot be read or holds none.
std::vector<std::filesystem::path> model_files(const std::filesystem::path& path);

}  // namespace sluice::tools
