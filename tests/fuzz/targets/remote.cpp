// What a mail, FTP or AMQP server sends, after one byte that says which.
#include "runtime/triggers/network/ftp/listing.hpp"
#include "runtime/triggers/network/mail/decoding.hpp"
#include "runtime/triggers/network/mail/html.hpp"
#include "runtime/triggers/network/mail/message.hpp"
#include "runtime/triggers/network/queue/delivery.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace runtime::triggers;

void check_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) {
    require(is_utf8(name) && !name.contains('\0'), "a variable's name is text", name);
    check_value(value);
  }
}

void check_mail(std::string_view content) {
  require(is_utf8(mail::describe(content)), "a mail's description is text");
  mail::Message message;
  accepts<InvalidArgument>([&] { message = mail::read_message(content); });
  check_variables(message.variables);
}

void check_html(std::string_view bytes) {
  const std::string html = mail::decode_text(std::string(bytes));
  const std::string text = mail::text_in_html(html);
  require(is_utf8(text) && text.size() <= html.size(), "HTML becomes text that is no longer", text);
}

void check_listings(std::string_view lines) {
  for (const ftp::Listing& listing : {ftp::read_machine_listing(lines), ftp::read_plain_listing(lines, lines)}) {
    for (const auto& [name, listed] : listing) {
      require(!name.empty() && name != ".." && name.find_first_of("/\r\n\0", 0, 4) == std::string::npos,
              "a listed name is no path and no command", name);
      require(!listed.facts || listed.facts->size.value_or(0) >= 0, "a size is not negative", name);
    }
  }
}

/// The first line is the body, and the rest is the properties.
void check_delivery(std::string_view bytes) {
  const std::string body(take_line(bytes));
  const TriggerRecord record =
      queue::event_of({.routing_key = body, .properties = std::string(bytes), .size = body.size(), .body = body}, "q")
          .record;
  require(is_utf8(record.label), "a label is text", record.label);
  check_variables(record.variables);
}

}  // namespace

void fuzz_remote(std::string_view input) {
  if (input.empty()) return;
  const std::string_view bytes = input.substr(1);
  switch (input.front()) {
    case 'h':
      return check_html(bytes);
    case 'l':
      return check_listings(bytes);
    case 'q':
      return check_delivery(bytes);
    default:
      return check_mail(bytes);
  }
}

}  // namespace sluice::fuzz
