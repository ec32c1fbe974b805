// A throwaway mail server, for the benchmark and the tests.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "child_process.hpp"

namespace sluice::tools {

class Dovecot {
 public:
  static constexpr const char* password = "open-sesame";

  /// `script` is tools/support/dovecot.
  explicit Dovecot(const std::string& script, const std::string& setting = {}) {
    // Another program may take a port between its choice and its use.
    for (int attempt = 1; !start(script, setting); ++attempt) {
      std::filesystem::remove_all(folder_);
      if (attempt == 3) throw std::runtime_error("Dovecot did not start: " + server_->err());
    }
    std::ifstream ports(folder_ / "ports");
    for (const char* protocol : {"imap", "imaps", "pop3", "pop3s"}) ports >> ports_[protocol];
  }
  Dovecot(const Dovecot&) = delete;
  Dovecot& operator=(const Dovecot&) = delete;
  ~Dovecot() {
    // An orderly end takes a second or more. Its other processes end with this one.
    server_->stop(SIGKILL);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  int port(const std::string& protocol) const { return ports_.at(protocol); }
  std::string certificate() const { return folder_ / "server.crt"; }
  std::filesystem::path maildir() const { return folder_ / "Maildir"; }

  /// Its arrival is `age` ago.
  void deliver(const std::string& mail, bool is_read = false, std::chrono::hours age = {}) {
    const std::string name = std::to_string(1'700'000'000 + ++delivered_) + ".test";
    const std::filesystem::path draft = maildir() / "tmp" / name;
    std::ofstream(draft, std::ios::binary) << mail;
    std::filesystem::permissions(draft, std::filesystem::perms::others_read, std::filesystem::perm_options::add);
    std::filesystem::last_write_time(draft, std::filesystem::last_write_time(draft) - age);
    std::filesystem::rename(draft, maildir() / (is_read ? "cur/" + name + ":2,S" : "new/" + name));
  }

 private:
  bool start(const std::string& script, const std::string& setting) {
    // Not under TMPDIR, which the server's user may not reach, or which may be too long for a socket's name.
    std::string pattern = "/var/tmp/sluice-dovecot.XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
    folder_ = pattern;
    server_.emplace(std::vector<std::string>{script, folder_, setting});
    while (server_->running() && !std::filesystem::exists(folder_ / "run/master.pid")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return server_->running();
  }

  std::filesystem::path folder_;
  std::optional<ChildProcess> server_;
  std::map<std::string, int> ports_;
  int delivered_ = 0;
};

}  // namespace sluice::tools
