#pragma once

#include <functional>
#include <optional>
#include <sluice/trigger_kind.hpp>
#include <string>

#include "runtime/triggers/network/ftp/listing.hpp"
#include "runtime/triggers/network/ftp/settings.hpp"
#include "transport/transport.hpp"

namespace sluice::runtime::triggers::ftp {

/// The server works, but will not give this file, or does not have it.
struct Refused : http::TransferFailed {
  using TransferFailed::TransferFailed;
};

/// One folder on an FTP or SFTP server, over a kept connection. All of it throws http::TransferFailed.
class Server {
 public:
  Server(const Settings& settings, TriggerContext& context);

  Listing list();
  /// Nothing if there is no such file.
  std::optional<Facts> facts(const std::string& name);
  /// It takes as long as bytes keep coming.
  void download(const std::string& name, std::function<bool(std::string_view)> take);
  void remove(const std::string& name);

 private:
  using Step = std::function<void(http::Transfer&)>;

  /// An empty name means the folder.
  void run(const std::string& name, const Step& prepare, const Step& read = {});
  std::string read_folder(const Step& prepare);
  http::Url url_of(const std::string& name) const;
  void log_in(http::Transfer& transfer) const;
  [[noreturn]] void explain(const http::TransferFailed& failure, const std::string& name) const;

  const Settings& settings_;
  TriggerContext& context_;
  http::Transport transport_;
  bool may_know_mlsd_;
  /// The code of the last reply of an FTP server.
  long reply_ = 0;
};

}  // namespace sluice::runtime::triggers::ftp
