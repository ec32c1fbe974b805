#include <algorithm>
#include <cstdlib>
#include <sluice/sluice.hpp>

#include "runtime/jobs/own_threads.hpp"
#include "runtime/triggers/supervisor.hpp"

namespace sluice {
namespace {

Options for_tests(Options options, const std::shared_ptr<std::atomic<Time>>& now) {
  if (options.database.empty()) options.database = ":memory:";
  if (!options.log) options.log = [](const LogEntry&) {};
  options.retry.jitter = 0;
  options.clock = [now] { return now->load(); };
  return options;
}

void add_handler(runtime::Core& core, const std::string& name, runtime::HandlerRegistry::Entry entry) {
  core.handlers.add(name, std::move(entry));
  if (!core.dispatcher.is_open()) return;
  core.advertise_handlers();
  core.scheduler.wake();
}

}  // namespace

std::string_view version() { return SLUICE_VERSION; }

Engine::Engine(Options options) : core_(std::make_unique<runtime::Core>(std::move(options))) {
  core_->start_triggers = std::make_shared<runtime::triggers::Supervisor>(*core_);
}

// Triggers, handlers and callbacks may use the services, so they must end before any member does.
Engine::~Engine() {  // NOLINT(bugprone-exception-escape): the case that would throw aborts first
  // It would wait for this thread for ever, and keep its jobs meanwhile. A crash is counted, and frees them.
  if (runtime::employer == &core_->workers) {
    core_->log(LogLevel::error,
               "the engine is being destroyed by one of its own threads, as when a handler calls exit");
    std::abort();
  }
  core_->start_triggers->shut_down();
  core_->stop_executor();
  core_->start_triggers->callbacks.close();
}

Time Engine::now() const { return core_->now(); }

void Handlers::add(const std::string& name, Handler handler, HandlerOptions options) {
  add_handler(core_, name, {std::move(handler), options});
}

void Handlers::add_topic(const std::string& name, const std::string& topic) {
  if (topic.empty()) throw InvalidArgument("the topic of the handler '" + name + "' is empty");
  const auto refuse = [](Task&) {
    throw PermanentFailure("it is bound to a topic, and external workers can do only a task's own work");
  };
  add_handler(core_, name, {.handler = refuse, .topic = topic});
}

std::vector<std::string> Handlers::names() const { return core_.handlers.names(); }

TestEngine::TestEngine(Options options)
    : TestEngine(std::move(options), std::make_shared<std::atomic<Time>>(parse_time("2030-01-01"))) {}

TestEngine::TestEngine(Options options, std::shared_ptr<std::atomic<Time>> now)
    : Engine(for_tests(std::move(options), now)), now_(std::move(now)) {}

std::vector<std::string> TestEngine::waiting_at(const Id& process_instance_id) {
  std::vector<std::string> activities;
  for (Execution& each :
       runtime().executions().process_instance_id(process_instance_id).where("waiting", true).list()) {
    activities.push_back(std::move(each.activity_id));
  }
  std::ranges::sort(activities);
  return activities;
}

}  // namespace sluice
