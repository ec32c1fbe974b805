// The workloads that run `sluice serve`.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <sluice/value.hpp>

#include "../support/child_process.hpp"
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
  /// On a bare socket, because linking an HTTP client would add to the memory of the embedded runs.
  void list_definitions() const {
    const std::string request =
        fmt::format("GET /process-api/repository/process-definitions HTTP/1.1\r\nHost: 127.0.0.1:{}\r\n{}\r\n\r\n",
                    port_, authorization_);
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const std::string expected = "HTTP/1.1 200";
    std::string reply(expected.size(), ' ');
    const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool answered = ::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                          ::send(socket, request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request) &&
                          ::recv(socket, reply.data(), reply.size(), MSG_WAITALL) > 0;
    ::close(socket);
    if (!answered || reply != expected) throw std::runtime_error("the first request got '" + reply + "'");
  }

  tools::ChildProcess process_;
  int port_;
  std::string authorization_;
};

}  // namespace

Figures receive_over_rest(const Run& run) {
  Server server(run);
  tools::ChildProcess wrk({"wrk", "-t1", fmt::format("-c{}", run.clients), fmt::format("-d{}s", std::ceil(run.seconds)),
                           "-H", server.authorization(), "-s", workload_file("receive.lua"), server.url()});
  if (wrk.wait() != 0) throw std::runtime_error("wrk failed: " + wrk.err());
  const Json result = Json::parse(wrk.await_line("Result: "));
  const auto finished = Value(result["finished"]).get<std::int64_t>();
  if (result["failed"] != 0) throw std::runtime_error("requests failed: " + wrk.out());

  Figures figures{{figure::rate, static_cast<double>(finished) / Value(result["seconds"]).get<double>()},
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
