// Another engine, doing the work of `triggerable` on the same kind of cluster as `postgresql`.
#include <filesystem>

#include "cluster.hpp"
#include "measure.hpp"

namespace sluice::benchmark {

Figures dbos(const Run& run) {
  namespace fs = std::filesystem;
  const fs::path project = fs::path(run.database).parent_path() / "peer";
  fs::copy(workload_file("../peer"), project);
  install_npm_packages(project);
  const Cluster cluster(run.database);
  return read_figures(output_of(
      {"node", project / "dbos.js", cluster.url(), std::to_string(run.clients), std::to_string(run.seconds)}));
}

}  // namespace sluice::benchmark
