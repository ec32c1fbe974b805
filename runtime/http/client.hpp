#pragma once

#include <memory>
#include <mutex>
#include <sluice/url_handler.hpp>
#include <stop_token>
#include <string>
#include <vector>

namespace sluice::runtime::http {

struct Reply {
  long status = 0;
  std::string media_type;
  std::string body;
};

/// Posts to one URL, from any number of threads, and keeps connections for the next calls.
class Client {
 public:
  /// Throws InvalidArgument unless the URL is a valid http or https one.
  explicit Client(UrlHandlerOptions options);
  ~Client();

  /// `headers` are whole lines. Throws HandlerFailed if no whole reply arrives, or as soon as `stop` is requested.
  Reply post(const std::string& body, const std::vector<std::string>& headers, const std::stop_token& stop);

  /// The URL without its credentials and query.
  const std::string& public_url() const { return public_url_; }
  /// `text` without the URL's password and query, which a server may quote in an error page.
  std::string without_secrets(std::string text) const;

 private:
  class Session;

  std::unique_ptr<Session> take_session();
  void keep_session(std::unique_ptr<Session> session);

  UrlHandlerOptions options_;
  std::string public_url_;
  std::vector<std::string> secrets_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Session>> idle_;
};

}  // namespace sluice::runtime::http
