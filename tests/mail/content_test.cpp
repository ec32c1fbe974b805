// What an instance gets of a mail.
#include <sstream>

#include "mail_test.hpp"
#include "read_file.hpp"
#include "repeated.hpp"

namespace sluice::test {
namespace {

class MailContent : public MailTest {
 protected:
  Variables of(const std::string& subject) { return started_with("mail.header.Subject", subject); }

  /// By name, with their content.
  static Elements files_in(const fs::path& folder) {
    Elements files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) files[entry.path().filename()] = read_file(entry.path());
    }
    return files;
  }
};

Value json(std::string_view text) { return Json::parse(text); }

auto because(const char* cause) { return testing::Field(&StartRequest::error, HasSubstr(cause)); }

std::string with_parts(const std::string& subject, const Words& parts, const std::string& type = "mixed") {
  std::string rest = "Content-Type: multipart/" + type + "; boundary=B\n\n";
  for (const std::string& part : parts) rest += "--B\n" + part + "\n";
  return mail(subject, rest + "--B--\n");
}

std::string attachment(const std::string& name, const std::string& content) {
  return "Content-Disposition: attachment; filename=\"" + name + "\"\n\n" + content;
}

TEST_F(MailContent, HeadersAddressesAndDates) {
  dovecot_.deliver(
      "from: =?ISO-8859-1?Q?J=FCrgen?= <j@example.com>\nTo: a@example.com, Team: b@example.com;\nCc: c@example.com\n"
      "SUBJECT: =?UTF-8?B?R3LDvMOfZQ==?=\n again\nDate: Mon, 2 Mar 2026 09:30:00 +0100\nMessage-Id: <1@a>\n"
      "X-Tag: one\nx-tag: two\nX-Raw: caf\xE9\nContent-Type: text/plain; charset=iso-8859-15\n"
      "Content-Transfer-Encoding: quoted-printable\n\n5 =A4\n",
      false, 48h);
  run();
  await_starts(1);
  Variables got = started().at(0);
  const Variables expected{{"mail.header.Subject", "Grüße again"},
                           {"mail.header.From", "Jürgen <j@example.com>"},
                           {"mail.header.Message-ID", "<1@a>"},
                           {"mail.header.X-Tag", "one\ntwo"},
                           {"mail.header.X-Raw", "café"},
                           {"mail.header.Content-Type", "text/plain; charset=iso-8859-15"},
                           {"mail.from", json(R"(["j@example.com"])")},
                           {"mail.replyto", json(R"(["j@example.com"])")},
                           {"mail.recto", json(R"(["a@example.com","b@example.com"])")},
                           {"mail.reccc", json(R"(["c@example.com"])")},
                           {"mail.recbcc", json("[]")},
                           {"mail.contents", json("[]")},
                           {"mail.sent", parse_time("2026-03-02T08:30:00Z")},
                           {"mail.messagecontents", "5 €\n"}};
  EXPECT_THAT(got, testing::IsSupersetOf(expected));
  EXPECT_EQ(std::chrono::round<std::chrono::hours>(engine_.now() - got["mail.received"].get<Time>()), 48h);
}

