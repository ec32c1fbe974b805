#include "rest/http/transport.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "rest/http/message.hpp"

namespace sluice::rest::http {
namespace {

[[noreturn]] void refuse_file(std::string_view what, const std::filesystem::path& file) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(code);
  std::string cause = reason == nullptr ? "it is not usable" : reason;
  if (ERR_SYSTEM_ERROR(code)) cause = std::generic_category().message(ERR_GET_REASON(code));
  throw InvalidArgument(fmt::format("cannot use {} as {}: {}", file.string(), what, cause));
}

Transport::Progress after_system_call(ssize_t count, short event) {
  if (count > 0) return {.bytes = static_cast<std::size_t>(count)};
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {.awaited = event};
  return {};
}

}  // namespace

TlsContext::TlsContext(const TlsFiles& files) : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  if (files.certificate.empty() || files.key.empty()) throw InvalidArgument("TLS needs both a certificate and a key");
  if (!context_) throw Error("OpenSSL cannot start");
  SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION);
  SSL_CTX_set_options(get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  // OpenSSL would ask the terminal for the pass phrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(get(), files.certificate.c_str()) != 1) {
    refuse_file("a PEM certificate", files.certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(get(), files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(get()) != 1) {
    refuse_file("the certificate's unencrypted PEM key", files.key);
  }
}

Transport::Transport(Descriptor socket, const TlsContext* tls)
    : socket_(std::move(socket)), session_(tls == nullptr ? nullptr : SSL_new(tls->get()), SSL_free) {
  const int on = 1;
  ::setsockopt(descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (tls == nullptr) return;
  if (!session_ || SSL_set_fd(session_.get(), descriptor()) != 1) throw std::bad_alloc();
  SSL_set_accept_state(session_.get());
}

Transport::~Transport() { say_goodbye(); }

Transport::Progress Transport::receive(std::span<char> into) {
  if (!session_) return after_system_call(::recv(descriptor(), into.data(), into.size(), 0), POLLIN);
  Progress progress;
  // A handler that ran on this thread may have left errors, which SSL_get_error would take for ours.
  ERR_clear_error();
  const int result = SSL_read_ex(session_.get(), into.data(), into.size(), &progress.bytes);
  return result == 1 ? progress : after_tls_failure(result);
}

Transport::Progress Transport::send(std::string_view bytes) {
  if (!session_) return after_system_call(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL), POLLOUT);
  Progress progress;
  ERR_clear_error();
  const int result = SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &progress.bytes);
  return result == 1 ? progress : after_tls_failure(result);
}

Transport::Progress Transport::after_tls_failure(int result) {
  const int error = SSL_get_error(session_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return {.awaited = POLLIN};
  if (error == SSL_ERROR_WANT_WRITE) return {.awaited = POLLOUT};
  may_say_goodbye_ = may_say_goodbye_ && error == SSL_ERROR_ZERO_RETURN;
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    turn_away(descriptor(), {400, "this port speaks TLS; use https://"});
  }
  return {};
}

bool Transport::has_buffered_input() const { return session_ && SSL_pending(session_.get()) > 0; }

void Transport::say_goodbye() {
  if (session_ && std::exchange(may_say_goodbye_, false) && SSL_is_init_finished(session_.get()) == 1) {
    SSL_shutdown(session_.get());
  }
}

void Transport::end_output() {
  say_goodbye();
  ::shutdown(descriptor(), SHUT_WR);
}

std::string Transport::peer() const {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> digits{};
  if (::getpeername(descriptor(), address, &size) == 0) {
    ::getnameinfo(address, size, digits.data(), digits.size(), nullptr, 0, NI_NUMERICHOST);
  }
  return digits.data();
}

}  // namespace sluice::rest::http
