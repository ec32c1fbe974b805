#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <sluice/engine.hpp>
#include <sluice/listener.hpp>
#include <string>
#include <string_view>

namespace sluice::rest {

inline constexpr std::string_view admin_user = "admin";
/// The first of the paths under which the API is served.
inline constexpr std::string_view main_base = "/flowable-rest/service/";

struct ServerOptions {
  /// The password of `admin`. It must not be empty.
  std::string password;
  Limits limits;
  /// Told of each request that failed through no fault of its caller.
  std::function<void(LogLevel, const std::string&)> log;
};

/// Answers the REST API on threads of its own, from construction on. The engine must outlive it.
class Server {
 public:
  Server(Engine& engine, Listener listener, const ServerOptions& options);
  /// Closes the port and idle connections, and waits for the requests in progress to be answered.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The password in `file`. If there is no such file, a random one is first written to it, for its owner's eyes only.
/// Throws InvalidArgument if the file is empty, unusable, or open to other users.
std::string stored_password(const std::filesystem::path& file);

}  // namespace sluice::rest
