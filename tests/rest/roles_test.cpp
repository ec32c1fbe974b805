// Every route, with every role.
#include <set>

#include "own_server.hpp"
#include "rest/api/pipeline.hpp"
#include "rest/routes/monitoring.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::test {
namespace {

/// Each route, after the base that it is served under.
std::vector<std::pair<std::string, rest::Route>> route_table() {
  static const rest::Metrics metrics;
  std::vector<std::pair<std::string, rest::Route>> table;
  for (auto& route : rest::process_routes()) table.emplace_back("/process-api/", route);
  for (auto& route : rest::monitoring_routes(metrics, nullptr)) table.emplace_back("/process-api/", route);
  for (auto& route : rest::worker_routes()) table.emplace_back("/external-job-api/", route);
  return table;
}

std::string path_for(std::string pattern) {
  for (auto at = pattern.find('{'); at != std::string::npos; at = pattern.find('{')) {
    pattern.replace(at, pattern.find('}') + 1 - at, "0");
  }
  return pattern;
}

class RolesTest : public OwnServerTest {
 protected:
  std::string bearer(const std::string& name, Roles roles) {
    engine.accounts().create(name, roles);
    return "Authorization: Bearer " + engine.accounts().issue_token(name).secret;
  }
};

TEST_F(RolesTest, EachRouteAdmitsItsRolesAndNoOthers) {
  serve();
  struct Caller {
    std::string header;
    std::set<rest::Access> admitted;
    int otherwise;
  };
  const std::vector<Caller> callers{
      {"Authorization:", {rest::Access::anyone}, 401},
      {bearer("reader", {.read = true}), {rest::Access::anyone, rest::Access::read, rest::Access::read_or_call}, 403},
      {bearer("caller", {.call = true}), {rest::Access::anyone, rest::Access::call, rest::Access::read_or_call}, 403},
      {bearer("both", {.read = true, .call = true}),
       {rest::Access::anyone, rest::Access::read, rest::Access::call, rest::Access::read_or_call},
       403},
      {bearer("chief", {.admin = true}),
       {rest::Access::anyone, rest::Access::read, rest::Access::call, rest::Access::read_or_call, rest::Access::admin},
       403},
  };
  HttpClient client(origin);
  const auto table = route_table();
  ASSERT_GT(table.size(), 100);
  for (const auto& [prefix, route] : table) {
    SCOPED_TRACE(std::string(route.method) + ' ' + prefix + route.pattern);
    EXPECT_NE(route.access, rest::Access::undeclared);
    for (const auto& [header, admitted, otherwise] : callers) {
      const HttpReply reply = client.send(std::string(route.method), prefix + path_for(route.pattern), "", {header});
      const bool denied = reply.status == 401 || reply.body.contains("needs the role");
      EXPECT_EQ(denied ? reply.status : 0, admitted.contains(route.access) ? 0 : otherwise) << reply.body;
    }
  }
}

TEST(RouteTable, OpensOnlyCallbacksAndProbesAndLetsReadersChangeNothing) {
  for (const auto& [prefix, route] : route_table()) {
    const std::string& pattern = route.pattern;
    const bool is_probe = pattern == "management/health" || pattern == "management/ready";
    EXPECT_EQ(route.access == rest::Access::anyone, is_probe || pattern.starts_with("callbacks/")) << pattern;
    if (rest::allows(route.access, {.read = true}) && route.access != rest::Access::anyone) {
      EXPECT_TRUE(route.method == "GET" || pattern.starts_with("query/") || pattern == "session") << pattern;
    }
  }
}

TEST_F(RolesTest, AnUndeclaredRouteIsDeniedEvenToTheAdmin) {
  const rest::Routes routes{{"GET", "forgotten", [](const rest::Call&) { return rest::empty_reply(); }}};
  rest::Pipeline pipeline(engine, {.password = password}, false, {}, routes, {});
  rest::Listener listener("127.0.0.1", 0);
  base = listener.origin() + "/process-api/";
  const rest::http::Server http(std::move(listener), {}, [&](auto& request) { return pipeline.answer(request); });
  EXPECT_THAT(admin().get("forgotten"), IsError(403, "no role"));
}

TEST_F(RolesTest, ACallerGetsTheResultsOfItsOwnInstancesOnly) {
  serve();
  const std::string caller = bearer("caller", {.call = true});
  HttpClient client(base);
  const Json own = client.send("POST", starts, start_p, {caller}).json();
  EXPECT_EQ(own["startUserId"], "caller");
  const auto result = [&](const Id& id, const std::string& header) {
    return client.send("GET", std::string(starts) + '/' + id + "/result?timeout=PT0S", "", {header}).status;
  };
  const Id other = engine.runtime().start("p").id;
  EXPECT_EQ(result(own["id"].text(), caller), 202);
  EXPECT_EQ(result(other, caller), 403);
  EXPECT_EQ(result(other, bearer("reader", {.read = true})), 202);
}

}  // namespace
}  // namespace sluice::test
