#pragma once

#include <fmt/core.h>

#include "../../tools/support/dovecot.hpp"
#include "../../tools/support/relay.hpp"
#include "source_test.hpp"

namespace sluice::test {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

inline std::string mail(const std::string& subject, const std::string& rest = "\nHello\n") {
  return "From: Ada <ada@example.com>\nSubject: " + subject + "\n" + rest;
}

/// The trigger reaches Dovecot through a relay.
class MailTest : public SourceTest {
 protected:
  explicit MailTest(const std::string& protocol = "imap", const std::string& server_setting = {})
      : dovecot_(SLUICE_SOURCE_DIR "/tools/support/dovecot", server_setting), relay_(dovecot_.port(protocol)) {
    usual_.insert({{"class", "mail"},
                   {"period", "50"},
                   {"protocol", protocol},
                   {"host", "127.0.0.1"},
                   {"port", std::to_string(relay_.port())},
                   {"cafile", dovecot_.certificate()},
                   {"user", "orders"},
                   {"password", tools::Dovecot::password}});
  }
  ~MailTest() override { triggers_.shut_down(); }

  /// Until a poll has begun and ended.
  void await_poll() {
    const std::size_t before = relay_.sessions().size();
    ASSERT_TRUE(eventually([&] { return relay_.sessions().size() >= before + 2; })) << logged();
  }
  Words subjects() { return values_of("mail.header.Subject"); }

  /// As a person's mail program would.
  std::string imap(const std::string& command, const std::string& folder = "INBOX") const {
    const Outcome outcome =
        run_program({"curl", "-sS", "--noproxy", "*", "--user", std::string("orders:") + tools::Dovecot::password,
                     "--request", command, fmt::format("imap://127.0.0.1:{}/{}", dovecot_.port("imap"), folder)});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }
  std::ptrdiff_t count(const std::string& criteria, const std::string& folder = "INBOX") const {
    return std::ranges::count(imap("SEARCH " + criteria, folder), ' ') - 1;
  }

  /// Gives the mails new UIDs under a new UIDVALIDITY. No session may be open.
  void renumber() const {
    const std::string before = imap("STATUS INBOX (UIDVALIDITY)");
    for (const char* name : {"dovecot-uidlist", "dovecot.index", "dovecot.index.log", "dovecot.index.cache",
                             "dovecot.list.index", "dovecot.list.index.log"}) {
      fs::remove(dovecot_.maildir() / name);
    }
    EXPECT_NE(imap("STATUS INBOX (UIDVALIDITY)"), before);
  }

  tools::Dovecot dovecot_;
  tools::Relay relay_;
};

}  // namespace sluice::test
