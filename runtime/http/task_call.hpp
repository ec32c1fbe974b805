// What the URL handler and the HTTP task have in common: one request on behalf of a task, and its failures in words.
#pragma once

#include <sluice/handlers.hpp>

#include "request.hpp"

namespace sluice::runtime::http {

/// `redactor`, and the signature of the task's callback URL.
Redactor with_signature(Redactor redactor, Task& task);

class TaskCall {
 public:
  /// Throws InvalidArgument for a bad URL.
  TaskCall(Task& task, const Secrets& secrets, std::string method, const Parts& url);

  /// Adds the task's idempotency key and trace, unless the request has its own. Throws HandlerFailed.
  Reply send(Transport& transport);

  /// Text from the server, fit for a variable.
  std::string without_secrets(std::string text) {
    return with_signature(filler.redactor(), task_).mask(std::move(text));
  }
  /// For what goes into an error. It also hides the URL's query and secure headers.
  Redactor error_redactor();
  /// "METHOD URL answered STATUS: START OF THE BODY"
  std::string describe(const Reply& reply);
  /// Throws RetryLater if the reply asks for that, and otherwise HandlerFailed.
  [[noreturn]] void fail(const Reply& reply);
  /// For a reply that is a success by its status.
  [[noreturn]] void refuse_body(const Reply& reply, const std::string& cause);

  Filler filler;
  Request request;

 private:
  Task& task_;
  std::string name_;
};

}  // namespace sluice::runtime::http
