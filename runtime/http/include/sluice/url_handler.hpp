#pragma once

#include <map>
#include <sluice/handlers.hpp>
#include <sluice/network.hpp>
#include <sluice/secrets.hpp>
#include <string>

namespace sluice {

/// The URL and the headers' values may name secrets.
struct UrlHandlerOptions {
  /// http or https. A user and password in it are sent as Basic credentials.
  std::string url;
  std::map<std::string, std::string> headers;
  CallLimits limits;
  NetworkOptions network;
  Secrets secrets;

  /// Throws InvalidArgument for the mistakes that show without reading a secret.
  void check() const;
};

/// A handler that POSTs {executionId, processInstanceId, businessKey, activityId, variables, fields, callbackUrl} as
/// plain JSON, with a listener's `event`, a bean call's `arguments` and the task's Idempotency-Key and trace. A 2xx is
/// success: in its body, `variables` sets variables, `result` is the call's value, and `errorCode` with `errorMessage`
/// raises a BpmnError. Anything else, a redirect included, is a HandlerFailed, whose message leaves out secrets, the
/// URL's credentials and query, and the callback's signature.
///
/// Throws InvalidArgument for bad options, or a secret that cannot be read.
Handler url_handler(const UrlHandlerOptions& options);

}  // namespace sluice
