// The connection layer, under an application that echoes. Most cases guard against a default of cpp-httplib.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <future>
#include <list>
#include <optional>

#include "eventually.hpp"
#include "raw_client.hpp"
#include "rest/http/server.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
namespace http = rest::http;

constexpr std::size_t megabyte = 1 << 20;

std::string get(const std::string& target, const std::string& headers = {}) {
  return "GET " + target + " HTTP/1.1\r\nHost: h\r\n" + headers + "\r\n";
}

std::string post_head(const std::string& target, const std::string& headers) {
  return "POST " + target + " HTTP/1.1\r\nHost: h\r\n" + headers + "\r\n";
}

std::string length_of(const std::string& body) { return fmt::format("Content-Length: {}\r\n", body.size()); }

std::string post(const std::string& target, const std::string& body, const std::string& headers = {}) {
  return post_head(target, length_of(body) + headers) + body;
}

std::string chunked(const std::string& chunks) { return post_head("/echo", "Transfer-Encoding: chunked\r\n") + chunks; }
std::string chunk(const std::string& bytes) { return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes); }

std::string form(const std::string& parts) {
  return post("/form", parts + "--b--\r\n", "Content-Type: multipart/form-data; boundary=b\r\n");
}

std::string part(const std::string& name, const std::string& content) {
  return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + content + "\r\n";
}

class ConnectionTest : public testing::Test {
 protected:
  void SetUp() override { start({.body_bytes = megabyte}); }

  void start(const rest::Limits& limits) {
    rest::Listener listener("127.0.0.1", 0);
    port = listener.port();
    server.emplace(std::move(listener), limits, [this](http::Request& request) { return answer(request); });
  }

  http::Response answer(http::Request& request) {
    ++calls;
    const std::string target(request.target());
    if (target == "/echo") return {.body = request.read_body()};
    if (target == "/large") return {.body = std::string(32 * megabyte, 'x'), .media_type = http::json_media_type};
    if (target == "/refuse") throw http::Refusal(401, "no");
    if (target == "/throw") throw std::runtime_error("a secret");
    if (target == "/block") released.wait(false);
    if (target == "/header") return {.body = std::string(request.header("X-Value"))};
    if (target == "/files") {
      std::string summary;
      for (const auto& one : request.read_form())
        summary += fmt::format("{}|{}|{};", one.name, one.file_name, one.content);
      return {.body = summary};
    }
    if (target == "/form") {
      std::string summary;
      for (const auto& one : request.read_form()) summary += fmt::format("{}={};", one.name.size(), one.content.size());
      return {.body = summary};
    }
    return {.body = target, .media_type = http::json_media_type};
  }

  /// The request gets this status and a cause, and nothing after it on the connection is answered.
  void expect_refusal(const std::string& request, int status) const {
    RawClient client(port);
    const RawReply reply = client.ask(request + get("/next"));
    EXPECT_EQ(reply.status, status) << request.substr(0, 200);
    EXPECT_THAT(reply.head, HasSubstr("Connection: close"));
    EXPECT_THAT(reply.body, HasSubstr("\"exception\":"));
    EXPECT_TRUE(client.closed());
  }

  int port = 0;
  std::atomic<int> calls = 0;
  std::atomic<bool> released = false;
  std::optional<http::Server> server;
};

TEST_F(ConnectionTest, KeepsAConnectionAndSendsEachReplyInOnePiece) {
  RawClient client(port);
  for (int i = 0; i < 200; ++i) ASSERT_EQ(client.ask(post("/echo", std::to_string(i))).body, std::to_string(i));
  EXPECT_EQ(client.receives(), 200);
}

TEST_F(ConnectionTest, IdleClientsBlockNobody) {
  std::list<RawClient> idle;
  for (int i = 0; i < 100; ++i) ASSERT_EQ(idle.emplace_back(port).ask(get("/a")).status, 200);
  EXPECT_EQ(RawClient(port).ask(get("/b")).body, "/b");
}

TEST_F(ConnectionTest, TheBacklogHoldsABurstThatComesBeforeTheServer) {
  rest::Listener listener("127.0.0.1", 0);
  std::list<RawClient> burst;
  for (int i = 0; i < 120; ++i) burst.emplace_back(listener.port()).send(get("/a"));
  server.emplace(std::move(listener), rest::Limits(), [this](http::Request& request) { return answer(request); });
  for (auto& client : burst) ASSERT_EQ(client.reply().status, 200);
}

