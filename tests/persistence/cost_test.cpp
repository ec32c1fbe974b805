// What a step reads and writes, and how queries find their rows. These are counted, not timed.
#include <sluice/insight.hpp>

#include "elements.hpp"
#include "engine/step.hpp"
#include "engine/triggers.hpp"
#include "persistence/database/books.hpp"
#include "persistence/queries/collections.hpp"
#include "persistence/state_reader.hpp"
#include "persistence/state_writer.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using namespace persistence;
using ::testing::ContainsRegex;
using ::testing::Not;

/// Passes statements on, and notes their plans and how much they move.
class Observed final : public Connection {
 public:
  explicit Observed(Connection& real) : real_(real) { books = real.books; }

  std::int64_t run(std::string_view sql, std::span<const Param> params, const Visitor& visit) override {
    real_.run("EXPLAIN QUERY PLAN " + std::string(sql), params, [&](Row& row) {
      for (int skipped = 0; skipped < 3; ++skipped) row.integer();
      plans += row.text() + '\n';
    });
    ++work;
    for (const Param& param : params) {
      if (const auto* blob = std::get_if<Blob>(&param.value)) bytes += blob->bytes.size();
    }
    return real_.run(sql, params, [&](Row& row) {
      ++work;
      if (visit) visit(row);
    });
  }
  void script(const char* sql) override { real_.script(sql); }
  void rollback() noexcept override { real_.rollback(); }
  Time now() override { return real_.now(); }

  std::string plans;
  /// Statements and rows.
  int work = 0;
  std::size_t bytes = 0;

 private:
  Connection& real_;
};

class CountingHost final : public engine::Host {
 public:
  std::int64_t random() override { return 1; }
  std::string callback_url(engine::Ref /*token*/, std::int64_t /*nonce*/) override { return {}; }
  std::string topic_of(const std::string& /*handler*/) override { return {}; }
  bool has_handler(const std::string& /*name*/) override { return false; }
  bool binds_topics() override { return false; }
  Limits limits() const override { return {3, 1000, 1000}; }
  engine::Key next_key() override { return ++key_; }
  Duration retry_delay(int /*failures*/) override { return {}; }
  const engine::Definition& resolve(const engine::Callee& callee) override { throw NotFound(callee.name); }
  std::vector<engine::Key> listening_roots(const std::string& /*signal*/, engine::Key /*after*/, Time /*since*/,
                                           std::size_t /*most*/) override {
    return {};
  }
  engine::Key last_listening_root(const std::string& /*signal*/) override { return 0; }
  Value call(engine::Step& /*step*/, engine::Token& /*token*/, const engine::Call& /*call*/) override { return {}; }

 private:
  engine::Key key_ = 1'000'000'000;
};

class Costs : public ::testing::Test {
 protected:
  /// One trigger into a join of this width, on an instance that is not in memory.
  std::pair<int, std::size_t> cost_of_trigger(int width, const Variables& variables) {
    std::string body =
        R"(<startEvent id="start"/><parallelGateway id="fork"/><parallelGateway id="join"/>)" + flow("start", "fork");
    for (int i = 0; i < width; ++i)
      body += receive("r" + std::to_string(i)) + path({"fork", "r" + std::to_string(i), "join"});
    engine.deploy(model(body));
    const Id id = engine.runtime().start("p", {.variables = variables}).id;
    const auto waits = engine.runtime().executions().process_instance_id(id).where("waiting", true).list();
    for (int i = 1; i < width / 2; ++i) engine.runtime().trigger(waits.at(i).id);

    const auto ref = engine::Ref::parse(waits.at(0).id).value();
    std::pair<int, std::size_t> cost;
    database.write([&](Connection& real) {
      // Only a connection's first step reads these.
      real.books->indexed_variables(real);
      Observed observed(real);
      StateReader reader(database, catalog, &observed);
      engine::Instance instance(ref.root, reader);
      engine::Step step(instance, host, engine.now());
      engine::triggers::trigger(step, instance.get(ref.key), {});
      step.drain();
      ++instance.root().header->revision;
      write_changes(observed, instance, step.now);
      EXPECT_THAT(observed.plans, Not(HasSubstr("SCAN")));
      cost = {observed.work, observed.bytes};
    });
    return cost;
  }

