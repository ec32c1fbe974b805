#include "runtime/triggers/network/mail/message.hpp"

#include <fmt/core.h>
#include <gmime/gmime.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <sluice/error.hpp>

#include "definitions/values/text.hpp"
#include "runtime/triggers/network/mail/bounds.hpp"
#include "runtime/triggers/network/mail/decoding.hpp"
#include "runtime/triggers/network/mail/html.hpp"

namespace sluice::runtime::triggers::mail {
namespace {

namespace text = definitions::text;

constexpr int most_headers = 1000;
constexpr std::size_t longest_header_name = 200;
constexpr std::size_t most_attachments = 1000;

constexpr std::array other_usual_headers{"Subject", "Date", "Message-ID", "In-Reply-To", "References", "Content-Type"};

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Unref>;

void start_gmime() { [[maybe_unused]] static const bool is_started = (g_mime_init(), true); }

std::string text_or_empty(const char* text) { return text == nullptr ? "" : decode_text(text); }

/// Null if it is none of them.
template <class Names>
const char* spelling_among(const Names& names, std::string_view name) {
  const auto found = std::ranges::find_if(names, [&](const char* one) { return text::same_letters(one, name); });
  return found == names.end() ? nullptr : *found;
}

Owned<GMimeMessage> parse(std::string_view content) {
  start_gmime();
  check_bounds(content);
  const Owned<GMimeStream> stream(g_mime_stream_mem_new_with_buffer(content.data(), content.size()));
  const Owned<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()));
  Owned<GMimeMessage> message(g_mime_parser_construct_message(parser.get(), nullptr));
  if (!message) throw InvalidArgument("it does not start with a header");
  return message;
}

void add_addresses(InternetAddressList* list, Json::Array& addresses) {
  for (int at = 0; list != nullptr && at < internet_address_list_length(list); ++at) {
    InternetAddress* one = internet_address_list_get_address(list, at);
    if (INTERNET_ADDRESS_IS_GROUP(one)) {
      add_addresses(internet_address_group_get_members(INTERNET_ADDRESS_GROUP(one)), addresses);
    } else {
      addresses.emplace_back(text_or_empty(internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(one))));
    }
  }
}

Json addresses_in(GMimeMessage* message, GMimeAddressType type) {
  Json::Array addresses;
  add_addresses(g_mime_message_get_addresses(message, type), addresses);
  return addresses;
}

/// The Content- headers are the top part's.
void add_headers(GMimeMessage* message, Variables& variables) {
  // By the name in lower case: the spelling and the value.
  std::map<std::string, std::pair<std::string, std::string>> headers;
  int count = 0;
  for (GMimeObject* holder : {GMIME_OBJECT(message), g_mime_message_get_mime_part(message)}) {
    GMimeHeaderList* list = holder == nullptr ? nullptr : g_mime_object_get_header_list(holder);
    for (int at = 0; list != nullptr && at < g_mime_header_list_get_count(list); ++at) {
      if (++count > most_headers) throw InvalidArgument(fmt::format("it has more than {} headers", most_headers));
      GMimeHeader* header = g_mime_header_list_get_header_at(list, at);
      const std::string name = printable(g_mime_header_get_name(header), longest_header_name);
      const std::string value = text_or_empty(g_mime_header_get_value(header));
      const auto [known, is_first] = headers.try_emplace(text::to_lower(name), name, value);
      if (!is_first) known->second.second += '\n' + value;
    }
  }
  headers.try_emplace("subject", "Subject", "");
  for (auto& [key, header] : headers) {
    const char* usual = spelling_among(address_headers, key);
    if (usual == nullptr) usual = spelling_among(other_usual_headers, key);
    variables["mail.header." + (usual == nullptr ? header.first : usual)] = std::move(header.second);
  }
}

std::optional<Time> time_of(GDateTime* date) {
  if (date == nullptr) return std::nullopt;
  const Time time{std::chrono::seconds(g_date_time_to_unix(date))};
  // Its zone can take it past the last year that a variable holds.
  return time < parse_time("9999") ? std::optional(time) : std::nullopt;
}

template <class Write>
std::string written_by(const Write& write) {
  const Owned<GMimeStream> stream(g_mime_stream_mem_new());
  write(stream.get());
  const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream.get()));
  return {bytes->data, bytes->data + bytes->len};
}

std::string content_of(GMimePart* part) {
  GMimeDataWrapper* content = g_mime_part_get_content(part);
  if (content == nullptr) return {};
  return written_by([&](GMimeStream* out) { g_mime_data_wrapper_write_to_stream(content, out); });
}

