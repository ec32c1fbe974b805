// SLUICE_KILLS is the number of kills, and SLUICE_SEED picks their moments. The threads' timing is not replayed.
#include <random>
#include <sluice/sluice.hpp>

#include "environment.hpp"
#include "eventually.hpp"
#include "shop.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using std::chrono::microseconds;

class Kills : public testing::Test {
 protected:
  enum class Moment : std::uint8_t { start_up, recovery, full_load };

  Kills() {
    constexpr int callers = 12;
    for (int i = 0; i < callers; ++i) {
      shop.employ([this](Client& client) {
        // Two, so that the database cannot outgrow the check.
        shop.delete_a_retired_order(client);
        shop.delete_a_retired_order(client);
        if (!takes_orders) throw TestIsOver();
        shop.place_order(client);
      });
    }
  }

  std::int64_t up_to(std::int64_t most) { return std::uniform_int_distribution<std::int64_t>(0, most)(random_); }

  void start() {
    const auto launched = Clock::now();
    server.launch();
    server.open();
    start_up_time_ = std::chrono::duration_cast<microseconds>(Clock::now() - launched);
    has_served = true;
  }

  void kill_at(Moment moment) {
    const std::int64_t thousandths = up_to(1000);
    if (moment == Moment::start_up) {
      server.launch();
      std::this_thread::sleep_for(start_up_time_ * thousandths / 1000);
    } else if (moment == Moment::recovery) {
      // Lost jobs are being put back, and every client is sending its last call again.
      start();
      std::this_thread::sleep_for(20us * thousandths);
    } else {
      // By answers and not by time, so that a round does the same work on any machine.
      const std::int64_t enough = server.answers() + (thousandths * 2 / 5);
      start();
      EXPECT_TRUE(eventually([&] { return server.answers() >= enough || HasFailure(); }, 120s));
    }
    EXPECT_EQ(server.stop(SIGKILL), 128 + SIGKILL);
  }

  /// For SQLite it is a copy, since opening the file would replay the log, which is left for the next server to do.
  std::string remains() const {
    if (server.database.is_postgresql()) return server.database.location();
    const fs::path folder = server.folder / "remains";
    fs::remove_all(folder);
    fs::create_directory(folder);
    for (const char* name : {"test.db", "test.db-wal"}) {
      if (fs::exists(server.folder / name)) fs::copy_file(server.folder / name, folder / name);
    }
    return folder / "test.db";
  }

  void check_remains() {
    const std::map<std::string, Order> orders = shop.orders();
    const std::string location = remains();
    Engine engine({.database = location, .create = false});
    const Outcome check = run_program({sluice_program(), "db", "check", "--db", location});
    EXPECT_EQ(check.exit_code, 0) << check.out << check.err;
    EXPECT_EQ(engine.repository().definitions().count(), 1);

    std::map<std::string, ProcessInstance> stored;
    for (const ProcessInstance& instance : engine.history().instances().list()) {
      const std::string& key = instance.business_key;
      EXPECT_TRUE(stored.emplace(key, instance).second) << key << " was started twice";
      EXPECT_TRUE(orders.contains(key)) << key << " is back after its deletion";
    }
    for (const auto& [key, order] : orders) {
      if (order.is_retired || order.acknowledged.empty()) continue;
      SCOPED_TRACE(key);
      ASSERT_TRUE(stored.contains(key)) << "its start is lost";
      EXPECT_EQ(stored.at(key).id, order.id);
      check_changes(engine, stored.at(key), order);
      if (stored.at(key).end_time && order.is_placed) shop.retire(key);
    }
  }

  static void check_changes(Engine& engine, const ProcessInstance& instance, const Order& order) {
    // These first, because PostgreSQL may still be finishing the dead server's last commit, which delivers one.
    std::int64_t waiting_messages = engine.messages().buffered().where("businessKey", instance.business_key).count();
    const std::string log = engine.history().variables_of(instance.id).at("log").get<std::string>();
    EXPECT_THAT(whole_log, testing::StartsWith(log));
    if (instance.end_time) {
      EXPECT_EQ(log, whole_log);
      EXPECT_TRUE(order.is_shipped);
    }
    for (const std::string& note : order.acknowledged) {
      if (log.contains(note)) continue;
      const bool is_held = note == "callback"
                               ? !engine.callbacks().deliver(order.ticket, {.variables = {{"note", "callback"}}})
                               : note.starts_with("message") && waiting_messages-- > 0;
      EXPECT_TRUE(is_held) << note << " was acknowledged and is lost; the log is: " << log;
    }
  }

  void drain() {
    takes_orders = false;
    start();
    Client client(server);
    const auto is_drained = [&] {
      std::this_thread::sleep_for(50ms);
      return std::ranges::all_of(shop.orders(), [](const auto& each) { return each.second.is_placed; }) &&
             client.send({200}, "GET", api + "runtime/process-instances?size=1").json()["total"] == 0;
    };
    EXPECT_TRUE(eventually([&] { return HasFailure() || is_drained(); }, 120s));
    for (const char* list : {"management/all-jobs", "runtime/messages", "management/stray-triggers"}) {
      EXPECT_EQ(client.send({200}, "GET", api + list).json()["data"].dump(), "[]") << list;
    }
    EXPECT_EQ(server.stop(SIGKILL), 128 + SIGKILL);
    check_remains();
    EXPECT_EQ(shop.totals().shipped, shop.totals().begun);
  }

  const std::string seed = text_from_environment("SLUICE_SEED").value_or("1");
  std::atomic<bool> takes_orders = true;
  bool has_served = false;
  Server server;
  Shop shop{server, "executor.lease = 0.2\nretention.idempotency_keys = 150"};

 private:
  std::mt19937_64 random_{std::stoull(seed)};
  microseconds start_up_time_ = 40ms;
};

TEST_F(Kills, NothingAcknowledgedIsLostOrAppliedTwice) {
  const int kills = number_from_environment("SLUICE_KILLS", 20);
  std::array<int, 3> counts{};
  for (int round = 1; round <= kills; ++round) {
    // The first ones hit the creation of the database, and the deployment.
    const Moment moment = round <= 2 ? Moment::start_up : static_cast<Moment>(std::min<std::int64_t>(up_to(5), 2));
    ++counts.at(static_cast<std::size_t>(moment));
    kill_at(moment);
    if (has_served) check_remains();
    ASSERT_FALSE(HasFailure()) << "after kill " << round << " with SLUICE_SEED=" << seed;
  }
  drain();
  const Shop::Totals totals = shop.totals();
  EXPECT_GT(server.resent_calls(), 0);
  fmt::print(
      "{} kills: {} in start-up, {} in recovery, {} under load. {} orders, {} answers, {} calls sent again. "
      "{} dead letters, {} of them from crashes.\n",
      kills, counts[0], counts[1], counts[2], totals.begun, server.answers(), server.resent_calls(), totals.requeued,
      totals.blamed_for_crashes);
}

}  // namespace
}  // namespace sluice::test
