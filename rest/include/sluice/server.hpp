#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <sluice/engine.hpp>
#include <sluice/listener.hpp>
#include <sluice/metrics.hpp>
#include <string>
#include <string_view>

namespace sluice::rest {

/// The first of the paths under which the API is served.
inline constexpr std::string_view main_base = "/flowable-rest/service/";

struct ServerOptions {
  /// The only password of `admin`, which must not be empty. With std::nullopt, `admin` has its stored one.
  std::optional<std::string> password = "";
  Limits limits;
  /// Where others reach the server, without a trailing slash. Replies to requests for its host link under it.
  std::string public_url;
  /// Believes X-Forwarded-For and X-Forwarded-Proto, so only a proxy that sets them may be able to connect.
  bool behind_proxy = false;
  /// Told of each failed login, and each request that failed through no fault of its caller.
  Log log;
  /// Tells `log` of every other request too.
  bool log_requests = false;
  std::shared_ptr<Metrics> metrics = std::make_shared<Metrics>();
};

/// Answers the REST API on threads of its own, from construction on. The engine must outlive it.
class Server {
 public:
  Server(Engine& engine, Listener listener, const ServerOptions& options);
  /// Closes the port and idle connections, and waits for the requests in progress to be answered.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Makes readiness fail, ends long polls and refuses new ones. Other requests are still answered.
  void begin_stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The password in `file`. If there is no such file, a random one is first written to it, for its owner's eyes only.
/// Throws InvalidArgument if the file is empty, unusable, or open to other users.
std::string stored_password(const std::filesystem::path& file);

}  // namespace sluice::rest
