#include <fmt/core.h>

#include <algorithm>

#include "definitions/model/built_ins.hpp"
#include "task_call.hpp"
#include "tasks/mail_message.hpp"
#include "tasks/tasks.hpp"

namespace sluice::runtime::http {
namespace {

using Security = MailOptions::Security;

Url server_of(const MailOptions& options) {
  const bool is_tls = options.security == Security::tls;
  const int usual_port = options.security == Security::starttls ? 587 : (is_tls ? 465 : 25);
  const bool needs_brackets = options.host.contains(':') && !options.host.starts_with('[');
  return Url::parse(
      fmt::format("{}://{}:{}", is_tls ? "smtps" : "smtp", needs_brackets ? '[' + options.host + ']' : options.host,
                  options.port.value_or(usual_port)),
      {"smtp", "smtps"});
}

std::string one_line(const Parts& parts, Filler& filler) {
  std::string line;
  for (const FieldPart& part : parts) {
    std::string text = filler.fill(part);
    // A model may wrap a long field.
    if (part.origin == FieldPart::Origin::model) std::ranges::replace(text, '\n', ' ');
    line += text;
  }
  require_one_line(line, "a value in a header");
  return line;
}

/// A list, or a JSON array with one mailbox in each item.
Mailboxes recipients(const Parts& parts, Filler& filler) {
  if (parts.size() != 1 || parts[0].value.type() != Type::json) return read_mailboxes(one_line(parts, filler));
  const Json list = parts[0].value.to_json();
  Mailboxes mailboxes;
  for (const Json& item : list.items()) mailboxes.push_back(read_mailbox(item.text()));
  return mailboxes;
}

/// A variable's text is sent as it is: evaluating it would let whoever sets it run expressions.
std::optional<std::string> body(Task& task, const std::string& name, Filler& filler) {
  if (const std::string variable = field_text(task, name + "Var"); !variable.empty())
    return task.get(variable).to_string();
  const Parts parts = task.field_parts(name);
  return parts.empty() ? std::nullopt : std::optional(filler.fill(parts));
}

Mail read_mail(Task& task, const MailOptions& options, Filler& filler) {
  const auto field = [&](std::string_view name, auto read) {
    return in_field(name, [&] { return read(task.field_parts(name), filler); });
  };
  std::string from = field("from", one_line);
  if (from.empty()) from = options.from;
  if (from.empty()) throw InvalidArgument("the mail has no sender; give the task or the mail settings a 'from'");
  Mail mail{.id = task.idempotency_key(),
            .from = in_field("from", [&] { return read_mailbox(from); }),
            .to = field("to", recipients),
            .cc = field("cc", recipients),
            .bcc = field("bcc", recipients),
            .subject = field("subject", one_line),
            .headers = field("headers", read_headers),
            .text = body(task, "text", filler),
            .html = body(task, "html", filler)};
  if (mail.to.empty() && mail.cc.empty() && mail.bcc.empty()) throw InvalidArgument("the mail has no recipient");
  return mail;
}

void address(Transfer& transfer, const Mail& mail) {
  std::vector<std::string> envelope;
  for (const Mailboxes* list : {&mail.to, &mail.cc, &mail.bcc}) {
    for (const Mailbox& mailbox : *list) envelope.push_back('<' + mailbox.address + '>');
  }
  transfer.set(CURLOPT_MAIL_FROM, ('<' + mail.from.address + '>').c_str());
  transfer.set_list(CURLOPT_MAIL_RCPT, envelope);
}

void log_in(Transfer& transfer, const MailOptions& options, Filler& filler) {
  if (options.security != Security::none) transfer.set(CURLOPT_USE_SSL, long{CURLUSESSL_ALL});
  if (options.user.empty()) return;
  const std::string user = filler.fill(parts_of(options.user));
  const std::string password = filler.fill(parts_of(options.password));
  transfer.set(CURLOPT_USERNAME, user.c_str());
  transfer.set(CURLOPT_PASSWORD, password.c_str());
  // As the LOGIN and PLAIN mechanisms send it.
  filler.redactor().add(password);
  filler.redactor().add('\0' + user + '\0' + password);
}

/// The server's first negative reply.
std::string objection(const Transfer& transfer) {
  const auto found = std::ranges::find_if(
      transfer.head(), [](const std::string& line) { return line.starts_with('4') || line.starts_with('5'); });
  return found != transfer.head().end() ? *found : "";
}

/// True if the server ended a kept connection before it was given the message. libcurl tries again only for HTTP.
bool met_the_end(const Transfer& transfer, const TransferFailed& failure) {
  const auto is_go_ahead = [](const std::string& line) { return line.starts_with("354"); };
  if (!transfer.used_kept_connection() || std::ranges::any_of(transfer.head(), is_go_ahead)) return false;
  const std::string refusal = objection(transfer);
  return refusal.empty() ? failure.code == CURLE_RECV_ERROR || failure.code == CURLE_SEND_ERROR
                         : refusal.starts_with("421");
}

void send(Task& task, Transport& transport, const MailOptions& options, const Mail& mail, Filler& filler) {
  const Url server = server_of(options);
  const std::string message = in_field("headers", [&] { return compose(mail); });
  for (const auto began = Transfer::Clock::now();;) {
    std::optional<Transfer> transfer;
    try {
      transfer.emplace(transport, server, options.limits, began);
      log_in(*transfer, options, filler);
      address(*transfer, mail);
      transfer->upload(message);
      return transfer->perform(task.stop_token());
    } catch (const TransferFailed& failure) {
      if (transfer && met_the_end(*transfer, failure)) continue;
      const std::string refusal = with_signature(filler.redactor(), task).excerpt(transfer ? objection(*transfer) : "");
      throw HandlerFailed(fmt::format("mail through {} failed: {}", server.origin,
                                      refusal.empty() ? failure.what() : "the server answered" + refusal));
    }
  }
}

}  // namespace

void run_mail_task(Task& task, Transport& transport, const OutboundOptions& options) {
  if (options.mail.host.empty()) {
    throw HandlerFailed(
        "there is no mail server; set host under [mail] in the server's configuration, or MailOptions::host");
  }
  Filler filler(options.secrets);
  const bool ignores_failure = read_field(task, "ignoreException", definitions::built_ins::read_flag);
  attempt(task, ignores_failure, field_text(task, "exceptionVariableName"), [&] {
    try {
      send(task, transport, options.mail, read_mail(task, options.mail, filler), filler);
    } catch (const InvalidArgument& error) {
      // A bad address is the commonest reason for a mail to fail, so it can be ignored too.
      throw HandlerFailed(filler.redactor().mask(error.what()));
    }
  });
}

}  // namespace sluice::runtime::http

void sluice::MailOptions::check() const {
  using namespace runtime;
  using namespace runtime::http;
  runtime::http::check(limits);
  for (const std::string& login : {user, password}) parts_of(login);
  if (user.empty() != password.empty()) throw InvalidArgument("a mail server's user and password go together");
  if (!user.empty() && security == Security::none && !allow_plain_password) {
    throw InvalidArgument(
        "with no security, the password would be sent unencrypted; set allow_plain_password to accept that");
  }
  if (!from.empty()) read_mailbox(from);
  if (host.empty()) return;
  if (host.find_first_of("/@?#") != std::string::npos || std::ranges::count(host, ':') == 1) {
    throw InvalidArgument("a mail server's host must be a name or an address, with its port given apart");
  }
  server_of(*this);
}
