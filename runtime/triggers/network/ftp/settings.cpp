#include "runtime/triggers/network/ftp/settings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers::ftp {
namespace {

using namespace std::chrono_literals;
namespace text = definitions::text;

enum class Protocol : std::uint8_t { ftp, ftpes, ftps, sftp };

}  // namespace

std::vector<std::string> Settings::elements() {
  return {"host",       "port",       "protocol", "user",         "password",     "allowplaintext", "cafile",
          "keyfile",    "passphrase", "timeout",  "knownhosts",   "fingerprint",  "mode",           "remotedir",
          "remotefile", "localdir",   "settle",   "downloadfile", "deleteremote", "content"};
}

Settings::Settings(const TriggerSettings& settings)
    : timeout(settings.duration("timeout", 30s)),
      user(settings.secret("user")),
      password(settings.secret("password")),
      remote_folder(settings.text("remotedir")),
      filter(settings.text("remotefile")),
      settle(settings.duration("settle", 5s)),
      local_folder(settings.path("localdir").lexically_normal()),
      content(content_setting(settings)),
      downloads(settings.flag("downloadfile", true)),
      deletes(settings.flag("deleteremote")) {
  read_server(settings);
  read_mode(settings);
  if (is_sftp()) {
    read_ssh(settings);
  } else {
    ca_file = settings.path("cafile");
  }
  if (timeout < 1s) settings.error("timeout", "<timeout> must be at least a second");
  if (!remote_folder.empty() && !remote_folder.ends_with('/')) remote_folder += '/';
  if (remote_folder.starts_with("~/")) remote_folder.erase(0, 2);
  if (downloads) {
    settings.required("localdir");
    return;
  }
  if (content != Content::none) settings.error("content", "<content> needs the file to be downloaded");
  if (deletes) settings.warning("deleteremote", "a file that is not downloaded is never deleted");
  deletes = false;
}

void Settings::read_server(const TriggerSettings& settings) {
  const auto protocol = static_cast<Protocol>(settings.choice("protocol", {"ftp", "ftpes", "ftps", "sftp"}));
  const char* scheme = protocol == Protocol::sftp ? "sftp" : (protocol == Protocol::ftps ? "ftps" : "ftp");
  const int usual_port = protocol == Protocol::sftp ? 22 : (protocol == Protocol::ftps ? 990 : 21);
  const std::int64_t port = settings.integer("port", usual_port, 1, 65'535);
  const bool allows_plaintext = settings.flag("allowplaintext");
  if (protocol == Protocol::ftp && (allows_plaintext || password.empty())) tls = Tls::if_offered;

  std::string host = settings.required("host");
  server.scheme = scheme;
  if (host.empty()) return;
  if (std::ranges::count(host, ':') > 1 && !host.starts_with('[')) host = "[" + host + "]";
  try {
    if (host.find_first_of("/@?#") != std::string::npos) throw InvalidArgument("it is more than a host");
    server = http::Url::parse(fmt::format("{}://{}:{}/", scheme, host, port), {scheme});
  } catch (const InvalidArgument&) {
    settings.error("host", "<host> must be only a name or an address; there are also <port>, <protocol> and <user>");
  }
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
  if (user.empty()) settings.error("user", "SFTP needs a <user>");
  if (key_file.empty() && password.empty()) settings.error("password", "SFTP needs a <password> or a <keyfile>");
  if (settings.has("fingerprint") == !known_hosts.empty()) {
    settings.error("fingerprint", "SFTP needs either <knownhosts> or <fingerprint>, to verify the server");
  }
  if (settings.has("fingerprint") &&
      !RE2::FullMatch(settings.text("fingerprint"), "(?:SHA256:)?([A-Za-z0-9+/]{43})=?", &fingerprint)) {
    settings.error("fingerprint", "<fingerprint> must be as ssh-keygen -l prints it: SHA256: and 43 characters");
  }
}

}  // namespace sluice::runtime::triggers::ftp
