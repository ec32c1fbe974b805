// Stored bytes, after one byte that says of what. Damage is a StorageError, and what can be read can be written again.
#include "persistence/codec/state.hpp"

#include "definitions/load.hpp"
#include "models.hpp"
#include "persistence/codec/skim.hpp"
#include "runtime/triggers/requests.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

namespace codec = persistence::codec;
using engine::Key;

constexpr Key stored_root = 1000;
constexpr Time now{Duration(1'700'000'000'000)};

const engine::Definition& find_definition(Key key) {
  static const engine::Definition definition{
      1, "p:1:1", definitions::load("p.bpmn", test::model(test::line(R"(<task id="a"/>)", {"a"}))).processes.at(0)};
  if (key != definition.key) throw StorageError("there is no such definition");
  return definition;
}

/// The codec does not look inside a value's text, so a reader of it may still refuse.
void show(const Value& value) {
  type_name(value.type());
  accepts<InvalidArgument>([&] { value.to_json().dump(); });
}

void show(const Variables& variables) {
  for (const auto& [name, value] : variables) show(value);
}

void show(const std::unique_ptr<engine::Token>& token) {
  show(token->variables);
  to_string(token->awaits);
  if (token->subscription) to_string(token->subscription->type);
  if (token->job) to_string(token->job->state);
  format_time(token->since);
}

void show(const std::vector<engine::Event>& events) {
  for (const engine::Event& event : events) {
    show(event.variables);
    timeline_word(event);
    format_time(event.start);
  }
}

void show(const TriggerRecord& record) { show(record.variables); }

/// By both ways of reading it, which must agree.
std::vector<engine::Event> decode_history(std::string_view bytes) {
  std::vector<engine::Event> skimmed;
  codec::skim_events(stored_root, bytes, [&](const codec::EventHead& head) {
    const engine::Event& event = skimmed.emplace_back(codec::decode_event(stored_root, now, head));
    require(event.kind == head.kind && event.instance == head.instance && event.element == head.element,
            "an event has the head that was skimmed");
  });
  auto events = codec::decode_events(stored_root, now, bytes);
  require(codec::encode(stored_root, now, events) == codec::encode(stored_root, now, skimmed),
          "skimming misses nothing");
  return events;
}

template <class Decode, class Encode>
void check(std::string_view bytes, Decode decode, Encode encode) {
  decltype(decode(bytes)) decoded;
  if (!accepts<StorageError>([&] { decoded = decode(bytes); })) return;
  show(decoded);
  const std::string written = encode(decoded);
  require(encode(decode(written)) == written, "what is written reads as the same");
}

}  // namespace

void fuzz_state(std::string_view input) {
  if (input.empty()) return;
  const std::string_view bytes = input.substr(1);
  const auto encode = [](const auto& value) { return codec::encode(value); };
  switch (input.front()) {
    case 'v':
      return check(bytes, codec::decode_value, encode);
    case 'm':
      return check(bytes, codec::decode_variables, encode);
    case 'r':
      return check(bytes, runtime::triggers::decode_record, runtime::triggers::encode);
    case 'h':
      return check(bytes, decode_history, [](const auto& events) { return codec::encode(stored_root, now, events); });
    default:
      return check(
          bytes, [](std::string_view stored) { return codec::decode_token(stored_root, stored, find_definition); },
          [](const auto& token) { return codec::encode(stored_root, *token); });
  }
}

}  // namespace sluice::fuzz
