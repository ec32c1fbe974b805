#include "serve.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sluice/server.hpp>

#include "configuration.hpp"
#include "model_files.hpp"

namespace sluice::tools {
namespace {

namespace fs = std::filesystem;
using Log = std::function<void(LogLevel, const std::string&)>;

constexpr const char* password_variable = "SLUICE_ADMIN_PASSWORD";

/// Holds SIGINT and SIGTERM back, in this thread and those that it starts, until they are waited for.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() { release(); }

  /// After it returns, a second signal ends the process at once.
  void wait() const {
    int received = 0;
    sigwait(&signals_, &received);
    release();
  }

 private:
  void release() const { pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr); }

  sigset_t signals_{};
};

void tune_process() {
  // A closed pipe on stdout, or a TLS peer that has left, is no reason to end.
  std::signal(SIGPIPE, SIG_IGN);
  // glibc would give the threads up to eight heaps for each core, and each heap keeps what it once needed.
  mallopt(M_ARENA_MAX, 4);
  // The usual soft limit of 1,024 descriptors is below the number of connections.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

Log stderr_log() {
  const auto logger = std::make_shared<spdlog::logger>("sluice", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  return [logger](LogLevel level, std::string line) {
    // Messages quote callers and outside systems, whose text must not forge a line or steer the terminal.
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    const auto failure = level == LogLevel::error ? spdlog::level::err : spdlog::level::warn;
    logger->log(level == LogLevel::info ? spdlog::level::info : failure, spdlog::string_view_t(line));
  };
}

std::optional<std::string> password_from_environment(const std::string& db) {
  const char* password = std::getenv(password_variable);  // NOLINT(concurrency-mt-unsafe): no thread has started
  if (password == nullptr) {
    if (db != ":memory:") return std::nullopt;
    throw InvalidArgument(fmt::format("a database in memory has no password file; set {}", password_variable));
  }
  if (*password == '\0') {
    throw InvalidArgument(
        fmt::format("{} is empty; give it a password, or unset it to have one generated", password_variable));
  }
  return password;
}

std::vector<fs::path> files_to_deploy(const std::vector<fs::path>& paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    for (const fs::path& file : model_files(path)) {
      if (!fs::exists(file)) throw NotFound("there is no file or folder " + file.string() + " to deploy");
      files.push_back(file);
    }
  }
  return files;
}

void deploy(Engine& engine, const fs::path& file, const Log& log) {
  const DeployResult result = engine.repository().deploy_file(file);
  for (const Problem& warning : result.warnings) log(LogLevel::warning, warning.to_string());
  for (const ProcessDefinition& definition : result.definitions) {
    log(LogLevel::info, fmt::format("{}: '{}' {} version {}", file.string(), definition.key,
                                    result.unchanged ? "is unchanged at" : "is deployed as", definition.version));
  }
}

}  // namespace

int serve(const ServeOptions& options) {
  const StopSignals signals;
  tune_process();

  // Whatever can be checked without the database comes first, so that a mistake leaves no new file behind.
  rest::Listener listener(options.host, options.port);
  const auto given_password = password_from_environment(options.db);
  const Configuration configuration = options.config.empty() ? Configuration() : read_configuration(options.config);
  const auto files = files_to_deploy(options.deploy);

  std::string public_url =
      options.public_url.empty() ? configuration.public_url : checked_public_url(options.public_url);
  if (public_url.empty() && rest::reach_of(options.host) != rest::Reach::everywhere) public_url = listener.origin();

  const Log log = stderr_log();
  Engine engine({.database = options.db,
                 .retry = configuration.retry,
                 .executor = configuration.executor,
                 .callback_base = public_url.empty() ? "" : fmt::format("{}{}callbacks/", public_url, rest::main_base),
                 .log = [&](const LogEntry& entry) { log(entry.level, entry.message); }});
  const std::string password_file = options.db + "-password";
  const std::string password = given_password ? *given_password : rest::stored_password(password_file);
  configuration.outbound.bind(engine.handlers());
  for (const fs::path& file : files) deploy(engine, file, log);

  const std::string origin = listener.origin();
  const rest::Server server(engine, std::move(listener), {.password = password, .log = log});
  if (options.executor) engine.executor().start();
  fmt::print("Sluice is listening on {}{}\nLog in as {} with the password in {}\n", origin, rest::main_base,
             rest::admin_user, given_password ? password_variable : password_file);
  std::fflush(stdout);

  signals.wait();
  log(LogLevel::info, "stopping once the running jobs and requests are done");
  // The server outlasts the executor, because a handler may be waiting for its own callback to be answered.
  engine.executor().stop();
  return 0;
}

}  // namespace sluice::tools
