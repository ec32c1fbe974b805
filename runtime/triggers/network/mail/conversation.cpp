#include "runtime/triggers/network/mail/conversation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace sluice::runtime::triggers::mail {
namespace {

/// The answer to a search for three million mails fits.
constexpr std::size_t longest_reply = std::size_t{32} << 20U;

void append_within(std::string& text, std::string_view more, std::size_t most) {
  text += more.substr(0, most - text.size());
}

}  // namespace

Conversation::Conversation(const Account& account, TriggerContext& context, bool logs)
    : account_(account),
      context_(context),
      logs_(logs),
      transport_(account.network, {}),
      transfer_(transport_, account.url, account.limits) {
  transfer_.set(CURLOPT_USE_SSL, long{account.allows_plaintext ? CURLUSESSL_TRY : CURLUSESSL_ALL});
  transfer_.set(CURLOPT_USERNAME, context.fill(account.user).c_str());
  transfer_.set(CURLOPT_PASSWORD, context.fill(account.password).c_str());
  log("connecting to", account.address);
  try {
    transfer_.connect(context.stop_token());
  } catch (const http::TransferFailed& failure) {
    if (failure.code != CURLE_USE_SSL_FAILED) throw;
    fail(
        "the server does not offer STARTTLS, so the password was not sent; use imaps or pop3s, or set "
        "<allowplaintext>true</allowplaintext>");
  }
}

void Conversation::say(const std::string& command) {
  log(">", command);
  transfer_.send(command + "\r\n", context_.stop_token());
}

std::string Conversation::reply() {
  std::string text = line(longest_reply);
  if (!text.ends_with('\n')) fail(fmt::format("a line of the reply is longer than {} bytes", longest_reply));
  text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return text;
}

std::string Conversation::line(std::size_t most) {
  for (std::string text;;) {
    std::string_view piece = unread();
    piece = piece.substr(0, std::min(piece.find('\n'), piece.size()) + 1);
    used_ += piece.size();
    append_within(text, piece, most);
    if (piece.ends_with('\n')) return text;
  }
}

std::string Conversation::bytes(std::size_t count, std::size_t most) {
  std::string text;
  while (count > 0) {
    const std::string_view piece = unread().substr(0, count);
    used_ += piece.size();
    count -= piece.size();
    append_within(text, piece, most);
  }
  return text;
}

void Conversation::heard(std::string_view reply) { log("<", reply); }

std::string_view Conversation::unread() {
  if (used_ == buffer_.size()) {
    buffer_ = transfer_.receive(context_.stop_token());
    used_ = 0;
  }
  return std::string_view(buffer_).substr(used_);
}

void Conversation::log(std::string_view direction, std::string_view text) {
  if (logs_) context_.log(LogLevel::info, fmt::format("{} {}", direction, printable(text, 200)));
}

std::uint32_t number_in(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace sluice::runtime::triggers::mail
