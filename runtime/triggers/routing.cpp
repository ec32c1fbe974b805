#include "runtime/triggers/routing.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "definitions/values/text.hpp"

namespace sluice::runtime::triggers {
namespace {

namespace text = definitions::text;

/// `$name` becomes that variable, if there is one.
std::string expanded(std::string_view pattern, const Variables& variables) {
  static const RE2 reference(R"((?s)(.*?)\$([\pL_][\pL\pN_]*))");
  re2::StringPiece rest(pattern.data(), pattern.size());
  std::string result;
  for (std::string before, name; RE2::Consume(&rest, reference, &before, &name);) {
    const auto found = variables.find(name);
    result.append(before).append(found != variables.end() ? found->second.to_string() : '$' + name);
  }
  return result.append(rest.data(), rest.size());
}

/// The variable of that name, or else the header.
const Value* field_of(const Variables& variables, const std::string& field) {
  if (const auto found = variables.find(field); found != variables.end()) return &found->second;
  const std::string tail = ".header." + field;
  for (const auto& [name, value] : variables) {
    if (text::ends_in(name, tail)) return &value;
  }
  return nullptr;
}

}  // namespace

Routing::Routing(const TriggerSettings& settings)
    : trigger_(settings.trigger_name()), variables_(settings.variables()), business_key_(settings, "businesskey") {
  if (const auto domain = settings.child("domain")) {
    variables_.merge(domain->variables());
    const std::string name = domain->text("@name", domain->text("name", domain->content()));
    if (!name.empty()) domain_ = name;
  }
  if (const auto process = settings.child("processid")) read_process(*process);
  if (const auto message = settings.child("message")) {
    read_message(*message);
    if (!business_key_ && correlation_.empty()) {
      message->error({}, "say whom the message is for, with <businesskey> beside it or <correlate> inside it");
    }
  } else if (process_key_.empty() && rules_.empty()) {
    settings.error("processid", "<trigger> needs a <processid> to start, or a <message> to send");
  }
}

void Routing::read_process(const TriggerSettings& process) {
  process_key_ = process.content();
  RE2::Options options(RE2::Quiet);
  options.set_longest_match(true);
  for (const TriggerSettings& rule : process.children("rule")) {
    auto pattern = std::make_shared<const RE2>(rule.required("@regexp"), options);
    if (!pattern->ok()) rule.error({}, "the regexp is not valid: " + pattern->error());
    if (rule.content().empty()) rule.error({}, "<rule> needs a process key as its text");
    rules_.push_back({rule.required("@field"), std::move(pattern), rule.content()});
  }
}

void Routing::read_message(const TriggerSettings& message) {
  message_ = message.content().empty() ? message.required("@name") : message.content();
  time_to_live_ = message.duration("@timetolive", time_to_live_);
  starts_if_absent_ = message.flag("@startifabsent");
  for (const TriggerSettings& each : message.children("correlate")) {
    each.required("@value");
    correlation_.emplace_back(each.required("@name"), Formula(each, "@value"));
  }
}

std::string Routing::choose_process(const Variables& variables) const {
  const std::string* chosen = &process_key_;
  std::ptrdiff_t longest = -1;
  for (const Rule& rule : rules_) {
    const Value* value = field_of(variables, rule.field);
    if (value == nullptr) continue;
    const std::string field = value->to_string();
    re2::StringPiece match;
    if (rule.pattern->Match(field, 0, field.size(), RE2::ANCHOR_START, &match, 1) && std::ssize(match) > longest) {
      longest = std::ssize(match);
      chosen = &rule.process_key;
    }
  }
  if (chosen->empty() && !rules_.empty()) throw NotFound("no <rule> of the trigger matches this event");
  return *chosen;
}

Action Routing::route(const TriggerRecord& record, Time now, int limit) const {
  if (!record.problem.empty()) throw InvalidArgument(record.problem);
  Action action{record.process_key, record.business_key, record.message, record.correlation, record.variables};
  Variables& variables = action.variables;
  variables.insert(variables_.begin(), variables_.end());
  if (domain_) variables.insert_or_assign("domain", expanded(*domain_, variables));
  variables.insert_or_assign("meta", Json(Json::Object{{"triggerName", trigger_},
                                                       {"timestamp", format_time(now)},
                                                       {"simulation", limit > 0},
                                                       {"simulationLimit", limit}}));
  if (action.business_key.empty() && business_key_) action.business_key = business_key_.evaluate(variables).to_string();
  if (action.message.empty() && action.process_key.empty()) {
    action.message = message_;
    action.process_key = choose_process(variables);
    for (const auto& [name, formula] : correlation_) action.correlation.emplace(name, formula.evaluate(variables));
  }
  return action;
}

std::string Routing::target() const {
  if (!message_.empty()) return "message " + message_;
  std::set<std::string> keys{process_key_};
  for (const Rule& rule : rules_) keys.insert(rule.process_key);
  keys.erase("");
  return fmt::to_string(fmt::join(keys, ", "));
}

}  // namespace sluice::runtime::triggers
