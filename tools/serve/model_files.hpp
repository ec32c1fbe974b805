#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace sluice::tools {

/// A trigger acts as soon as it is deployed, so one that merely lies in a folder of models is only ever checked.
enum class LooseTriggers : std::uint8_t { left_out, included };

/// For a folder, the models and archives in it at any depth, sorted. For any other path, that path. Throws
/// InvalidArgument if a folder cannot be read or holds none.
std::vector<std::filesystem::path> model_files(const std::filesystem::path& path,
                                               LooseTriggers triggers = LooseTriggers::left_out);

}  // namespace sluice::tools
