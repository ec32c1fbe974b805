// HTTP on bare sockets, because linking a library for it would add to the memory of the embedded runs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::benchmark {

/// A TCP socket on loopback.
class Socket {
 public:
  /// Connects.
  explicit Socket(int port);
  /// Listens on a free port.
  Socket();
  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&&) = delete;
  ~Socket();

  int port() const;
  /// Empty once it has been shut down.
  std::optional<Socket> accept() const;
  /// Ends the waits of other threads.
  void shut_down() const;

  /// A failure shows in what is received.
  void send(std::string_view bytes) const;
  /// One request or reply, with its head. Empty if the connection has closed. No other may be on its way behind it.
  std::string receive() const;
  /// The next reply. Throws unless it begins like this.
  std::string expect(std::string_view beginning) const;
  /// True if the server has neither answered nor closed.
  bool is_waiting() const;

 private:
  struct Descriptor {
    int number;
  };
  /// Throws for a negative one.
  explicit Socket(Descriptor opened);

  int descriptor_;
};

}  // namespace sluice::benchmark
