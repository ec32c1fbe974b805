// What every request goes through before its route.
#include <filesystem>
#include <fstream>

#include "api_fixture.hpp"
#include "raw_client.hpp"
#include "rest/api/statuses.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Access = ApiTest;
namespace fs = std::filesystem;

TEST_F(Access, NeedsTheAdminsPassword) {
  HttpClient anonymous(base);
  EXPECT_THAT(anonymous.get("management/engine"), IsError(401, "Basic"));
  EXPECT_THAT(RawClient(port).ask("GET /process-api/management/engine HTTP/1.1\r\nHost: h\r\n\r\n").head,
              HasSubstr("WWW-Authenticate: Basic"));
  EXPECT_EQ(anonymous.get("no/such/path").status, 401);
  EXPECT_EQ(anonymous.send("GET", "management/engine", "", {"Authorization: Basic !!"}).status, 401);
  EXPECT_EQ(HttpClient(base, "admin", "pass").get("management/engine").status, 401);
  EXPECT_EQ(HttpClient(base, "admin", "").get("management/engine").status, 401);
  EXPECT_EQ(HttpClient(base, "other", password).get("management/engine").status, 401);
  EXPECT_EQ(get("management/engine")["version"], Json(version()));
  EXPECT_THROW(rest::Server(engine, rest::Listener("127.0.0.1", 0), {}), InvalidArgument);
}

TEST_F(Access, RefusesAStrangerBeforeTheBodyArrives) {
  const auto* head = "POST /process-api/runtime/trigger HTTP/1.1\r\nHost: h\r\nContent-Length: 1000\r\n\r\n";
  EXPECT_EQ(RawClient(port).ask(head).status, 401);
}

TEST_F(Access, ServesOneApiUnderThreeBasesAndLinksToTheOneAsked) {
  const Id id = engine.deploy(two_waits()).deployment.id;
  for (const char* path : {"/flowable-rest/service/", "/process-api/", "/app-rest/service/"}) {
    const std::string deployment = std::string(path) + "repository/deployments/" + id;
    const auto reply = HttpClient(origin, "admin", password).send("GET", deployment + "/", "", {"Host: [::1]:81"});
    EXPECT_EQ(expect(200, reply)["url"].text(), "http://[::1]:81" + deployment);
  }
  EXPECT_THAT(HttpClient(origin, "admin", password).get("/api"), IsError(404, "/process-api/"));
}

TEST_F(Access, RefusesAHostThatIsNotOne) {
  for (const char* header : {"Host: a/b", "Host: a@b", "Host: a:b", "Host: \"", "Host:"}) {
    EXPECT_THAT(client.send("GET", "management/engine", "", {header}), IsError(400, "Host")) << header;
  }
}

TEST_F(Access, RefusesWritesFromOtherSites) {
  engine.deploy(two_waits());
  const auto start_from = [&](const std::string& site) {
    return client.send("POST", "runtime/process-instances", R"({"processDefinitionKey":"p"})", {"Origin: " + site});
  };
  EXPECT_EQ(start_from("http://elsewhere.example").status, 403);
  EXPECT_EQ(start_from("http://127.0.0.1:1").status, 403);
  EXPECT_EQ(start_from("null").status, 403);
  for (const char* header :
       {"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Referer: http://other.example/"}) {
    EXPECT_THAT(client.send("POST", "runtime/process-instances", R"({"processDefinitionKey":"p"})", {header}),
                IsError(403, "another site"));
  }
  EXPECT_EQ(engine.runtime().instances().count(), 0);
  EXPECT_EQ(start_from(origin).status, 201);
}

TEST_F(Access, TellsAWrongPathFromAWrongMethod) {
  EXPECT_THAT(client.get("runtime/nothing"), IsError(404, "runtime/nothing"));
  EXPECT_THAT(client.del("runtime/process-instances"), IsError(405, "POST, GET"));
  EXPECT_EQ(client.header("Allow"), "POST, GET");
  EXPECT_THAT(client.get("runtime/tasks/%zz"), IsError(400, "escape"));
  EXPECT_THAT(client.get("runtime/tasks?name=%ff"), IsError(400, "UTF-8"));
}

TEST_F(Access, ACallbackNeedsNoLoginAndItsTicketIsInNoError) {
  engine.deploy(two_waits());
  const Id instance = start();
  const std::string path = relative(engine.callbacks().url(execution_at(instance, "a")));
  const std::string signature = path.substr(path.rfind('.'));
  HttpClient anonymous(base);
  for (const HttpReply& reply : {client.get(path), client.post(path + "/other", "{}"), anonymous.post(path + "%", "{}"),
                                 anonymous.post(path + "0", "{}"), HttpClient(origin + "/").post(path, "{}")}) {
    EXPECT_GE(reply.status, 400);
    EXPECT_THAT(reply.body, testing::Not(HasSubstr(signature)));
  }
  EXPECT_EQ(anonymous.post(path, "{}").status, 200);
  EXPECT_THAT(engine.waiting_at(instance), testing::ElementsAre("b"));
}

TEST(Statuses, FollowTheErrorsClass) {
  EXPECT_EQ(rest::failure_reply(InvalidModel({}), rest::http::Caller::logged_in).status, 400);
  EXPECT_EQ(rest::failure_reply(StepFailed(""), rest::http::Caller::logged_in).status, 400);
  EXPECT_EQ(rest::failure_reply(MissingHandler("", ""), rest::http::Caller::logged_in).status, 409);
  EXPECT_EQ(rest::failure_reply(PermanentFailure(""), rest::http::Caller::logged_in).status, 502);
  EXPECT_EQ(rest::failure_reply(Busy(""), rest::http::Caller::logged_in).status, 503);
  EXPECT_EQ(rest::failure_reply(OutcomeUnknown(""), rest::http::Caller::logged_in).status, 503);
}

TEST(PasswordFile, IsGeneratedOnceForItsOwnerOnly) {
  const TempFolder folder;
  const std::string password = rest::stored_password(folder / "a");
  EXPECT_EQ(password.size(), 32);
  EXPECT_EQ(fs::file_size(folder / "a"), 33);
  EXPECT_EQ(fs::status(folder / "a").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_EQ(rest::stored_password(folder / "a"), password);
  EXPECT_NE(rest::stored_password(folder / "b"), password);
}

TEST(PasswordFile, IsRefusedIfOpenToOthersOrEmpty) {
  const TempFolder folder;
  const auto read = [&] { return rest::stored_password(folder / "a"); };
  read();
  std::ofstream(folder / "a") << "\n";
  EXPECT_THAT(read, ThrowsMessage<InvalidArgument>(HasSubstr("is empty")));
  fs::permissions(folder / "a", fs::perms::others_read, fs::perm_options::add);
  EXPECT_THAT(read, ThrowsMessage<InvalidArgument>(HasSubstr("mode 600")));
}

}  // namespace
}  // namespace sluice::test
