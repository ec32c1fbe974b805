#pragma once

#include <cstdio>
#include <exception>
#include <fstream>
#include <string>
#include <utility>

#include "measure.hpp"

namespace sluice::benchmark {

/// A throwaway PostgreSQL server on this machine, with its default settings.
class Cluster {
 public:
  explicit Cluster(std::string handle) : handle_(std::move(handle)) {
    output_of({control, "start", "--tied", handle_});
    std::getline(std::ifstream(handle_), url_);
  }
  ~Cluster() {
    try {
      output_of({control, "stop", handle_});
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
    }
  }
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  const std::string& url() const { return url_; }
  double wal_bytes() const { return ask("SELECT pg_current_wal_lsn() - '0/0'"); }
  double stored_bytes() const {
    return ask(
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = "
        "'sluice'::regnamespace");
  }
  /// Autovacuum does the same within minutes of a load.
  void vacuum() const { output_of({"psql", "-Xqc", "VACUUM ANALYZE", url_}); }

 private:
  static constexpr const char* control = SLUICE_SOURCE_DIR "/tools/support/postgresql";

  double ask(const std::string& sql) const { return std::stod(output_of({"psql", "-XAtc", sql, url_})); }

  std::string handle_;
  std::string url_;
};

}  // namespace sluice::benchmark
