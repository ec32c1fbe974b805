// SLUICE_SOAK_SECONDS is how long it runs, and SLUICE_SOAK_RATE how many orders a second it offers. Under five minutes
// the server is still warming up, so nothing is compared.
#include <algorithm>
#include <span>

#include "environment.hpp"
#include "eventually.hpp"
#include "shop.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;

/// Far below what one core can do, so that the rate does not depend on the machine.
const int orders_per_second = number_from_environment("SLUICE_SOAK_RATE", 30);
constexpr double kibibyte = 1024;
constexpr double mebibyte = kibibyte * kibibyte;

/// The server at one moment.
struct Sample {
  double seconds = 0;
  double cpu_seconds = 0;
  double shipped = 0;
  double by_webhook = 0;
  double deployed = 0;
  double memory = 0;
  double descriptors = 0;
  double threads = 0;
  /// Zero on PostgreSQL, whose files are its server's business.
  double wal = 0;
  /// Without its free pages, which the largest backlog so far has left.
  double database = 0;
};

/// A stretch of the run.
struct Period {
  std::span<const Sample> samples;

  double median(double Sample::* figure) const {
    std::vector<double> values;
    for (const Sample& sample : samples) values.push_back(sample.*figure);
    std::ranges::sort(values);
    return values.at(values.size() / 2);
  }
  double gain(double Sample::* figure) const { return samples.back().*figure - samples.front().*figure; }
  double share_of_offered() const { return gain(&Sample::shipped) / gain(&Sample::seconds) / orders_per_second; }
  double cpu_per_order() const { return gain(&Sample::cpu_seconds) / gain(&Sample::shipped); }

  void print() const {
    fmt::print("{:5.0f} {:8.1f} {:11.0f} {:7.0f} {:7.1f} {:7.2f} {:7.1f} {:12.2f}\n", samples.back().seconds,
               median(&Sample::memory) / mebibyte, median(&Sample::descriptors), median(&Sample::threads),
               median(&Sample::wal) / mebibyte, median(&Sample::database) / mebibyte, 100 * share_of_offered(),
               1000 * cpu_per_order());
  }
};

double status_of(const fs::path& process, const std::string& name) {
  std::ifstream status(process / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name + ":")) return std::stod(line.substr(name.size() + 1));
  }
  throw std::runtime_error("the server has no " + name + "; it may have died");
}

/// From the file's header, so as of the last checkpoint.
double bytes_in_use(const std::string& sqlite_file) {
  std::array<char, 40> header{};
  std::ifstream(sqlite_file, std::ios::binary).read(header.data(), header.size());
  const auto number_at = [&](std::size_t offset, std::size_t size) {
    double number = 0;
    for (const char byte : std::span(header).subspan(offset, size))
      number = (number * 256) + static_cast<unsigned char>(byte);
    return number;
  };
  const double page_size = number_at(16, 2);
  const double pages = number_at(28, 4);
  const double free_pages = number_at(36, 4);
  return page_size * (pages - free_pages);
}

class Soak : public testing::Test {
 protected:
  /// Fills the server's pools and caches, so that a later hitch of the machine does not look like a leak.
  void rush(std::int64_t count) {
    constexpr int callers = 40;
    for (int i = 0; i < callers; ++i) {
      shop.employ([this, count](Client& client) {
        if (rushed_++ >= count) throw TestIsOver();
        shop.place_order(client);
      });
    }
    EXPECT_TRUE(eventually([&] { return shop.totals().shipped == count || HasFailure(); }, 300s));
  }

  /// Order n is due n intervals after the start, however long the others take.
  void offer_orders(std::int64_t count) {
    constexpr int callers = 8;
    for (int i = 0; i < callers; ++i) {
      shop.employ([this, count](Client& client) {
        const std::int64_t number = offered_++;
        if (number >= count) throw TestIsOver();
        std::this_thread::sleep_until(began + number * 1'000'000us / orders_per_second);
        if (number % 5 == 0) client.hang_up();
        shop.place_order(client, number % 10 == 0 ? Shop::Entrance::webhook : Shop::Entrance::rest);
      });
    }
  }

  static void look_at_the_console(Client& client) {
    const auto get = [&](const std::string& path) {
      std::this_thread::sleep_for(100ms);
      return client.send({200}, "GET", api + path);
    };
    for (const char* path : {"management/overview", "management/definition-statistics", "management/deadletter-groups",
                             "runtime/waits", "management/all-jobs", "management/audit", "management/metrics",
                             "runtime/process-instances?includeProcessVariables=true",
                             "history/historic-process-instances?sort=id&order=desc&size=50"}) {
      get(path);
    }
    const Json definitions = get("repository/process-definitions?latest=true").json();
    // It may have been replaced since.
    client.send(
        {200, 404}, "GET",
        api + "repository/process-definitions/" + definitions["data"].items().at(0)["id"].text() + "/statistics");
    client.hang_up();
  }

  /// Deploys a new version, and deletes the older ones that have no running instances.
  void redeploy(Client& client, Clock::duration pause) {
    const Json deployments = client.send({200}, "GET", api + "repository/deployments?sort=id&size=100").json();
    const Json::Array& all = deployments["data"].items();
    for (std::size_t i = 0; i + 2 < all.size(); ++i) {
      client.send({204, 409}, "DELETE", api + "repository/deployments/" + all[i]["id"].text());
    }
    client.insist({201}, "a deployment", [](HttpClient& http) {
      return http.upload(api + "repository/deployments", "order.bpmn", order_model());
    });
    ++deployed;
    std::this_thread::sleep_for(pause);
  }

