#include "runtime/triggers/network/queue/delivery.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <span>

#include "definitions/values/text.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/triggers/network/queue/wire.hpp"
#include "tasks/charsets.hpp"

namespace sluice::runtime::triggers::queue {
namespace {

using Properties = amqp_basic_properties_t;

constexpr int deepest_header = 32;
constexpr int most_headers = 1000;
constexpr int most_containers = 4000;

struct TextProperty {
  const char* variable;
  amqp_flags_t flag;
  amqp_bytes_t Properties::* member;
};

constexpr std::array<TextProperty, 9> text_properties{{
    {"queue.messageId", AMQP_BASIC_MESSAGE_ID_FLAG, &Properties::message_id},
    {"queue.correlationId", AMQP_BASIC_CORRELATION_ID_FLAG, &Properties::correlation_id},
    {"queue.contentType", AMQP_BASIC_CONTENT_TYPE_FLAG, &Properties::content_type},
    {"queue.contentEncoding", AMQP_BASIC_CONTENT_ENCODING_FLAG, &Properties::content_encoding},
    {"queue.replyTo", AMQP_BASIC_REPLY_TO_FLAG, &Properties::reply_to},
    {"queue.type", AMQP_BASIC_TYPE_FLAG, &Properties::type},
    {"queue.appId", AMQP_BASIC_APP_ID_FLAG, &Properties::app_id},
    {"queue.userId", AMQP_BASIC_USER_ID_FLAG, &Properties::user_id},
    {"queue.expiration", AMQP_BASIC_EXPIRATION_FLAG, &Properties::expiration},
}};

bool is_text(std::string_view bytes) { return is_utf8(bytes) && !bytes.contains('\0'); }

Value text_or_bytes(std::string_view bytes) { return is_text(bytes) ? Value(bytes) : Value::bytes(std::string(bytes)); }

std::string name_of(std::string_view bytes) {
  std::string name = printable(bytes, 200);
  std::erase(name, '\0');
  return name;
}

/// AMQP counts seconds, but many publishers send milliseconds. What is neither stays a number.
Value date_of(std::uint64_t number) {
  constexpr std::uint64_t year_5000 = 95'617'584'000;
  if (number >= year_5000 * 1000) return number;
  return Time(Duration(number < year_5000 ? number * 1000 : number));
}

Value decimal_of(amqp_decimal_t decimal) {
  const std::int64_t unscaled = static_cast<std::int32_t>(decimal.value);
  std::string digits = fmt::format("{:0{}}", std::abs(unscaled), decimal.decimals + 1);
  if (decimal.decimals > 0) digits.insert(digits.size() - decimal.decimals, ".");
  return Value::decimal(unscaled < 0 ? '-' + digits : digits);
}

Value value_of(const amqp_field_value_t& field, int depth);

Json array_of(const amqp_array_t& array, int depth) {
  Json::Array items;
  for (const auto& item : std::span(array.entries, array.num_entries)) items.push_back(value_of(item, depth).to_json());
  return items;
}

Variables members_of(const amqp_table_t& table, int depth) {
  Variables members;
  for (const auto& entry : std::span(table.entries, table.num_entries)) {
    members[name_of(view_of(entry.key))] = value_of(entry.value, depth);
  }
  return members;
}

Value value_of(const amqp_field_value_t& field, int depth) {
  if (depth > deepest_header) throw InvalidArgument(fmt::format("a header is nested over {} deep", deepest_header));
  const auto& value = field.value;
  switch (field.kind) {
    case AMQP_FIELD_KIND_BOOLEAN:
      return value.boolean != 0;
    case AMQP_FIELD_KIND_I8:
      return std::int32_t{value.i8};
    case AMQP_FIELD_KIND_U8:
      return std::int32_t{value.u8};
    case AMQP_FIELD_KIND_I16:
      return std::int32_t{value.i16};
    case AMQP_FIELD_KIND_U16:
      return value.u16;
    case AMQP_FIELD_KIND_I32:
      return value.i32;
    case AMQP_FIELD_KIND_U32:
      return value.u32;
    case AMQP_FIELD_KIND_I64:
      return value.i64;
    case AMQP_FIELD_KIND_U64:
      return value.u64;
    case AMQP_FIELD_KIND_F32:
      return double{value.f32};
    case AMQP_FIELD_KIND_F64:
      return value.f64;
    case AMQP_FIELD_KIND_DECIMAL:
      return decimal_of(value.decimal);
    case AMQP_FIELD_KIND_TIMESTAMP:
      return date_of(value.u64);
    case AMQP_FIELD_KIND_UTF8:
      return text_or_bytes(view_of(value.bytes));
    case AMQP_FIELD_KIND_BYTES:
      return Value::bytes(std::string(view_of(value.bytes)));
    case AMQP_FIELD_KIND_ARRAY:
      return array_of(value.array, depth + 1);
    case AMQP_FIELD_KIND_TABLE:
      return to_json(members_of(value.table, depth + 1));
    default:
      return {};
  }
}

/// rabbitmq-c recurses into nested headers without a limit, at over 80 bytes of stack for each level. A level starts
/// with its kind and the first byte of its size, which is zero.
void refuse_deep_nesting(std::string_view encoded) {
  int containers = 0;
  for (std::size_t at = 1; at < encoded.size(); ++at) {
    const char kind = encoded[at - 1];
    if (encoded[at] == '\0' && (kind == AMQP_FIELD_KIND_ARRAY || kind == AMQP_FIELD_KIND_TABLE)) ++containers;
  }
  if (containers <= most_containers) return;
  throw InvalidArgument(fmt::format("its headers have more than {} tables and arrays", most_containers));
}

Variables properties_of(const std::string& encoded) {
  if (encoded.size() > Wire::frame_size) throw InvalidArgument("its properties are larger than 128 KiB");
  refuse_deep_nesting(encoded);
  Pool pool;
  void* decoded = nullptr;
  if (amqp_decode_properties(AMQP_BASIC_CLASS, pool.get(), bytes_of(encoded), &decoded) != AMQP_STATUS_OK) {
    throw InvalidArgument("its properties are malformed");
  }
  const auto& properties = *static_cast<const Properties*>(decoded);
  const auto has = [&](amqp_flags_t flag) { return (properties._flags & flag) != 0; };
  Variables variables{
      {"queue.timestamp", has(AMQP_BASIC_TIMESTAMP_FLAG) ? date_of(properties.timestamp) : Value()},
      {"queue.priority", has(AMQP_BASIC_PRIORITY_FLAG) ? Value(int{properties.priority}) : Value()},
      {"queue.persistent", has(AMQP_BASIC_DELIVERY_MODE_FLAG) && properties.delivery_mode == AMQP_DELIVERY_PERSISTENT}};
  for (const auto& [variable, flag, member] : text_properties) {
    variables[variable] = has(flag) ? text_or_bytes(view_of(properties.*member)) : Value();
  }
  if (!has(AMQP_BASIC_HEADERS_FLAG)) return variables;
  if (properties.headers.num_entries > most_headers) {
    throw InvalidArgument(fmt::format("it has more than {} headers", most_headers));
  }
  for (auto& [name, value] : members_of(properties.headers, 0)) variables["queue.header." + name] = std::move(value);
  return variables;
}

/// A body such as `42` is JSON only if its type says so.
Value body_of(const std::string& body, const std::string& content_type) {
  const std::string charset = http::charset_of(content_type);
  const std::optional<std::string> text = charset.empty() ? body : http::recode(body, charset, "UTF-8");
  if (!text || !is_text(*text)) return text_or_bytes(body);
  const std::string_view start = definitions::text::trim(*text);
  if (!start.starts_with('{') && !start.starts_with('[') && !content_type.contains("json")) return *text;
  try {
    return Json::parse(*text);
  } catch (const InvalidArgument&) {
    return *text;
  }
}

std::string digest_of(const std::string& head, const std::string& body) {
  return crypto::hex(crypto::digest(crypto::digest(body) + head));
}

/// A quorum queue counts deliveries in these headers.
std::string fingerprint_of(Variables properties, const std::string& body) {
  for (const char* name : {"queue.header.x-delivery-count", "queue.header.x-acquired-count"}) properties.erase(name);
  return digest_of(to_json(properties).dump(), body);
}

}  // namespace

Event event_of(const Delivery& delivery, const std::string& queue) {
  Event event{.tag = delivery.tag, .is_redelivered = delivery.is_redelivered};
  TriggerRecord& record = event.record;
  Variables& variables = record.variables;
  record.label = fmt::format("{} ({} bytes)", name_of(delivery.routing_key), delivery.size);
  try {
    variables = properties_of(delivery.properties);
    variables["queue.name"] = queue;
    variables["queue.exchange"] = text_or_bytes(delivery.exchange);
    variables["queue.routingKey"] = text_or_bytes(delivery.routing_key);
    event.fingerprint = fingerprint_of(variables, delivery.body);
    if (const std::string id = variables["queue.messageId"].text(); !id.empty()) {
      record.id = digest_of(id, delivery.body);
      record.label = name_of(id);
    }
    if (delivery.body.size() < delivery.size) {
      throw InvalidArgument(fmt::format("it is larger than the {} bytes of <maxsize>", delivery.body.size()));
    }
    variables["queue.redelivered"] = delivery.is_redelivered;
    variables["queue.body"] = body_of(delivery.body, variables["queue.contentType"].text());
  } catch (const InvalidArgument& error) {
    record.id = "unread " + (event.fingerprint.empty() ? digest_of(record.label, delivery.body) : event.fingerprint);
    record.problem = fmt::format("the message cannot be read: {}", error.what());
  }
  return event;
}

}  // namespace sluice::runtime::triggers::queue
