// Starts a process for each new or changed file on an FTP or SFTP server. See docs/triggers/ftp.md.
#include <optional>

#include "runtime/triggers/network/ftp/collector.hpp"
#include "runtime/triggers/network/kinds.hpp"

namespace sluice::runtime::triggers {
namespace {

class FtpTrigger : public PollingTrigger {
 public:
  FtpTrigger(const TriggerSettings& settings, const NetworkOptions& network)
      : PollingTrigger(settings), settings_(settings, network) {}

 private:
  void poll(TriggerContext& context) override {
    if (!collector_) collector_.emplace(settings_, context);
    report_trouble(collector_->poll(time_to_wait()));
  }
  void rest() override { collector_.reset(); }

  ftp::Settings settings_;
  std::optional<ftp::Collector> collector_;
};

}  // namespace

TriggerKind ftp_kind(const NetworkOptions& network) {
  return {"ftp", ftp::Settings::elements(),
          [network](const TriggerSettings& settings) { return std::make_unique<FtpTrigger>(settings, network); }};
}

}  // namespace sluice::runtime::triggers
