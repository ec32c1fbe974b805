// A mail is new if its UID is above the highest one seen, whatever its flags, so a person who reads it first takes
// nothing away. Flags count only in the first look at a folder, and again when the server has renumbered it.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ranges>

#include "runtime/triggers/network/mail/imap_client.hpp"
#include "runtime/triggers/network/mail/mailbox.hpp"
#include "runtime/triggers/network/mail/message.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

/// So that a command stays within the 8,000 bytes that servers are asked to accept.
constexpr std::size_t most_uids_in_command = 500;

std::optional<Time> arrival_in(const ImapClient::Line& line) {
  const std::string_view rest = line.after("INTERNALDATE \"");
  // "04-Jan-2027 09:30:00 -0500" is a header's date but for its first two dashes.
  std::string date(rest.substr(0, rest.find('"')));
  for (const std::size_t dash : {2, 6}) {
    if (dash < date.size()) date[dash] = ' ';
  }
  return read_date(date);
}

/// "4-Jan-2027"
std::string day_of(Time time) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const std::chrono::year_month_day day(std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{}-{}-{}", unsigned{day.day()}, months.substr((unsigned{day.month()} - 1) * std::size_t{3}, 3),
                     int{day.year()});
}

class Imap final : public Mailbox {
 public:
  explicit Imap(Session session) : session_(std::move(session)), client_(session_.server, options().max_size + 1) {}

  std::vector<Entry> unfinished() override {
    select();
    const Json stored = session_.recall();
    installed_ = stored.is_null() ? installation() : parse_time(stored["installed"].text());
    if (stored.is_null() || number_in(stored["validity"].text()) != validity_) {
      survey();
      save();
    } else {
      highest_ = number_in(stored["highest"].text());
      pending_ = from_ranges(stored["pending"].text());
      catch_up();
    }
    std::vector<Entry> entries;
    entries.reserve(pending_.size());
    for (const std::uint32_t uid : pending_) entries.push_back({uid, fmt::format("UID {}/{}", validity_, uid)});
    return entries;
  }

  std::optional<Download> download(const Entry& entry) override {
    auto reply = client_.attempt(
        fmt::format("UID FETCH {} (INTERNALDATE BODY.PEEK[]<0.{}>)", entry.number, options().max_size + 1));
    for (ImapClient::Line& line : reply.lines) {
      if (line.literal && reply.refusal.empty()) return Download{std::move(*line.literal), arrival_in(line)};
    }
    // These are the server's trouble, and not the mail's.
    for (const char* code : {" BAD ", "[UNAVAILABLE]", "[INUSE]", "[LIMIT]"}) {
      if (reply.refusal.contains(code)) session_.server.fail("the server says" + reply.refusal);
    }
    if (client_.search(fmt::format("UID {}", entry.number)).empty()) return std::nullopt;
    return Download{.refusal = reply.refusal.empty() ? "it sent no content" : "it says" + reply.refusal};
  }

  void finish(const std::vector<Entry>& entries) override {
    Uids uids;
    for (const Entry& entry : entries) uids.insert(entry.number);
    const std::string ranges = to_ranges(uids);
    if (options().afterwards == Afterwards::read) flag(ranges, "\\Seen");
    if (options().afterwards == Afterwards::remove) remove(ranges);
    if (options().afterwards == Afterwards::move) move(ranges);
    for (const std::uint32_t uid : uids) pending_.erase(uid);
    save();
  }

  void close() override { client_.attempt("LOGOUT"); }

 private:
  const MailboxOptions& options() const { return session_.options; }

  void select() {
    const bool writes = options().afterwards != Afterwards::leave && !session_.context.is_simulation();
    const auto reply = client_.run((writes ? "SELECT " : "EXAMINE ") + folder_argument(options().folder));
    validity_ = number_in(reply.after("[UIDVALIDITY "));
    next_ = number_in(reply.after("[UIDNEXT "));
    is_empty_ = std::ranges::contains(reply.lines, "* 0 EXISTS", &ImapClient::Line::text);
  }

  /// By the system's clock, which process time need not follow. An edit that names another mailbox is a new one.
  Time installation() const {
    TriggerContext& context = session_.context;
    const Time now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    return context.checkpoint() ? now : now - (context.now() - context.since());
  }

  void survey() {
    if (is_empty_) return;
    Uids all = client_.search("ALL");
    if (all.empty()) return;
    highest_ = *all.rbegin();
    if (options().existing == Existing::all) {
      pending_ = std::move(all);
      return;
    }
    if (options().existing == Existing::unread) pending_ = client_.search("UNSEEN UNDELETED");
    // A search by date knows only days, in some zone. The Date header keeps out old mails that a move to another server
    // has given a new time of arrival.
    const std::string recent =
        fmt::format(R"(SINCE {0} OR SENTSINCE {0} NOT HEADER Date "")", day_of(installed_ - std::chrono::days(2)));
    const Uids candidates = client_.search(recent);
    for (const auto piece : candidates | std::views::chunk(most_uids_in_command)) {
      const std::string ranges = to_ranges(std::ranges::to<Uids>(piece));
      for (const ImapClient::Line& line : client_.run("UID FETCH " + ranges + " (INTERNALDATE)").lines) {
        if (arrival_in(line) > installed_) pending_.insert(number_in(line.after("UID ")));
      }
    }
    pending_.erase(pending_.upper_bound(highest_), pending_.end());
  }

  void catch_up() {
    // A mail that was set aside stays here until it leaves the folder. A backlog finds that out as it is fetched.
    if (!pending_.empty() && pending_.size() <= most_uids_in_command) {
      pending_ = is_empty_ ? Uids() : client_.search("UID " + to_ranges(pending_));
    }
    if (is_empty_ || next_ == highest_ + 1) return;
    // "N:*" also matches the last mail if that is below N.
    const Uids found = client_.search(fmt::format("UID {}:*", highest_ + 1));
    pending_.insert(found.upper_bound(highest_), found.end());
    if (!found.empty()) highest_ = std::max(highest_, *found.rbegin());
  }

  void flag(const std::string& ranges, std::string_view name) {
    client_.run(fmt::format("UID STORE {} +FLAGS.SILENT ({})", ranges, name));
  }

  /// A plain EXPUNGE would also destroy what others have flagged.
  void remove(const std::string& ranges) {
    flag(ranges, "\\Deleted");
    if (client_.offers("UIDPLUS")) client_.run("UID EXPUNGE " + ranges);
  }

  void move(const std::string& ranges) {
    const bool can_move = client_.offers("MOVE");
    const std::string target = folder_argument(options().move_to);
    const std::string command = fmt::format("UID {} {} {}", can_move ? "MOVE" : "COPY", ranges, target);
    if (!client_.attempt(command).refusal.empty()) {
      client_.attempt("CREATE " + target);
      client_.run(command);
    }
    if (!can_move) remove(ranges);
  }

  void save() const {
    session_.remember({{"installed", format_time(installed_)},
                       {"validity", validity_},
                       {"highest", highest_},
                       {"pending", to_ranges(pending_)}});
  }

  Session session_;
  ImapClient client_;

  std::uint32_t validity_ = 0;
  /// 0 if the server does not say.
  std::uint32_t next_ = 0;
  bool is_empty_ = false;

  Time installed_;
  std::uint32_t highest_ = 0;
  /// Those up to the highest that are not finished.
  Uids pending_;
};

}  // namespace

std::unique_ptr<Mailbox> open_imap(Session session) { return std::make_unique<Imap>(std::move(session)); }

}  // namespace sluice::runtime::triggers::mail
