// The workloads that drive `sluice serve` with wrk, or leave it alone.
#include <fmt/core.h>

#include <cmath>
#include <sluice/value.hpp>

#include "../support/child_process.hpp"
#include "crowd.hpp"
#include "server.hpp"

namespace sluice::benchmark {
namespace {

/// What receive.lua reports.
Json drive(const Server& server, int clients, double seconds) {
  tools::ChildProcess wrk({"wrk", "-t1", fmt::format("-c{}", clients), fmt::format("-d{}s", std::ceil(seconds)), "-H",
                           server.authorization(), "-s", workload_file("receive.lua"), server.url()});
  if (wrk.wait() != 0) throw std::runtime_error("wrk failed: " + wrk.err());
  Json result = Json::parse(wrk.await_line("Result: "));
  if (result["failed"] != 0) throw std::runtime_error("requests failed: " + wrk.out());
  return result;
}

double rate_of(const Json& result) {
  return Value(result["finished"]).get<double>() / Value(result["seconds"]).get<double>();
}

}  // namespace

Figures crowded(const Run& run) {
  const Server server(run);
  const auto rate = [&] { return rate_of(drive(server, 16, run.seconds)); };
  Figures figures;
  // Each is compared with the runs on either side of it, since the database grows meanwhile.
  double before = rate();
  for (const auto& [name, habit] : {std::pair{figure::beside_idle, Crowd::Habit::idle},
                                    {figure::beside_slow, Crowd::Habit::slow},
                                    {figure::beside_polling, Crowd::Habit::long_polling}}) {
    std::optional<Crowd> crowd(std::in_place, server.port(), server.authorization(), habit, 1000);
    const double beside = rate();
    crowd->check_still_waiting();
    crowd.reset();
    const double after = rate();
    figures[name] = beside / ((before + after) / 2) * 100;
    before = after;
  }
  return figures;
}

Figures receive_over_rest(const Run& run) {
  Server server(run);
  const Json result = drive(server, run.clients, run.seconds);
  const auto finished = Value(result["finished"]).get<std::int64_t>();
  Figures figures{{figure::rate, rate_of(result)},
                  {figure::p99, Value(result["p99"]).get<double>()},
                  {figure::resident, resident_mb(server.pid())}};
  server.stop();
  figures[figure::stored] = verify_finished(run.database, finished, run.clients);
  return figures;
}

Figures launch(const Run& run) {
  const Stopwatch stopwatch;
  const Server server(run);
  return {{figure::launch, stopwatch.seconds() * 1e3}};
}

Figures idle(const Run& run) {
  // The launch's work has to be over, and the span has to hold several of the executor's heartbeats.
  const std::chrono::duration<double> settling(run.seconds);
  const double seconds = 4 * run.seconds;
  const Server server(run);
  std::this_thread::sleep_for(settling);
  const double before = server.cpu_seconds();
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  return {{figure::idle_cpu, (server.cpu_seconds() - before) / seconds * 100},
          {figure::resident, resident_mb(server.pid())}};
}

}  // namespace sluice::benchmark
