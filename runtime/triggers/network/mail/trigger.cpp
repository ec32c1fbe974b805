#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "definitions/values/text.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/triggers/network/kinds.hpp"
#include "runtime/triggers/network/mail/attachments.hpp"
#include "runtime/triggers/network/mail/mailbox.hpp"

namespace sluice::runtime::triggers {
namespace mail {
namespace {

constexpr std::array<Account::Protocol, 4> protocols{{{"imap", 143}, {"imaps", 993}, {"pop3", 110}, {"pop3s", 995}}};
constexpr std::int64_t mebibyte = std::int64_t{1} << 20U;

/// The mails that share a commit, and a command that marks them.
struct Batch {
  static constexpr std::size_t most_mails = 100;
  static constexpr std::size_t most_bytes = 8 * mebibyte;

  std::vector<TriggerRecord> records;
  /// To finish once those are on disk.
  std::vector<Entry> entries;
  std::size_t bytes = 0;
  std::int64_t room = 0;
  /// What ended the session while it was gathered.
  std::exception_ptr interruption;

  bool is_full() const {
    return interruption || std::ssize(records) >= room || entries.size() >= most_mails || bytes >= most_bytes;
  }
};

MailboxOptions read_options(const TriggerSettings& settings, bool is_imap) {
  MailboxOptions options{
      .folder = settings.text("folder", "INBOX"),
      .afterwards = static_cast<Afterwards>(settings.choice("afterwards", {"read", "leave", "delete", "move"})),
      .move_to = settings.text("moveto"),
      .existing = static_cast<Existing>(settings.choice("existing", {"unread", "all", "none"})),
      .max_size = static_cast<std::size_t>(settings.integer("maxsize", 32 * mebibyte, 1, 1024 * mebibyte))};
  if (!settings.has("afterwards") && !options.move_to.empty()) options.afterwards = Afterwards::move;
  if (!settings.has("afterwards") && options.move_to.empty() && !is_imap) options.afterwards = Afterwards::leave;

  const bool moves = options.afterwards == Afterwards::move;
  if (!is_imap && (moves || options.afterwards == Afterwards::read)) {
    settings.error("afterwards", "POP3 cannot mark or move a mail; <afterwards> must be leave or delete");
  } else if (moves == options.move_to.empty()) {
    settings.error(moves ? "afterwards" : "moveto", "<afterwards>move</afterwards> and <moveto> go together");
  } else if (definitions::text::same_letters(options.move_to, options.folder)) {
    settings.error("moveto", "<moveto> must be another folder than the one that is read");
  }
  if (!is_imap && !definitions::text::same_letters(options.folder, "INBOX")) {
    settings.error("folder", "POP3 has no folders; use IMAP");
  }
  return options;
}

class MailTrigger final : public PollingTrigger {
 public:
  MailTrigger(const TriggerSettings& settings, const NetworkOptions& network)
      : PollingTrigger(settings),
        protocol_(protocols.at(settings.choice("protocol", {"imap", "imaps", "pop3", "pop3s"}))),
        account_(settings, protocol_, network),
        options_(read_options(settings, is_imap())),
        source_(fmt::format("{} {} {} {}", is_imap() ? "imap" : "pop3", account_.host, account_.user, options_.folder)),
        most_per_poll_(settings.integer("maxmessages", 0, -1, std::numeric_limits<int>::max())),
        attachment_folder_(settings.path("attachmentdir")),
        logs_(settings.flag("debug")) {
    if (options_.afterwards == Afterwards::remove && attachment_folder_.empty()) {
      settings.warning("afterwards", "without an <attachmentdir>, attachments are lost when a mail is deleted");
    }
  }

 private:
  bool is_imap() const { return protocol_.name.starts_with("imap"); }

  void poll(TriggerContext& context) override {
    try {
      Conversation server(account_, context, logs_);
      const auto mailbox = (is_imap() ? open_imap : open_pop3)({server, context, options_, source_});
      take_from(*mailbox, context);
      mailbox->close();
    } catch (const http::TransferFailed& failure) {
      account_.fail(account_.explain(failure));
    }
  }

  void take_from(Mailbox& mailbox, TriggerContext& context) {
    const std::vector<Entry> entries = mailbox.unfinished();
    std::int64_t left = most_per_poll_ > 0 ? most_per_poll_ : std::ssize(entries);
    for (auto entry = entries.begin(); entry != entries.end() && left > 0;) {
      Batch batch{.room = std::min(context.submitter().await_room(), left)};
      while (entry != entries.end() && !batch.is_full()) add(*entry++, mailbox, context, batch);
      left -= std::ssize(batch.records);
      if (!batch.records.empty()) context.submitter().submit_all(std::move(batch.records));
      if (batch.interruption) std::rethrow_exception(batch.interruption);
      if (!batch.entries.empty() && !context.is_simulation()) finish(batch.entries, mailbox);
    }
  }

