// The workloads that run `sluice serve`.
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <sluice/value.hpp>

#include "../support/child_process.hpp"
#include "crowd.hpp"
#include "measure.hpp"

namespace sluice::benchmark {
namespace {

/// A server with default options and a generated password, which has answered one request.
class Server {
 public:
  explicit Server(const Run& run)
      : process_(
            {SLUICE_COMMAND, "serve", "--db", run.database, "--port", "0", "--deploy", workload_file("receive.bpmn")}),
        port_(std::stoi(process_.await_line("Sluice is listening on http://127.0.0.1:"))) {
    std::string password;
    std::getline(std::ifstream(run.database + "-password"), password);
    authorization_ = "Authorization: Basic " + Value::bytes("admin:" + password).to_json().text();
    list_definitions();
  }

  pid_t pid() const { return process_.pid(); }
  int port() const { return port_; }
  std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }
  const std::string& authorization() const { return authorization_; }

  double cpu_seconds() const {
    clockid_t clock = 0;
    timespec used{};
    if (::clock_getcpuclockid(pid(), &clock) != 0 || ::clock_gettime(clock, &used) != 0) {
      throw std::runtime_error("cannot read the server's CPU time");
    }
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
  }

  void stop() {
    if (process_.stop() != 0) throw std::runtime_error("the server failed: " + process_.err());
  }

 private:
  void list_definitions() const {
    const Socket socket(port_);
    socket.send(fmt::format("GET /process-api/repository/process-definitions HTTP/1.1\r\nHost: h\r\n{}\r\n\r\n",
                            authorization_));
    socket.expect("HTTP/1.1 200");
  }

  tools::ChildProcess process_;
  int port_;
  std::string authorization_;
};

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
