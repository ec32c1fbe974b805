// POP3 has no flags and no order, so the checkpoint lists the unique ids that are finished and still on the server.
#include <fmt/core.h>

#include <set>

#include "definitions/values/text.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/triggers/network/mail/mailbox.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

namespace text = definitions::text;

constexpr std::size_t key_size = 8;

std::string key_of(const Entry& entry) { return crypto::digest(entry.place).substr(0, key_size); }

class Pop3 final : public Mailbox {
 public:
  explicit Pop3(Session session) : session_(std::move(session)) {}

  std::vector<Entry> unfinished() override {
    const Json stored = session_.recall();
    outline_ = outline();
    if (!stored.is_null() && stored["settled"].text() == outline_) return {};

    const std::set<std::string> before = stored.is_null() ? std::set<std::string>() : keys_in(stored["finished"]);
    const bool skips_all = stored.is_null() && session_.options.existing == Existing::none;
    std::vector<Entry> entries;
    for (Entry& entry : list()) {
      std::string key = key_of(entry);
      if (skips_all || before.contains(key)) {
        finished_.insert(std::move(key));
      } else {
        entries.push_back(std::move(entry));
      }
    }
    left_ = entries.size();
    if (left_ == 0 || stored.is_null()) save();
    return entries;
  }

  std::optional<Download> download(const Entry& entry) override {
    const std::string status = attempt(fmt::format("RETR {}", entry.number));
    if (status.starts_with("-ERR [SYS/TEMP]")) server().fail("the server says " + status);
    if (!status.starts_with("+OK")) return Download{.refusal = "it says " + status};
    Download mail;
    // Four more, for the end of a line and a dot before it.
    const std::size_t most = session_.options.max_size + 4;
    for (std::string line; (line = server().line(most)) != ".\r\n";) {
      if (mail.content.size() < most) mail.content.append(line, line.starts_with('.') ? 1 : 0);
    }
    // Otherwise some servers mark it as read when the session ends, however it ends.
    run("RSET");
    return mail;
  }

  void finish(const std::vector<Entry>& entries) override {
    for (const Entry& entry : entries) {
      if (deletes()) to_delete_.push_back(entry.number);
      finished_.insert(key_of(entry));
    }
    left_ -= entries.size();
    if (!deletes()) save();
  }

  /// RSET would undo an earlier DELE, and the server deletes only at QUIT in any case.
  void close() override {
    for (const std::uint32_t number : to_delete_) run(fmt::format("DELE {}", number));
    run("QUIT");
    if (!to_delete_.empty()) save();
  }

 private:
  Conversation& server() const { return session_.server; }
  bool deletes() const { return session_.options.afterwards == Afterwards::remove; }

  std::string attempt(const std::string& command) const {
    server().say(command);
    std::string status = server().reply();
    server().heard(status);
    return status;
  }

  std::string run(const std::string& command) const {
    const std::string status = attempt(command);
    if (!status.starts_with("+OK")) server().fail(fmt::format("the server answered {} with {}", command, status));
    return std::string(text::trim(std::string_view(status).substr(3)));
  }

  /// The number of mails, their size and the id of the last. While that stays the same, they need not be listed.
  std::string outline() const {
    const std::string totals = run("STAT");
    const std::uint32_t count = number_in(totals);
    return count == 0 ? "empty" : crypto::hex(crypto::digest(totals + '/' + run(fmt::format("UIDL {}", count))));
  }

  std::vector<Entry> list() const {
    run("UIDL");
    std::vector<Entry> entries;
    for (std::string line; (line = server().reply()) != ".";) {
      entries.push_back({number_in(line), "UIDL " + line.substr(line.find(' ') + 1)});
    }
    return entries;
  }

  static std::set<std::string> keys_in(const Json& stored) {
    const std::string joined = text::from_base64(stored.text()).value_or("");
    std::set<std::string> keys;
    for (std::size_t at = 0; at < joined.size(); at += key_size) keys.insert(joined.substr(at, key_size));
    return keys;
  }

  void save() const {
    std::string joined;
    for (const std::string& key : finished_) joined += key;
    session_.remember({{"settled", left_ == 0 ? outline_ : ""}, {"finished", text::to_base64(joined)}});
  }

  Session session_;
  std::string outline_;
  std::set<std::string> finished_;
  std::size_t left_ = 0;
  std::vector<std::uint32_t> to_delete_;
};

}  // namespace

std::unique_ptr<Mailbox> open_pop3(Session session) { return std::make_unique<Pop3>(std::move(session)); }

}  // namespace sluice::runtime::triggers::mail
