// Reads the listings of a folder on a server.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <sluice/time.hpp>
#include <string>
#include <string_view>

namespace sluice::runtime::triggers::ftp {

/// A file's size and time, as far as the server tells them.
struct Facts {
  std::optional<std::int64_t> size;
  /// In whole seconds.
  std::optional<Time> modified;

  std::string stamp() const;
  bool operator==(const Facts&) const = default;
};

struct Listed {
  /// From MLSD.
  std::optional<Facts> facts;
  /// Otherwise its line in a listing for people, if it has one. That tells when to ask for the facts again, and is
  /// never read for a date.
  std::string line;
};

/// By name. It leaves out what is known not to be a file, and names that are paths or hold control characters.
using Listing = std::map<std::string, Listed>;

/// RFC 3659, section 7.
Listing read_machine_listing(std::string_view lines);
/// From the bare names, and the listing for people.
Listing read_plain_listing(std::string_view names, std::string_view lines);

}  // namespace sluice::runtime::triggers::ftp
