#pragma once

#include <string>
#include <vector>

namespace sluice::cli {

/// The program's arguments, any of which may be a database's URL with a password, in its place or not.
class CommandLine {
 public:
  /// Wipes the passwords from `argv`, which other users can see in the list of processes.
  CommandLine(int argc, char** argv);

  const std::vector<std::string>& words() const { return words_; }
  /// For a message that may quote them.
  std::string without_passwords(std::string message) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace sluice::cli
