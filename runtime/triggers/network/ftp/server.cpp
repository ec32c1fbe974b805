#include "runtime/triggers/network/ftp/server.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <sluice/detail/characters.hpp>

#include "runtime/triggers/kinds/file/stamp.hpp"
#include "runtime/triggers/network/ftp/passive_helper.hpp"

namespace sluice::runtime::triggers::ftp {
namespace {

using http::Transfer;
using http::TransferFailed;

constexpr std::size_t max_listing_bytes = std::size_t{64} << 20U;
constexpr long unavailable = 550;

/// As one argument of libcurl's SFTP commands.
std::string sftp_argument(std::string_view path) {
  std::string argument = "\"";
  for (const char c : path) {
    if (c == '"' || c == '\\') argument += '\\';
    argument += c;
  }
  return argument + '"';
}

long use_ssl(Settings::Tls tls) {
  if (tls == Settings::Tls::always) return CURLUSESSL_ALL;
  return tls == Settings::Tls::if_offered ? CURLUSESSL_TRY : CURLUSESSL_NONE;
}

bool drop(std::string_view /*bytes*/) { return true; }

}  // namespace

Server::Server(const Settings& settings, TriggerContext& context)
    : settings_(settings),
      context_(context),
      transport_(settings.account.network, {}),
      may_know_mlsd_(!settings.is_sftp()) {}

Listing Server::list() {
  if (may_know_mlsd_) {
    try {
      return read_machine_listing(read_folder([](Transfer& transfer) { transfer.set(CURLOPT_CUSTOMREQUEST, "MLSD"); }));
    } catch (const TransferFailed& failure) {
      if (failure.code != CURLE_FTP_COULDNT_RETR_FILE || reply_ < 500) throw;
      may_know_mlsd_ = false;
    }
  }
  const std::string lines = read_folder([](Transfer&) {});
  try {
    return read_plain_listing(read_folder([](Transfer& transfer) { transfer.set(CURLOPT_DIRLISTONLY, 1L); }), lines);
  } catch (const TransferFailed& failure) {
    // So some servers say that a folder has no files.
    if (failure.code == CURLE_FTP_COULDNT_RETR_FILE && reply_ == unavailable) return {};
    throw;
  }
}

std::string Server::read_folder(const Step& prepare) {
  std::string body;
  run({}, prepare, [&](Transfer& transfer) { body = transfer.take_body(); });
  return body;
}

std::optional<Facts> Server::facts(const std::string& name) {
  Facts facts;
  const auto ask = [](Transfer& transfer) {
    transfer.set(CURLOPT_NOBODY, 1L);
    transfer.set(CURLOPT_FILETIME, 1L);
    transfer.sink(drop);
  };
  const auto read = [&](Transfer& transfer) {
    // Over SFTP, libcurl gives an empty file's size as unknown.
    const auto size = transfer.info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
    if (size >= 0 || settings_.is_sftp()) facts.size = std::max<curl_off_t>(size, 0);
    const auto time = transfer.info<curl_off_t>(CURLINFO_FILETIME_T);
    if (time != -1) facts.modified = Time(std::chrono::floor<Duration>(to_nanoseconds(time)));
  };
  try {
    run(name, ask, read);
  } catch (const Refused& refusal) {
    if (refusal.code == CURLE_REMOTE_FILE_NOT_FOUND) return {};
    throw;
  }
  return facts;
}

void Server::download(const std::string& name, std::function<bool(std::string_view)> take) {
  run(name, [&](Transfer& transfer) {
    transfer.set(CURLOPT_TRANSFERTEXT, settings_.is_ascii ? 1L : 0L);
    transfer.last_while_bytes_come();
    transfer.sink(std::move(take));
  });
}

void Server::remove(const std::string& name) {
  run({}, [&](Transfer& transfer) {
    transfer.set(CURLOPT_NOBODY, 1L);
    if (settings_.is_sftp()) {
      transfer.set_list(CURLOPT_QUOTE, {"rm " + sftp_argument(settings_.remote_folder + name)});
    } else {
      // Only by then has libcurl entered the folder.
      transfer.set_list(CURLOPT_POSTQUOTE, {"DELE " + name});
    }
  });
}

void Server::run(const std::string& name, const Step& prepare, const Step& read) {
  PassiveHelper helper;
  const CallLimits limits{settings_.account.limits.timeout, settings_.account.limits.timeout, max_listing_bytes};
  Transfer transfer(transport_, url_of(name), limits);
  transfer.set(CURLOPT_PATH_AS_IS, 1L);
  log_in(transfer);
  if (!settings_.is_sftp()) {
    transfer.set(CURLOPT_FTP_FILEMETHOD, static_cast<long>(CURLFTPMETHOD_SINGLECWD));
    transfer.set(CURLOPT_USE_SSL, use_ssl(settings_.tls));
    if (settings_.is_active) {
      transfer.set(CURLOPT_FTPPORT, "-");
    } else {
      helper.apply(transfer);
    }
  }
  prepare(transfer);
  try {
    transfer.perform(context_.stop_token());
  } catch (const TransferFailed& failure) {
    reply_ = transfer.info<long>(CURLINFO_RESPONSE_CODE);
    explain(failure, name);
  }
  if (read) read(transfer);
}

/// In an FTP URL, a path starts from the login's folder, and a second slash makes it absolute. In an SFTP URL it is
/// absolute unless it starts with /~/.
http::Url Server::url_of(const std::string& name) const {
  const std::string path = settings_.remote_folder + name;
  const char* start = !settings_.is_sftp() ? "/" : (path.starts_with('/') ? "" : "/~/");
  http::Url url = settings_.account.url;
  url.text = url.origin + start;
  detail::append_percent_encoded(url.text, path, "/");
  return url;
}

void Server::log_in(Transfer& transfer) const {
  const auto set_if_any = [&](CURLoption option, const std::string& text) {
    if (!text.empty()) transfer.set(option, text.c_str());
  };
  set_if_any(CURLOPT_USERNAME, context_.fill(settings_.account.user));
  set_if_any(CURLOPT_PASSWORD, context_.fill(settings_.account.password));
  if (!settings_.is_sftp()) return;
  for (const std::string& file : {settings_.key_file, settings_.known_hosts}) {
    if (!file.empty() && ::access(file.c_str(), R_OK) != 0) throw_errno("read", file);
  }
  // Left to itself, libcurl would also try an agent and the keys in the home folder.
  const long by_key = settings_.key_file.empty() ? 0 : CURLSSH_AUTH_PUBLICKEY;
  const long by_password = settings_.account.password.empty() ? 0 : CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD;
  transfer.set(CURLOPT_SSH_AUTH_TYPES, by_key | by_password);
  set_if_any(CURLOPT_SSH_PRIVATE_KEYFILE, settings_.key_file);
  set_if_any(CURLOPT_KEYPASSWD, context_.fill(settings_.passphrase));
  set_if_any(CURLOPT_SSH_KNOWNHOSTS, settings_.known_hosts);
  set_if_any(CURLOPT_SSH_HOST_PUBLIC_KEY_SHA256, settings_.fingerprint);
}

void Server::explain(const TransferFailed& failure, const std::string& name) const {
  const CURLcode code = failure.code;
  std::string cause = settings_.account.explain(failure);
  if (reply_ >= 400) cause += fmt::format(" (reply {})", reply_);
  if (code == CURLE_USE_SSL_FAILED && settings_.tls == Settings::Tls::always) {
    cause = "the server offers no TLS. To use FTP unencrypted, password and all, set <allowplaintext> to true";
  } else if (code == CURLE_PEER_FAILED_VERIFICATION && settings_.is_sftp()) {
    cause = "the server's host key is not the one in <knownhosts> or <fingerprint>";
  } else if (code == CURLE_LOGIN_DENIED && !settings_.key_file.empty()) {
    cause += "; check <user>, <keyfile> and <passphrase>";
  }
  // With FTP, denied access is about the folder.
  const bool is_refusal = code == CURLE_REMOTE_FILE_NOT_FOUND ||
                          (code == CURLE_FTP_COULDNT_RETR_FILE && reply_ >= 500) ||
                          (code == CURLE_REMOTE_ACCESS_DENIED && settings_.is_sftp());
  if (is_refusal && !name.empty()) throw Refused(cause, code);
  throw TransferFailed(cause, code);
}

}  // namespace sluice::runtime::triggers::ftp