TEST_F(ConnectionTest, ASecondServerCannotTakeThePort) {
  EXPECT_THAT([&] { rest::Listener("127.0.0.1", port); }, testing::ThrowsMessage<Conflict>(HasSubstr("in use")));
  EXPECT_THROW(rest::Listener("127.0.0.1", 65536), InvalidArgument);
}

TEST_F(ConnectionTest, ClientsPastTheCapAreToldToComeBack) {
  start({.connections = 1});
  std::optional<RawClient> first(port);
  ASSERT_EQ(first->ask(get("/a")).status, 200);
  const RawReply refused = RawClient(port).reply();
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.head, HasSubstr("Retry-After"));
  first.reset();
  EXPECT_TRUE(eventually([&] { return RawClient(port).ask(get("/a")).status == 200; }));
}

TEST_F(ConnectionTest, ClientsCannotTakeAllDescriptors) {
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit few{200, usual.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &few), 0);
  start({});
  ::setrlimit(RLIMIT_NOFILE, &usual);
  std::list<RawClient> idle;
  for (int i = 0; i < 100; ++i) ASSERT_EQ(idle.emplace_back(port).ask(get("/a")).status, 200);
  EXPECT_THAT(RawClient(port).reply().body, HasSubstr("all 100 connections"));
}

TEST_F(ConnectionTest, AnswersPipelinedRequestsInOrder) {
  RawClient client(port);
  client.send(get("/1") + post("/echo", "2") + "\r\n" + chunked(chunk("3") + chunk("3") + chunk("")) + get("/4"));
  for (const char* expected : {"/1", "2", "33", "/4"}) EXPECT_EQ(client.reply().body, expected);
}

TEST_F(ConnectionTest, LimitsABodyHoweverItIsSent) {
  EXPECT_EQ(RawClient(port).ask(post("/echo", std::string(megabyte, 'x'))).body.size(), megabyte);
  expect_refusal(post("/echo", std::string(megabyte + 1, 'x')), 413);
  expect_refusal(post_head("/echo", "Content-Length: 99999999999999999999999\r\n"), 413);
  expect_refusal(chunked(chunk(std::string(megabyte, 'x')) + chunk("x") + chunk("")), 413);
  expect_refusal(form(part("a", std::string(megabyte, 'x'))), 413);
  expect_refusal(post("/echo", "x", "Content-Encoding: gzip\r\n"), 415);
}

