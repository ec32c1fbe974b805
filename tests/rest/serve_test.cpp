// The server's configuration, and the ways in which it refuses to start.
#include "serve.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sluice/listener.hpp>

#include "configuration.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

class ServeTest : public testing::Test {
 protected:
  tools::Configuration read(const std::string& toml) {
    std::ofstream(folder / "s.toml") << toml;
    return tools::read_configuration(folder / "s.toml");
  }

  void expect_no_start(tools::ServeOptions options, const std::string& cause) {
    options.db = folder / "s.db";
    EXPECT_THAT([&] { tools::serve(options); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }

  TempFolder folder;
};

TEST_F(ServeTest, ReadsEveryTable) {
  const auto configuration = read(R"(
    [handlers."com.acme.Call"]
    url = "http://127.0.0.1/verify"
    timeout = "PT10M"
    connect_timeout = 2
    concurrency = 4
    [retry]
    attempts = 5
    first_delay = 0.25
    factor = 2
    max_delay = "PT1M"
    jitter = 0
    [executor]
    max_threads = 9
    handler_concurrency = 3
    lease = 7
    poll_interval = 0.001
    shutdown_grace = 0
  )");
  ASSERT_EQ(configuration.outbound.handlers.size(), 1);
  EXPECT_EQ(configuration.outbound.handlers[0].name, "com.acme.Call");
  EXPECT_EQ(configuration.outbound.handlers[0].options.concurrency, 4);
  EXPECT_GT(configuration.outbound.handlers[0].options.timeout, 10min);
  const RetryPolicy& retry = configuration.retry;
  EXPECT_EQ(std::tuple(retry.attempts, retry.first_delay, retry.factor, retry.max_delay, retry.jitter),
            std::tuple(5, 250ms, 2.0, 1min, 0.0));
  const ExecutorOptions& executor = configuration.executor;
  EXPECT_EQ(std::tuple(executor.max_threads, executor.handler_concurrency), std::tuple(9, 3));
  EXPECT_EQ(std::tuple(executor.lease, executor.poll_interval, executor.shutdown_grace), std::tuple(7s, 1ms, 0s));
}

TEST_F(ServeTest, ReadsTheServersOwnSettings) {
  const auto configuration = read(R"(
    public_url = "https://flow.example/engine/"
    behind_proxy = true
    stop_delay = 3
    tls = {certificate = "a.crt", key = "/keys/a.key"}
    limits = {body_bytes = 1000, long_polls = 7, idle_timeout = "PT2S"}
    log = {format = "text", level = "error", requests = true}
    retention = {idempotency_keys = "PT1H", expired_messages = 60}
  )");
  EXPECT_EQ(std::tuple(configuration.public_url, configuration.behind_proxy, configuration.stop_delay),
            std::tuple("https://flow.example/engine", true, 3s));
  EXPECT_EQ(std::tuple(configuration.tls.certificate, configuration.tls.key),
            std::tuple(folder.path() / "a.crt", "/keys/a.key"));
  const rest::Limits& limits = configuration.limits;
  EXPECT_EQ(std::tuple(limits.body_bytes, limits.long_polls, limits.idle_timeout), std::tuple(1000U, 7U, 2s));
  const tools::LogSettings& log = configuration.log;
  EXPECT_EQ(std::tuple(log.format, log.level, log.requests), std::tuple(tools::LogFormat::text, LogLevel::error, true));
  EXPECT_EQ(std::tuple(configuration.idempotency_retention, configuration.expired_message_retention),
            std::tuple(1h, 60s));
}

// These two only decide. Nothing listens.
TEST_F(ServeTest, PlainHttpBeyondLoopbackNeedsAFlag) {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"}) {
    EXPECT_NO_THROW(tools::configuration_of({.host = host})) << host;
  }
  for (const char* host : {"0.0.0.0", "0", "::", "192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1"}) {
    EXPECT_THAT([&] { tools::configuration_of({.host = host}); },
                ThrowsMessage<InvalidArgument>(HasSubstr("--behind-proxy")));
    EXPECT_NO_THROW(tools::configuration_of({.host = host, .behind_proxy = true}));
    EXPECT_NO_THROW(tools::configuration_of({.host = host, .tls_certificate = "c", .tls_key = "k"}));
  }
}

TEST_F(ServeTest, CallbacksGoToThePublicUrlOrElseToAnAddressThatIsNoWildcard) {
  const std::string path = "/flowable-rest/service/callbacks/";
  EXPECT_EQ(tools::callback_base({}, "192.0.2.1", "https://192.0.2.1:1"), "https://192.0.2.1:1" + path);
  EXPECT_EQ(tools::callback_base({}, "0.0.0.0", "http://0.0.0.0:1"), "");
  EXPECT_EQ(tools::callback_base({}, "::", "http://[::]:1"), "");
  EXPECT_EQ(tools::callback_base({.public_url = "https://a.example"}, "::", ""), "https://a.example" + path);
}

TEST(LogLine, IsOneLineWithItsIds) {
  const LogEntry entry{.level = LogLevel::error, .message = "a\nb", .process_instance_id = "7", .job_id = "7-8"};
  EXPECT_EQ(tools::log_line(entry, Time(), tools::LogFormat::text),
            "1970-01-01T00:00:00.000Z error: a b processInstanceId=7 jobId=7-8");
  EXPECT_EQ(
      tools::log_line(entry, Time(), tools::LogFormat::json),
      R"({"time":"1970-01-01T00:00:00.000Z","level":"error","message":"a\nb","processInstanceId":"7","jobId":"7-8"})");
}

TEST_F(ServeTest, ABadConfigurationNamesItsLine) {
  for (const auto& one : std::initializer_list<std::pair<std::string, std::string>>{
           {"\n[retries]", "s.toml:2: unknown key 'retries'"},
           {"[retry]\n\natempts = 1", "s.toml:3: unknown key 'atempts'; this table has attempts"},
           {"[retry]\nattempts = 0", "s.toml:2: 'attempts': must be a whole number"},
           {"[retry]\njitter = nan", "s.toml:2: 'jitter'"},
           {"[retry]\nfirst_delay = true", "s.toml:2: 'first_delay'"},
           {"[executor]\nlease = 'soon'", "s.toml:2: 'lease'"},
           {"public_url = 'flow.example'", "s.toml:1: 'public_url': the public URL must be"},
           {"public_url = 'https://a/?b'", "s.toml:1: 'public_url'"},
           {"behind_proxy = 1", "must be true or false"},
           {"[log]\nformat = 'xml'", R"(s.toml:2: 'format': must be "text" or "json")"},
           {"[limits]\nbody = 1", "s.toml:2: unknown key 'body'"},
           {"[tls]\nkey = 'k'", "needs a 'certificate'"},
           {"retry = 3", "s.toml:1: 'retry': must be a table"},
           {"\n[handlers.a]\ntimeout = 1", "s.toml:2: 'a': a handler needs"},
           {"[handlers.a]\nurl = 'file:///nothing'", "s.toml:1: 'a': the URL must start with http"},
           {"\n[handlers.com.acme.Call]\nurl = 'http://127.0.0.1/'",
            R"(s.toml:2: a handler's name with a dot needs quotes: write [handlers."com.acme.Call"])"},
           {"[handlers.a]\nurl = 'http://127.0.0.1/'\n[handlers.a.b]\nurl = 'http://127.0.0.1/'",
            R"([handlers."a.b"])"},
           {"[handlers.a]\nurl = 'http://127.0.0.1/'\n[handlers.a.headers]", "s.toml:3: unknown key 'headers'"},
           {"\n\n[handlers", "s.toml:3: "},
       }) {
    EXPECT_THAT([&] { read(one.first); }, ThrowsMessage<InvalidArgument>(HasSubstr(one.second)));
  }
}

TEST_F(ServeTest, AMistakeStopsTheStartBeforeAnyFileIsMade) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started
  ::setenv("SLUICE_ADMIN_PASSWORD", "", 1);
  expect_no_start({.port = 0}, "SLUICE_ADMIN_PASSWORD is empty");
  ::unsetenv("SLUICE_ADMIN_PASSWORD");
  // NOLINTEND(concurrency-mt-unsafe)
  const rest::Listener taken("127.0.0.1", 0);
  expect_no_start({.port = taken.port()}, "the port is in use");
  expect_no_start({.port = 0, .config = folder / "absent.toml"}, "no configuration file");
  expect_no_start({.port = 0, .deploy = {folder / "absent"}}, "no file or folder");
  expect_no_start({.port = 0, .deploy = {folder.path()}}, "holds no .bpmn");
}

}  // namespace
}  // namespace sluice::test
