#pragma once

#include <sluice/records.hpp>
#include <string>

namespace sluice {

/// Says which subscriber a message is for. Each part that is set must match.
struct Recipient {
  std::string business_key;
  Id process_instance_id;
  std::string process_key;
  /// Variables that the subscriber must see with these values. Numbers compare by value.
  Variables correlation;

  bool operator==(const Recipient&) const = default;
};

struct BufferedMessage {
  Id id;
  std::string name;
  Recipient to;
  Variables variables;
  Time received;
  Time expires;
  bool expired = false;
  /// Why the last try to deliver it failed, if one did.
  std::string error;
};

}  // namespace sluice
