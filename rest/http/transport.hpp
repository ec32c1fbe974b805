// Bytes in and out of a non-blocking socket, in the clear or through TLS.
#pragma once

#include <cstddef>
#include <memory>
#include <sluice/listener.hpp>
#include <span>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace sluice::rest::http {

/// A certificate and its key, for TLS 1.2 and later.
class TlsContext {
 public:
  /// Throws InvalidArgument if a file is missing or unusable, or they do not belong together.
  explicit TlsContext(const TlsFiles& files);

  ssl_ctx_st* get() const { return context_.get(); }

 private:
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

/// With TLS, its thread must have SIGPIPE blocked. The first `receive` calls make the handshake.
class Transport {
 public:
  /// With neither bytes nor anything to await, the connection is over.
  struct Progress {
    std::size_t bytes = 0;
    /// The `poll` event after which to make the same call again.
    short awaited = 0;
  };

  /// `tls` is null for plain HTTP.
  Transport(Descriptor socket, const TlsContext* tls);
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  Progress receive(std::span<char> into);
  Progress send(std::string_view bytes);
  /// True if there is input that `poll` cannot see.
  bool has_buffered_input() const;
  void end_output();

  int descriptor() const { return socket_.get(); }
  /// The client's address in digits, or empty if it has gone.
  std::string peer() const;

 private:
  Progress after_tls_failure(int result);
  void say_goodbye();

  Descriptor socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
  bool may_say_goodbye_ = true;
};

}  // namespace sluice::rest::http
