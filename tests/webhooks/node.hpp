#pragma once

#include <gmock/gmock.h>

#include <sluice/server.hpp>
#include <sluice/testing.hpp>
#include <sluice/webhook.hpp>

#include "collected_log.hpp"
#include "eventually.hpp"
#include "http_client.hpp"
#include "models.hpp"
#include "replies.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

using testing::HasSubstr;
using testing::Not;

inline constexpr const char* token_element = "<token>${secret:get('token')}</token>";
inline constexpr const char* right_token = "Authorization: Bearer open-sesame";

inline std::string trigger_xml(const std::string& name, const std::string& kind, const std::string& elements,
                               const std::string& process_key = "p") {
  return "<trigger><name>" + name + "</name><class>" + kind + "</class><processid>" + process_key + "</processid>\n" +
         elements + "</trigger>";
}

/// Waits at "a".
inline std::string one_wait(const std::string& key = "p") {
  return model(line(R"(<receiveTask id="a"/>)", {"a"}), key);
}

/// An engine whose start triggers run, with a server.
class Node {
 public:
  static constexpr const char* password = "for-tests";

  explicit Node(const std::string& database) : engine({.database = database, .log = log_.sink()}) {
    triggers.set_secrets(Secrets().add("token", [] { return "open-sesame"; }));
    triggers.start();
    rest::Listener listener("127.0.0.1", 0);
    origin = listener.origin();
    server.emplace(engine, std::move(listener),
                   rest::ServerOptions{.password = password, .log = log_.sink(), .log_requests = true});
  }

  /// Returns once it runs.
  void add_webhook(const std::string& name, const std::string& elements, const std::string& process_key = "p") {
    EXPECT_TRUE(triggers.install(Resource{name + ".xml", trigger_xml(name, "webhook", elements, process_key)}).empty());
    await_serving(name);
  }

  /// The state in the database may be another node's, so this asks as a stranger would.
  void await_serving(const std::string& name) {
    ASSERT_TRUE(eventually([&] {
      return triggers.receive({.target = triggers.get(name).address, .header = [](const std::string&) { return ""; }})
                 .status == 401;
    }));
  }

  HttpReply deliver(const std::string& path, const std::string& json,
                    std::vector<std::string> headers = {right_token}) {
    return HttpClient(origin).send("POST", "/connectors/" + path, json, std::move(headers));
  }

  std::int64_t instances() { return engine.history().instances().count(); }

  std::string log() const { return log_.text(); }

 private:
  CollectedLog log_;

 public:
  TestEngine engine;
  StartTriggers& triggers = engine.start_triggers();
  std::string origin;
  std::optional<rest::Server> server;
};

struct DatabaseOfNodes {
  TempFolder folder;
  TestDatabase database{folder / "test.db"};
};

/// A node that has the process "p".
class NodeTest : public testing::Test, protected DatabaseOfNodes, protected Node {
 protected:
  NodeTest() : Node(database.location()) { engine.deploy(one_wait()); }

  void finish(const Id& instance, const Variables& variables = {}) {
    engine.runtime().trigger(engine.runtime().executions().process_instance_id(instance).activity_id("a").single().id,
                             variables);
  }
};

}  // namespace sluice::test
