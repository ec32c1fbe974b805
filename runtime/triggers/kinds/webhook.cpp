// The start trigger that takes deliveries over HTTP.
#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <sluice/webhook.hpp>

#include "runtime/triggers/formula.hpp"
#include "runtime/triggers/installed.hpp"
#include "runtime/triggers/kinds/kinds.hpp"
#include "runtime/triggers/kinds/webhook_content.hpp"
#include "runtime/triggers/kinds/webhook_guard.hpp"

namespace sluice::runtime::triggers {
namespace webhook {
namespace {

constexpr Duration longest_wait = std::chrono::minutes(5);
constexpr std::size_t max_id_size = 1000;
constexpr std::size_t max_label_size = 200;

Refusal unavailable() { return {503, "this webhook takes no deliveries now; send it again later"}; }

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Why an event was set aside or cancelled is for operators, so it is left out.
WebhookReply receipt(const StartRequest& request, bool has_waited) {
  Json body = Json::Object{{"id", request.id},
                           {"status", to_string(request.status)},
                           {"repeat", request.is_repeat},
                           {"processInstanceId", or_null(request.process_instance_id)}};
  if (!has_waited) return {.status = request.is_repeat ? 200 : 202, .body = std::move(body)};
  body.set("result", request.result ? to_json(*request.result) : Json());
  return {.status = request.result ? 200 : 202, .body = std::move(body)};
}

class Webhook final : public Trigger {
 public:
  explicit Webhook(const TriggerSettings& settings);

  void start(std::shared_ptr<TriggerContext> context) override {
    // A secret that is missing shows before the first delivery.
    guard_.keys(*context);
    is_failing_ = false;
    const std::lock_guard lock(mutex_);
    context_ = std::move(context);
  }
  void stop() override {
    const std::lock_guard lock(mutex_);
    context_.reset();
  }
  bool runs_on_one_node() const override { return false; }
  std::string address() const override { return path_.address(); }
  /// There is no source to read ahead in.
  void simulate(const std::shared_ptr<TriggerContext>& /*context*/) override {}

  const Path& path() const { return path_; }
  WebhookReply answer(const WebhookRequest& request, const Segments& segments, std::string_view query);

 private:
  void check_kept_header(const TriggerSettings& settings, std::string_view setting, const std::string& name) const;
  std::shared_ptr<TriggerContext> running_context();
  Guard::Keys keys(TriggerContext& context);
  Json chosen_headers(const WebhookRequest& request) const;
  /// The sender's name for a delivery. Empty if it has none, and the file asks for none.
  std::string id_of(const WebhookRequest& request, const Variables& variables) const;
  std::string evaluate_id(const Variables& variables) const;

  Path path_;
  Guard guard_;
  std::vector<std::string> headers_;
  std::string id_header_;
  Formula id_formula_;
  /// Zero if the reply does not wait for the result.
  Duration wait_;

