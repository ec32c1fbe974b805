#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/triggers/network/account.hpp"

namespace sluice::runtime::triggers::mail {

/// Lines to and from a mail server. libcurl connects, secures the connection and logs in, so no password passes through
/// here. It is not given the other commands: its IMAP download marks a mail as read, and it cannot read a literal or a
/// long line in the reply to a custom one.
class Conversation {
 public:
  Conversation(const Account& account, TriggerContext& context, bool logs);

  void say(const std::string& command);
  /// A line of a reply, without its end.
  std::string reply();
  /// A line of a mail, with its end. Only the first `most` bytes are kept.
  std::string line(std::size_t most);
  /// The same of `count` bytes.
  std::string bytes(std::size_t count, std::size_t most);

  /// Logs a reply, if that is asked for.
  void heard(std::string_view reply);
  [[noreturn]] void fail(std::string_view cause) const { account_.fail(cause); }

 private:
  /// At least one byte.
  std::string_view unread();
  void log(std::string_view direction, std::string_view text);

  const Account& account_;
  TriggerContext& context_;
  bool logs_;
  http::Transport transport_;
  http::Transfer transfer_;
  std::string buffer_;
  std::size_t used_ = 0;
};

/// The number that `text` starts with, or 0.
std::uint32_t number_in(std::string_view text);

}  // namespace sluice::runtime::triggers::mail