std::string text_of(GMimePart* part) {
  const char* charset = g_mime_object_get_content_type_parameter(GMIME_OBJECT(part), "charset");
  // Mail programs give these two names to wider charsets, which GMime knows.
  const std::string name = text::to_lower(text_or_empty(charset));
  const bool is_misused = name == "gb2312" || name == "ks_c_5601-1987";
  std::string decoded = decode_text(content_of(part), is_misused ? g_mime_charset_iconv_name(name.c_str()) : name);
  std::erase(decoded, '\r');
  return decoded;
}

/// Sorts a mail's parts into text, HTML and attachments.
struct Parts {
  std::string plain;
  std::string html;
  std::vector<Attachment> attachments;

  /// GMime limits the depth.
  void add(GMimeObject* object) {
    if (GMIME_IS_MULTIPART(object)) {
      GMimeMultipart* parts = GMIME_MULTIPART(object);
      for (int at = 0; at < g_mime_multipart_get_count(parts); ++at) add(g_mime_multipart_get_part(parts, at));
    } else if (GMIME_IS_MESSAGE_PART(object)) {
      add_mail(object);
    } else if (GMIME_IS_PART(object)) {
      add_leaf(GMIME_PART(object));
    }
  }

  void add_mail(GMimeObject* object) {
    GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));
    if (inner == nullptr) return;
    const char* name = g_mime_object_get_content_disposition_parameter(object, "filename");
    attach(name == nullptr ? "message.eml" : name,
           written_by([&](GMimeStream* out) { g_mime_object_write_to_stream(GMIME_OBJECT(inner), nullptr, out); }));
  }

  void add_leaf(GMimePart* part) {
    const char* name = g_mime_part_get_filename(part);
    GMimeContentType* type = g_mime_object_get_content_type(GMIME_OBJECT(part));
    const bool is_html = g_mime_content_type_is_type(type, "text", "html") != 0;
    const bool is_text = is_html || g_mime_content_type_is_type(type, "text", "plain") != 0;
    if (name != nullptr || !is_text || g_mime_part_is_attachment(part) != 0) {
      attach(name == nullptr ? "attachment" : name, content_of(part));
      return;
    }
    std::string& body = is_html ? html : plain;
    if (!body.empty() && !body.ends_with('\n')) body += '\n';
    body += text_of(part);
  }

  void attach(const char* name, std::string content) {
    if (attachments.size() == most_attachments) {
      throw InvalidArgument(fmt::format("it has more than {} attachments", most_attachments));
    }
    attachments.push_back({text_or_empty(name), std::move(content)});
  }
};

}  // namespace

Message read_message(std::string_view content) {
  const Owned<GMimeMessage> message = parse(content);
  Parts parts;
  parts.add(g_mime_message_get_mime_part(message.get()));
  const std::optional<Time> sent = time_of(g_mime_message_get_date(message.get()));
  const bool is_html_only = text::trim(parts.plain).empty() && !parts.html.empty();
  Variables variables{{"mail.messagecontents", is_html_only ? text_in_html(parts.html) : std::move(parts.plain)},
                      {"mail.html", parts.html.empty() ? Value() : Value(parts.html)},
                      {"mail.from", addresses_in(message.get(), GMIME_ADDRESS_TYPE_FROM)},
                      {"mail.recto", addresses_in(message.get(), GMIME_ADDRESS_TYPE_TO)},
                      {"mail.reccc", addresses_in(message.get(), GMIME_ADDRESS_TYPE_CC)},
                      {"mail.recbcc", addresses_in(message.get(), GMIME_ADDRESS_TYPE_BCC)},
                      {"mail.replyto", addresses_in(message.get(), GMIME_ADDRESS_TYPE_REPLY_TO)},
                      {"mail.sent", sent ? Value(*sent) : Value()}};
  if (variables["mail.replyto"].to_json().items().empty()) variables["mail.replyto"] = variables["mail.from"];
  add_headers(message.get(), variables);
  return {std::move(variables), std::move(parts.attachments)};
}

std::string describe(std::string_view content) {
  constexpr std::size_t longest_head = std::size_t{64} << 10U;
  try {
    const Owned<GMimeMessage> head = parse(content.substr(0, std::min(content.find("\r\n\r\n"), longest_head) + 4));
    const std::string subject = printable(text_or_empty(g_mime_message_get_subject(head.get())), 120);
    const Json senders = addresses_in(head.get(), GMIME_ADDRESS_TYPE_FROM);
    return fmt::format("{} ({})", subject.empty() ? "no subject" : subject,
                       senders.items().empty() ? "no sender" : printable(senders.items().front().text(), 80));
  } catch (const InvalidArgument&) {
    return {};
  }
}

std::optional<Time> read_date(const std::string& text) {
  start_gmime();
  const std::unique_ptr<GDateTime, decltype(&g_date_time_unref)> date(g_mime_utils_header_decode_date(text.c_str()),
                                                                      g_date_time_unref);
  return time_of(date.get());
}

}  // namespace sluice::runtime::triggers::mail
