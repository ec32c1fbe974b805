// The console's views and the filtered lists, over REST, on a database of two million instances.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <sluice/insight.hpp>
#include <sluice/sluice.hpp>
#include <sstream>
#include <thread>

#include "api_client.hpp"
#include "cluster.hpp"

namespace sluice::benchmark {
namespace {

constexpr int a_million = 1'000'000;

/// Starts those with these numbers. The first million finish. Of the rest, seven in ten wait for a trigger, and one
/// each for a user, a timer and an operator.
void start_range(Engine& engine, int first, int end) {
  constexpr std::array ways{"review", "pause", "charge"};
  in_parallel(end - first, [&](int offset) {
    const std::int64_t n = first + offset;
    const auto tenth = static_cast<std::size_t>(n % 10);
    const Variables variables{{"customer", fmt::format("C-{}", n / 3)},
                              {"amount", n % 1000},
                              {"way", n >= a_million && tenth < ways.size() ? ways.at(tenth) : "verify"}};
    const Id id =
        engine.runtime().start("views", {.business_key = fmt::format("K-{:07}", n), .variables = variables}).id;
    if (n >= a_million) return;
    engine.runtime().trigger(Wait{.process_instance_id = id, .activity_id = "verify"}, {{"status", "ok"}});
  });
}

/// The last tenth of the waiting ones are of a second version, which a scan in the order of ids would reach last.
void fill(const std::string& database) {
  const Stopwatch stopwatch;
  Engine engine({.database = database, .log = [](const LogEntry&) {}});
  engine.handlers().add("charge", [](Task& task) {
    throw PermanentFailure(
        fmt::format("the payment service answered with the status {}", 500 + (task.get<int>("amount") / 250)));
  });
  engine.executor().start();
  const std::string model = (std::ostringstream() << std::ifstream(workload_file("views.bpmn")).rdbuf()).str();
  engine.repository().deploy({{"views.bpmn", model}});
  start_range(engine, 0, (2 * a_million) - (a_million / 10));
  engine.repository().deploy({{"views.bpmn", model}});
  start_range(engine, (2 * a_million) - (a_million / 10), 2 * a_million);
  await("the dead letters", [&] { return engine.insight().overview().dead_letters == a_million / 10; });
  engine.executor().stop();
  const double filled = stopwatch.seconds();
  engine.insight().index_variable("customer");
  engine.insight().finish_indexes();
  fmt::print(stderr, "filled in {:.0f} s, and a variable indexed in {:.0f} s\n", filled, stopwatch.seconds() - filled);
}

Json view_at(const ApiClient& client, const std::string& path) { return Json::parse(client.send({"GET", path})); }

/// Each list by each filter, from either end.
void add_lists(std::vector<std::string>& paths, std::initializer_list<const char*> lists,
               const std::vector<std::string>& filters) {
  for (const char* list : lists) {
    for (const std::string& filter : filters) {
      for (const char* order : {"asc", "desc"})
        paths.push_back(fmt::format("{}?size=25&order={}&{}", list, order, filter));
    }
  }
}

std::vector<std::string> paths_to_time(const ApiClient& client) {
  const Json versions = view_at(client, "repository/process-definitions?key=views&sort=version")["data"];
  const std::string older = versions.items().at(0)["id"].text();
  const std::string newer = versions.items().at(1)["id"].text();
  const Json middle = view_at(client, "runtime/waits?businessKey=K-1500002")["data"].items().at(0);
  const std::string id = middle["processInstanceId"].text();
  const std::string history = "history/historic-process-instances";

  std::vector<std::string> paths{
      "management/overview?period=PT1H",
      "management/overview?period=P30D",
      "management/definition-statistics?latest=true",
      fmt::format("repository/process-definitions/{}/statistics", older),
      fmt::format("repository/process-definitions/{}/statistics", newer),
      "management/deadletter-groups",
      "management/deadletter-groups?processDefinitionKey=views&errorContains=503",
      "management/deadletter-jobs?errorContains=503",
      "management/deadletter-jobs?processDefinitionKey=views&activityId=charge&exceptionMessage=" +
          std::string("the%20payment%20service%20answered%20with%20the%20status%20503"),
      fmt::format("{}/{}", history, id),
      fmt::format("{}/{}/events?order=desc&size=20", history, id),
      fmt::format("{}/{}/path", history, id),
      "history/historic-activity-instances?processInstanceId=" + id,
      "history/historic-variable-instances?processInstanceId=" + id,
  };
  const std::vector<std::string> anywhere{"",
                                          "processInstanceId=" + id,
                                          "businessKey=K-1500002",
                                          "businessKey=K-1500002&activityId=verify",
                                          "processDefinitionKey=views",
                                          "processDefinitionKey=receive",
                                          "processDefinitionId=" + older,
                                          "processDefinitionId=" + newer,
                                          "activityId=verify",
                                          "activityId=review",
                                          "activityId=verify&processDefinitionId=" + older,
                                          "activityId=verify&processDefinitionId=" + newer,
                                          "activityId=verify&processDefinitionKey=receive",
                                          "activityId=charge&processDefinitionId=" + newer};
  add_lists(paths,
            {history.c_str(), "runtime/process-instances", "runtime/executions", "runtime/waits", "runtime/tasks",
             "management/all-jobs", "management/timer-jobs", "management/deadletter-jobs"},
            anywhere);
  add_lists(paths, {history.c_str()},
            {"finished=true", "finished=false", "finished=true&processDefinitionId=" + older, "suspended=true",
             "variable=customer%3DC-1234"});
  add_lists(paths, {"runtime/process-instances", "runtime/executions", "runtime/tasks"},
            {"variable=customer%3DC-500000"});
  add_lists(paths, {"runtime/executions"}, {"waitsFor=trigger", "waitsFor=nothing", "suspended=true"});
  const std::string half = "sinceBefore=" + middle["since"].text();
  add_lists(paths, {"runtime/waits"}, {"olderThan=PT1S", "olderThan=P300D", half + "&skipCount=true"});
  paths.push_back("runtime/waits?size=0&" + half);
  add_lists(paths, {"management/all-jobs"}, {"state=scheduled", "state=dead", "state=ready", "withException=true"});
  return paths;
}

/// Starts instances one at a time until it is told to stop, and returns the longest that one took, in seconds.
double write_beside(const Server& server, const std::atomic<bool>& is_done) {
  const ApiClient client(server);
  double worst = 0;
  for (; !is_done; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const Stopwatch stopwatch;
    client.send({"POST", "runtime/process-instances", R"({"processDefinitionKey":"receive"})"});
    worst = std::max(worst, stopwatch.seconds());
  }
  return worst;
}

/// The slowest of three calls of any, in seconds.
double time_views(const ApiClient& client, const std::vector<std::string>& paths) {
  double slowest = 0;
  for (const std::string& path : paths) {
    std::array<double, 3> times{};
    Json reply;
    for (double& time : times) {
      const Stopwatch stopwatch;
      reply = view_at(client, path);
      time = stopwatch.seconds();
    }
    const auto [best, worst] = std::ranges::minmax(times);
    fmt::print(stderr, "{:7.1f} ms, at best {:5.1f} {:>8} {}\n", worst * 1e3, best * 1e3,
               reply["total"].is_null() ? "" : reply["total"].text(), path);
    slowest = std::max(slowest, worst);
  }
  return slowest;
}

/// The database that the last run has kept, if there is one.
std::string kept_or(const std::string& otherwise) {
  const char* kept = std::getenv("SLUICE_VIEWS_DATABASE");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return kept != nullptr ? kept : otherwise;
}

/// A URL is taken to be a copy of a filled file.
std::string filled(const std::string& database) {
  if (!is_postgresql_url(database) && !std::filesystem::exists(database)) fill(database);
  return database;
}

Figures views_of(const std::string& database) {
  const Server server({database});
  const ApiClient client(server);
  const std::vector<std::string> paths = paths_to_time(client);
  std::atomic<bool> is_done = false;
  auto bystander = std::async(std::launch::async, [&] { return write_beside(server, is_done); });
  auto timing = std::async(std::launch::async, [&] { return time_views(client, paths); });
  timing.wait();
  is_done = true;
  return {{figure::slowest_view, timing.get() * 1e3}, {figure::worst_bystander, bystander.get() * 1e3}};
}

}  // namespace

Figures views(const Run& run) { return views_of(filled(kept_or(run.database))); }

Figures views_on_postgresql(const Run& run) {
  const std::string source = kept_or(run.database);
  if (is_postgresql_url(source)) return views_of(source);
  const Cluster cluster(run.database + "-cluster");
  copy_database(filled(source), cluster.url());
  cluster.vacuum();
  return views_of(cluster.url());
}

Figures timeline(const Run& run) {
  Id id;
  {
    Engine engine({.database = run.database});
    engine.repository().deploy_file(workload_file("rounds.bpmn"));
    id = engine.runtime().start("rounds").id;
    for (int step = 0; step < 100'000; ++step) engine.runtime().trigger(Wait{.process_instance_id = id}, {{"n", step}});
  }
  const Server server(run);
  const std::string instance = "history/historic-process-instances/" + id;
  const double slowest =
      time_views(ApiClient(server),
                 {instance + "/events?order=desc&size=20", instance + "/events?order=desc&size=20&start=100000",
                  instance + "/path", "history/historic-activity-instances?finished=false&processInstanceId=" + id,
                  "history/historic-variable-instances?processInstanceId=" + id});
  return {{figure::slowest_timeline, slowest * 1e3}};
}

}  // namespace sluice::benchmark
