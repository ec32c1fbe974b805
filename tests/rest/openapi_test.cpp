// What the OpenAPI document says. tests/clients validates it, and compares it with the server's replies.
#include "rest/api/openapi.hpp"

#include <set>

#include "api_fixture.hpp"
#include "rest/routes/monitoring.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::test {
namespace {

using OpenApi = ApiTest;
using testing::Contains;
using testing::IsSupersetOf;

TEST_F(OpenApi, DescribesEveryRouteUnderANameOfItsOwn) {
  const rest::Metrics metrics;
  std::set<std::string> ids;
  for (const auto& routes : {rest::process_routes(), rest::worker_routes(), rest::monitoring_routes(metrics, {})}) {
    for (const rest::Route& route : routes) {
      SCOPED_TRACE(route.pattern);
      const rest::Operation& operation = route.operation;
      EXPECT_THAT(operation.id, testing::MatchesRegex("[a-z][A-Za-z]+"));
      EXPECT_TRUE(ids.insert(operation.id).second);
      EXPECT_NE(operation.summary, "");
      EXPECT_EQ(operation.replies.empty(), operation.summary.starts_with("Always a 4"));
    }
  }
  EXPECT_THROW(rest::openapi_document("", {{"GET", "forgotten", {}, rest::Access::read}}, ""), std::logic_error);
}

TEST_F(OpenApi, GivesRolesParametersAndFilters) {
  EXPECT_EQ(HttpClient(base).get("openapi.json").status, 401);
  const Json paths = get("openapi.json")["paths"];
  const Json& start = paths["/runtime/process-instances"]["post"];
  EXPECT_EQ(start["x-roles"].dump(), R"(["call","admin"])");
  EXPECT_EQ(start["security"].dump(), R"([{"basic":[]},{"bearer":[]}])");
  EXPECT_THAT(column(start["parameters"], "name"), Contains("Idempotency-Key"));
  EXPECT_EQ(paths["/callbacks/{ticket}"]["post"]["security"].dump(), "[]");
  EXPECT_THAT(column(paths["/repository/deployments/{id}/resources/{name}"]["get"]["parameters"], "name"),
              testing::ElementsAre("id", "name"));
  EXPECT_THAT(column(paths["/runtime/tasks"]["get"]["parameters"], "name"),
              IsSupersetOf({"assignee", "assigneeLike", "dueBefore", "variable", "sort", "size"}));
}

}  // namespace
}  // namespace sluice::test
