// Which mails are taken, what becomes of them, and how the server is reached.
#include "mail_test.hpp"

namespace sluice::test {
namespace {

class Imap : public MailTest {};

class Pop3 : public MailTest {
 protected:
  Pop3() : MailTest("pop3") {}
};

class EachProtocol : public MailTest, public testing::WithParamInterface<std::string> {
 protected:
  EachProtocol() : MailTest(GetParam()) {}
};

/// A server without TLS, whose commands the relay can read.
class InTheClear : public MailTest, public testing::WithParamInterface<std::string> {
 protected:
  InTheClear() : MailTest(GetParam(), "ssl=no") { usual_["allowplaintext"] = "true"; }

  bool is_imap() const { return GetParam() == "imap"; }
};

class PlainImap : public MailTest {
 protected:
  PlainImap() : MailTest("imap", "ssl=no") { usual_["allowplaintext"] = "true"; }
};

const auto named = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(Mail, EachProtocol, testing::Values("imap", "imaps", "pop3", "pop3s"), named);
INSTANTIATE_TEST_SUITE_P(Mail, InTheClear, testing::Values("imap", "pop3"), named);

TEST_P(EachProtocol, TakesAMailOverVerifiedTls) {
  dovecot_.deliver(mail("a", "\n.\n..dots\n{5}\n"));
  run({{"cafile", ""}});
  await_failure("certificate");
  run({{"host", "localhost"}});
  await_failure("localhost");
  EXPECT_THAT(triggers_.get("t").last_error, HasSubstr("certificate"));
  run({{"password", "not-the-password"}});
  await_failure("Login denied");
  EXPECT_EQ(starts(), 0);

  run({{"debug", "true"}});
  await_starts(1);
  await_poll();
  EXPECT_THAT(values_of("mail.messagecontents"), ElementsAre(".\n..dots\n{5}\n"));
  EXPECT_THAT(logged(), HasSubstr(GetParam().starts_with("imap") ? "UID FETCH 1" : "RETR 1"));
  EXPECT_THAT(logged(), Not(HasSubstr("sesame")));
  for (const auto& session : relay_.sessions()) EXPECT_THAT(session.sent, Not(HasSubstr("AUTH")));
}

TEST_P(InTheClear, ThePasswordIsNotSentUnlessTheFileAllowsIt) {
  dovecot_.deliver(mail("a"));
  run({{"allowplaintext", ""}});
  await_failure("does not offer STARTTLS");
  ASSERT_TRUE(eventually([&] { return !relay_.sessions().empty(); }));
  EXPECT_THAT(relay_.sessions().front().sent,
              testing::MatchesRegex("(.... CAPABILITY|CAPA)\r\n(.... LOGOUT\r\n|QUIT\r\n)?"));
  run();
  await_starts(1);
}

TEST_P(InTheClear, FiveMailsTwoPollersAKillAndAMailMarkedUnreadGiveFiveStarts) {
  const Elements elements{
      {"afterwards", is_imap() ? "read" : "delete"}, {"attachmentdir", folder_ / "files"}, {"maxmessages", "2"}};
  relay_.freeze_at(is_imap() ? "STORE" : "DELE");
  const auto first = serve(elements);
  await_poll();
  const auto second = serve();
  for (const char* subject : {"1", "2", "3", "4", "5"}) {
    dovecot_.deliver(mail(subject, "Content-Disposition: attachment; filename=a.txt\n\nHello\n"));
  }
  ASSERT_TRUE(eventually([&] { return relay_.has_frozen(); }));
  EXPECT_GT(starts(), 0);
  EXPECT_EQ(count("UNSEEN"), 5);
  first->stop(SIGKILL);

  const auto third = serve();
  await_starts(5);
  await_poll();
  EXPECT_EQ(count(is_imap() ? "UNSEEN" : "ALL"), 0);
  if (is_imap()) imap("STORE 1:5 -FLAGS (\\Seen)");
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("1", "2", "3", "4", "5"));
  EXPECT_EQ(std::ranges::count_if(fs::recursive_directory_iterator(folder_ / "files"),
                                  [](const auto& entry) { return entry.is_regular_file(); }),
            5);
}

TEST_P(InTheClear, MailsThatAreFinishedAreNeitherFetchedNorListedAgain) {
  for (int number = 0; number < 150; ++number) dovecot_.deliver(mail(std::to_string(number)));
  run();
  await_starts(150);
  await_poll();
  triggers_.shut_down();
  triggers_.start();
  await_poll();
  const auto sessions = relay_.sessions();
  EXPECT_LT(sessions.back().received, 1500);
  int fetches = 0;
  for (const auto& session : sessions) {
    const std::string command = is_imap() ? "BODY.PEEK" : "RETR";
    for (auto at = session.sent.find(command); at != std::string::npos; at = session.sent.find(command, at + 1))
      ++fetches;
  }
  EXPECT_EQ(fetches, 150);
}

TEST_P(InTheClear, RenumberedMailsAreNotTakenAgain) {
  dovecot_.deliver(mail("taken"));
  if (is_imap()) dovecot_.deliver(mail("read before"), true, 1h);
  run({{"afterwards", "leave"}});
  await_starts(1);
  await_poll();
  triggers_.shut_down();
  renumber();
  dovecot_.deliver(mail("read since"), true, -1h);
  triggers_.start();
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("read since", "taken"));
}

