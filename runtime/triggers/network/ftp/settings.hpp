#pragma once

#include <cstdint>
#include <filesystem>
#include <sluice/trigger_settings.hpp>
#include <string>
#include <vector>

#include "runtime/triggers/kinds/file/name_filter.hpp"
#include "runtime/triggers/kinds/file/reading.hpp"
#include "transport/url.hpp"

namespace sluice::runtime::triggers::ftp {

struct Settings {
  enum class Tls : std::uint8_t { never, if_offered, always };

  explicit Settings(const TriggerSettings& settings);
  static std::vector<std::string> elements();

  bool is_sftp() const { return server.scheme == "sftp"; }

  http::Url server;
  Tls tls = Tls::always;
  bool is_ascii = false;
  bool is_active = false;
  Duration timeout;
  std::string ca_file;

  // These three may name secrets.
  std::string user;
  std::string password;
  std::string passphrase;

  std::string key_file;
  std::string known_hosts;
  /// SHA-256, in Base64.
  std::string fingerprint;

  /// Empty for the folder in which the login starts. Otherwise it ends in a slash.
  std::string remote_folder;
  NameFilter filter;
  Duration settle;
  std::filesystem::path local_folder;
  Content content;
  bool downloads;
  bool deletes;

 private:
  void read_server(const TriggerSettings& settings);
  void read_mode(const TriggerSettings& settings);
  void read_ssh(const TriggerSettings& settings);
};

}  // namespace sluice::runtime::triggers::ftp
