#pragma once

#include <string>
#include <string_view>

#include "server.hpp"

namespace sluice::benchmark {

struct Request {
  std::string_view method;
  /// Under /process-api/, unless it begins with a slash.
  std::string path;
  std::string body;
  std::string_view content_type = "application/json";
};

/// One kept-alive connection. A reply that is no success throws.
class ApiClient {
 public:
  explicit ApiClient(const Server& server) : server_(server), socket_(server.port()) {}

  /// Returns the reply's body.
  std::string send(const Request& request) const {
    socket_.send(fmt::format("{} {}{} HTTP/1.1\r\nHost: h\r\n{}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
                             request.method, request.path.starts_with('/') ? "" : "/process-api/", request.path,
                             server_.authorization(), request.content_type, request.body.size(), request.body));
    const std::string reply = socket_.expect("HTTP/1.1 20");
    return reply.substr(reply.find("\r\n\r\n") + 4);
  }

 private:
  const Server& server_;
  Socket socket_;
};

}  // namespace sluice::benchmark