TEST_F(ConnectionTest, LimitsTheHead) {
  std::string many;
  for (int i = 0; i < 10'000; ++i) many += fmt::format("H{}: v\r\n", i);
  expect_refusal(get("/a", many), 431);
  expect_refusal(get("/" + std::string(9000, 'a')), 414);
  expect_refusal(get("/" + std::string(megabyte, 'a')), 414);
  EXPECT_EQ(calls, 0);
}

TEST_F(ConnectionTest, RefusesMalformedOrAmbiguousFraming) {
  expect_refusal("nonsense\r\n\r\n", 400);
  expect_refusal(post_head("/echo", "Content-Length: -1\r\n"), 400);
  expect_refusal(post_head("/echo", "Content-Length : 5\r\n"), 400);
  expect_refusal(post("/echo", "x", "Content-Length: 2\r\n"), 400);
  expect_refusal(post("/echo", chunk(""), "Transfer-Encoding: chunked\r\n"), 400);
  expect_refusal(post_head("/echo", "Transfer-Encoding: gzip\r\n"), 400);
  expect_refusal(chunked("1\r\nab\r\n" + chunk("")), 400);
  expect_refusal(chunked(std::string(100'000, '0') + chunk("")), 400);
}

TEST_F(ConnectionTest, RefusesAHeaderLineThatAProxyCouldReadAnotherWay) {
  const std::string hidden = get("/hidden");
  expect_refusal(post_head("/echo", fmt::format("Content-Length: {}\n", hidden.size())) + hidden, 400);
  expect_refusal(post_head("/echo", fmt::format("Content-Length:\r\n {}\r\n", hidden.size())) + hidden, 400);
  expect_refusal(post_head("/echo", "X-Value: a\rContent-Length: 1\r\n") + "x", 400);
  expect_refusal(post_head("/echo", "Content-Length: %31\r\n") + "x", 400);
  expect_refusal(post_head("/echo", "Content-Length:\r\n"), 400);
  expect_refusal(post_head("/echo", "Transfer-Encoding: %63hunked\r\n") + chunk(""), 400);
  EXPECT_EQ(calls, 0);
}

TEST_F(ConnectionTest, HeadersAndTargetsArriveAsTheyWereSent) {
  RawClient client(port);
  for (const std::string value : {"a%41", "100%", "%0D%0A%00", "%u00e9", "a?b?c+d"}) {
    EXPECT_EQ(client.ask(get("/header", "x-value: first\r\nX-VALUE: \t" + value + " \r\n")).body, value);
  }
  EXPECT_EQ(client.ask(get("/a?key=what?&next=/b?c=%41")).body, "/a?key=what?&next=/b?c=%41");
}

TEST_F(ConnectionTest, LeavesTheProgramsSignalsAlone) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  start({});
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

TEST_F(ConnectionTest, AnUnreadBodyIsNeverTakenForARequest) {
  expect_refusal(post("/refuse", get("/hidden")), 401);
  RawClient client(port);
  EXPECT_EQ(client.ask(get("/a", length_of(get("/hidden"))) + get("/hidden")).body, "/a");
  EXPECT_TRUE(client.closed());
  EXPECT_EQ(calls, 2);
}

TEST_F(ConnectionTest, APostWithNoLengthHasNoBody) {
  RawClient client(port);
  EXPECT_EQ(client.ask(post_head("/echo", "") + get("/next")).status, 200);
  EXPECT_EQ(client.reply().body, "/next");
}

TEST_F(ConnectionTest, ABodyLabelledAsAFormHasTheUsualLimit) {
  const std::string body(100'000, 'x');
  EXPECT_EQ(RawClient(port).ask(post("/echo", body, "Content-Type: application/x-www-form-urlencoded\r\n")).body, body);
}

TEST_F(ConnectionTest, ReadsFormsWithinLimits) {
  EXPECT_EQ(RawClient(port).ask(form(part("a", "") + part("bc", std::string(500'000, '-')))).body, "1=0;2=500000;");
  EXPECT_EQ(RawClient(port).ask(form(part(std::string(8000, 'n'), "x"))).body, "8000=1;");
  EXPECT_EQ(RawClient(port).ask(form(part(std::string(200'000, 'n'), "x"))).status, 400);
  std::string many;
  for (int i = 0; i < 101; ++i) many += part("a", "x");
  EXPECT_EQ(RawClient(port).ask(form(many)).status, 413);
}

TEST_F(ConnectionTest, ReadsAFormHoweverItsClientSpellsIt) {
  const auto send = [&](const std::string& type, const std::string& body) {
    return RawClient(port).ask(post("/files", body, "Content-Type: " + type + "\r\n"));
  };
  const auto file = [](const std::string& parameters) {
    return "--b\r\nContent-Type: text/xml\r\ncontent-disposition: form-data; " + parameters +
           "\r\n\r\nx\r\n--bx\r\n--b--";
  };
  const std::string usual = "multipart/form-data; boundary=b";
  for (const char* type : {"multipart/form-data; boundary=b; charset=UTF-8",
                           "multipart/form-data;charset=UTF-8;boundary=b", "Multipart/Form-Data; Boundary=\"b\""}) {
    EXPECT_EQ(send(type, part("a", "x") + "--b--\r\n").body, "a||x;") << type;
  }
  for (const char* parameters : {"name=f; filename=a.bpmn; filename*=utf-8''a.bpmn", R"(filename="a.bpmn"; name="f")",
                                 R"(name="f"; filename="a.bpmn"; size=1)"}) {
    EXPECT_EQ(send(usual, file(parameters)).body, "f|a.bpmn|x\r\n--bx;") << parameters;
  }
  EXPECT_EQ(send(usual, file(R"(name="a;\"b"; filename="C:\in\a.bpmn")")).body, "a;\"b|C:\\in\\a.bpmn|x\r\n--bx;");
  EXPECT_EQ(send(usual, "preamble\r\n" + part("a", "x") + "--b \r\n\r\ny\r\n--b--\r\nepilogue").body, "a||x;||y;");

  const std::string whole = part("a", "x") + "--b--";
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_EQ(send(usual, whole.substr(0, size)).status, 400) << size;
  EXPECT_EQ(send("multipart/form-data", whole).status, 400);
}

TEST_F(ConnectionTest, RepliesAreNeitherCompressedNorCutIntoRanges) {
  const RawReply reply = RawClient(port).ask(get("/whole", "Accept-Encoding: br, gzip\r\nRange: bytes=0-1,0-1\r\n"));
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.body, "/whole");
}

TEST_F(ConnectionTest, LongUrlsAndRangesDoNotOverflowTheStack) {
  const std::string target = "/" + std::string(8000, 'a');
  EXPECT_EQ(RawClient(port).ask(post(target, "x")).body, target);
  std::string ranges = "Range: bytes=0-1";
  while (ranges.size() < 8000) ranges += ",0-1";
  EXPECT_EQ(RawClient(port).ask(get("/a", ranges + "\r\n")).body, "/a");
  expect_refusal(get("/a", "Range: bytes=" + std::string(8000, '1') + "x\r\n"), 416);
}

TEST_F(ConnectionTest, KeepsAnUnexpectedErrorToItself) {
  const RawReply reply = RawClient(port).ask(get("/throw"));
  EXPECT_EQ(reply.status, 500);
  EXPECT_THAT(reply.head + reply.body, Not(HasSubstr("secret")));
}

TEST_F(ConnectionTest, SaysContinueOnlyWhenItWantsTheBody) {
  RawClient client(port);
  EXPECT_EQ(client.ask(post_head("/echo", "Expect: 100-continue\r\nContent-Length: 2\r\n")).status, 100);
  EXPECT_EQ(client.ask("ok").body, "ok");
  EXPECT_EQ(client.ask(post_head("/refuse", "Expect: 100-continue\r\nContent-Length: 2\r\n")).status, 401);
}

TEST_F(ConnectionTest, ClosesWhenAskedTo) {
  for (const std::string& request : {get("/a", "Connection: Close\r\n"), std::string("GET /a HTTP/1.0\r\n\r\n")}) {
    RawClient client(port);
    EXPECT_EQ(client.ask(request).status, 200);
    EXPECT_TRUE(client.closed());
  }
}

TEST_F(ConnectionTest, ATrickleDoesNotExtendTheDeadline) {
  start({.transfer_timeout = 100ms});
  for (const std::string& opening : {std::string("GET /"), post_head("/echo", "Content-Length: 1000000\r\n")}) {
    RawClient client(port);
    client.send(opening);
    EXPECT_TRUE(eventually([&] { return client.send("x") && client.has_input(); }));
    EXPECT_EQ(client.reply().status, 408);
  }
}

TEST_F(ConnectionTest, DropsIdleClientsAndThoseThatDoNotRead) {
  start({.connections = 1, .transfer_timeout = 100ms, .idle_timeout = 100ms});
  EXPECT_TRUE(RawClient(port).closed());
  start({.connections = 1, .transfer_timeout = 100ms});
  RawClient deaf(port);
  deaf.send(get("/large"));
  EXPECT_TRUE(eventually([&] { return RawClient(port).ask(get("/a")).status == 200; }));
  EXPECT_LT(deaf.reply().body.size(), 32 * megabyte);
}

TEST_F(ConnectionTest, StoppingWakesWaitingClientsAndFinishesRunningRequests) {
  start({.transfer_timeout = 1h, .idle_timeout = 1h});
  RawClient idle(port);
  RawClient uploading(port);
  RawClient deaf(port);
  RawClient busy(port);
  idle.ask(get("/a"));
  uploading.send(post_head("/echo", "Content-Length: 9\r\n"));
  deaf.send(get("/large"));
  busy.send(get("/block"));
  EXPECT_TRUE(eventually([&] { return calls == 4; }));

  auto stopped = std::async(std::launch::async, [&] { server.reset(); });
  EXPECT_TRUE(idle.closed());
  EXPECT_EQ(uploading.reply().status, 503);
  released = true;
  released.notify_all();
  EXPECT_EQ(busy.reply().body, "/block");
  stopped.get();
}

}  // namespace
}  // namespace sluice::test
