#include "outside.hpp"

namespace sluice::test {
namespace {

using Security = MailOptions::Security;

class MailTask : public OutboundScenario {
 protected:
  MailTask() {
    options.network.ca_file = certificate;
    options.mail = {.host = "127.0.0.1", .from = "Sluice <flow@example.org>"};
  }

  void serve(const std::string& security = "starttls") {
    options.mail.port = server.emplace("mail_server.py", std::vector{security, certificate}).port;
    enable();
  }
  void log_in(const std::string& password = "${secret:get('token')}") {
    options.mail.user = "flow";
    options.mail.password = password;
  }
  void send(Fields fields = {}, const Variables& variables = {}, const std::string& attributes = "") {
    fields.emplace("to", "ada@example.org");
    if (!fields.contains("html")) fields.emplace("text", "Hello");
    start(calling("mail", fields, attributes), variables);
  }
  std::string failure(const Fields& fields = {}, const Variables& variables = {}) {
    return refusal<HandlerFailed>([&] { send(fields, variables); });
  }

  TempFolder folder;
  std::string certificate = certificate_in(folder);
  std::optional<ScriptedServer> server;
};

TEST_F(MailTask, SendsTextAndHtmlInAnyLanguageOverStartTls) {
  log_in();
  serve();
  std::string subject;
  for (int i = 0; i < 40; ++i) subject += "Grüße 日本語😀";
  const std::string text = "Dear Zoë,\r\n.\r\n" + std::string(5000, 'x');
  send({{"to", "\"Lovelace, Ada\" <ada@example.org>,\n Zoë <zoe@example.org>"},
        {"cc", "${team}"},
        {"bcc", "audit@example.org"},
        {"headers", "X-Order: ${n}\nReply-To: Zoë <help@example.org>"},
        {"subject", "${subject}"},
        {"text", "${text}"},
        {"html", "<p>€${n}</p>"}},
       {{"team", Json::parse(R"(["bo@example.org"])")}, {"n", 7}, {"subject", subject}, {"text", text}});
  EXPECT_EQ(server->received().at(0)["password"], token);
  const Json mail = server->last();
  EXPECT_EQ(mail["sender"], "flow@example.org");
  EXPECT_EQ(mail["recipients"].dump(), R"(["ada@example.org","zoe@example.org","bo@example.org","audit@example.org"])");
  const Json& headers = mail["headers"];
  EXPECT_EQ(headers["subject"].text(), subject);
  EXPECT_EQ(headers["to"].text(), "\"Lovelace, Ada\" <ada@example.org>, Zoë <zoe@example.org>");
  EXPECT_EQ(headers["reply-to"].text(), "Zoë <help@example.org>");
  EXPECT_EQ(headers["x-order"], "7");
  EXPECT_THAT(headers.dump(), Not(HasSubstr("audit")));
  EXPECT_EQ(mail["parts"]["text/plain"].text(), text);
  EXPECT_EQ(mail["parts"]["text/html"].text(), "<p>€7</p>");
  EXPECT_TRUE(mail["ascii"].boolean() && mail["encrypted"].boolean());

  send({{"html", "<p/>"}, {"from", "other@example.org"}}, {}, async);
  engine.run_jobs();
  EXPECT_EQ(server->last()["parts"].dump(), R"({"text/html":"<p/>"})");
  EXPECT_EQ(server->last()["sender"], "other@example.org");
  EXPECT_EQ(server->last()["port"], mail["port"]);
}

TEST_F(MailTask, SendsOverTls) {
  options.mail.security = Security::tls;
  serve("tls");
  send();
  EXPECT_EQ(server->last()["parts"].dump(), R"({"text/plain":"Hello"})");
}

TEST_F(MailTask, SendsNothingToAServerWithoutTls) {
  log_in();
  serve("none");
  EXPECT_THAT(failure(), HasSubstr("SSL"));
  EXPECT_THAT(server->received(), IsEmpty());
}

TEST_F(MailTask, SendsNothingToAServerThatIsNotTrusted) {
  options.network.ca_file.clear();
  log_in();
  serve();
  EXPECT_THAT(failure(), HasSubstr("certificate"));
  EXPECT_THAT(server->received(), IsEmpty());
}

TEST_F(MailTask, APasswordGoesUnencryptedOnlyIfThatIsAllowed) {
  options.mail.security = Security::none;
  log_in();
  EXPECT_THAT(refusal<InvalidArgument>([&] { enable(); }), HasSubstr("allow_plain_password"));
  options.mail.allow_plain_password = true;
  serve("none");
  send();
  EXPECT_EQ(server->received().at(0)["password"], token);
}

TEST_F(MailTask, ARefusalIsQuotedWithoutThePassword) {
  log_in("wrong-password");
  serve();
  EXPECT_THAT(failure(), HasSubstr("535 *** is not it"));
}

TEST_F(MailTask, AValueStaysData) {
  serve();
  for (const char* field : {"to", "cc", "bcc", "from", "subject", "headers"}) {
    EXPECT_THAT(failure({{field, "${v}"}}, {{"v", "a@example.org\r\nBcc: eve@example.org"}}),
                AllOf(HasSubstr(field), HasSubstr("line break")));
  }
  EXPECT_THAT(failure({{"to", "${v}"}}, {{"v", Json::parse(R"(["a\nb <a@example.org>"])")}}), HasSubstr("line break"));
  EXPECT_THAT(failure({{"to", "a@example.org> NOTIFY=NEVER"}}), HasSubstr("is not an ASCII address"));
  EXPECT_THAT(failure({{"headers", "${v}"}}, {{"v", "Bcc: eve@example.org"}}), HasSubstr("Bcc cannot be set"));
  EXPECT_THAT(server->received(), IsEmpty());

  const std::string text = "=?UTF-8?B?eA==?= ${secret:get('token')}";
  send({{"textVar", "v"}, {"subject", "${v}"}}, {{"v", text}});
  EXPECT_EQ(server->last()["parts"]["text/plain"].text(), text);
  EXPECT_EQ(server->last()["headers"]["subject"].text(), text);
}

TEST_F(MailTask, AFailureCanBeIgnored) {
  serve();
  EXPECT_THAT(failure({{"cc", "nobody@example.org"}}), HasSubstr("550 no such user"));
  send({{"to", "nobody@example.org"}, {"ignoreException", "true"}, {"exceptionVariableName", "why"}});
  EXPECT_THAT(variable("why").text(), HasSubstr("550"));
  EXPECT_THAT(server->received(), IsEmpty());
}

TEST_F(MailTask, AKeptConnectionThatTheServerEndsFailsNoMail) {
  serve();
  for (int i = 0; i < 3; ++i) send({{"from", "once@example.org"}});
  EXPECT_EQ(server->received().size(), 3);
  EXPECT_THAT(failure({{"from", "busy@example.org"}}), HasSubstr("421 closing"));
}

TEST_F(MailTask, GivesUpAtItsTimeout) {
  options.mail.limits.timeout = 300ms;
  serve();
  EXPECT_THAT(failure({{"from", "unanswered@example.org"}}), HasSubstr("timed out"));
}

TEST_F(MailTask, GivesUpWhenTheExecutorStopsAndCostsNoAttempt) {
  options.mail.limits.timeout = 1h;
  serve();
  send({{"from", "unanswered@example.org"}, {"ignoreException", "true"}}, {}, async);
  engine.executor().start();
  server->await("unanswered mail");
  engine.executor().stop();
  EXPECT_EQ(job().retries, 3);
}

TEST_F(MailTask, SaysSoIfThereIsNoServer) {
  options.mail = {};
  enable();
  EXPECT_THAT(failure(), HasSubstr("[mail]"));
}

}  // namespace
}  // namespace sluice::test
