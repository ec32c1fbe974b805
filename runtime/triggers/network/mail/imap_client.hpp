// IMAP's syntax.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/triggers/network/mail/conversation.hpp"

namespace sluice::runtime::triggers::mail {

using Uids = std::set<std::uint32_t>;

/// "1:3,7"
std::string to_ranges(const Uids& uids);
Uids from_ranges(std::string_view ranges);
/// In modified UTF-7 and in quotes.
std::string folder_argument(std::string_view name);

class ImapClient {
 public:
  struct Line {
    /// In upper case, with "{SIZE}" in place of a literal.
    std::string text;
    std::optional<std::string> literal;

    /// What follows the first `marker`; empty if there is none.
    std::string_view after(std::string_view marker) const;
  };
  struct Reply {
    std::vector<Line> lines;
    /// The last line without its tag, unless that says OK.
    std::string refusal;

    /// Of the first line that has the marker.
    std::string_view after(std::string_view marker) const;
  };

  /// A literal is cut to `longest_literal`.
  ImapClient(Conversation& server, std::size_t longest_literal) : server_(server), longest_literal_(longest_literal) {}

  Reply attempt(const std::string& command);
  /// A refusal is an error.
  Reply run(const std::string& command);
  Uids search(const std::string& criteria);
  bool offers(const std::string& capability);

 private:
  Line read_line(std::string start);

  Conversation& server_;
  std::size_t longest_literal_;
  int commands_ = 0;
  std::string capabilities_;
};

}  // namespace sluice::runtime::triggers::mail
