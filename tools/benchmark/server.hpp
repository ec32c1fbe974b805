#pragma once

#include <fmt/core.h>

#include <ctime>
#include <fstream>
#include <sluice/accounts.hpp>
#include <sluice/databases.hpp>
#include <sluice/value.hpp>

#include "../support/child_process.hpp"
#include "measure.hpp"
#include "socket.hpp"

namespace sluice::benchmark {

/// A server with default options and a generated password, which has answered one request.
class Server {
 public:
  /// `configuration` is the text of its TOML file.
  explicit Server(const Run& run, const std::string& process = "receive", const std::string& configuration = {})
      : password_(is_postgresql_url(run.database) ? Accounts::random_password() : ""),
        process_(command(run, process, configuration), environment()),
        port_(std::stoi(process_.await_line("Sluice is listening on http://127.0.0.1:"))) {
    if (password_.empty()) std::getline(std::ifstream(run.database + "-password"), password_);
    authorization_ = "Authorization: Basic " + Value::bytes("admin:" + password_).to_json().text();
    list_definitions();
  }

  pid_t pid() const { return process_.pid(); }
  int port() const { return port_; }
  std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }
  const std::string& password() const { return password_; }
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
  static std::vector<std::string> command(const Run& run, const std::string& process,
                                          const std::string& configuration) {
    std::vector<std::string> words{SLUICE_COMMAND, "serve", "--db", run.database, "--port", "0"};
    words.insert(words.end(), {"--deploy", workload_file(process + ".bpmn")});
    if (configuration.empty()) return words;
    words.insert(words.end(), {"--config", run.database + ".toml"});
    std::ofstream(words.back()) << configuration;
    return words;
  }

  /// On PostgreSQL, a server would write the password that it generates to the current folder.
  std::vector<std::string> environment() const {
    if (password_.empty()) return {};
    return {"SLUICE_ADMIN_PASSWORD=" + password_};
  }

  void list_definitions() const {
    const Socket socket(port_);
    socket.send(fmt::format("GET /process-api/repository/process-definitions HTTP/1.1\r\nHost: h\r\n{}\r\n\r\n",
                            authorization_));
    socket.expect("HTTP/1.1 200");
  }

  std::string password_;
  tools::ChildProcess process_;
  int port_;
  std::string authorization_;
};

}  // namespace sluice::benchmark
