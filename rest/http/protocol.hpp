#pragma once

#include <memory>
#include <sluice/listener.hpp>

#include "rest/http/admission.hpp"
#include "rest/http/connection.hpp"
#include "rest/http/message.hpp"

namespace sluice::rest::http {

/// Speaks HTTP/1.1 on connections, from any number of threads.
class Protocol {
 public:
  /// The stack that a thread needs to call `serve`. The library matches a Range header of up to 8 KB with
  /// std::regex, which recurses for each character.
  static constexpr std::size_t stack_size = std::size_t{16} << 20U;

  Protocol(Application application, Capacity& capacity);
  ~Protocol();

  /// Answers requests until the connection must be closed.
  void serve(Connection& connection);

 private:
  class Library;
  std::unique_ptr<Library> library_;
};

}  // namespace sluice::rest::http