  std::string plan_of(const Collection& collection, std::vector<std::pair<std::string, Value>> filters,
                      const std::string& sort = "") {
    std::string plans;
    database.read([&](Connection& real) {
      Observed observed(real);
      const Criteria criteria{.filters = std::move(filters), .sort = sort, .start = 1, .size = 1, .count = true};
      Selection(collection, criteria, &catalog).fetch(observed, [](Row&) {});
      plans = observed.plans;
    });
    return plans;
  }

  TempFolder folder;
  TestEngine engine{{.database = folder / "test.db"}};
  Database database{{folder / "test.db", false, 5s}};
  Keys keys{database};
  Catalog catalog{database, keys};
  CountingHost host;
};

TEST_F(Costs, AStepCostsTheSameWhateverTheWidthTheAgeOrUntouchedVariables) {
  const auto [narrow_work, narrow_bytes] = cost_of_trigger(20, {});
  const auto [wide_work, wide_bytes] = cost_of_trigger(1000, {{"document", std::string(1'000'000, 'x')}});
  EXPECT_EQ(wide_work, narrow_work);
  EXPECT_LT(wide_bytes, narrow_bytes + 50);
}

TEST_F(Costs, TheUsualLookUpsUseAnIndexOnWhatIsMostSelective) {
  const auto no_scan = Not(HasSubstr("SCAN t"));
  EXPECT_THAT(plan_of(collections::executions, {{"processInstanceId", "1"}, {"activityId", "a"}}),
              AllOf(no_scan, HasSubstr("root=?")));
  EXPECT_THAT(plan_of(collections::executions, {{"businessKey", "k"}, {"activityId", "a"}}),
              AllOf(no_scan, HasSubstr("instance_by_business_key"), Not(HasSubstr("(activity=?)"))));
  EXPECT_THAT(plan_of(collections::running_instances, {{"businessKey", "k"}}), no_scan);
  EXPECT_THAT(plan_of(collections::running_instances, {}), Not(HasSubstr("SCAN instance\n")));
  EXPECT_THAT(plan_of(collections::instances, {{"businessKey", "k"}}), Not(HasSubstr("SCAN")));
  EXPECT_THAT(plan_of(collections::jobs, {{"state", "scheduled"}, {"businessKey", "k"}}),
              AllOf(no_scan, Not(HasSubstr("job_queue"))));
  EXPECT_THAT(
      plan_of(collections::executions, {{"businessKey", "k"}, {"processDefinitionKey", "p"}, {"activityId", "a"}}),
      AllOf(no_scan, Not(HasSubstr("execution_by_age"))));
  EXPECT_THAT(plan_of(collections::instances, {{"businessKey", "k"}, {"activityId", "a"}}),
              AllOf(no_scan, Not(HasSubstr("(activity=?)"))));
  EXPECT_THAT(plan_of(collections::jobs, {{"state", "dead"}, {"id", "1-2"}}), Not(HasSubstr("job_queue (state=?)")));
  EXPECT_THAT(plan_of(collections::tasks, {{"assignee", "a"}}), no_scan);
  EXPECT_THAT(plan_of(collections::tasks, {{"candidateUser", "a"}}), no_scan);
}

TEST_F(Costs, AListByDefinitionActivityOrStateCountsNoRowsAndReadsAnIndexInOrder) {
  engine.deploy(
      declared(branches(user("a") + catches("b", timer("P1D")) + catches("c", on("message", "m")), {"a", "b", "c"})));
  for (int i = 0; i < 6; ++i) {
    const Id id = engine.runtime().start("p").id;
    if (i % 2 == 0) engine.runtime().delete_instance(id);
    engine.advance(1s);
  }
  const auto uses = [](const std::string& index) {
    return AllOf(HasSubstr(" tally"), HasSubstr(index), Not(ContainsRegex("SCAN (t|instance)\n")));
  };
  const std::pair<std::string, Value> of_p{"processDefinitionKey", "p"};
  EXPECT_THAT(plan_of(collections::instances, {of_p}),
              AllOf(uses("instance_finished (definition=?)"), uses("instance_unfinished (definition=?)")));
  EXPECT_THAT(plan_of(collections::running_instances, {}), AllOf(uses("instance_running"), HasSubstr("SCAN j")));
  EXPECT_THAT(plan_of(collections::executions, {of_p}), uses("instance_unfinished (definition=?)"));
  EXPECT_THAT(plan_of(collections::instances, {{"finished", false}}), uses("instance_running"));
  EXPECT_THAT(plan_of(collections::instances, {{"activityId", "a"}}),
              uses("COVERING INDEX execution_by_activity (activity=? AND root>?)"));
  EXPECT_THAT(plan_of(collections::executions, {{"waiting", true}, {"sinceBefore", engine.now() - 2s}}, "since"),
              uses("COVERING INDEX execution_by_age (definition=? AND activity=? AND awaits=? AND since"));
  EXPECT_THAT(plan_of(collections::tasks, {of_p}), uses("task_by_place (definition=? AND activity=?)"));
  EXPECT_THAT(plan_of(collections::subscriptions, {of_p}), uses("subscription_by_place (definition=? AND activity=?)"));
  EXPECT_THAT(plan_of(collections::jobs, {{"state", "scheduled"}}),
              uses("job_by_place (definition=? AND activity=? AND state=? AND <expr>=?)"));
}

