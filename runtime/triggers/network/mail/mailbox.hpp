// What a poll needs of IMAP and POP3.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/triggers/network/mail/conversation.hpp"

namespace sluice::runtime::triggers::mail {

/// What is done with a mail once it is taken.
enum class Afterwards : std::uint8_t { read, leave, remove, move };
/// Which of the mails that are there at the installation are taken.
enum class Existing : std::uint8_t { unread, all, none };

struct MailboxOptions {
  std::string folder;
  Afterwards afterwards = Afterwards::read;
  std::string move_to;
  Existing existing = Existing::unread;
  std::size_t max_size = 0;
};

struct Entry {
  /// What commands call it in this session.
  std::uint32_t number = 0;
  /// The server's lasting name for it.
  std::string place;
};

struct Download {
  /// One that is too large is cut a little past the limit.
  std::string content;
  std::optional<Time> received;
  /// Set if the server will not hand it over.
  std::string refusal;
};

/// One session. It remembers in the checkpoint which mails need no second look, which only saves fetching them: what
/// keeps a mail from starting twice is its mark.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  /// The mails that have not been finished, oldest first.
  virtual std::vector<Entry> unfinished() = 0;
  /// Changes nothing on the server. Nothing if it has gone.
  virtual std::optional<Download> download(const Entry& entry) = 0;
  /// Marks, moves or deletes them.
  virtual void finish(const std::vector<Entry>& entries) = 0;
  virtual void close() = 0;
};

/// `source` names the mailbox. A checkpoint of another one is ignored.
struct Session {
  Conversation& server;
  TriggerContext& context;
  const MailboxOptions& options;
  std::string source;

  /// Null if there is none for this source.
  Json recall() const {
    const std::string stored = context.checkpoint().value_or("");
    // The trigger may have been of another kind before an edit.
    return stored.starts_with(R"({"source":)" + Json(source).dump()) ? Json::parse(stored) : Json();
  }
  void remember(Json::Object members) const {
    members.insert(members.begin(), {"source", source});
    context.save_checkpoint(Json(std::move(members)).dump());
  }
};

std::unique_ptr<Mailbox> open_imap(Session session);
std::unique_ptr<Mailbox> open_pop3(Session session);

}  // namespace sluice::runtime::triggers::mail
