#pragma once

#include <chrono>
#include <memory>
#include <sluice/options.hpp>
#include <span>
#include <string>
#include <string_view>

namespace sluice::rest {

/// The counts and latencies that a server shows to Prometheus. Safe from any thread.
///
/// For those of jobs, make one before the engine, call `record` from `Options::on_job`, and give it to the server.
class Metrics {
 public:
  /// A figure that is read at the time of the scrape. It is a counter if its name ends in "_total".
  struct Reading {
    const char* name;
    const char* help;
    double value;
  };

  Metrics();
  ~Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;

  void record(const JobReport& job);
  /// `method` and `route` become labels, so they must not be a caller's text.
  void record(std::string_view method, std::string_view route, int status, std::chrono::nanoseconds took);

  /// Everything, in Prometheus's text format.
  std::string text(std::span<const Reading> readings) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace sluice::rest
