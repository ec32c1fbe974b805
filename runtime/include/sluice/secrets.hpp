#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace sluice {

/// Where each secret comes from. Models and options name one as `${secret:get('NAME')}`. It is read at each use, so a
/// file may be replaced while the program runs.
class Secrets {
 public:
  /// Called from several threads at once.
  using Source = std::function<std::string()>;

  // These throw InvalidArgument for a name that is taken.

  Secrets& add(const std::string& name, Source source);
  Secrets& add_from_environment(const std::string& name, const std::string& variable);
  /// The line breaks at the file's end are not part of the secret.
  Secrets& add_from_file(const std::string& name, const std::filesystem::path& file);

  /// Throws InvalidArgument if it is not declared, cannot be read, is empty or is not UTF-8 text of at most 64 KiB.
  std::string get(const std::string& name) const;

 private:
  std::map<std::string, Source> sources_;
};

}  // namespace sluice
