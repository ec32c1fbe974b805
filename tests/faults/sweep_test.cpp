// Round N tells a story on a new database, and fails the Nth storage call of each of its acts. The rounds go on until
// no act makes that many calls. SLUICE_FAULT_CALL=N plays only that round, and SLUICE_EVERY_FAULT=1 leaves out none.
#include <fmt/core.h>

#include "elements.hpp"
#include "environment.hpp"
#include "eventually.hpp"
#include "faulty_database.hpp"
#include "released_format.hpp"
#include "scenario.hpp"
#include "story.hpp"

namespace sluice::test {
namespace {

using ::testing::Values;

class Round {
 public:
  Round(Story::Plot plot, Fault fault, int nth)
      : fault_(fault), nth_(nth), story_(plot, database_.location(), [this](const LogEntry&) { note_complaint(); }) {
    if (plot == Story::Plot::upgrade) load_released_format("1-more", database_.direct);
  }

  /// Returns how many of the acts met a fault.
  int play() {
    int faults = 0;
    for (const Act& act : story_.acts()) {
      SCOPED_TRACE(fmt::format("SLUICE_FAULT_CALL={}, in the act '{}'", nth_, act.name));
      complaints_ = 0;
      injector_.arm(fault_, nth_);
      EXPECT_NO_THROW(insist_on(act));
      injector_.stop();
      if (::testing::Test::HasFailure()) return 0;
      faults += injector_.has_struck() ? 1 : 0;
    }
    SCOPED_TRACE(fmt::format("SLUICE_FAULT_CALL={}, at the end", nth_));
    story_.expect_the_end();
    return faults;
  }

 private:
  /// The engine waits some faults out, and says so each time. Nothing else would end a lasting one.
  void note_complaint() {
    if (++complaints_ >= 3 && injector_.has_struck()) injector_.stop();
  }

  /// A lasting fault meets the first two tries.
  void insist_on(const Act& act) {
    bool may_have_happened = act.kind == Act::Kind::gradual;
    for (int tries = 1; tries <= 5; ++tries) {
      bool is_acknowledged = false;
      std::string error;
      try {
        act.call();
        is_acknowledged = true;
      } catch (const StorageError& failure) {
        may_have_happened |= dynamic_cast<const OutcomeUnknown*>(&failure) != nullptr;
        error = failure.what();
        ASSERT_THAT(error, ::testing::AnyOf(HasSubstr(fault_ == Fault::full ? "is full" : database_.name()),
                                            HasSubstr("could not be entered in the database yet")));
      }
      const bool has_happened = injector_.aside(act.has_happened);
      if (is_acknowledged && has_happened) return;
      ASSERT_TRUE(injector_.has_struck()) << "it did not happen, though nothing failed: " << error;
      ASSERT_TRUE(!is_acknowledged || act.kind == Act::Kind::gradual) << "it was acknowledged, and is not there";
      ASSERT_TRUE(!has_happened || may_have_happened) << "it was refused, and is there: " << error;
      if (has_happened && act.kind == Act::Kind::single) return;
      if (tries == 2) injector_.stop();
    }
    FAIL() << "it does not happen once the fault has stopped";
  }

  Fault fault_;
  int nth_;
  std::atomic<int> complaints_ = 0;
  FaultyDatabase database_;
  Injector& injector_ = database_.injector;
  Story story_;
};

class Sweep : public ::testing::TestWithParam<Fault> {
 protected:
  /// On PostgreSQL each fault costs new connections, so by default each kind of fault has only a few rounds there.
  static void sweep(Story::Plot plot) {
    const int only = number_from_environment("SLUICE_FAULT_CALL", 0);
    const bool is_sparse = !postgresql_url().empty() && number_from_environment("SLUICE_EVERY_FAULT", 0) == 0;
    const int first = is_sparse ? 5 + static_cast<int>(GetParam()) : 1;
    int faults = 0;
    int rounds = 0;
    for (int nth = only > 0 ? only : first;; nth = is_sparse ? 4 * nth : nth + 1, ++rounds) {
      const int met = Round(plot, GetParam(), nth).play();
      faults += met;
      if (met == 0 || only != 0) break;
    }
    EXPECT_GT(faults, 0);
    fmt::print("{} faults in {} rounds\n", faults, rounds);
  }
};

TEST_P(Sweep, OfAnOrderAndRepairs) { sweep(Story::Plot::order); }
TEST_P(Sweep, OfAnUpgrade) { sweep(Story::Plot::upgrade); }

/// The executor's own threads, on the real clock.
class Outage : public ::testing::TestWithParam<Fault> {
 protected:
  void hear(const LogEntry& entry) {
    const std::lock_guard lock(mutex);
    log += entry.message + '\n';
  }
  [[nodiscard]] bool complains(const char* words) {
    return eventually([&] {
      const std::lock_guard lock(mutex);
      return log.contains(words);
    });
  }
  std::int64_t lease_end() const {
    const std::string& location = database.direct.location();
    if (database.direct.is_postgresql())
      return std::stoll(ask_postgresql(location, "SELECT max(expires) FROM sluice.node"));
    return persistence::open_sqlite(location, 5s, nullptr)->integer("SELECT max(expires) FROM node").value();
  }
  void start_some() {
    for (int i = 0; i < 5; ++i) engine.runtime().start("p", {.variables = {{"large", std::string(300, 'x')}}});
  }

