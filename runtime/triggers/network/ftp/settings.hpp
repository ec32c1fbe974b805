#pragma once

#include <cstdint>
#include <filesystem>
#include <sluice/trigger_settings.hpp>
#include <string>
#include <vector>

#include "runtime/triggers/kinds/file/name_filter.hpp"
#include "runtime/triggers/kinds/file/reading.hpp"
#include "runtime/triggers/network/account.hpp"

namespace sluice::runtime::triggers::ftp {

struct Settings {
  enum class Tls : std::uint8_t { never, if_offered, always };

  Settings(const TriggerSettings& settings, const NetworkOptions& network);
  static std::vector<std::string> elements();

  bool is_sftp() const { return protocol.name == "sftp"; }

  Account::Protocol protocol;
  Account account;
  Tls tls = Tls::always;
  bool is_ascii = false;
  bool is_active = false;

  /// It may name secrets.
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
  void read_mode(const TriggerSettings& settings);
  void read_ssh(const TriggerSettings& settings);
};

}  // namespace sluice::runtime::triggers::ftp
