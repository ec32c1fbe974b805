// Writes a mail as RFC 5322 and MIME have it, all in ASCII.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headers.hpp"

namespace sluice::runtime::http {

struct Mailbox {
  std::string name;
  std::string address;
};
using Mailboxes = std::vector<Mailbox>;

// These throw InvalidArgument.

/// `ada@example.org` or `Ada <ada@example.org>`.
Mailbox read_mailbox(std::string_view text);
/// Separated by commas.
Mailboxes read_mailboxes(std::string_view list);

struct Mail {
  /// Unique, and the same on each attempt.
  std::string id;
  Mailbox from;
  Mailboxes to, cc, bcc;
  std::string subject;
  Headers headers;
  std::optional<std::string> text, html;
};

/// Throws InvalidArgument for a header that would replace one of the message's own.
std::string compose(const Mail& mail);

}  // namespace sluice::runtime::http