TEST_F(MailContent, OddMailsBlockNothing) {
  dovecot_.deliver(mail("unknown", "Content-Type: text/plain; charset=x-no-such\n\nK\xF6ln"));
  dovecot_.deliver("X-Only: this\n\n");
  dovecot_.deliver("no header at all\n");
  dovecot_.deliver(mail("groups", "To: " + repeated("a:\n ", 200'000) + "\n\nHello"));
  dovecot_.deliver(mail("headers", repeated("X-A: b\n", 1000) + "\nHello"));
  dovecot_.deliver(mail("html",
                        "Content-Type: text/html\n\n<head><title>T</title><STYLE>p{}</STYLE></head><p>K&ouml;ln\n"
                        "&amp; <b>Bonn</b><!-- <p> --></p><p>1 < 2&#x21;<br>R&D</p>"));
  dovecot_.deliver(with_parts("both", {"\nplain", "Content-Type: text/html\n\n<p>rich</p>"}, "alternative"));
  run();
  await_starts(4);
  EXPECT_EQ(of("unknown")["mail.messagecontents"], "Köln");
  EXPECT_EQ(of("")["mail.from"], json("[]"));
  EXPECT_EQ(of("")["mail.sent"], Value());
  EXPECT_EQ(of("html")["mail.messagecontents"], "Köln & Bonn\n1 < 2!\nR&D");
  EXPECT_EQ(of("both")["mail.messagecontents"], "plain");
  EXPECT_EQ(of("both")["mail.html"], "<p>rich</p>");
  EXPECT_THAT(set_aside(), UnorderedElementsAre(because("does not start with a header"), because("1000 groups"),
                                                because("1000 headers")));
}

TEST_F(MailContent, AMailThatWouldTakeGigabytesOrHoursToParseIsSetAside) {
  const std::string attached = "Content-Type: message/rfc822\n\n";
  dovecot_.deliver(with_parts("parts", Words(100'001, "\nx")));
  dovecot_.deliver(with_parts("inner headers", {attached + repeated("a: b\n", 100'001) + "\nx"}));
  dovecot_.deliver(with_parts("digest", {"\n" + repeated("a: b\n", 100'001) + "\nx"}, "digest"));
  dovecot_.deliver(
      mail("parameters", "Content-Type: a/b" + repeated(";\n a=" + std::string(900, 'b'), 5000) + "\n\nx"));
  dovecot_.deliver(with_parts("commas", {attached + "To: " + repeated("a,\n ", 10'001) + "\n\nx"}));
  dovecot_.deliver(mail("words", "To: a," + repeated("\n " + std::string(900, 'b'), 300) + "\n\nx"));
  dovecot_.deliver(with_parts("log", {attachment("a.log", repeated("INFO: a, b\n", 200'000))}));
  dovecot_.deliver(mail("everyone", "To: a@example.com" + repeated(",\n a@example.com", 4999) + "\n\nx"));
  run();
  await_starts(2);
  EXPECT_EQ(of("log")["mail.contents"], json(R"(["a.log"])"));
  EXPECT_EQ(of("everyone")["mail.recto"].to_json().items().size(), 5000);
  const auto too_many = because("100000 parts and headers");
  EXPECT_THAT(set_aside(), UnorderedElementsAre(too_many, too_many, too_many, because("headers are larger than 4 MiB"),
                                                because("10000 addresses"), because("larger than 256 KiB")));
}

TEST_F(MailContent, AttachmentsKeepTheirNamesAndStayInside) {
  const std::string root = folder_ / "deep/down/files";
  dovecot_.deliver(with_parts(
      "first", {"\nSee these", attachment("=?ISO-8859-1?Q?M=FCller.txt?=", "umlaut"), attachment("../../x", "climber"),
                attachment("a.txt", "one"), attachment("a.txt", "two"),
                "Content-Type: image/png; name*=UTF-8''%C3%A4.png\nContent-Transfer-Encoding: base64\n\nAAEC",
                "Content-Type: message/rfc822\n\nSubject: inner\n\nHello"}));
  dovecot_.deliver(with_parts("second", {attachment("a.txt", "three")}));
  run({{"attachmentdir", root}});
  await_starts(2);
  Variables first = of("first");
  EXPECT_EQ(first["mail.messagecontents"], "See these");
  EXPECT_EQ(first["mail.contents"], json(R"(["Müller.txt","x","a.txt","a-2.txt","ä.png","message.eml"])"));
  const fs::path folder = first["mail.attachmentdir"].text();
  EXPECT_EQ(folder.parent_path(), root);
  EXPECT_EQ(files_in(folder), (Elements{{"Müller.txt", "umlaut"},
                                        {"x", "climber"},
                                        {"a.txt", "one"},
                                        {"a-2.txt", "two"},
                                        {"ä.png", std::string("\0\1\2", 3)},
                                        {"message.eml", "Subject: inner\n\nHello"}}));
  EXPECT_EQ(files_in(of("second")["mail.attachmentdir"].text()), (Elements{{"a.txt", "three"}}));
}

TEST_F(MailContent, ARetryNeitherRepeatsNorOverwritesAttachments) {
  dovecot_.deliver(
      with_parts("a", {attachment("a.txt", "one"), attachment("b.txt", "two"), attachment("c.txt", "three")}));
  install({{"attachmentdir", folder_ / "files"}});
  const fs::path folder = triggers_.simulate("t").at(0).variables.at("mail.attachmentdir").text();
  // The folder cannot be made, so nothing starts.
  std::ofstream(folder_ / "files") << "in the way";
  triggers_.start();
  await_failure("files");
  triggers_.shut_down();
  EXPECT_EQ(starts(), 0);

  // As a crash in the second attachment leaves it, and with a stranger's file in the place of the third.
  fs::remove(folder_ / "files");
  fs::create_directories(folder);
  for (const auto& [name, content] : Elements{{"a.txt", "one"}, {".sluice-half.part", "t"}, {"c.txt", "other"}})
    std::ofstream(folder / name) << content;
  triggers_.start();
  await_starts(1);
  EXPECT_EQ(of("a")["mail.contents"], json(R"(["a.txt","b.txt","c-2.txt"])"));
  EXPECT_EQ(files_in(folder), (Elements{{"a.txt", "one"}, {"b.txt", "two"}, {"c.txt", "other"}, {"c-2.txt", "three"}}));
}

TEST_F(MailContent, AJawFlowFileChoosesTheProcessAndExpressionsReadTheHeaders) {
  deploy(model(
      R"(<startEvent id="start"/><exclusiveGateway id="g" default="g-no"/><receiveTask id="yes"/><receiveTask id="no"/>)" +
      flow("start", "g") + flow("g", "no") +
      flow("g", "yes", "${mail.header.X-Order-Id == 'a' && mail.from[0] == 'ada@example.com'}")));
  dovecot_.deliver(mail("Process1 a", "x-order-id: a\nMessage-Id: <1@a>\n\n"));
  dovecot_.deliver(mail("Process1 b", "Message-ID: <2@a>\n\n"));
  dovecot_.deliver(mail("Process2 c", "MESSAGE-ID: <3@a>\n\n"));
  run({{"class", "org.example.workflow.MailTrigger"},
       {"version", "1"},
       {"protocol", "IMAP"},
       {"maxmessages", "10"},
       {"debug", "false"},
       {"businesskey", "${mail.header.Message-ID}"},
       {"processid",
        R"(<rule field="Subject" regexp="Process1*">p</rule><rule field="Subject" regexp="Process2*">other</rule>)"}});
  await_starts(3);
  const auto waits_at = [&](const std::string& key, const std::string& activity) {
    const Id instance = engine_.history().instances().business_key(key).single().id;
    return engine_.runtime().executions().process_instance_id(instance).activity_id(activity).count() == 1;
  };
  EXPECT_TRUE(waits_at("<1@a>", "yes"));
  EXPECT_TRUE(waits_at("<2@a>", "no"));
  EXPECT_TRUE(waits_at("<3@a>", "wait"));
}

}  // namespace
}  // namespace sluice::test
