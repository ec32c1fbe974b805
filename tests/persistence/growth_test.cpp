// What a call costs beside ten times as much of what it has no need of. The work of SQLite is counted, not timed.
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>

#include "elements.hpp"
#include "persistence/catalog.hpp"
#include "persistence/queue.hpp"
#include "repeated.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

std::atomic<int> queries;
/// Of SQLite's virtual machine, in queries. They grow with the rows that one looks at.
std::atomic<int> instructions;

int count_query(unsigned /*event*/, void* /*context*/, void* traced, void* /*nanoseconds*/) {
  auto* statement = static_cast<sqlite3_stmt*>(traced);
  // Recovery looks around on a thread of its own, and decides whether this one has to set up another connection.
  const bool is_incidental = ::gettid() != ::getpid() || std::string_view(sqlite3_sql(statement)).contains("PRAGMA");
  if (sqlite3_stmt_readonly(statement) == 0 || is_incidental) return 0;
  ++queries;
  instructions += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 1);
  return 0;
}

int watch(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*routines*/) {
  return sqlite3_trace_v2(connection, SQLITE_TRACE_PROFILE, count_query, nullptr);
}

class Growth : public ::testing::Test {
 protected:
  Growth() { sqlite3_auto_extension(reinterpret_cast<void (*)()>(watch)); }
  ~Growth() override { sqlite3_cancel_auto_extension(reinterpret_cast<void (*)()>(watch)); }

  struct Cost {
    int queries = 0;
    int instructions = 0;
  };

  /// Runs `scene` with 20 and with 200, each on a new database. It must call `measure` once.
  std::pair<Cost, Cost> costs_of(const std::function<void(int)>& scene) {
    const auto at = [&](int size) {
      file = folder_ / (std::to_string(size) + ".db");
      reopen();
      scene(size);
      EXPECT_GT(cost_.queries, 0);
      return std::exchange(cost_, {});
    };
    return {at(20), at(200)};
  }
  void expect_as_many_queries(const std::function<void(int)>& scene) {
    const auto [small, large] = costs_of(scene);
    EXPECT_EQ(large.queries, small.queries);
  }
  void expect_the_same_cost(const std::function<void(int)>& scene) {
    const auto [small, large] = costs_of(scene);
    EXPECT_EQ(large.queries, small.queries);
    EXPECT_LT(large.instructions, small.instructions + 100);
  }
  /// On an engine that has nothing in memory.
  void measure(const std::function<void()>& work) {
    reopen();
    queries = instructions = 0;
    work();
    cost_ = {queries, instructions};
  }

  void start(const std::string& body, const Variables& variables = {}) {
    engine->deploy(declared(body));
    instance = engine->runtime().start("p", {.variables = variables}).id;
    engine->run_jobs();
  }
  /// Beside `width` branches that wait.
  void start_wide(int width, const std::string& body) {
    start(body + copies(width, receive("w#") + flow("start", "w#")));
  }
  Query<Execution> at(const std::string& activity) { return engine->runtime().executions().activity_id(activity); }
  void measure_trigger(const std::string& activity) {
    const Id id = at(activity).single().id;
    measure([&] { engine->runtime().trigger(id); });
  }
  void start_waiting_timers(int count) {
    engine->deploy(model(line(catches("a", timer("P1D")), {"a"}), "other"));
    for (int i = 0; i < count; ++i) engine->runtime().start("other");
  }

  std::string file;
  Id instance;

 private:
  void reopen() {
    engine.emplace(Options{.database = file});
    engine->handlers().add("call", [](Task&) {});
  }

  TempFolder folder_;
  Cost cost_;

 protected:
  std::optional<TestEngine> engine;
};

TEST_F(Growth, ABranchEndsBesideAnEventSubProcessWithoutReadingTheOthers) {
  expect_the_same_cost([&](int width) {
    start_wide(width, branches(event_scope("paid", on("message", "m"), false), {}));
    measure_trigger("w0");
  });
}

TEST_F(Growth, AnInclusiveJoinReadsOnlyTheTokensThatCanComeToIt) {
  expect_the_same_cost([&](int width) {
    start_wide(width, branches(receive("a") + receive("b") + node("inclusiveGateway", "join") + then_user("join") +
                                   flow("a", "join") + flow("b", "join"),
                               {"a", "b"}));
    engine->runtime().trigger(at("a").single().id);
    EXPECT_EQ(at("after_join").count(), 0);
    measure_trigger("b");
    EXPECT_EQ(at("after_join").count(), 1);
    EXPECT_EQ(at("join").count(), 0);
  });
}

