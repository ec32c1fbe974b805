#include "runtime/triggers/network/mail/imap_client.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "definitions/values/text.hpp"
#include "tasks/charsets.hpp"

namespace sluice::runtime::triggers::mail {

namespace text = definitions::text;

std::string to_ranges(const Uids& uids) {
  std::string ranges;
  for (auto uid = uids.begin(); uid != uids.end();) {
    const std::uint32_t first = *uid;
    std::uint32_t last = first;
    while (++uid != uids.end() && *uid == last + 1) ++last;
    ranges += fmt::format("{}{}", ranges.empty() ? "" : ",", first);
    if (last != first) ranges += fmt::format(":{}", last);
  }
  return ranges;
}

Uids from_ranges(std::string_view ranges) {
  Uids uids;
  if (ranges.empty()) return uids;
  for (const std::string_view range : text::split(ranges, ',')) {
    const auto ends = text::split(range, ':');
    const std::uint64_t last = number_in(ends.back());
    for (std::uint64_t uid = number_in(ends.front()); uid <= last; ++uid) uids.insert(static_cast<std::uint32_t>(uid));
  }
  return uids;
}

std::string folder_argument(std::string_view name) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  std::string argument = "\"";
  for (auto at = name.begin(); at != name.end();) {
    if (is_plain(*at)) {
      if (*at == '"' || *at == '\\') argument += '\\';
      argument += *at;
      if (*at++ == '&') argument += '-';
      continue;
    }
    const auto end = std::find_if(at, name.end(), is_plain);
    std::string encoded = text::to_base64(http::recode({at, end}, "UTF-8", "UTF-16BE").value_or(""));
    std::erase(encoded, '=');
    std::ranges::replace(encoded, '/', ',');
    argument += '&' + encoded + '-';
    at = end;
  }
  return argument + '"';
}

std::string_view ImapClient::Line::after(std::string_view marker) const {
  const std::size_t at = text.find(marker);
  return at == std::string::npos ? std::string_view() : std::string_view(text).substr(at + marker.size());
}

std::string_view ImapClient::Reply::after(std::string_view marker) const {
  for (const Line& line : lines) {
    if (const std::string_view rest = line.after(marker); !rest.empty()) return rest;
  }
  return {};
}

ImapClient::Reply ImapClient::attempt(const std::string& command) {
  const std::string tag = fmt::format("S{} ", ++commands_);
  server_.say(tag + command);
  for (Reply reply;;) {
    std::string start = server_.reply();
    server_.heard(start);
    if (start.starts_with(tag)) {
      if (!text::same_letters(start.substr(tag.size(), 2), "OK")) reply.refusal = start.substr(tag.size() - 1);
      return reply;
    }
    if (start.starts_with("* BYE") && command != "LOGOUT") server_.fail("the server says" + start.substr(1));
    reply.lines.push_back(read_line(std::move(start)));
  }
}

ImapClient::Line ImapClient::read_line(std::string start) {
  Line line{std::move(start)};
  // Free text, such as that of "* OK", may also end in braces.
  const bool is_data = line.text.size() > 2 && text::is_digit(line.text[2]);
  for (std::string piece = line.text; is_data && piece.ends_with('}') && piece.contains('{');) {
    line.literal = server_.bytes(number_in(piece.substr(piece.rfind('{') + 1)), longest_literal_);
    piece = server_.reply();
    line.text += piece;
  }
  std::ranges::transform(line.text, line.text.begin(), text::upper);
  return line;
}

ImapClient::Reply ImapClient::run(const std::string& command) {
  Reply reply = attempt(command);
  if (!reply.refusal.empty()) {
    server_.fail(fmt::format("the server answered {} with{}", printable(command, 100), reply.refusal));
  }
  return reply;
}

Uids ImapClient::search(const std::string& criteria) {
  Uids found;
  for (const Line& line : run("UID SEARCH " + criteria).lines) {
    for (const std::string_view word : text::split(line.after("* SEARCH "), ' ')) {
      if (const std::uint32_t uid = number_in(word); uid != 0) found.insert(uid);
    }
  }
  return found;
}

bool ImapClient::offers(const std::string& capability) {
  if (capabilities_.empty()) capabilities_ = std::string(run("CAPABILITY").after("* CAPABILITY")) + ' ';
  return capabilities_.contains(' ' + capability + ' ');
}

}  // namespace sluice::runtime::triggers::mail
