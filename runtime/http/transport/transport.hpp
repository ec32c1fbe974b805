// The one layer over libcurl, for any protocol: kept connections, timeouts, size caps, stopping and the network's
// rules.
#pragma once

#include <curl/curl.h>

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <sluice/error.hpp>
#include <sluice/network.hpp>
#include <sluice/secrets.hpp>
#include <stop_token>
#include <string>
#include <vector>

#include "transport/addresses.hpp"
#include "transport/url.hpp"

namespace sluice::runtime::http {

/// A transfer did not complete. The message is only the cause, and quotes neither the URL nor the server.
struct TransferFailed : Error {
  explicit TransferFailed(const std::string& cause, CURLcode libcurl_code = CURLE_OK)
      : Error(cause), code(libcurl_code) {}

  /// CURLE_OK if the failure is not libcurl's.
  CURLcode code;
};

/// Throws InvalidArgument.
void check(const CallLimits& limits);

struct Session;

/// Keeps connections for later transfers. Any number of threads may use it.
class Transport {
 public:
  /// Throws InvalidArgument if the proxy's secrets cannot be read.
  Transport(NetworkOptions network, const Secrets& secrets, AddressRule link_local = is_link_local);
  ~Transport();

 private:
  friend class Transfer;

  std::unique_ptr<Session> take(const std::string& origin);
  /// Null if there is none.
  std::unique_ptr<Session> take_idle(const std::string& origin);
  void keep(std::unique_ptr<Session> session);

  NetworkOptions network_;
  AddressRule refuses_;

  std::mutex mutex_;
  /// The most recently used is last.
  std::vector<std::unique_ptr<Session>> idle_;
};

/// One exchange with one URL, in that URL's protocol alone. It follows no redirect. All of it throws TransferFailed.
class Transfer {
 public:
  using Clock = std::chrono::steady_clock;

  /// The timeout counts from `began`.
  Transfer(Transport& transport, const Url& url, const CallLimits& limits, Clock::time_point began = Clock::now());
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  template <class T>
  void set(CURLoption option, T value) {
    require(curl_easy_setopt(handle(), option, value));
  }
  void set_list(CURLoption option, const std::vector<std::string>& items);
  /// `content` must outlive the transfer.
  void upload(std::string_view content);
  /// Hands the body over piece by piece, whatever its size, and keeps none of it. If `take` returns false, the transfer
  /// fails with CURLE_WRITE_ERROR. What it throws comes out of `perform`.
  void sink(std::function<bool(std::string_view)> take);
  /// The timeout then counts from the last piece that the sink took.
  void last_while_bytes_come();

  // These give up as soon as `stop` is requested.

  void perform(const std::stop_token& stop);
  /// In place of `perform`: connects, secures the connection and logs in, and leaves all else to the next three. Each
  /// of them has the whole timeout. The connection ends with the transfer, and without a farewell.
  void connect(const std::stop_token& stop);
  void send(std::string_view bytes, const std::stop_token& stop);
  /// At least one byte.
  std::string receive(const std::stop_token& stop);
  /// Nothing if none comes in that time, which is no failure.
  std::string receive_within(Duration wait, const std::stop_token& stop);

  template <class T>
  T info(CURLINFO what) const {
    T value{};
    curl_easy_getinfo(handle(), what, &value);
    return value;
  }
  /// Tells nothing until the server has been heard from.
  bool used_kept_connection() const;
  /// HTTP's status lines and headers, or another protocol's replies to commands. They are there after a failure too.
  const std::vector<std::string>& head() const;
  std::string take_body();

 private:
  CURL* handle() const;
  static void require(CURLcode code);
  void apply_network(const Url& url);
  CURLcode run(const std::stop_token& stop);
  bool when_ready(short event, Duration wait, const std::stop_token& stop, const std::function<CURLcode()>& attempt);
  [[noreturn]] void fail(CURLcode code) const;
  std::string explain(CURLcode code) const;

  Transport& transport_;
  CallLimits limits_;
  std::unique_ptr<Session> session_;
  bool lasts_while_bytes_come_ = false;
  bool is_complete_ = false;
};

}  // namespace sluice::runtime::http
