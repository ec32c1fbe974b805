#include "runtime/triggers/network/queue/consumer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace sluice::runtime::triggers::queue {
namespace {

using Clock = Wire::Clock;

/// How long a batch waits for one more message.
constexpr Duration batch_gap{1};
/// How long an answer is awaited in spite of a stop, so that a stop leaves no acknowledgement in doubt.
constexpr Duration grace{500};

amqp_table_entry_t flag_entry(std::string_view name) {
  return {bytes_of(name), {.kind = AMQP_FIELD_KIND_BOOLEAN, .value = {.boolean = 1}}};
}

amqp_table_entry_t text_entry(std::string_view name, std::string_view text) {
  return {bytes_of(name), {.kind = AMQP_FIELD_KIND_UTF8, .value = {.bytes = bytes_of(text)}}};
}

template <std::size_t Size>
amqp_table_t table_of(std::array<amqp_table_entry_t, Size>& entries) {
  return {static_cast<int>(Size), entries.data()};
}

}  // namespace

template <class Fields>
Frame Consumer::call(amqp_method_number_t method, Fields fields, amqp_method_number_t reply) {
  wire_.write(method, &fields);
  return expect(reply);
}

template <class Close>
void Consumer::fail_closed(const Frame& frame) {
  Pool pool;
  account_.fail(fmt::format("the broker says {}", view_of(wire_.decode<Close>(frame, pool).reply_text)));
}

Consumer::Consumer(const Account& account, const QueueOptions& options, TriggerContext& context)
    : account_(account), options_(options), stop_(context.stop_token()), wire_(account, stop_) {
  log_in(context);
  call(AMQP_CONNECTION_OPEN_METHOD, amqp_connection_open_t{.virtual_host = bytes_of(options.virtual_host)},
       AMQP_CONNECTION_OPEN_OK_METHOD);
  call(AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{}, AMQP_CHANNEL_OPEN_OK_METHOD);
  synchronise();
}