TEST_P(InTheClear, LeavingAndSimulatingChangeNothing) {
  dovecot_.deliver(mail("a", "Content-Disposition: attachment; filename=a.txt\n\nHello\n"));
  dovecot_.deliver(mail("b"));
  install({{"afterwards", "delete"}, {"attachmentdir", folder_ / "files"}});
  EXPECT_THAT(triggers_.simulate("t", {.limit = 1}),
              ElementsAre(testing::Field(&SimulatedRecord::label, "a (ada@example.com)")));
  EXPECT_EQ(triggers_.simulate("t").size(), 2);
  EXPECT_EQ(starts(), 0);
  EXPECT_FALSE(fs::exists(folder_ / "files"));

  run({{"afterwards", "leave"}});
  await_starts(2);
  await_poll();
  EXPECT_EQ(count("UNSEEN"), 2);
  EXPECT_THAT(triggers_.simulate("t"), IsEmpty());
}

TEST_P(InTheClear, AnOversizedMailIsSetAsideAndCanBeRetried) {
  dovecot_.deliver(mail("large", "\n" + std::string(100'000, 'x') + "\n"));
  dovecot_.deliver(mail("small"));
  const Elements deleting{{"afterwards", "delete"}, {"attachmentdir", folder_ / "files"}};
  Elements limited = deleting;
  limited["maxsize"] = "1000";
  run(limited);
  await_starts(1);
  await_poll();
  const auto aside = set_aside();
  ASSERT_EQ(aside.size(), 1);
  EXPECT_EQ(aside[0].label, "large (ada@example.com)");
  EXPECT_THAT(aside[0].error, HasSubstr("larger than the 1000 bytes"));
  EXPECT_EQ(count("UNSEEN"), 1);

  triggers_.shut_down();
  run(deleting);
  await_poll();
  EXPECT_EQ(starts(), 1);
  triggers_.retry(aside[0].id);
  await_starts(2);
  await_poll();
  EXPECT_EQ(count("ALL"), 0);
}

TEST_P(InTheClear, ASilentServerTimesOutAndDoesNotHoldUpAStop) {
  const std::string command = is_imap() ? "SELECT" : "STAT";
  relay_.freeze_at(command);
  run({{"timeout", "PT1S"}});
  await_failure("timed out");
  triggers_.shut_down();
  relay_.freeze_at(command);
  run({{"timeout", "PT1H"}});
  ASSERT_TRUE(eventually([&] { return relay_.has_frozen(); }));
  triggers_.shut_down();
}

TEST_F(Imap, OnlyTheMailsReadBeforeTheInstallationAreLeftOut) {
  dovecot_.deliver(mail("read before"), true, 1h);
  dovecot_.deliver(mail("unread 1"), false, 1h);
  dovecot_.deliver(mail("unread 2"), false, 1h);
  dovecot_.deliver(mail("migrated", "Date: 1 Jan 2020 09:00:00 +0000\n\nHello\n"), true, -1h);
  dovecot_.deliver(mail("read before the first poll"), true, -1h);
  run({{"maxmessages", "1"}, {"period", "3600000"}});
  ASSERT_TRUE(eventually([&] { return !relay_.sessions().empty(); }));
  EXPECT_THAT(subjects(), ElementsAre("unread 1"));

  imap("STORE 1:* +FLAGS (\\Seen)");
  dovecot_.deliver(mail("read later"), true);
  run();
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("read before the first poll", "read later", "unread 1", "unread 2"));
}

TEST_F(Imap, AllExistingMailsCanBeTaken) {
  dovecot_.deliver(mail("read"), true, 1h);
  run({{"existing", "all"}});
  await_starts(1);
}

TEST_F(Pop3, ExistingMailsCanBeLeftOut) {
  dovecot_.deliver(mail("old"));
  run({{"existing", "none"}});
  await_poll();
  dovecot_.deliver(mail("new"));
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("new"));
}

TEST_F(Imap, AMessageIdIsNoIdentity) {
  for (const char* rest : {"Message-ID: <1@a>\n\none", "Message-ID: <1@a>\n\ntwo", "\nthree", "\nfour", "\nfour"}) {
    dovecot_.deliver(mail("same", rest));
  }
  run();
  await_poll();
  EXPECT_THAT(values_of("mail.messagecontents"), ElementsAre("four", "one", "three", "two"));
  EXPECT_EQ(count("UNSEEN"), 0);
}

TEST_F(Imap, MovesFromOneFolderToAnother) {
  dovecot_.deliver(mail("a"));
  imap(R"(CREATE "Auftr&AOQ-ge &- \"Co\"")");
  imap(R"(MOVE 1 "Auftr&AOQ-ge &- \"Co\"")");
  run({{"folder", "Missing"}});
  await_failure("Mailbox doesn't exist");
  run({{"folder", "Aufträge &amp; \"Co\""}, {"moveto", "Done"}});
  await_starts(1);
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("a"));
  EXPECT_EQ(count("ALL", "Done"), 1);
}