  FaultyDatabase database;
  std::mutex mutex;
  std::string log;
  std::atomic<Duration> ahead{};
  std::atomic<int> running = 0;
  std::atomic<bool> may_return = true;
  Engine engine{{.database = database.location(),
                 .retry = {.attempts = 1},
                 .executor = {.lease = 200ms, .poll_interval = 10ms},
                 .clock = [this] { return std::chrono::time_point_cast<Duration>(Time::clock::now()) + ahead.load(); },
                 .log = [this](const LogEntry& entry) { hear(entry); }}};
};

TEST_P(Outage, CostsNoAttemptAndEveryThreadGoesOnAfterIt) {
  engine.repository().deploy(
      {{"p.bpmn", declared(line(service("call", async) + catches("timer", timer("PT1H")), {"call", "timer"}))}});
  engine.handlers().add("call", [&](Task& task) {
    ++running;
    EXPECT_TRUE(eventually([&] { return may_return.load(); }));
    // On SQLite a read that fails for another reason than a lock or the room is a failed attempt.
    if (database.direct.is_postgresql()) task.get("large");
  });
  engine.executor().start();
  start_some();
  ASSERT_TRUE(eventually([&] { return engine.management().jobs().activity_id("timer").count() == 5; }));
  engine.messages().send({.name = "paid", .to = {.business_key = "nobody"}, .time_to_live = 1h});
  may_return = false;
  start_some();
  ASSERT_TRUE(eventually([&] { return running == 10; }));

  // Handlers return, timers fall due and the message expires, and none of that can be stored.
  database.injector.arm(GetParam(), 1);
  may_return = true;
  ahead = 2h;
  EXPECT_TRUE(complains("cannot renew the lease"));
  EXPECT_TRUE(complains("job "));
  if (GetParam() == Fault::full) {
    EXPECT_TRUE(complains("cannot claim job"));
    EXPECT_TRUE(complains("cannot deliver waiting messages"));
    EXPECT_EQ(engine.runtime().instances().count(), 10);
  } else {
    EXPECT_TRUE(complains("cannot look for jobs"));
  }
  std::this_thread::sleep_for(std::chrono::seconds(number_from_environment("SLUICE_OUTAGE_SECONDS", 0)));
  database.injector.stop();

  Engine observer({.database = database.direct.location()});
  EXPECT_TRUE(eventually([&] {
    ahead = ahead.load() + 1min;
    return observer.runtime().instances().count() == 0 || observer.management().dead_letters().count() > 0;
  }));
  EXPECT_EQ(observer.history().instances().where("finished", true).count(), 10);
  // On PostgreSQL the handlers could not read their variable, and so had to run again.
  if (!database.direct.is_postgresql()) {
    EXPECT_EQ(running, 10);
  }
  EXPECT_TRUE(eventually([&] { return engine.messages().buffered().where("expired", false).count() == 0; }));
  EXPECT_THAT(observer.insight().check(), IsEmpty());
  const std::int64_t renewed = lease_end();
  EXPECT_TRUE(eventually([&] { return lease_end() > renewed; }));
}

std::string name_of(const ::testing::TestParamInfo<Fault>& info) {
  return std::array{"Once", "Unconfirmed", "Lasting", "Full"}.at(static_cast<std::size_t>(info.param));
}

using enum Fault;
INSTANTIATE_TEST_SUITE_P(Sqlite, Sweep, Values(once, unconfirmed, lasting, full), name_of);
INSTANTIATE_TEST_SUITE_P(Postgresql, Sweep, Values(once, unconfirmed, lasting), name_of);
INSTANTIATE_TEST_SUITE_P(Sqlite, Outage, Values(lasting, full), name_of);
INSTANTIATE_TEST_SUITE_P(Postgresql, Outage, Values(lasting), name_of);

}  // namespace
}  // namespace sluice::test
