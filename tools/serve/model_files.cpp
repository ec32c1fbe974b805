#include "model_files.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sluice/detail/archives.hpp>
#include <sluice/error.hpp>
#include <sluice/repository.hpp>

namespace sluice::tools {
namespace {

namespace fs = std::filesystem;

bool holds_models(const fs::path& file) {
  return Resource{.name = file.string()}.is_model() || detail::is_archive(file.native());
}

/// Only its content tells a trigger's .xml file from any other.
bool is_trigger(const fs::path& file) {
  if (file.extension() != ".xml" && file.extension() != ".XML") return Resource{.name = file.string()}.is_trigger();
  std::ifstream stream(file, std::ios::binary);
  return Resource{file.string(), {std::istreambuf_iterator<char>(stream), {}}}.is_trigger();
}

}  // namespace

std::vector<fs::path> model_files(const fs::path& path, LooseTriggers triggers) {
  std::vector<fs::path> files;
  try {
    if (!fs::is_directory(path)) return {path};
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (!entry.is_regular_file()) continue;
      if (holds_models(entry.path()) || (triggers == LooseTriggers::included && is_trigger(entry.path())))
        files.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw InvalidArgument(std::string("cannot look for models: ") + error.what());
  }
  if (files.empty()) throw InvalidArgument(path.string() + " holds no .bpmn, .bpmn20.xml, .bar or .zip file");
  std::ranges::sort(files);
  return files;
}

}  // namespace sluice::tools
