#pragma once

#include <string>

namespace sluice::test {

/// What `Callbacks::deliver` takes.
inline std::string ticket_in(const std::string& callback_url) {
  return callback_url.substr(callback_url.rfind('/') + 1);
}

}  // namespace sluice::test
