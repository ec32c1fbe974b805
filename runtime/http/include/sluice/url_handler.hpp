#pragma once

#include <cstddef>
#include <sluice/handlers.hpp>
#include <string>

namespace sluice {

struct UrlHandlerOptions {
  /// http or https. A user and password in it are sent as Basic credentials.
  std::string url;
  /// For the whole call.
  Duration timeout = std::chrono::seconds(30);
  Duration connect_timeout = std::chrono::seconds(10);
  std::size_t max_reply_bytes = std::size_t{16} << 20U;
};

/// A handler that POSTs {executionId, processInstanceId, businessKey, activityId, variables, fields} as plain JSON,
/// with a listener's `event`, a bean call's `arguments` and the task's Idempotency-Key. A 2xx is success: in its body,
/// `variables` sets variables, `result` is the call's value, and `errorCode` with `errorMessage` raises a BpmnError.
/// Anything else, a redirect included, is a HandlerFailed, whose message leaves out the URL's credentials and query.
///
/// Throws InvalidArgument for a bad URL.
Handler url_handler(const UrlHandlerOptions& options);

}  // namespace sluice
