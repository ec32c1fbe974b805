// Tells a webhook's sender from a stranger.
#pragma once

#include <cstdint>
#include <sluice/trigger_kind.hpp>
#include <sluice/webhook.hpp>
#include <string>
#include <vector>

#include "runtime/requests/crypto.hpp"

namespace sluice::runtime::triggers::webhook {

/// How a sender signs its deliveries, and how it names them.
struct Scheme {
  enum class Form : std::uint8_t {
    /// The header has one signature of the body.
    plain,
    /// The header is "t=TIME,v1=SIGNATURE,...", each of "TIME.BODY".
    stripe,
    /// The header is "v1,SIGNATURE ...", each of "ID.TIME.BODY", with a key that is written in Base64.
    standard,
  };
  Form form = Form::plain;
  std::string header;
  std::string prefix;
  bool is_base64 = false;
  std::string id_header;
  std::string time_header;
  crypto::Sha sha = crypto::Sha::sha256;
};

class Guard {
 public:
  struct Keys {
    std::vector<std::string> tokens;
    std::vector<std::string> signing;
  };

  explicit Guard(const TriggerSettings& settings);

  const Scheme& scheme() const { return scheme_; }
  /// True for a header whose value must be kept nowhere.
  bool is_credential(std::string_view header) const;

  /// The secrets as they are now. Throws InvalidArgument, which is not for senders to see.
  Keys keys(TriggerContext& context) const;
  /// The body of a delivery that has every credential that the trigger asks for. Throws Refusal for any other.
  std::string admit(const WebhookRequest& request, const Keys& keys, Time now) const;

 private:
  struct Claim {
    std::vector<std::string> signatures;
    std::string time;
    /// What is signed ahead of the body.
    std::string preamble;
  };

  void read_scheme(const TriggerSettings& settings);
  void check_token(const WebhookRequest& request, const std::vector<std::string>& tokens) const;
  Claim claim_of(const WebhookRequest& request) const;
  void check_signature(const Claim& claim, std::string_view body, const std::vector<std::string>& keys) const;
  void check_time(std::string_view seconds, Time now) const;

  std::vector<std::string> tokens_;
  /// Empty for a Bearer token.
  std::string token_header_;
  std::vector<std::string> secrets_;
  Scheme scheme_;
  Duration tolerance_{};
};

}  // namespace sluice::runtime::triggers::webhook
