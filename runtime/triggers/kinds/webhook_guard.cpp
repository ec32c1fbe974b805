#include "runtime/triggers/kinds/webhook_guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "definitions/values/text.hpp"
#include "runtime/secrets/filler.hpp"
#include "runtime/triggers/kinds/webhook_content.hpp"

namespace sluice::runtime::triggers::webhook {
namespace {

namespace text = definitions::text;
using Form = Scheme::Form;

Scheme named_scheme(const TriggerSettings& settings) {
  const std::array<Scheme, 6> schemes{{
      {Form::plain, "X-Signature", "", false, "Idempotency-Key"},
      {Form::plain, "X-Hub-Signature-256", "sha256=", false, "X-GitHub-Delivery"},
      {Form::plain, "X-Shopify-Hmac-Sha256", "", true, "X-Shopify-Webhook-Id"},
      {Form::stripe, "Stripe-Signature", "v1=", false},
      {Form::standard, "webhook-signature", "v1,", true, "webhook-id", "webhook-timestamp"},
      {Form::standard, "svix-signature", "v1,", true, "svix-id", "svix-timestamp"},
  }};
  return schemes.at(settings.choice("signature", {"plain", "github", "shopify", "stripe", "standard", "svix"}));
}

std::vector<std::string> secrets_in(const TriggerSettings& settings, std::string_view name) {
  std::vector<std::string> secrets;
  for (const TriggerSettings& element : settings.children(name)) {
    if (element.content().empty()) element.error({}, fmt::format("<{}> is empty", name));
    try {
      parts_of(secrets.emplace_back(element.content()));
    } catch (const InvalidArgument& error) {
      element.error({}, fmt::format("<{}>: {}", name, error.what()));
    }
  }
  return secrets;
}

std::string standard_key(std::string_view secret) {
  if (constexpr std::string_view mark = "whsec_"; secret.starts_with(mark)) secret.remove_prefix(mark.size());
  const auto key = text::from_base64(secret);
  if (!key || key->empty()) throw InvalidArgument("a Standard Webhooks secret must be whsec_ followed by Base64");
  return *key;
}

std::string required_header(const WebhookRequest& request, const std::string& name) {
  std::string value = request.header(name);
  if (value.empty()) throw Refusal(401, "the delivery needs the header " + name);
  return value;
}

}  // namespace

Guard::Guard(const TriggerSettings& settings)
    : tokens_(secrets_in(settings, "token")), secrets_(secrets_in(settings, "hmacsecret")) {
  if (tokens_.empty() && secrets_.empty()) {
    settings.error({}, "a webhook needs an <hmacsecret> or a <token>, such as ${secret:get('NAME')}");
  }
  if (settings.has("tokenheader")) {
    token_header_ = settings.text("tokenheader");
    check_header_name(settings, "tokenheader", token_header_);
    if (tokens_.empty()) settings.error("tokenheader", "<tokenheader> needs a <token>");
  }
  // Whoever names a signature believes that it is checked.
  for (const char* name : {"signature", "signatureheader"}) {
    if (secrets_.empty() && settings.has(name)) settings.error(name, fmt::format("<{}> needs an <hmacsecret>", name));
  }
  scheme_ = named_scheme(settings);
  if (!secrets_.empty()) read_scheme(settings);
}

void Guard::read_scheme(const TriggerSettings& settings) {
  scheme_.header = settings.text("signatureheader", scheme_.header);
  check_header_name(settings, "signatureheader", scheme_.header);
  scheme_.prefix = settings.text("signatureprefix", scheme_.prefix);
  if (settings.has("signatureencoding")) {
    scheme_.is_base64 = settings.choice("signatureencoding", {"hex", "base64"}) == 1;
  }
  scheme_.sha = static_cast<crypto::Sha>(settings.choice("signaturealgorithm", {"sha256", "sha512"}));
  if (scheme_.form == Form::plain) return;
  tolerance_ = settings.duration("tolerance", std::chrono::minutes(5));
  if (tolerance_ < std::chrono::seconds(1)) settings.error("tolerance", "<tolerance> must be at least PT1S");
}

bool Guard::is_credential(std::string_view header) const {
  const std::array<std::string_view, 5> names{"Authorization", "Proxy-Authorization", "Cookie", token_header_,
                                              scheme_.header};
  return std::ranges::any_of(names, [&](std::string_view name) { return text::same_letters(name, header); });
}

Guard::Keys Guard::keys(TriggerContext& context) const {
  Keys keys;
  for (const std::string& token : tokens_) keys.tokens.push_back(context.fill(token));
  for (const std::string& secret : secrets_) {
    const std::string key = context.fill(secret);
    keys.signing.push_back(scheme_.form == Form::standard ? standard_key(key) : key);
  }
  return keys;
}

std::string Guard::admit(const WebhookRequest& request, const Keys& keys, Time now) const {
  if (!tokens_.empty()) check_token(request, keys.tokens);
  if (secrets_.empty()) return request.read_body();
  const Claim claim = claim_of(request);
  if (scheme_.form != Form::plain) check_time(claim.time, now);
  std::string body = request.read_body();
  check_signature(claim, body, keys.signing);
  return body;
}

void Guard::check_token(const WebhookRequest& request, const std::vector<std::string>& tokens) const {
  std::string given = request.header(token_header_.empty() ? "Authorization" : token_header_);
  if (token_header_.empty()) {
    constexpr std::string_view bearer = "Bearer ";
    given = text::same_letters(given.substr(0, bearer.size()), bearer) ? given.substr(bearer.size()) : "";
  }
  if (given.empty()) {
    throw Refusal(401, "the delivery needs its token in the header " +
                           (token_header_.empty() ? "Authorization, after 'Bearer '" : token_header_));
  }
  // Digests, so that the time does not tell a token's length either.
  const std::string digest = crypto::digest(text::trim(given));
  bool is_known = false;
  for (const std::string& token : tokens) is_known |= crypto::are_equal(digest, crypto::digest(token));
  if (!is_known) throw Refusal(401, "the token is wrong");
}

Guard::Claim Guard::claim_of(const WebhookRequest& request) const {
  const std::string header = required_header(request, scheme_.header);
  Claim claim;
  const auto pieces = scheme_.form == Form::plain ? std::vector<std::string_view>{header}
                                                  : text::split(header, scheme_.form == Form::stripe ? ',' : ' ');
  for (std::string_view piece : pieces) {
    piece = text::trim(piece);
    if (piece.starts_with(scheme_.prefix)) {
      claim.signatures.emplace_back(text::trim(piece.substr(scheme_.prefix.size())));
    } else if (scheme_.form == Form::stripe && piece.starts_with("t=")) {
      claim.time = piece.substr(2);
    }
  }
  if (claim.signatures.empty()) {
    throw Refusal(401, fmt::format("{} has no signature that begins with '{}'", scheme_.header, scheme_.prefix));
  }
  if (scheme_.form == Form::standard) {
    claim.time = required_header(request, scheme_.time_header);
    claim.preamble = required_header(request, scheme_.id_header) + '.';
  }
  if (scheme_.form != Form::plain) claim.preamble += claim.time + '.';
  return claim;
}

void Guard::check_signature(const Claim& claim, std::string_view body, const std::vector<std::string>& keys) const {
  bool is_genuine = false;
  for (const std::string& key : keys) {
    const std::string mac = crypto::hmac(scheme_.sha, key, {claim.preamble, body});
    const std::string digits = crypto::hex(mac);
    for (std::string given : claim.signatures) {
      if (scheme_.is_base64) {
        is_genuine |= crypto::are_equal(text::from_base64(given).value_or(""), mac);
      } else {
        std::ranges::transform(given, given.begin(), text::lower);
        is_genuine |= crypto::are_equal(given, digits);
      }
    }
  }
  if (!is_genuine) throw Refusal(401, fmt::format("the signature in {} does not match the body", scheme_.header));
}

void Guard::check_time(std::string_view seconds, Time now) const {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(seconds.begin(), seconds.end(), count);
  if (error != std::errc() || end != seconds.end()) {
    throw Refusal(401, "the signature needs its time, in seconds since 1970");
  }
  if (std::chrono::abs(now - Time(std::chrono::seconds(count))) > tolerance_) {
    throw Refusal(401, fmt::format("the signature's time is more than {} s from the server's",
                                   std::chrono::floor<std::chrono::seconds>(tolerance_).count()));
  }
}

}  // namespace sluice::runtime::triggers::webhook
