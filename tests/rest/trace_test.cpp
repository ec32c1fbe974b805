// W3C Trace Context, from a request through jobs to outgoing calls.
#include <sluice/url_handler.hpp>

#include "own_server.hpp"
#include "rest/http/server.hpp"

namespace sluice::test {
namespace {

using Tracing = OwnServerTest;

TEST_F(Tracing, ARequestsTraceReachesTheCallsOfTheJobsThatFollowFromIt) {
  rest::Listener listener("127.0.0.1", 0);
  engine.handlers().add("echo", url_handler({.url = listener.origin()}));
  const rest::http::Server outside(std::move(listener), {}, [](rest::http::Request& request) {
    const std::string activity = Json::parse(request.read_body())["activityId"].text();
    const std::string seen =
        std::string(request.header("traceparent")).append(" ").append(request.header("tracestate"));
    return rest::http::Response{.body = Json(Json::Object{{"variables", Json::Object{{activity, seen}}}}).dump()};
  });
  engine.deploy(model(line(R"(<serviceTask id="first" flowable:async="true" flowable:class="echo"/>
      <serviceTask id="second" flowable:async="true" flowable:class="echo"/><receiveTask id="wait"/>)",
                           {"first", "second", "wait"})));
  serve();

  const auto seen_after = [&](const std::string& parent) {
    const Json started = admin().send("POST", starts, start_p, {"traceparent: " + parent, "tracestate: a=b"}).json();
    EXPECT_EQ(engine.run_jobs(), 2);
    return admin().get(std::string(starts) + '/' + started["id"].text() + "/variables/second").json()["value"];
  };
  const std::string parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  EXPECT_EQ(seen_after(parent), parent + " a=b");
  EXPECT_EQ(seen_after("malformed"), " ");
}

}  // namespace
}  // namespace sluice::test