TEST_F(Growth, AStepReadsNothingForTheInclusiveJoinsThatWaitBesideIt) {
  expect_the_same_cost([&](int count) {
    start(branches(receive("a"), {"a"}) + copies(count, receive("w#") + node("inclusiveGateway", "join#") +
                                                            path({"start", "w#", "join#"}) + flow("start", "join#")));
    measure_trigger("a");
    engine->runtime().trigger(at("w7").single().id);
    EXPECT_EQ(at("join7").count(), 0);
    EXPECT_EQ(at("join8").count(), 1);
  });
}

TEST_F(Growth, AParallelJoinReadsOnlyItsOwnTokens) {
  expect_the_same_cost([&](int width) {
    start_wide(width, branches(receive("a") + receive("b") + node("parallelGateway", "join") + then_user("join") +
                                   flow("a", "join") + flow("b", "join"),
                               {"a", "b"}));
    engine->runtime().trigger(at("a").single().id);
    measure_trigger("b");
    EXPECT_EQ(at("after_join").count(), 1);
    EXPECT_EQ(at("join").count(), 0);
  });
}

TEST_F(Growth, AnEventReadsOnlyItsRivals) {
  expect_the_same_cost([&](int width) {
    start_wide(width, branches(node("eventBasedGateway", "race") + receive("a") + catches("b", timer("P1D")) +
                                   flow("race", "a") + flow("race", "b"),
                               {"race"}));
    measure_trigger("a");
    EXPECT_EQ(at("b").count(), 0);
  });
}

TEST_F(Growth, ACallerThatRunsTheNextHandlerReadsOnlyItsToken) {
  expect_the_same_cost([&](int width) {
    start_wide(width, branches(receive("a") + service("call", triggerable) + flow("a", "call"), {"a"}));
    const Id id = at("a").single().id;
    measure([&] { EXPECT_EQ(engine->runtime().trigger(id).execution.value().activity_id, "call"); });
  });
}

TEST_F(Growth, AllTokensOfAScopeAreReadInOneQuery) {
  expect_as_many_queries([&](int width) {
    start_wide(width, branches("", {}));
    measure([&] { engine->runtime().delete_instance(instance); });
  });
}

TEST_F(Growth, AJobDoesNotReadTheCallersOfItsInstance) {
  const std::string deeper =
      node("callActivity", "deeper", extensions("<flowable:in sourceExpression='${depth - 1}' target='depth'/>"),
           "calledElement='p'");
  expect_the_same_cost([&](int depth) {
    start(
        branches(deeper + receive("bottom") + service("call", async) + then_user("call") + flow("bottom", "call"), {}) +
            flow("start", "deeper", "${depth > 0}") + flow("start", "bottom", "${depth == 0}"),
        {{"depth", depth}});
    engine->runtime().trigger(at("bottom").single().id);
    measure([&] { EXPECT_EQ(engine->run_jobs(), 1); });
    EXPECT_EQ(at("after_call").count(), 1);
  });
}

TEST_F(Growth, TheLanesOfAllProcessesAreFoundInOneQuery) {
  expect_as_many_queries([&](int count) {
    engine->deploy(definitions_xml(copies(count, process(node("startEvent", "start#", timer("P1D")), "p#"))));
    persistence::Database database({file, false, 5s});
    measure([&] {
      const auto lanes = persistence::Queue(database).lanes();
      EXPECT_EQ(lanes.size(), count);
      EXPECT_EQ(lanes.at(":p7"), engine->now() + 24h);
    });
  });
}

TEST_F(Growth, AFileIsCompiledOnceForAllOfItsProcesses) {
  expect_as_many_queries([&](int count) {
    const auto deployed = engine->deploy(definitions_xml(copies(count, process(node("startEvent", "start#"), "p#"))));
    persistence::Database database({file, false, 5s});
    persistence::Keys keys(database);
    persistence::Catalog catalog(database, keys);
    measure([&] {
      for (const ProcessDefinition& each : deployed.definitions) {
        const auto& found = catalog.get(sluice::engine::parse_definition_id(each.id).value());
        EXPECT_EQ(found.id, each.id);
      }
    });
  });
}

TEST_F(Growth, TheBacklogReadsNoTimerThatIsPending) {
  expect_the_same_cost([&](int count) {
    start_waiting_timers(count);
    measure([&] { EXPECT_EQ(engine->management().backlog().scheduled_jobs, count); });
  });
}

TEST_F(Growth, ADefinitionIsSuspendedAndDeletedWithoutReadingTheInstancesOfOthers) {
  expect_the_same_cost([&](int count) {
    start_waiting_timers(count);
    const DeployResult deployed = engine->deploy(model(line(receive("a"), {"a"})));
    measure([&] {
      engine->repository().suspend(deployed.definitions.at(0).id, {.with_instances = true});
      engine->repository().delete_deployment(deployed.deployment.id);
    });
  });
}

}  // namespace
}  // namespace sluice::test
