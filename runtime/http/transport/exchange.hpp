// The callbacks that libcurl is given, and what they work on. None lets an exception through.
#pragma once

#include <curl/curl.h>

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "transport/addresses.hpp"
#include "transport/sockets.hpp"

namespace sluice::runtime::http {

inline constexpr std::size_t max_head_bytes = std::size_t{256} << 10U;

using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

/// What libcurl's options and callbacks point to during one transfer.
struct Exchange {
  const AddressRule* refuses = nullptr;
  Sockets* sockets = nullptr;
  std::size_t max_body_bytes = 0;
  std::vector<List> lists;
  std::string_view unsent;
  std::vector<std::string> head;
  std::size_t head_bytes = 0;
  std::string body;
  std::function<bool(std::string_view)> sink;
  std::exception_ptr sink_error;
  std::chrono::steady_clock::time_point sink_returned = std::chrono::steady_clock::now();
  bool met_refused_address = false;
  bool has_asked_for_socket = false;
};

inline std::size_t receive_body(char* bytes, std::size_t /*one*/, std::size_t size, void* data) noexcept {
  auto& exchange = *static_cast<Exchange*>(data);
  if (exchange.sink) {
    try {
      const bool is_taken = exchange.sink({bytes, size});
      exchange.sink_returned = std::chrono::steady_clock::now();
      return is_taken ? size : 0;
    } catch (...) {
      exchange.sink_error = std::current_exception();
      return 0;
    }
  }
  if (exchange.body.size() + size > exchange.max_body_bytes) return 0;
  exchange.body.append(bytes, size);
  return size;
}

inline std::size_t receive_line(char* bytes, std::size_t /*one*/, std::size_t size, void* data) noexcept {
  auto& exchange = *static_cast<Exchange*>(data);
  exchange.head_bytes += size;
  if (exchange.head_bytes > max_head_bytes) return 0;
  const std::string_view line(bytes, size);
  exchange.head.emplace_back(line.substr(0, line.find_last_not_of("\r\n") + 1));
  return size;
}

inline std::size_t send_bytes(char* bytes, std::size_t /*one*/, std::size_t room, void* data) noexcept {
  std::string_view& unsent = static_cast<Exchange*>(data)->unsent;
  const std::size_t size = unsent.copy(bytes, room);
  unsent.remove_prefix(size);
  return size;
}

/// libcurl asks for a socket for each address that it is about to connect to, so no later look-up can change it.
inline curl_socket_t open_socket(void* data, curlsocktype /*purpose*/, curl_sockaddr* target) noexcept {
  auto& exchange = *static_cast<Exchange*>(data);
  exchange.has_asked_for_socket = true;
  if (!(*exchange.refuses)(target->addr)) {
    return exchange.sockets->open(target->family, target->socktype, target->protocol);
  }
  exchange.met_refused_address = true;
  return CURL_SOCKET_BAD;
}

inline int close_socket(void* sockets, curl_socket_t socket) noexcept {
  return static_cast<Sockets*>(sockets)->close(socket);
}

}  // namespace sluice::runtime::http
