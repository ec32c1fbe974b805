#include "configuration.hpp"

#include "outside.hpp"

namespace sluice::test {
namespace {

class Configured : public HttpScenario {
 protected:
  void bind(const std::string& toml) {
    std::ofstream(folder / "s.toml") << toml;
    tools::read_configuration(folder / "s.toml").outbound.bind(engine.handlers());
  }

  TempFolder folder;
};

TEST_F(Configured, HttpTasksNeedNoFile) {
  tools::Configuration().outbound.bind(engine.handlers());
  start(task());
  EXPECT_EQ(web.received().size(), 1);
}

TEST_F(Configured, BindsUrlsTopicsSecretsAndMail) {
  const ScriptedServer mail("mail_server.py", {"starttls", certificate_in(folder)});
  std::ofstream(folder / "key") << "from-a-file\n";
  ::setenv("SLUICE_TEST_PASSWORD", "from-the-environment", 1);  // NOLINT(concurrency-mt-unsafe): no thread has started
  bind(R"(
    secrets = { key = { file = "key" }, smtp = { env = "SLUICE_TEST_PASSWORD" } }
    outbound.ca_file = "server.crt"
    http_tasks.max_reply_bytes = 3
    handlers."com.acme.Call".topic = "calls"
    handlers.request.request_headers.Authorization = "Bearer ${secret:get('key')}"
    handlers.request.url = ")" +
       web.url + R"("
    [mail]
    host = "127.0.0.1"
    user = "flow"
    password = "${secret:get('smtp')}"
    from = "flow@example.org"
    port = )" +
       std::to_string(mail.port));
  start(line(service("request") + "<serviceTask id='work' flowable:class='com.acme.Call'/>", {"request", "work"}));
  EXPECT_EQ(web.last()["headers"]["authorization"], "Bearer from-a-file");
  EXPECT_EQ(job().topic, "calls");
  start(calling("mail", {{"to", "ada@example.org"}, {"text", "Hello"}}));
  EXPECT_EQ(mail.received().at(0)["password"], "from-the-environment");
  web.reply("/a", R"({"body":"four"})");
  EXPECT_THAT(failure(), HasSubstr("larger than 3 bytes"));
}

TEST_F(Configured, AMistakeNamesItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"[handlers.a]\ntopic = 't'\nurl = 'http://127.0.0.1/'",
       "s.toml:1: 'a': a handler with a 'topic' takes no other"},
      {"[handlers.com.acme]\ntopic = 't'", R"([handlers."com.acme"])"},
      {"[handlers.a]\nurl = 'http://127.0.0.1/'\nrequest_headers.X = \"a\\nb\"", "line break"},
      {"[handlers.a]\nurl = 'http://127.0.0.1/${order}'", "s.toml:1: 'a': a ${...} in an option must name a secret"},
      {"[secrets]\nkey = 'hunter2'", "s.toml:2: 'key': must be { env"},
      {"[secrets]\n\nkey.file = 'absent'", "s.toml:3: the secret 'key' cannot be read"},
      {"[outbound]\nallow_link_local = 'yes'", "s.toml:2: 'allow_link_local': must be true or false"},
      {"[mail]\nhost = '127.0.0.1'\nsecurity = 'ssl'", "s.toml:3: 'security'"},
      {"[mail]\nhost = '127.0.0.1:25'", "port given apart"},
      {"[mail]\nhost = '127.0.0.1'\nsecurity = 'none'\nuser = 'a'\npassword = 'b'", "allow_plain_password"},
      {"\n[handlers.a]\nurl = 'http://127.0.0.1/${secret:get(x)}'", "s.toml:2: there is no secret 'x'"},
  };
  for (const auto& one : cases) EXPECT_THAT(refusal<InvalidArgument>([&] { bind(one.first); }), HasSubstr(one.second));
}

}  // namespace
}  // namespace sluice::test