  std::mutex mutex_;
  std::shared_ptr<TriggerContext> context_;
  std::atomic<bool> is_failing_ = false;
};

Webhook::Webhook(const TriggerSettings& settings)
    : path_(settings),
      guard_(settings),
      id_header_(settings.text("idheader")),
      id_formula_(settings, "idexpression"),
      wait_(settings.duration("wait", {})) {
  for (const TriggerSettings& header : settings.children("header")) {
    check_kept_header(header, {}, headers_.emplace_back(header.content()));
  }
  if (!id_header_.empty()) check_kept_header(settings, "idheader", id_header_);
  if (!id_header_.empty() && id_formula_) settings.error("idexpression", "give <idheader> or <idexpression>, not both");
  if (wait_ > longest_wait) settings.error("wait", "<wait> may be at most PT5M");
}

void Webhook::check_kept_header(const TriggerSettings& settings, std::string_view setting,
                                const std::string& name) const {
  check_header_name(settings, setting, name);
  if (!name.empty() && guard_.is_credential(name)) {
    settings.error(setting, fmt::format("the header {} holds a credential, which must not be stored", name));
  }
}

std::shared_ptr<TriggerContext> Webhook::running_context() {
  const std::lock_guard lock(mutex_);
  if (!context_) throw unavailable();
  return context_;
}

Guard::Keys Webhook::keys(TriggerContext& context) {
  try {
    Guard::Keys keys = guard_.keys(context);
    if (is_failing_.exchange(false)) context.report(StartTrigger::State::running);
    return keys;
  } catch (const InvalidArgument& error) {
    // Only once, since strangers get this far.
    if (!is_failing_.exchange(true)) context.report_failure(error.what());
    throw unavailable();
  }
}

Json Webhook::chosen_headers(const WebhookRequest& request) const {
  Json chosen = Json::Object();
  for (const std::string& name : headers_) chosen.set(name, or_null(printable(request.header(name), Value::max_size)));
  return chosen;
}

std::string Webhook::evaluate_id(const Variables& variables) const {
  try {
    if (std::string id = id_formula_.evaluate(variables).to_string(); !id.empty()) return id;
  } catch (const StepFailed&) {  // NOLINT(bugprone-empty-catch): the cause quotes the trigger's file
  }
  throw Refusal(400, "the delivery lacks the id by which this webhook tells repeats");
}

std::string Webhook::id_of(const WebhookRequest& request, const Variables& variables) const {
  if (id_formula_) return evaluate_id(variables);
  if (!id_header_.empty()) {
    std::string id = request.header(id_header_);
    if (id.empty()) throw Refusal(400, "the delivery needs its id in the header " + id_header_);
    return id;
  }
  if (guard_.scheme().form != Scheme::Form::stripe) return request.header(guard_.scheme().id_header);
  const Json event = variables.at("body").to_json();
  return event["id"].kind() == Json::Kind::string ? event["id"].text() : "";
}

WebhookReply Webhook::answer(const WebhookRequest& request, const Segments& segments, std::string_view query) {
  const std::shared_ptr<TriggerContext> context = running_context();
  std::string body = guard_.admit(request, keys(*context), context->now());

  const Json parameters = path_.parameters(segments);
  TriggerRecord record{
      .variables = {{"headers", chosen_headers(request)}, {"query", read_fields(query)}, {"path", parameters}},
      .trace = {request.header("traceparent"), request.header("tracestate")}};
  record.variables.emplace("body", read_body(request.header("Content-Type"), std::move(body)));
  const std::string id = id_of(request, record.variables);
  if (id.size() > max_id_size) throw Refusal(400, fmt::format("a delivery's id may have {} bytes", max_id_size));
  // Senders that a parameter tells apart may well count alike.
  if (!id.empty()) record.id = parameters.dump() + id;
  record.label = printable(id.empty() ? request.target.substr(0, request.target.find('?')) : id, max_label_size);

  if (wait_ == Duration::zero()) return receipt(context->submitter().submit(std::move(record)), false);
  const std::stop_token stop = request.begin_wait ? request.begin_wait() : std::stop_token();
  return receipt(context->submitter().submit_and_wait(std::move(record), wait_, stop), true);
}

WebhookReply route(const std::vector<std::shared_ptr<Trigger>>& triggers, const WebhookRequest& request) {
  const std::string_view target = request.target;
  const std::string_view path = target.substr(0, target.find('?'));
  const Segments segments = path.starts_with(webhook_base) ? read_path(path.substr(webhook_base.size())) : Segments();
  Webhook* best = nullptr;
  for (const auto& trigger : triggers) {
    auto* webhook = dynamic_cast<Webhook*>(trigger.get());
    if (webhook == nullptr || !webhook->path().fits(segments)) continue;
    if (best == nullptr || webhook->path().beats(best->path())) best = webhook;
  }
  if (best == nullptr) throw Refusal(404, "there is no webhook at this path");
  if (request.method != "POST" && request.method != "PUT") throw Refusal(405, "a webhook takes POST or PUT");
  return best->answer(request, segments, target.substr(std::min(path.size() + 1, target.size())));
}

WebhookReply refuse(const Refusal& refusal) {
  WebhookReply reply{.status = refusal.status, .error = refusal.what()};
  // Room comes as instances end. A pause lasts until someone acts.
  if (refusal.status == 429) reply.retry_after = std::chrono::seconds(5);
  if (refusal.status == 503) reply.retry_after = std::chrono::seconds(30);
  return reply;
}

}  // namespace
}  // namespace webhook

TriggerKind webhook_kind() {
  return trigger_kind<webhook::Webhook>(
      "webhook",
      {"path", "token", "tokenheader", "hmacsecret", "signature", "signatureheader", "signatureprefix",
       "signatureencoding", "signaturealgorithm", "tolerance", "header", "idheader", "idexpression", "wait"});
}

}  // namespace sluice::runtime::triggers

namespace sluice {

WebhookReply StartTriggers::receive(const WebhookRequest& request) {
  namespace webhook = runtime::triggers::webhook;
  const auto installed = runtime::triggers::installed(core_);
  try {
    return webhook::route(installed->triggers, request);
  } catch (const webhook::Refusal& refusal) {
    // It may be for the one whose file is broken, and many senders give up at a 404.
    return webhook::refuse(refusal.status == 404 && installed->lacks_an_address ? webhook::unavailable() : refusal);
  } catch (const TriggerFull&) {
    return webhook::refuse({429, "this webhook has as many running instances as it may; send it again later"});
  } catch (const TriggerStopped&) {
    return webhook::refuse(webhook::unavailable());
  }
}

}  // namespace sluice
