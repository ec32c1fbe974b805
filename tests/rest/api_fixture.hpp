#pragma once

#include <gmock/gmock.h>

#include <sluice/server.hpp>
#include <sluice/testing.hpp>

#include "http_client.hpp"
#include "models.hpp"
#include "replies.hpp"
#include "test_database.hpp"

namespace sluice::test {

/// A server on a test engine, and a client that is logged in.
class ApiTest : public testing::Test {
 protected:
  static constexpr const char* password = "pass:wörd";

  Json get(const std::string& path) { return expect(200, client.get(path)); }
  /// A URL from a reply, as a path for the client.
  std::string relative(const Json& url) const {
    EXPECT_THAT(url.text(), testing::StartsWith(base));
    return url.text().substr(base.size());
  }

  /// One member of each row of a list.
  static std::vector<std::string> column(const Json& list, const std::string& member) {
    std::vector<std::string> values;
    for (const Json& row : (list.kind() == Json::Kind::array ? list : list["data"]).items()) {
      values.push_back(row[member].is_null() ? "null" : row[member].text());
    }
    return values;
  }

  /// Waits at the receive tasks "a" and then "b".
  static std::string two_waits() { return model(line(R"(<receiveTask id="a"/><receiveTask id="b"/>)", {"a", "b"})); }

  /// `members` are added to the body, each after a comma.
  Id start(const std::string& members = {}) {
    const auto reply = client.post("runtime/process-instances", R"({"processDefinitionKey":"p")" + members + "}");
    return expect(201, reply)["id"].text();
  }

  Id execution_at(const Id& instance, const std::string& activity) {
    return column(get("runtime/executions?processInstanceId=" + instance + "&activityId=" + activity), "id").at(0);
  }

  rest::Listener listener{"127.0.0.1", 0};
  int port = listener.port();
  std::string origin = listener.origin();
  std::string base = origin + "/flowable-rest/service/";
  TestDatabase database;
  TestEngine engine{{.database = database.location(), .callback_base = base + "callbacks/"}};
  rest::Server server{engine, std::move(listener), {.password = password}};
  HttpClient client{base, "admin", password};
};

}  // namespace sluice::test