  Sample sample() const {
    const fs::path process = fmt::format("/proc/{}", server.process().pid());
    clockid_t cpu_clock{};
    timespec cpu{};
    EXPECT_EQ(::clock_getcpuclockid(server.process().pid(), &cpu_clock), 0);
    ::clock_gettime(cpu_clock, &cpu);
    const bool has_files = !server.database.is_postgresql();
    const Shop::Totals totals = shop.totals();
    return {.seconds = std::chrono::duration<double>(Clock::now() - began).count(),
            .cpu_seconds = static_cast<double>(cpu.tv_sec) + (static_cast<double>(cpu.tv_nsec) / 1e9),
            .shipped = static_cast<double>(totals.shipped),
            .by_webhook = static_cast<double>(totals.by_webhook),
            .deployed = static_cast<double>(deployed),
            .memory = kibibyte * (status_of(process, "RssAnon") + status_of(process, "VmSwap")),
            .descriptors = static_cast<double>(std::distance(fs::directory_iterator(process / "fd"), {})),
            .threads = status_of(process, "Threads"),
            .wal = has_files ? static_cast<double>(fs::file_size(server.folder / "test.db-wal")) : 0,
            .database = has_files ? bytes_in_use(server.folder / "test.db") : 0};
  }

  static void expect_flat(const Period& early, const Period& late) {
    const auto rise = [&](double Sample::* figure) { return late.median(figure) - early.median(figure); };
    // A process keeps each version that it has compiled.
    EXPECT_LE(rise(&Sample::memory), mebibyte + (80 * kibibyte * rise(&Sample::deployed)));
    EXPECT_LE(rise(&Sample::descriptors), 10);
    EXPECT_LE(rise(&Sample::threads), 10);
    EXPECT_LE(rise(&Sample::wal), 4 * mebibyte);
    // Each delivery of a webhook is remembered for 30 days.
    EXPECT_LE(rise(&Sample::database), mebibyte + (300 * rise(&Sample::by_webhook)));
    EXPECT_GE(late.share_of_offered(), 0.97);
    EXPECT_LE(late.cpu_per_order(), 1.3 * early.cpu_per_order());
  }

  /// Once all is done, retention leaves nothing.
  void expect_to_drain(std::int64_t count) {
    EXPECT_TRUE(eventually([&] { return shop.totals().shipped == count || HasFailure(); }, 120s));
    Client client(server);
    for (const char* list : {"history/historic-process-instances", "management/all-jobs", "runtime/messages"}) {
      const auto is_empty = [&] {
        std::this_thread::sleep_for(100ms);
        return client.send({200}, "GET", api + list).json()["total"] == 0;
      };
      EXPECT_TRUE(eventually(is_empty, 60s)) << list;
    }
  }

  const int seconds = number_from_environment("SLUICE_SOAK_SECONDS", 3);
  const bool is_long = seconds >= 300;
  Clock::time_point began;
  std::atomic<int> deployed = 0;

 private:
  std::atomic<std::int64_t> offered_ = 0;
  std::atomic<std::int64_t> rushed_ = 0;

 protected:
  Server server;
  Shop shop{server, fmt::format("retention = {{ history = 'PT{0}S', idempotency_keys = {0} }}", is_long ? 30 : 1)};
};

TEST_F(Soak, MixedWorkLeavesEverythingFlat) {
  server.launch();
  server.open();
  const int rushed = is_long ? 2000 : 10;
  rush(rushed);
  began = Clock::now();
  offer_orders(seconds * orders_per_second);
  shop.employ(look_at_the_console);
  shop.employ([this](Client& client) { redeploy(client, is_long ? 30'000ms : 500ms); });

  std::vector<Sample> samples;
  for (int second = 0; second <= seconds && !HasFailure(); ++second) {
    std::this_thread::sleep_until(began + std::chrono::seconds(second));
    samples.push_back(sample());
  }
  ASSERT_FALSE(HasFailure());
  expect_to_drain(rushed + (seconds * orders_per_second));
  const Shop::Totals totals = shop.totals();
  EXPECT_GT(totals.requeued, 0);
  EXPECT_EQ(totals.blamed_for_crashes, 0);
  EXPECT_EQ(server.resent_calls(), 0);
  fmt::print("{} orders, {} answers, {} dead letters, {} deployments\n", totals.shipped, server.answers(),
             totals.requeued, deployed.load());

  fmt::print("until heap MiB descriptors threads WAL MiB  DB MiB % offer CPU ms/order\n");
  const std::size_t parts = is_long ? 8 : 1;
  const std::size_t part = samples.size() / parts;
  for (std::size_t i = 0; i < parts; ++i) Period{std::span(samples).subspan(i * part, part)}.print();
  // The first quarter warms up.
  if (is_long) expect_flat({std::span(samples).subspan(2 * part, 2 * part)}, {std::span(samples).last(2 * part)});

  server.dismiss_clients();
  EXPECT_EQ(server.stop(SIGTERM), 0);
  const Outcome check = run_program({sluice_program(), "db", "check", "--db", server.database.location()});
  EXPECT_EQ(check.exit_code, 0) << check.out << check.err;
}

}  // namespace
}  // namespace sluice::test
