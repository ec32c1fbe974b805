// The time trigger.
#include "triggered.hpp"

namespace sluice::test {
namespace {

class Schedules : public Triggered {
 protected:
  void begin(const std::string& inside) {
    install("time", "<timezone>UTC</timezone><crontabentry>0 * * * *</crontabentry>" + inside);
    triggers.start();
    ASSERT_TRUE(waits_for("01:00"));
  }
  [[nodiscard]] bool waits_for(const std::string& time) {
    return eventually([&] { return triggers.get("t").next_time == parse_time("2030-01-01T" + time); });
  }
  void be_down_for(Duration duration) {
    triggers.shut_down();
    engine.advance(duration);
    triggers.start();
  }
  /// The hours of the firings that have started an instance.
  std::string fired() {
    std::string hours;
    for (const ProcessInstance& each : engine.history().instances().order_by("id").list()) {
      hours += engine.history().variables_of(each.id).at("scheduledTime").to_string().substr(12, 1);
    }
    return hours;
  }
  std::string coming(const std::string& entry, const std::string& inside = "<timezone>UTC</timezone>") {
    install("time", "<crontabentry>" + entry + "</crontabentry>" + inside);
    std::string times;
    for (const SimulatedRecord& each : triggers.simulate("t", {.limit = 3})) times += each.label.substr(5, 11) + ' ';
    return times;
  }
};

TEST_F(Schedules, UnixAndQuartzEntriesZonesAndDates) {
  // 2030 begins on a Tuesday.
  EXPECT_EQ(coming("0 0 09,21 * * ?"), "01-01T09:00 01-01T21:00 01-02T09:00 ");
  EXPECT_EQ(coming("30 9 * * 1"), "01-07T09:30 01-14T09:30 01-21T09:30 ");
  EXPECT_EQ(coming("0 0 * * 6-7"), "01-05T00:00 01-06T00:00 01-12T00:00 ");
  EXPECT_EQ(coming("0 0 5 * sun"), "01-05T00:00 01-06T00:00 01-13T00:00 ");
  EXPECT_EQ(coming("0 0 */2 * 0"), "01-13T00:00 01-27T00:00 02-03T00:00 ");
  EXPECT_EQ(coming("@monthly"), "02-01T00:00 03-01T00:00 04-01T00:00 ");
  EXPECT_EQ(coming("0 9 * * *", "<crontabentry>0 9,10 * * *</crontabentry><timezone>Europe/Berlin</timezone>"),
            "01-01T08:00 01-01T09:00 01-02T08:00 ");
  EXPECT_EQ(
      coming("0 0 * * *", "<timezone>UTC</timezone><startdate>2030-03-01</startdate><enddate>2030-03-02</enddate>"),
      "03-01T00:00 03-02T00:00 ");
}

TEST_F(Schedules, AFiringIsSkippedWhileAnInstanceRuns) {
  begin("<enddate>2030-01-01T03:00</enddate>");
  for (const char* next : {"02:00", "03:00"}) {
    engine.advance(1h);
    ASSERT_TRUE(waits_for(next));
  }
  trigger("wait");
  engine.advance(1h);
  ASSERT_TRUE(becomes(State::finished));
  EXPECT_EQ(fired(), "13");
}

TEST_F(Schedules, QueuedFiringsRunOneAfterAnother) {
  begin("<overlap>queue</overlap>");
  engine.advance(3h);
  for (int count = 1; count <= 3; ++count) {
    ASSERT_TRUE(starts(count));
    trigger("wait");
  }
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, TheQueueOutlivesARestart) {
  begin("<overlap>queue</overlap><downtime>skip</downtime>");
  engine.advance(3h);
  ASSERT_TRUE(becomes(State::full));
  be_down_for(2h);
  for (int count = 1; count <= 3; ++count) {
    ASSERT_TRUE(starts(count));
    trigger("wait");
  }
  ASSERT_TRUE(waits_for("06:00"));
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, AfterDowntimeOnlyTheLatestIsMadeUpFor) {
  begin("");
  be_down_for(3h + 30min);
  ASSERT_TRUE(waits_for("04:00"));
  EXPECT_EQ(fired(), "3");
}

TEST_F(Schedules, AfterDowntimeAllOrNoneAreMadeUpFor) {
  begin("<overlap>allow</overlap><downtime>all</downtime>");
  be_down_for(3h + 30min);
  ASSERT_TRUE(waits_for("04:00"));
  install("time",
          "<timezone>UTC</timezone><crontabentry>0 * * * *</crontabentry>"
          "<overlap>allow</overlap><downtime>skip</downtime>");
  be_down_for(2h);
  ASSERT_TRUE(waits_for("06:00"));
  EXPECT_EQ(fired(), "123");
}

TEST_F(Schedules, NeitherAStopNorAnEditedScheduleHasMissedAnything) {
  begin("");
  triggers.stop("t");
  engine.advance(2h + 30min);
  triggers.resume("t");
  ASSERT_TRUE(waits_for("03:00"));
  triggers.shut_down();
  engine.advance(20min);
  install("time", "<timezone>UTC</timezone><crontabentry>40 * * * *</crontabentry>");
  triggers.start();
  ASSERT_TRUE(waits_for("03:40"));
  EXPECT_EQ(fired(), "");
}

}  // namespace
}  // namespace sluice::test
