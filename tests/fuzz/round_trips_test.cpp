// What is written is read back exactly.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "definitions/load.hpp"
#include "models.hpp"
#include "persistence/codec/state.hpp"
#include "properties.hpp"
#include "rest/api/wire_variables.hpp"

namespace sluice::fuzz {
namespace {

using namespace std::chrono;
using engine::Key;
namespace codec = persistence::codec;

/// Of any width, and often at the edge of one.
std::int64_t any_bits() {
  const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::int64_t>());
  const auto edge = flip() ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int64_t>::max();
  return (pick(0, 3) == 0 ? edge : bits) >> (8 * pick(0, 7));
}

template <class Piece>
std::string several(std::int64_t least, std::int64_t most, Piece piece) {
  std::string text;
  for (auto count = pick(least, most); count > 0; --count) text += piece();
  return text;
}

std::string any_text() {
  using namespace std::string_view_literals;
  constexpr std::array pieces{"a"sv,    "\""sv, "\\"sv, "\0"sv,     "\n"sv,     "\x7F"sv,
                              "\x1F"sv, "é"sv,  "0"sv,  "\u2028"sv, "\uFFFD"sv, "\U0010FFFF"sv};
  return several(0, 4, [&] { return one_of(pieces); });
}

std::string any_integer() {
  return fmt::format("{}{}{}", flip() ? "-" : "", pick(1, 9),
                     several(0, 25, [] { return std::to_string(pick(0, 9)); }));
}

std::string any_decimal() {
  return fmt::format("{}.{}0{}", any_integer(), pick(0, 99), flip() ? "" : fmt::format("E{}", pick(-1000, 1000)));
}

double any_double() {
  if (pick(0, 4) == 0) return one_of(std::array{-0.0, 0.1, 1e7, 1e-3, 5e-324, HUGE_VAL, -HUGE_VAL, std::nan("")});
  const auto number = std::bit_cast<double>(any_bits());
  return std::isnan(number) ? 0 : number;
}

Time any_time() {
  const Time first = sys_days(year(0) / 1 / 1);
  const Duration range = sys_days(year(10'000) / 1 / 1) - first - 1ms;
  const Duration distance(pick(0, flip() ? range.count() : 2000));
  return flip() ? first + distance : first + range - distance;
}

Json any_container(int depth);

Json any_json(int depth) {
  switch (pick(0, depth > 0 ? 5 : 4)) {
    case 0:
      return {};
    case 1:
      return flip();
    case 2:
      return Json::number(any_integer());
    case 3:
      return Json::number(any_decimal());
    case 4:
      return any_text();
    default:
      return any_container(depth - 1);
  }
}

Json any_container(int depth) {
  Json array = Json::Array();
  Json object = Json::Object();
  for (auto count = pick(0, 3); count > 0; --count) {
    object.set(any_text(), array.items().emplace_back(any_json(depth)));
  }
  return flip() ? array : object;
}

Value any_value(Type last = Type::bytes) {
  const auto type = static_cast<Type>(pick(0, static_cast<int>(last)));
  const auto local = [] { return fmt::format("{}{:06}", format_time(any_time()).substr(0, 23), pick(0, 999'999)); };
  switch (type) {
    case Type::null:
      return {};
    case Type::boolean:
      return flip();
    case Type::int16:
      return static_cast<std::int16_t>(any_bits());
    case Type::int32:
      return static_cast<std::int32_t>(any_bits());
    case Type::int64:
      return any_bits();
    case Type::float64:
      return any_double();
    case Type::big_integer:
      return Value::parse(type, any_integer());
    case Type::decimal:
      return Value::decimal(any_decimal());
    case Type::string:
      return any_text();
    case Type::date:
      return any_time();
    case Type::instant:
    case Type::local_date_time:
      return Value::parse(type, local());
    case Type::local_date:
      return Value::parse(type, local().substr(0, 10));
    case Type::uuid:
      return Value::parse(type, fmt::format("{:08x}-e89b-12d3-a456-426614174000", pick(0, 0xFFFFFFFF)));
    case Type::json:
      return any_container(2);
    default:
      return Value::bytes(several(0, 6, [] { return static_cast<char>(pick(0, 255)); }));
  }
}

Variables any_variables() {
  Variables variables;
  for (auto count = pick(0, 2); count > 0; --count) variables[any_text()] = any_value();
  return variables;
}

RC_GTEST_PROP(RoundTrips, JsonThroughText, ()) {
  const Json json = any_json(3);
  const std::string text = json.dump(flip());
  RC_LOG() << text;
  RC_ASSERT((Json::parse(text) == json));
}

RC_GTEST_PROP(RoundTrips, AValueThroughItsTextAndStoredForms, ()) {
  const Value value = any_value();
  RC_ASSERT(Value::parse(value.type(), value.to_string()) == value);
  RC_ASSERT(codec::decode_value(codec::encode(value)) == value);
}

RC_GTEST_PROP(RoundTrips, AValueThroughTheWireForm, ()) {
  // A binary value travels in a request of its own.
  const Value value = any_value(Type::json);
  const std::string name = 'v' + any_text();
  const Json sent = Json::parse(rest::write_variable(name, value, rest::WireScope::local, "").dump());
  const rest::WireVariable read = rest::read_variable(sent);
  RC_ASSERT(read.name == name);
  RC_ASSERT(read.value == value);
}

RC_GTEST_PROP(RoundTrips, PlainJsonLosesNoDigitOfANumber, ()) {
  const Value value = any_value(Type::big_integer);
  const std::string text = value.to_json().dump();
  RC_ASSERT(Value(Json::parse(text)).to_json().dump() == text);
}

RC_GTEST_PROP(RoundTrips, ATimeThroughIsoText, ()) {
  const Time time = any_time();
  RC_ASSERT(parse_time(format_time(time)).time_since_epoch().count() == time.time_since_epoch().count());

  const year_month_day date(floor<days>(time));
  RC_ASSERT(format_time(time).substr(0, 10) ==
            fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()}));

  const std::int64_t offset = pick(0, 24 * 60 - 1);
  const bool is_east = date.year() < year(5000);
  const std::string local = format_time(time + minutes(is_east ? offset : -offset)).substr(0, 23);
  const std::string shifted = fmt::format("{}{}{:02}:{:02}", local, is_east ? '+' : '-', offset / 60, offset % 60);
  RC_ASSERT(format_time(parse_time(shifted)) == format_time(time));
}

RC_GTEST_PROP(RoundTrips, ADurationThroughIsoText, ()) {
  const Duration length(pick(0, Duration(years(10'000)).count()) >> (8 * pick(0, 5)));
  const hh_mm_ss rest(length % days(1));
  RC_ASSERT(parse_duration(fmt::format("PT{}.{:03}S", length / 1s, length.count() % 1000)).count() == length.count());
  RC_ASSERT(parse_duration(fmt::format("P{}W{}DT{}H{}M{},{:03}S", length / weeks(1), length / days(1) % 7,
                                       rest.hours().count(), rest.minutes().count(), rest.seconds().count(),
                                       rest.subseconds().count()))
                .count() == length.count());
}

/// Keys are stored as distances from the root's, and none is zero.
Key any_key(Key root) { return one_of(std::array{Key{0}, root, root + 1, root - 1, pick(1, Key{1} << 59U)}); }

engine::Job any_job(Key root) {
  return {.key = any_key(root),
          .kind = static_cast<engine::JobKind>(pick(0, static_cast<int>(engine::JobKind::notice))),
          .state = static_cast<JobState>(pick(0, static_cast<int>(JobState::dead))),
          .exclusive = flip(),
          .handler = any_text(),
          .lacked = any_text(),
          .created = any_time(),
          .due = any_time(),
          .retries = static_cast<int>(any_bits()),
          .failures = static_cast<int>(pick(0, 200)),
          .error = any_text(),
          .owner = pick(engine::external_owner, 3),
          .claims = static_cast<int>(pick(0, 200)),
          .crashes = static_cast<int>(pick(0, 3)),
          .topic = any_text(),
          .worker = any_text(),
          .is_parked = flip(),
          .trace = {any_text(), any_text()},
          .awaits_conditions = flip()};
}

engine::WorkItem any_task(Key root) {
  return {.key = any_key(root),
          .name = any_text(),
          .assignee = any_text(),
          .form_key = any_text(),
          .priority = static_cast<int>(any_bits()),
          .due = flip() ? std::optional(any_time()) : std::nullopt,
          .claimed = flip() ? std::optional(Time()) : std::nullopt,
          .candidate_groups = {any_text(), any_text()},
          .delegation = static_cast<Delegation>(pick(0, 2))};
}

engine::HeldTrigger any_held_trigger() {
  using Origin = engine::HeldTrigger::Origin;
  return {.received = any_time(),
          .variables = any_variables(),
          .transient = any_variables(),
          .activity = any_text(),
          .origin = static_cast<Origin>(pick(0, static_cast<int>(Origin::failure_callback))),
          .error_code = any_text(),
          .error_message = any_text()};
}

engine::Header any_header(Key root) {
  engine::Header header{.business_key = any_text(),
                        .name = any_text(),
                        .start_user = any_text(),
                        .revision = any_bits(),
                        .exclusive_job = any_key(root),
                        .spent = any_bits(),
                        .conditions = any_bits(),
                        .end_activity = any_text(),
                        .delete_reason = any_text(),
                        .business_status = any_text(),
                        .is_suspended = flip()};
  for (auto count = pick(0, 2); count > 0; --count) header.outputs.push_back(any_text());
  return header;
}

auto stored_fields(const engine::HeldTrigger& of) {
  return std::tuple(of.received, of.variables, of.transient, of.activity, of.origin, of.error_code, of.error_message);
}

auto stored_fields(const engine::Header& of) {
  return std::tuple(of.business_key, of.name, of.start_user, of.revision, of.exclusive_job, of.spent, of.conditions,
                    of.end_activity, of.delete_reason, of.business_status, of.is_suspended, of.outputs);
}

RC_GTEST_PROP(RoundTrips, ATokenThroughTheCodec, ()) {
  static const engine::Definition definition{
      7, "p:1:7", definitions::load("p.bpmn", test::model(test::line("<task id='a'/>", {"a"}))).processes.at(0)};
  const Key root = pick(2, Key{1} << 59U);
  engine::Token token{.key = any_key(root),
                      .scope = any_key(root),
                      .parent = any_key(root),
                      .instance = any_key(root),
                      .definition = &definition,
                      .node = &definition.process->nodes.at(static_cast<std::size_t>(pick(0, 3))),
                      .role = static_cast<engine::Role>(pick(0, static_cast<int>(engine::Role::courier))),
                      .awaits = static_cast<engine::Awaits>(pick(0, static_cast<int>(engine::Awaits::event))),
                      .since = any_time(),
                      .visit = any_key(root),
                      .nonce = any_bits(),
                      .answer = any_bits(),
                      .arrivals = {{any_text(), pick(0, 2)}},
                      .variables = any_variables(),
                      .carried = any_variables()};
  if (flip()) token.job = any_job(root);
  if (flip()) token.task = any_task(root);
  if (flip()) token.subscription = {any_key(root), engine::Subscription::Type::conditional, any_text(), flip()};
  if (flip()) token.deleted_job = engine::JobKind::enter;
  if (token.deleted_job) token.deleted_job_claims = static_cast<int>(pick(0, 200));
  if (flip()) token.header = any_header(root);
  if (flip()) token.held = any_held_trigger();

  const auto fields = [](const engine::Token& of) {
    return std::tuple(of.key, of.scope, of.parent, of.instance, of.node, of.role, of.awaits, of.since, of.visit,
                      of.nonce, of.answer, of.arrivals, of.variables, of.carried, of.job, of.task, of.subscription,
                      of.deleted_job, of.deleted_job_claims, of.is_instance(), of.held.has_value());
  };
  const auto read = codec::decode_token(root, codec::encode(root, token), [](Key) -> auto& { return definition; });
  RC_ASSERT((fields(*read) == fields(token)));
  if (token.header) RC_ASSERT((stored_fields(read->header.value()) == stored_fields(*token.header)));
  if (token.held) RC_ASSERT((stored_fields(read->held.value()) == stored_fields(*token.held)));
}

RC_GTEST_PROP(RoundTrips, HistoryThroughTheCodec, ()) {
  using engine::Event;
  const Key root = pick(2, Key{1} << 59U);
  const Time time = any_time();
  std::vector<Event> events(static_cast<std::size_t>(pick(0, 3)), {.start = time, .time = time});
  for (Event& event : events) {
    if (flip()) continue;
    event = {.kind = static_cast<Event::Kind>(pick(0, static_cast<int>(Event::Kind::resent))),
             .instance = any_key(root),
             .token = any_key(root),
             .key = any_key(root),
             .element = any_text(),
             .start = any_time(),
             .time = time,
             .detail = any_text(),
             .variables = any_variables(),
             .task = any_key(root),
             .assignee = any_text(),
             .called_instance = any_key(root)};
  }
  const auto fields = [](const Event& of) {
    return std::tie(of.kind, of.instance, of.token, of.key, of.element, of.start, of.time, of.detail, of.variables,
                    of.task, of.assignee, of.called_instance);
  };
  const auto read = codec::decode_events(root, time, codec::encode(root, time, events));
  RC_ASSERT(std::ranges::equal(read, events, {}, fields, fields));
}

}  // namespace
}  // namespace sluice::fuzz
