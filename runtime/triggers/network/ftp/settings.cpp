#include "runtime/triggers/network/ftp/settings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::ftp {
namespace {

using namespace std::chrono_literals;
namespace text = definitions::text;

constexpr std::array<Account::Protocol, 4> protocols{{{"ftp", 21}, {"ftpes", 21, "ftp"}, {"ftps", 990}, {"sftp", 22}}};

const Account::Protocol& read_protocol(const TriggerSettings& settings) {
  if (!settings.has("protocol") && text::ends_in(settings.text("class"), "SFTPTrigger")) return protocols.back();
  return protocols.at(settings.choice("protocol", {"ftp", "ftpes", "ftps", "sftp"}));
}

}  // namespace

std::vector<std::string> Settings::elements() {
  return Account::elements_with({"protocol", "keyfile", "passphrase", "knownhosts", "fingerprint", "mode", "remotedir",
                                 "remotefile", "localdir", "settle", "downloadfile", "deleteremote", "content",
                                 "charset"});
}

Settings::Settings(const TriggerSettings& settings, const NetworkOptions& network)
    : protocol(read_protocol(settings)),
      account(settings, protocol, network, Account::Login::optional),
      remote_folder(settings.text("remotedir")),
      filter(NameFilter::read(settings, "remotefile")),
      settle(settings.duration("settle", 5s)),
      local_folder(settings.path("localdir").lexically_normal()),
      content(content_setting(settings)),
      downloads(settings.flag("downloadfile", true)),
      deletes(settings.flag("deleteremote")) {
  if (protocol.name == "ftp" && (account.allows_plaintext || account.password.empty())) tls = Tls::if_offered;
  read_mode(settings);
  if (is_sftp()) read_ssh(settings);
  if (!remote_folder.empty() && !remote_folder.ends_with('/')) remote_folder += '/';
  if (remote_folder.starts_with("~/")) remote_folder.erase(0, 2);
  if (downloads) {
    settings.required("localdir");
    return;
  }
  if (content.form != Content::none) settings.error("content", "<content> needs the file to be downloaded");
  if (deletes) settings.warning("deleteremote", "a file that is not downloaded is never deleted");
  deletes = false;
}

void Settings::read_mode(const TriggerSettings& settings) {
  std::string words = settings.text("mode");
  std::ranges::replace(words, ',', ' ');
  for (const std::string_view word : text::split(words, ' ')) {
    const auto is = [&](std::string_view known) { return text::same_letters(word, known); };
    is_ascii = is_ascii || is("ascii");
    is_active = is_active || is("active");
    if (!word.empty() && !is("ascii") && !is("active") && !is("binary") && !is("passive")) {
      settings.error("mode", fmt::format("<mode> takes binary, ascii, passive and active, not {}", text::quote(word)));
    }
  }
  if (is_sftp() && (is_ascii || is_active)) {
    settings.warning("mode", "SFTP has no modes");
    is_ascii = is_active = false;
  }
  // libcurl 7.88 cannot encrypt a data connection that the server makes.
  if (is_active && tls == Tls::always) {
    settings.warning("mode", "with TLS, the mode is passive");
    is_active = false;
  }
  if (is_active) tls = Tls::never;
}

void Settings::read_ssh(const TriggerSettings& settings) {
  key_file = settings.path("keyfile");
  passphrase = settings.secret("passphrase");
  known_hosts = settings.path("knownhosts");
  if (account.user.empty()) settings.error("user", "SFTP needs a <user>");
  if (key_file.empty() && account.password.empty())
    settings.error("password", "SFTP needs a <password> or a <keyfile>");
  if (settings.has("fingerprint") == !known_hosts.empty()) {
    settings.error("fingerprint", "SFTP needs either <knownhosts> or <fingerprint>, to verify the server");
  }
  if (settings.has("fingerprint") &&
      !RE2::FullMatch(settings.text("fingerprint"), "(?:SHA256:)?([A-Za-z0-9+/]{43})=?", &fingerprint)) {
    settings.error("fingerprint", "<fingerprint> must be as ssh-keygen -l prints it: SHA256: and 43 characters");
  }
}

}  // namespace sluice::runtime::triggers::ftp
