#include "model_files.hpp"

#include <algorithm>
#include <sluice/error.hpp>
#include <sluice/repository.hpp>

namespace sluice::tools {
namespace {

namespace fs = std::filesystem;

bool is_deployable(const fs::path& file) {
  return Resource{.name = file.string()}.is_model() || file.extension() == ".bar" || file.extension() == ".zip";
}

}  // namespace

std::vector<fs::path> model_files(const fs::path& path) {
  std::vector<fs::path> files;
  try {
    if (!fs::is_directory(path)) return {path};
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && is_deployable(entry.path())) files.push_back(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw InvalidArgument(std::string("cannot look for models: ") + error.what());
  }
  if (files.empty()) throw InvalidArgument(path.string() + " holds no .bpmn, .bpmn20.xml, .bar or .zip file");
  std::ranges::sort(files);
  return files;
}

}  // namespace sluice::tools
