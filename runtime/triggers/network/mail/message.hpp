// Reads a mail, with GMime.
#pragma once

#include <optional>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::runtime::triggers::mail {

struct Attachment {
  /// As the sender gave it, so it may be anything.
  std::string name;
  std::string content;
};

struct Message {
  /// The headers, addresses, date and text.
  Variables variables;
  std::vector<Attachment> attachments;
};

/// Throws InvalidArgument for what is no mail, or is past a limit.
Message read_message(std::string_view content);
/// "SUBJECT (SENDER)". It needs only the start of a mail, and throws nothing.
std::string describe(std::string_view content);
/// As a header has it.
std::optional<Time> read_date(const std::string& text);

}  // namespace sluice::runtime::triggers::mail
