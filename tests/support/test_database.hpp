#pragma once

#include <libpq-fe.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>

namespace sluice::test {

/// The URL of the cluster that this run of the tests is on; empty if it is on SQLite.
inline std::string postgresql_url() {
  const char* handle = std::getenv("SLUICE_TEST_POSTGRESQL");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (handle == nullptr) return {};
  std::string url;
  if (!std::getline(std::ifstream(handle), url)) throw std::runtime_error(std::string("no cluster at ") + handle);
  return url;
}

/// Runs SQL on a PostgreSQL database, and returns the first value of its result, if any.
inline std::string ask_postgresql(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(url.c_str()), PQfinish);
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection.get(), sql.c_str()), PQclear);
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) throw std::runtime_error(PQerrorMessage(connection.get()));
  return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
}

/// Where a test keeps its data: at `sqlite`, or in a new database of the cluster.
class TestDatabase {
 public:
  explicit TestDatabase(std::string sqlite = ":memory:", std::string cluster = postgresql_url())
      : cluster_(std::move(cluster)), location_(std::move(sqlite)) {
    if (!is_postgresql()) return;
    static std::atomic<int> count = 0;
    name_ = "test_" + std::to_string(::getpid()) + "_" + std::to_string(++count);
    ask_postgresql(cluster_, "CREATE DATABASE " + name_);
    location_ = cluster_.substr(0, cluster_.rfind('/') + 1) + name_;
  }
  ~TestDatabase() {
    if (!is_postgresql()) return;
    const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(cluster_.c_str()), PQfinish);
    PQclear(PQexec(connection.get(), ("DROP DATABASE " + name_ + " WITH (FORCE)").c_str()));
  }
  TestDatabase(const TestDatabase&) = delete;
  TestDatabase& operator=(const TestDatabase&) = delete;

  bool is_postgresql() const { return !cluster_.empty(); }
  const std::string& location() const { return location_; }

 private:
  std::string cluster_;
  std::string name_;
  std::string location_;
};

}  // namespace sluice::test
