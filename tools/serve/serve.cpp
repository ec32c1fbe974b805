#include "serve.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <sluice/server.hpp>
#include <sluice/start_triggers.hpp>
#include <thread>

#include "configuration.hpp"
#include "first_account.hpp"
#include "model_files.hpp"

namespace sluice::tools {
namespace {

namespace fs = std::filesystem;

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
  for (const Problem& warning : result.warnings) log({LogLevel::warning, warning.to_string()});
  for (const ProcessDefinition& definition : result.definitions) {
    log({LogLevel::info, fmt::format("{}: '{}' {} version {}", file.string(), definition.key,
                                     result.unchanged ? "is unchanged at" : "is deployed as", definition.version)});
  }
}

}  // namespace

void serve(const ServeOptions& options) {
  const StopSignals signals;
  tune_process();

  // Whatever can be checked without the database comes first, so that a mistake leaves no new file behind.
  const Configuration configuration = configuration_of(options);
  rest::Listener listener(options.host, options.port, configuration.tls);
  const auto given_admin = given_first_account(options.db);
  const auto files = files_to_deploy(options.deploy);
  if (!options.triggers.empty() && !fs::is_directory(options.triggers)) {
    throw NotFound("there is no folder of triggers at " + options.triggers.string());
  }
  if (!options.config.empty()) configuration.outbound.bind(Engine({.database = ":memory:"}).handlers());

  const Log log = stderr_log(configuration.log);
  const std::string origin = listener.origin();
  const std::string callbacks = callback_base(configuration, options.host, origin);
  if (callbacks.empty())
    log({LogLevel::warning, "there are no callback URLs, since this address has no one name; set public_url"});
  const auto metrics = std::make_shared<rest::Metrics>();
  Engine engine({.database = options.db,
                 .retry = configuration.retry,
                 .executor = configuration.executor,
                 .connections = configuration.connections,
                 .callback_base = callbacks,
                 .idempotency_retention = configuration.idempotency_retention,
                 .expired_message_retention = configuration.expired_message_retention,
                 .history_retention = configuration.history_retention,
                 .log = log,
                 .on_job = [metrics](const JobReport& job) { metrics->record(job); }});
  const FirstAccount admin = settle_first_account(given_admin, options.db, engine.accounts());
  configuration.outbound.bind(engine.handlers());
  configuration.outbound.bind(engine.start_triggers());
  for (const fs::path& file : files) deploy(engine, file, log);
  if (!options.triggers.empty()) engine.start_triggers().watch(options.triggers);
  engine.start_triggers().start();

  rest::Server server(engine, std::move(listener),
                      {.password = admin.password,
                       .limits = configuration.limits,
                       .public_url = configuration.public_url,
                       .behind_proxy = configuration.behind_proxy,
                       .log = log,
                       .log_requests = configuration.log.requests,
                       .metrics = metrics});
  if (options.executor) engine.executor().start();
  fmt::print("Sluice is listening on {}{}\nLog in as {} with the password {}\n", origin, rest::main_base, admin_account,
             admin.whereabouts);
  std::fflush(stdout);

  signals.wait();
  server.begin_stop();
  log({LogLevel::info, "stopping once the running jobs and requests are done"});
  std::this_thread::sleep_for(configuration.stop_delay);
  engine.start_triggers().shut_down();
  // The server outlasts the executor, because a handler may be waiting for its own callback to be answered.
  engine.executor().stop();
}

}  // namespace sluice::tools
