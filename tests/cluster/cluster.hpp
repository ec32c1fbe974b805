#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <future>
#include <optional>
#include <set>

#include "eventually.hpp"
#include "http_client.hpp"
#include "models.hpp"
#include "outside.hpp"
#include "process.hpp"
#include "replies.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

inline constexpr const char* sluice_program = SLUICE_BINARY_DIR "/sluice";
inline constexpr const char* instances = "runtime/process-instances";
inline constexpr int node_count = 3;

/// A task that calls the outside as a job.
inline std::string call_task(const std::string& attributes = {}) {
  return R"(<serviceTask id="call" flowable:async="true" flowable:class="work" )" + attributes + "/>";
}
inline std::string one_call(const std::string& attributes = {}) { return model(line(call_task(attributes), {"call"})); }

/// Sends a start of the process "p", with `key` as both its business key and its idempotency key.
inline HttpReply start_once(HttpClient& client, const std::string& key) {
  return client.send("POST", instances, fmt::format(R"({{"processDefinitionKey":"p","businessKey":"{}"}})", key),
                     {"Idempotency-Key: " + key});
}

/// Calls `work(0)` to `work(count - 1)`, each on a thread of its own.
inline void at_once(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
  for (auto& thread : threads) thread.get();
}

inline void report_time(std::string_view what, Clock::time_point since) {
  fmt::print("{}: {:.2f} s\n", what, std::chrono::duration<double>(Clock::now() - since).count());
}

/// Three `sluice serve` processes on one new PostgreSQL database.
class ClusterTest : public testing::Test {
 protected:
  struct Node {
    Words flags;
    /// Arguments of env(1).
    Words environment{"SLUICE_ADMIN_PASSWORD=secret-for-tests"};
    std::optional<ChildProcess> process;
    std::string base;
  };

  void TearDown() override {
    outside.hold(nullptr);
    for (Node& node : nodes) {
      if (!node.process) continue;
      node.process->stop(SIGKILL);
      const std::string output = node.process->out() + node.process->err();
      EXPECT_THAT(output, testing::Not(HasSubstr(database_password())));
      if (HasFailure()) fmt::print("{}\n", output.substr(0, 4000));
    }
  }

  virtual std::string url() const { return database_.location(); }
  std::string database_password() const {
    const std::string login = url().substr(0, url().find('@'));
    return login.substr(login.rfind(':') + 1);
  }
  std::string ask(const std::string& sql) const { return ask_postgresql(url(), sql); }
  std::string folder_of(int node) const { return folder / std::to_string(node); }

  /// Starts all nodes at the same moment, each in a folder of its own. Each deploys the model.
  void serve(const std::string& xml, const std::string& settings = {}) {
    std::ofstream(folder / "p.bpmn") << xml;
    for (int i = 0; i < node_count; ++i) {
      std::filesystem::create_directory(folder_of(i));
      std::ofstream(folder_of(i) + "/sluice.toml") << fmt::format(
          "{}\n[handlers.work]\nurl = '{}'\nrequest_headers = {{ X-Node = '{}' }}\n", settings, outside.url(), i);
      Node& node = nodes.at(i);
      Words command{"env", "--chdir", folder_of(i)};
      const Words serve{sluice_program,      "serve", "--db", url(), "--port=0", "--config=sluice.toml",
                        "--deploy=../p.bpmn"};
      for (const Words& part : {node.environment, serve, node.flags}) command.append_range(part);
      node.process.emplace(command);
    }
    for (Node& node : nodes) node.base = await_base_url(*node.process);
  }

  HttpClient client(int node) const { return HttpClient(nodes.at(node).base, "admin", password); }
  std::string start(int node, const std::string& key) const {
    HttpClient http = client(node);
    return expect(201, start_once(http, key))["id"].text();
  }
  Json get(int node, const std::string& path) const { return expect(200, client(node).get(path)); }
  int total(int node, const std::string& path) const { return std::stoi(get(node, path)["total"].dump()); }
  int finished(int node) const { return total(node, "history/historic-process-instances?finished=true&size=1"); }

  /// Waits for exactly `count` instances to have ended, with nothing left to do.
  void expect_all_to_finish(int node, int count) const {
    const auto is_done = [&] {
      std::this_thread::sleep_for(50ms);
      return finished(node) >= count;
    };
    EXPECT_TRUE(eventually(is_done, 90s));
    EXPECT_EQ(finished(node), count);
    EXPECT_EQ(total(node, instances), 0);
    EXPECT_EQ(ask("SELECT count(*) FROM sluice.job"), "0");
  }

  void expect_one_call_each(std::size_t count) {
    std::set<std::string> keys;
    for (const auto& call : outside.calls()) EXPECT_TRUE(keys.insert(call.business_key).second) << call.business_key;
    EXPECT_EQ(keys.size(), count);
  }

 private:
  TestDatabase database_;

 protected:
  TempFolder folder;
  std::string password = "secret-for-tests";
  std::array<Node, node_count> nodes;
  Outside outside;
};

}  // namespace sluice::test
