#pragma once

#include <map>
#include <optional>
#include <string>

namespace sluice::runtime::triggers {

/// Gives each address, such as a webhook's path, to the first trigger that asks. What stands in {} does not count.
class Addresses {
 public:
  /// The error, if another trigger has it. An empty address is none.
  std::optional<std::string> take(const std::string& address, const std::string& trigger);

 private:
  std::map<std::string, std::string> holders_;
};

}  // namespace sluice::runtime::triggers
