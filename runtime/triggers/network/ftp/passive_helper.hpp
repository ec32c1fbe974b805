#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <chrono>
#include <string_view>
#include <thread>
#include <utility>

#include "transport/transport.hpp"

namespace sluice::runtime::triggers::ftp {

/// Makes up for two faults in how libcurl 7.88 opens a passive data connection. It must outlive the transfer.
///
/// Between the server's naming its port and its starting the transfer, libcurl may wait on the wrong socket until its
/// next timer, which can be the timeout. So in that span it is woken each millisecond.
///
/// It also begins TLS there before it has sent the command that uses the connection, and some servers, such as
/// pyftpdlib 1.5.7, then hang up. So the socket is corked until the command is answered. Linux sends after 200 ms in
/// any case, so a server that waits for TLS first is only delayed.
class PassiveHelper {
 public:
  void apply(http::Transfer& transfer) {
    // Only this callback is given the handle.
    transfer.set(CURLOPT_DEBUGFUNCTION, on_traffic);
    transfer.set(CURLOPT_DEBUGDATA, this);
    transfer.set(CURLOPT_VERBOSE, 1L);
    transfer.set(CURLOPT_XFERINFOFUNCTION, on_turn);
    transfer.set(CURLOPT_XFERINFODATA, this);
    transfer.set(CURLOPT_NOPROGRESS, 0L);
    transfer.set(CURLOPT_SOCKOPTFUNCTION, on_socket);
    transfer.set(CURLOPT_SOCKOPTDATA, this);
  }

 private:
  static int on_traffic(CURL* handle, curl_infotype type, char* bytes, std::size_t size, void* data) noexcept {
    if (type == CURLINFO_HEADER_IN) static_cast<PassiveHelper*>(data)->on_reply(handle, {bytes, size});
    return 0;
  }

  void on_reply(CURL* handle, std::string_view reply) {
    if (reply.starts_with("227 ") || reply.starts_with("229 ")) opening_ = handle;
    if (!reply.starts_with("125") && !reply.starts_with("150")) return;
    opening_ = nullptr;
    if (socket_ >= 0) cork(std::exchange(socket_, -1), 0);
  }

  static int on_turn(void* data, curl_off_t, curl_off_t, curl_off_t, curl_off_t) noexcept {
    if (CURL* handle = static_cast<PassiveHelper*>(data)->opening_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      // Ending a pause sets a timer that is due at once.
      curl_easy_pause(handle, CURLPAUSE_SEND);
      curl_easy_pause(handle, CURLPAUSE_CONT);
    }
    return 0;
  }

  static int on_socket(void* data, curl_socket_t socket, curlsocktype /*purpose*/) noexcept {
    auto& self = *static_cast<PassiveHelper*>(data);
    if (self.opening_ != nullptr) {
      self.socket_ = socket;
      cork(socket, 1);
    }
    return CURL_SOCKOPT_OK;
  }

  static void cork(int socket, int is_on) { ::setsockopt(socket, IPPROTO_TCP, TCP_CORK, &is_on, sizeof is_on); }

  /// Null outside that span.
  CURL* opening_ = nullptr;
  int socket_ = -1;
};

}  // namespace sluice::runtime::triggers::ftp
