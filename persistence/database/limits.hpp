#pragma once

#include <sluice/error.hpp>
#include <string_view>

namespace sluice::persistence {

/// The size of a text or blob as the int that both libraries take. Neither database stores a gigabyte in one row, and
/// PostgreSQL ends a connection that sends it one, with the locks of every other step.
inline int check_size(std::string_view bytes) {
  constexpr std::size_t most = 900'000'000;
  if (bytes.size() > most) throw InvalidArgument("a value of more than 900 MB cannot be stored");
  return static_cast<int>(bytes.size());
}

}  // namespace sluice::persistence
