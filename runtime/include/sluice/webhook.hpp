// For a program that serves webhooks from an HTTP server of its own. See docs/triggers/webhook.md.
#pragma once

#include <functional>
#include <optional>
#include <sluice/start_triggers.hpp>
#include <stop_token>
#include <string>
#include <string_view>

namespace sluice {

/// What the path of every webhook begins with.
inline constexpr std::string_view webhook_base = "/connectors/";

/// One delivery. What its functions throw passes through `StartTriggers::receive`, as a StorageError does.
struct WebhookRequest {
  std::string method = "POST";
  /// The path and the query as they were sent, such as "/connectors/orders/A%2F1?source=shop".
  std::string target;
  /// Finds a header by its name in any case. Empty if it is absent.
  std::function<std::string(const std::string& name)> header;
  /// Called at most once, and not for a delivery that its headers condemn. It must limit the size.
  std::function<std::string()> read_body;
  /// Called before the reply waits for a result. The token ends that wait. It may be left empty.
  std::function<std::stop_token()> begin_wait;
};

struct WebhookReply {
  /// For HTTP. Below 300 the delivery is on disk, and otherwise it was not taken.
  int status = 200;
  /// What became of a delivery that was taken.
  Json body;
  /// Why it was not taken, in words that the sender may see.
  std::string error;
  /// With 429 and 503.
  std::optional<Duration> retry_after;
};

}  // namespace sluice
