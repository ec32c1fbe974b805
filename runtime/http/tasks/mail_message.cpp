#include "tasks/mail_message.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"

namespace sluice::runtime::http {
namespace {

namespace text = definitions::text;

constexpr std::size_t longest_address = 254;
/// With a header's name, it stays within SMTP's 1,000 bytes to a line.
constexpr std::size_t longest_plain_value = 900;
/// It cannot occur in Base64.
constexpr std::string_view boundary = "=_alternative";

bool is_address(std::string_view address) {
  const auto is_allowed = [](char c) {
    return c > ' ' && c < 0x7F && std::string_view("()<>[]:;\\,\"").find(c) == std::string_view::npos;
  };
  return address.size() <= longest_address && std::ranges::count(address, '@') == 1 && !address.starts_with('@') &&
         !address.ends_with('@') && std::ranges::all_of(address, is_allowed);
}

bool can_stay_plain(std::string_view value) {
  return value.size() <= longest_plain_value && !value.contains("=?") &&
         std::ranges::all_of(value, [](unsigned char c) { return c < 0x80; });
}

/// RFC 2047: each word holds whole characters, and is short enough for a line of its own.
std::string encoded_words(std::string_view value) {
  constexpr std::size_t most_bytes = 39;
  std::vector<std::string> words;
  while (!value.empty()) {
    std::size_t size = std::min(most_bytes, value.size());
    while (size < value.size() && (static_cast<unsigned char>(value[size]) & 0xC0U) == 0x80) --size;
    words.push_back("=?UTF-8?B?" + text::to_base64(value.substr(0, size)) + "?=");
    value.remove_prefix(size);
  }
  return fmt::format("{}", fmt::join(words, "\r\n "));
}

std::string unstructured(const std::string& value) { return can_stay_plain(value) ? value : encoded_words(value); }

std::string written(const Mailboxes& mailboxes) {
  std::vector<std::string> items;
  for (const auto& [name, address] : mailboxes) {
    const bool can_be_quoted =
        can_stay_plain(name) && name.size() < 200 && name.find_first_of("\"\\") == std::string::npos;
    const std::string phrase = can_be_quoted ? '"' + name + '"' : encoded_words(name);
    items.push_back(name.empty() ? address : fmt::format("{} <{}>", phrase, address));
  }
  return fmt::format("{}", fmt::join(items, ",\r\n "));
}

/// With its own headers. Text is encoded with CRLF at the ends of its lines, as MIME asks.
std::string body_part(std::string_view subtype, std::string_view content) {
  constexpr std::size_t line_size = 76;
  std::string canonical;
  for (const char c : content) {
    if (c == '\n' && !canonical.ends_with('\r')) canonical += '\r';
    canonical += c;
  }
  std::string part =
      fmt::format("Content-Type: text/{}; charset=UTF-8\r\nContent-Transfer-Encoding: base64\r\n\r\n", subtype);
  const std::string encoded = text::to_base64(canonical);
  for (std::size_t at = 0; at < encoded.size(); at += line_size) part.append(encoded, at, line_size).append("\r\n");
  return part;
}

std::string body_of(const Mail& mail) {
  if (!mail.html) return body_part("plain", mail.text.value_or(""));
  if (!mail.text) return body_part("html", *mail.html);
  return fmt::format("Content-Type: multipart/alternative; boundary=\"{0}\"\r\n\r\n--{0}\r\n{1}--{0}\r\n{2}--{0}--\r\n",
                     boundary, body_part("plain", *mail.text), body_part("html", *mail.html));
}

}  // namespace

Mailbox read_mailbox(std::string_view text) {
  require_one_line(text, "an address");
  text = text::trim(text);
  Mailbox mailbox{.address = std::string(text)};
  if (const std::size_t open = text.rfind('<'); open != std::string_view::npos && text.ends_with('>')) {
    std::string_view name = text::trim(text.substr(0, open));
    if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    mailbox = {std::string(name), std::string(text.substr(open + 1, text.size() - open - 2))};
  }
  if (is_address(mailbox.address)) return mailbox;
  throw InvalidArgument(text::quote(text) +
                        " is not an ASCII address such as ada@example.org or Ada <ada@example.org>");
}

Mailboxes read_mailboxes(std::string_view list) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (const char c : list) {
    if (c == '"') is_quoted = !is_quoted;
    if (c == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  Mailboxes mailboxes;
  for (const std::string& item : items) {
    if (const std::string_view given = text::trim(item); !given.empty()) mailboxes.push_back(read_mailbox(given));
  }
  return mailboxes;
}

std::string compose(const Mail& mail) {
  for (const std::string_view own :
       {"From", "To", "Cc", "Bcc", "Subject", "Date", "MIME-Version", "Content-Type", "Content-Transfer-Encoding"}) {
    if (find_header(mail.headers, own) != nullptr)
      throw InvalidArgument(fmt::format("{} cannot be set as a header", own));
  }
  std::string message;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) message += fmt::format("{}: {}\r\n", name, value);
  };
  add("Date", fmt::format("{:%a, %d %b %Y %H:%M:%S} +0000", fmt::gmtime(std::time(nullptr))));
  if (find_header(mail.headers, "Message-ID") == nullptr) {
    add("Message-ID", fmt::format("<{}{}>", mail.id, mail.from.address.substr(mail.from.address.find('@'))));
  }
  add("From", written({mail.from}));
  add("To", written(mail.to));
  add("Cc", written(mail.cc));
  add("Subject", unstructured(mail.subject));
  for (const Header& header : mail.headers) {
    const bool has_addresses = text::same_letters(header.name, "Reply-To");
    add(header.name, has_addresses ? written(read_mailboxes(header.value)) : unstructured(header.value));
  }
  add("MIME-Version", "1.0");
  return message + body_of(mail);
}

}  // namespace sluice::runtime::http