TEST_F(Costs, ManyTokensOfOneDefinitionAreReadFromItsFirstInstanceOn) {
  engine.deploy(model(line(node("receiveTask", "a", times(2001)), {"a"})));
  engine.runtime().start("p");
  engine.run_jobs();
  EXPECT_THAT(plan_of(collections::executions, {{"processDefinitionKey", "p"}, {"activityId", "a"}}),
              AllOf(HasSubstr("instance_unfinished (definition=?)"),
                    HasSubstr("execution_by_activity (activity=? AND root>?)")));
}

TEST_F(Costs, DeadLettersAreCountedByErrorInAnIndex) {
  engine.handlers().add("a", [](Task&) { throw PermanentFailure("no"); });
  engine.deploy(model(line(service("a", async), {"a"})));
  engine.runtime().start("p");
  engine.run_jobs();
  const auto by_error = [&](const char* filter, const char* error) {
    return plan_of(collections::jobs,
                   {{"state", "dead"}, {"processDefinitionKey", "p"}, {"activityId", "a"}, {filter, error}});
  };
  EXPECT_THAT(by_error("exceptionMessage", "other"),
              HasSubstr("COVERING INDEX job_dead (definition=? AND activity=? AND error=?"));
  EXPECT_THAT(by_error("errorContains", "other"), HasSubstr("COVERING INDEX job_dead (definition=? AND activity=?"));
}

TEST_F(Costs, ASearchByAnIndexedVariableScansNoTable) {
  engine.insight().index_variable("v");
  engine.insight().finish_indexes();
  for (const Collection* collection :
       {&collections::instances, &collections::running_instances, &collections::executions, &collections::tasks}) {
    EXPECT_THAT(plan_of(*collection, {{"variable", "v=1"}}),
                AllOf(HasSubstr("indexed_value_by_hash (hash=?)"), Not(ContainsRegex("SCAN (t|instance)\\b"))));
  }
}

TEST(Filters, EveryDeclaredFilterAndSortIsValidSql) {
  using namespace collections;
  const TestDatabase stored;
  Database database({stored.location()});
  const auto fetch = [&](const Collection& collection, const Criteria& criteria) {
    database.read([&](Connection& connection) { Selection(collection, criteria).fetch(connection, [](Row&) {}); });
  };
  for (const Collection* collection : {&deployments, &collections::definitions, &instances, &executions, &subscriptions,
                                       &tasks, &jobs, &stray_triggers, &messages}) {
    for (const Filter& filter : collection->filters) {
      const std::map<Filter::Kind, std::string> samples = {
          {Filter::time, "2030"}, {Filter::flag, "false"}, {Filter::only_if, "true"}, {Filter::job_states, "dead"}};
      const std::string name(filter.names.substr(0, filter.names.find(' ')));
      const std::string sample = samples.contains(filter.kind) ? samples.at(filter.kind) : "1";
      EXPECT_NO_THROW(fetch(*collection, {.filters = {{name, sample}}, .start = 1, .size = 1, .count = true})) << name;
      if (filter.kind != Filter::text) continue;
      for (const char* suffix : {"Like", "LikeIgnoreCase", "NotEquals", "In", "NotIn"})
        EXPECT_NO_THROW(fetch(*collection, {.filters = {{name + suffix, sample}}})) << name << suffix;
    }
    for (const Sort& sort : collection->sorts)
      EXPECT_NO_THROW(fetch(*collection, {.sort = std::string(sort.name), .start = 1})) << sort.name;
  }
}

}  // namespace
}  // namespace sluice::test
