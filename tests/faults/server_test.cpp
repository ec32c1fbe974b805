// A real `sluice serve`, on a disk that fills up and under a careless umask.
#include <sys/resource.h>

#include <fstream>
#include <sstream>

#include "elements.hpp"
#include "eventually.hpp"
#include "http_client.hpp"
#include "process.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;

const std::string program = SLUICE_BINARY_DIR "/sluice";

enum class Limit : std::uint8_t {
  /// A small tmpfs that only the server sees.
  file_system,
  /// RLIMIT_FSIZE, which needs no right to mount.
  file_size,
};

class FullDisk : public ::testing::TestWithParam<Limit> {
 protected:
  void SetUp() override {
    fs::create_directory(folder / "data");
    // The ticks see to it that a job falls due while the disk is full.
    std::ofstream(folder / "p.bpmn") << definitions_xml(
        process(line(receive("wait") + evaluates("job", "${1}", async), {"wait", "job"})) +
        process(node("startEvent", "tick", cycle("R/PT0.1S")), "ticks"));
    std::vector<std::string> command;
    if (GetParam() == Limit::file_system) {
      command = {"unshare",      "--map-root-user",
                 "--mount",      "sh",
                 "-c",           R"(mount -t tmpfs -o size=16m none "$0" && exec "$@")",
                 folder / "data"};
      auto probe = command;
      probe.emplace_back("true");
      if (run_program(probe).exit_code != 0) GTEST_SKIP() << "this user may not mount a file system";
    }
    command.insert(command.end(),
                   {program, "serve", "--db", folder / "data/db", "--port", "0", "--deploy", folder / "p.bpmn"});
    server.emplace(command, std::vector<std::string>{"SLUICE_ADMIN_PASSWORD=secret-for-tests"});
    client.emplace(await_base_url(*server), "admin", "secret-for-tests");
  }

  /// As the server sees it.
  fs::path data(const std::string& name) const {
    return "/proc/" + std::to_string(server->pid()) + "/root" + (folder / "data/") + name;
  }
  void limit_files_to(rlim_t size) const {
    rlimit limit{};
    ASSERT_EQ(::prlimit(server->pid(), RLIMIT_FSIZE, nullptr, &limit), 0);
    limit.rlim_cur = std::min(size, limit.rlim_max);
    ASSERT_EQ(::prlimit(server->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }
  void fill() const {
    if (GetParam() == Limit::file_size) return limit_files_to(fs::file_size(data("db-wal")) + 10'000);
    const std::string block(4096, 'x');
    for (std::ofstream filler(data("filler")); filler << block << std::flush;) continue;
  }
  void make_room() const {
    fs::remove(data("filler"));
    limit_files_to(RLIM_INFINITY);
  }

  HttpReply start(int number) {
    const std::string key = std::to_string(number);
    return client->send("POST", "runtime/process-instances",
                        R"({"processDefinitionKey":"p","businessKey":")" + key + "\"}", {"Idempotency-Key: " + key});
  }
  std::int64_t total(const std::string& list) { return std::stoll(client->get(list).json()["total"].text()); }
  std::int64_t complaints() const {
    std::istringstream log(server->err());
    std::int64_t count = 0;
    for (std::string line; std::getline(log, line);) {
      count += line.contains("job ") && line.contains("is full") ? 1 : 0;
    }
    return count;
  }

  /// Copies the files of the paused server, which is what its death would leave.
  std::string remains() const {
    pause_program(*server);
    for (const char* name : {"db", "db-wal"}) fs::copy_file(data(name), folder / name);
    ::kill(server->pid(), SIGCONT);
    return folder / "db";
  }

  TempFolder folder;
  std::optional<ChildProcess> server;
  std::optional<HttpClient> client;
};

TEST_P(FullDisk, GivesClearErrorsLosesNothingAndIsOverOnceThereIsRoom) {
  const std::string running = "runtime/process-instances?processDefinitionKey=p";
  int acknowledged = 0;
  for (; acknowledged < 3; ++acknowledged) ASSERT_EQ(start(acknowledged).status, 201);
  const auto filled = std::chrono::steady_clock::now();
  fill();
  HttpReply refused;
  while ((refused = start(acknowledged)).status == 201) ASSERT_LT(++acknowledged, 5000);
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.body, HasSubstr("is full"));
  EXPECT_NE(client->header("Retry-After"), "");
  EXPECT_EQ(total(running), acknowledged);

  // A job that cannot be claimed or finished is tried again after a pause, and stays as it is.
  ASSERT_TRUE(eventually([&] { return complaints() >= 3; })) << server->err();
  const std::int64_t tries = complaints();
  EXPECT_LE(tries, 10 + ((std::chrono::steady_clock::now() - filled) / 200ms));
  {
    Engine survivor({.database = remains()});
    EXPECT_EQ(survivor.runtime().instances().process_key("p").count(), acknowledged);
    EXPECT_THAT(survivor.insight().check(), IsEmpty());
  }

  make_room();
  EXPECT_EQ(start(acknowledged).status, 201);
  EXPECT_EQ(total(running), acknowledged + 1);
  const Json waits = client->get("runtime/executions?activityId=wait&size=10000").json()["data"];
  for (const Json& wait : waits.items()) {
    EXPECT_LT(client->put("runtime/executions/" + wait["id"].text(), R"({"action":"trigger"})").status, 300);
  }
  const std::string ticks = "history/historic-process-instances?processDefinitionKey=ticks";
  const std::int64_t ticked = total(ticks);
  EXPECT_TRUE(eventually([&] { return total(running) == 0 && total(ticks) > ticked; }));
  EXPECT_THAT(client->get("management/metrics").body, HasSubstr("\nsluice_failed_attempts_total 0\n"));
  EXPECT_EQ(server->stop(), 0);
}

INSTANTIATE_TEST_SUITE_P(Of, FullDisk, ::testing::Values(Limit::file_system, Limit::file_size), [](const auto& each) {
  return each.param == Limit::file_system ? "AFileSystem" : "AFileSizeLimit";
});

TEST(PrivateFiles, AreReadableByTheirOwnerAloneWhateverTheUmask) {
  const TempFolder folder;
  const auto careless = [](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"sh", "-c", R"(umask 0 && exec "$@")", "sh", "env", "-u", "SLUICE_ADMIN_PASSWORD", program});
    return words;
  };
  ChildProcess server(careless({"serve", "--db", folder / "db", "--port", "0"}));
  await_base_url(server);
  ASSERT_EQ(run_program(careless({"db", "backup", "--db", folder / "db", folder / "backup"})).exit_code, 0);
  ChildProcess restored(careless({"serve", "--db", folder / "backup", "--port", "0"}));
  await_base_url(restored);

  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << names.back();
  }
  EXPECT_THAT(names,
              ::testing::IsSupersetOf({"db", "db-wal", "db-shm", "db-lock", "db-password", "backup", "backup-wal"}));
}

// Closing any descriptor of a file drops all of the process's POSIX locks on it, by which SQLite tells who has it open.
TEST(SharedFiles, KeepTheirLogThoughTheProgramHasReadItsOwnDatabase) {
  const TempFolder folder;
  TestEngine engine({.database = folder / "db"});
  engine.deploy(model(line(receive("a"), {"a"})));
  fs::copy_file(folder / "db", folder / "copy");
  const auto instances = [&] {
    return run_program({program, "instance", "list", "--db", folder / "db", "--json"}).json()["total"].text();
  };
  EXPECT_EQ(instances(), "0");
  engine.runtime().start("p");
  EXPECT_EQ(instances(), "1");
}

}  // namespace
}  // namespace sluice::test