Consumer::~Consumer() {
  try {
    amqp_connection_close_t close{.reply_code = AMQP_REPLY_SUCCESS};
    wire_.write(AMQP_CONNECTION_CLOSE_METHOD, &close);
    const Clock::time_point end = Clock::now() + grace;
    for (auto frame = wire_.read(end, {}); frame && Clock::now() < end; frame = wire_.read(end, {})) {
      if (frame->method == AMQP_CONNECTION_CLOSE_OK_METHOD) break;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the connection has ended, which was the aim
  }
}

void Consumer::log_in(TriggerContext& context) {
  expect(AMQP_CONNECTION_START_METHOD);
  // Without these, the broker says nothing of a wrong password or of a queue that is deleted.
  std::array capabilities{flag_entry("authentication_failure_close"), flag_entry("consumer_cancel_notify")};
  std::array properties{
      text_entry("product", "Sluice"), text_entry("connection_name", context.name()),
      amqp_table_entry_t{bytes_of("capabilities"),
                         {.kind = AMQP_FIELD_KIND_TABLE, .value = {.table = table_of(capabilities)}}}};
  const std::string login = '\0' + context.fill(account_.user) + '\0' + context.fill(account_.password);
  const Frame tune =
      call(AMQP_CONNECTION_START_OK_METHOD,
           amqp_connection_start_ok_t{table_of(properties), bytes_of("PLAIN"), bytes_of(login), bytes_of("en_US")},
           AMQP_CONNECTION_TUNE_METHOD);

  Pool pool;
  const std::uint32_t offered = wire_.decode<amqp_connection_tune_t>(tune, pool).frame_max;
  amqp_connection_tune_ok_t agreed{.channel_max = 1,
                                   .frame_max = offered == 0 ? Wire::frame_size : std::min(offered, Wire::frame_size),
                                   .heartbeat = static_cast<std::uint16_t>(options_.heartbeat.count())};
  wire_.write(AMQP_CONNECTION_TUNE_OK_METHOD, &agreed);
  wire_.beat_every(options_.heartbeat);
}

void Consumer::subscribe(int window) {
  if (window_ != 0) return;
  // Under an old tag, a quorum queue would count what is unacknowledged against the new window.
  consumer_tag_ = fmt::format("sluice-{}", ++subscriptions_);
  call(AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{.prefetch_count = static_cast<std::uint16_t>(window)},
       AMQP_BASIC_QOS_OK_METHOD);
  call(AMQP_BASIC_CONSUME_METHOD,
       amqp_basic_consume_t{.queue = bytes_of(options_.name), .consumer_tag = bytes_of(consumer_tag_)},
       AMQP_BASIC_CONSUME_OK_METHOD);
  window_ = window;
}

void Consumer::unsubscribe() {
  if (window_ == 0) return;
  call(AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{.consumer_tag = bytes_of(consumer_tag_)},
       AMQP_BASIC_CANCEL_OK_METHOD);
  window_ = 0;
}

bool Consumer::await(Duration longest) {
  const Clock::time_point end = Clock::now() + longest;
  while (arrived_.empty() || std::ssize(arrived_) < window_) {
    const auto frame = wire_.read(arrived_.empty() ? end : Clock::now() + batch_gap, stop_);
    if (!frame) break;
    handle(*frame);
  }
  return !arrived_.empty();
}

void Consumer::acknowledge(std::uint64_t tag) {
  amqp_basic_ack_t fields{.delivery_tag = tag};
  wire_.write(AMQP_BASIC_ACK_METHOD, &fields);
}

void Consumer::reject(std::uint64_t tag) {
  amqp_basic_reject_t fields{.delivery_tag = tag};
  wire_.write(AMQP_BASIC_REJECT_METHOD, &fields);
}

/// The queue itself answers this, in its turn.
void Consumer::synchronise() {
  call(AMQP_QUEUE_DECLARE_METHOD, amqp_queue_declare_t{.queue = bytes_of(options_.name), .passive = 1},
       AMQP_QUEUE_DECLARE_OK_METHOD);
}

Frame Consumer::expect(amqp_method_number_t method) {
  while (true) {
    Frame frame = next_frame();
    if (frame.method == method) return frame;
    handle(frame);
  }
}

Frame Consumer::next_frame() {
  const Clock::time_point end = Clock::now() + account_.limits.timeout;
  auto frame = wire_.read(std::min(end, Clock::now() + grace), {});
  if (!frame) frame = wire_.read(end, stop_);
  if (!frame) account_.fail(fmt::format("the broker did not answer in {} ms", account_.limits.timeout.count()));
  return std::move(*frame);
}

void Consumer::handle(const Frame& frame) {
  if (frame.method == AMQP_BASIC_DELIVER_METHOD) receive(frame);
  if (frame.method == AMQP_CONNECTION_CLOSE_METHOD) fail_closed<amqp_connection_close_t>(frame);
  if (frame.method == AMQP_CHANNEL_CLOSE_METHOD) fail_closed<amqp_channel_close_t>(frame);
  if (frame.method == AMQP_BASIC_CANCEL_METHOD) {
    account_.fail(fmt::format("the broker has ended the subscription to '{}', as it does when a queue is deleted",
                              options_.name));
  }
}

void Consumer::receive(const Frame& deliver) {
  Pool pool;
  const auto& fields = wire_.decode<amqp_basic_deliver_t>(deliver, pool);
  Delivery delivery{.tag = fields.delivery_tag,
                    .is_redelivered = fields.redelivered != 0,
                    .exchange = std::string(view_of(fields.exchange)),
                    .routing_key = std::string(view_of(fields.routing_key))};
  const auto content = [&](int type) {
    Frame frame = next_frame();
    if (frame.type == type) return std::move(frame.payload);
    if (frame.method != AMQP_BASIC_DELIVER_METHOD) handle(frame);
    account_.fail("the broker broke off a message");
  };
  const std::string header = content(AMQP_FRAME_HEADER);
  std::string_view rest = header;
  take_number(rest, 4);
  delivery.size = take_number(rest, 8);
  delivery.properties = rest;
  for (std::uint64_t read = 0; read < delivery.size;) {
    const std::string piece = content(AMQP_FRAME_BODY);
    read += piece.size();
    delivery.body.append(piece, 0, options_.max_size - delivery.body.size());
  }
  arrived_.push_back(std::move(delivery));
}

}  // namespace sluice::runtime::triggers::queue