TEST_F(Imap, MailsThatCannotBeMovedHoldUpNoOther) {
  for (const char* subject : {"1", "2", "3"}) dovecot_.deliver(mail(subject));
  run({{"moveto", "~/../no*such%folder"}, {"maxmessages", "1"}});
  await_starts(3);
  await_failure("MOVE");
  EXPECT_EQ(count("ALL"), 3);
}

TEST_F(PlainImap, AMailAtWhichTheServerKeepsBreakingOffIsSetAside) {
  for (const char* subject : {"1", "2", "3"}) dovecot_.deliver(mail(subject));
  relay_.hang_up_at("UID FETCH 2 ");
  run();
  await_starts(1);
  // Asking for a poll cuts the back-off short.
  ASSERT_TRUE(eventually([&] { return triggers_.fire("t") || starts() == 2; }));
  EXPECT_THAT(subjects(), ElementsAre("1", "3"));
  EXPECT_EQ(set_aside().size(), 1);
}

TEST_F(Imap, DeletesNothingThatOthersHaveFlagged) {
  dovecot_.deliver(mail("flagged"), true, 1h);
  imap("STORE 1 +FLAGS (\\Deleted)");
  dovecot_.deliver(mail("new"));
  run({{"afterwards", "delete"}, {"attachmentdir", folder_ / "files"}});
  await_poll();
  EXPECT_THAT(subjects(), ElementsAre("new"));
  EXPECT_EQ(imap("UID SEARCH ALL"), "* SEARCH 1\r\n");
}

TEST_F(Imap, TheCapHoldsMailsBack) {
  for (const char* subject : {"1", "2", "3"}) dovecot_.deliver(mail(subject));
  run({{"maxrunning", "2"}});
  ASSERT_TRUE(eventually([&] { return count("UNSEEN") == 1; }));
  EXPECT_THAT(subjects(), ElementsAre("1", "2"));
  engine_.runtime().trigger(engine_.runtime().executions().activity_id("wait").list().at(0).id);
  await_starts(3);
}

TEST_F(Imap, MistakesInTheFileAreNamed) {
  expect_refusal({{"host", "mail.example:993"}}, "<host> must be a name or an address");
  expect_refusal({{"password", ""}}, "password");
  expect_refusal({{"protocol", "smtp"}}, "imaps");
  expect_refusal({{"afterwards", "move"}}, "<moveto>");
  expect_refusal({{"moveto", "inbox"}}, "another folder");
  expect_refusal({{"protocol", "POP3"}, {"afterwards", "read"}}, "POP3 cannot mark");
  expect_refusal({{"protocol", "pop3"}, {"folder", "Orders"}}, "POP3 has no folders");
}

}  // namespace
}  // namespace sluice::test