  /// A mail that cannot be marked or moved holds up no other.
  void finish(const std::vector<Entry>& entries, Mailbox& mailbox) {
    for (const Entry& entry : entries) taken_.insert(entry.place);
    try {
      mailbox.finish(entries);
    } catch (const Refusal& refusal) {
      return report_trouble(refusal.what());
    }
    for (const Entry& entry : entries) taken_.erase(entry.place);
  }

  /// A server may break off at one mail each time that it is asked for it.
  std::optional<Download> download(const Entry& entry, Mailbox& mailbox, Batch& batch) {
    constexpr int most_tries = 5;
    if (stumbling_.place == entry.place && stumbling_.count >= most_tries) {
      return Download{.refusal = std::exchange(stumbling_, {}).error};
    }
    try {
      return mailbox.download(entry);
    } catch (const Error& error) {
      stumbling_ = {entry.place, stumbling_.place == entry.place ? stumbling_.count + 1 : 1, error.what()};
      batch.interruption = std::current_exception();
      return std::nullopt;
    }
  }

  /// A mail is known by its content, which outlasts its flags and its number. One that cannot be read is known by its
  /// place, and stays unfinished, so that a retry finds it.
  void add(const Entry& entry, Mailbox& mailbox, TriggerContext& context, Batch& batch) {
    const std::string place = fmt::format("{} of {}", entry.place, source_);
    if (context.mark(place)) return;
    if (const auto mail = taken_.contains(entry.place) ? std::nullopt : download(entry, mailbox, batch)) {
      batch.bytes += mail->content.size();
      try {
        require_whole(*mail);
        const std::string id = crypto::hex(crypto::digest(mail->content));
        // A repeat must not bring back attachments that its instance has moved away.
        if (!context.mark(id)) batch.records.push_back(record_of(*mail, id, context));
      } catch (const InvalidArgument& error) {
        batch.records.push_back({.id = place,
                                 .is_kept = true,
                                 .label = describe(mail->content),
                                 .problem = fmt::format("the mail cannot be read: {}", printable(error.what(), 500))});
        return;
      }
    }
    batch.entries.push_back(entry);
  }

  void require_whole(const Download& mail) const {
    if (!mail.refusal.empty()) throw InvalidArgument("the server does not hand it over; " + mail.refusal);
    if (mail.content.size() > options_.max_size) {
      throw InvalidArgument(fmt::format("it is larger than the {} bytes of <maxsize>", options_.max_size));
    }
  }

  TriggerRecord record_of(const Download& mail, const std::string& id, TriggerContext& context) const {
    auto [variables, attachments] = read_message(mail.content);
    name_apart(attachments);
    Value& folder_variable = variables["mail.attachmentdir"];
    if (!attachment_folder_.empty()) {
      const auto folder = attachment_folder_ / crypto::hex(crypto::digest(context.name() + '/' + id));
      if (!context.is_simulation()) store(attachments, folder);
      folder_variable = folder.string();
    }
    Json::Array names;
    for (const Attachment& attachment : attachments) names.emplace_back(attachment.name);
    variables["mail.contents"] = Json(std::move(names));
    variables["mail.received"] = mail.received.value_or(context.now());
    return {.variables = std::move(variables), .id = id, .is_kept = true, .label = describe(mail.content)};
  }

  Account::Protocol protocol_;
  Account account_;
  MailboxOptions options_;
  /// Names the mailbox.
  std::string source_;
  /// No limit unless it is above zero.
  std::int64_t most_per_poll_;
  std::filesystem::path attachment_folder_;
  bool logs_;

  /// The places of mails that have started and are still to be finished, which need no second download.
  std::set<std::string> taken_;
  struct Stumbling {
    std::string place;
    int count = 0;
    std::string error;
  } stumbling_;
};

}  // namespace
}  // namespace mail

TriggerKind mail_kind(const NetworkOptions& network) {
  return {.id = "mail",
          .elements = Account::elements_with({"protocol", "folder", "afterwards", "moveto", "existing", "maxsize",
                                              "maxmessages", "attachmentdir", "debug"}),
          .make = [network](const TriggerSettings& settings) {
            return std::make_unique<mail::MailTrigger>(settings, network);
          }};
}

}  // namespace sluice::runtime::triggers
