#include <algorithm>
#include <array>

#include "runtime/triggers/network/kinds.hpp"
#include "runtime/triggers/network/queue/consumer.hpp"
#include "runtime/triggers/network/queue/ledger.hpp"

namespace sluice::runtime::triggers {
namespace queue {
namespace {

using namespace std::chrono_literals;

constexpr std::array<Account::Protocol, 2> protocols{{{"amqps", 5671, "https"}, {"amqp", 5672, "http"}}};
/// How often it looks for room under its cap.
constexpr Duration full_pause = 100ms;

const Account::Protocol& read_protocol(const TriggerSettings& settings) {
  const bool allows_plaintext = settings.flag("allowplaintext");
  const bool is_plain =
      settings.has("protocol") ? settings.choice("protocol", {"amqps", "amqp"}) == 1 : allows_plaintext;
  if (is_plain && !allows_plaintext) {
    settings.error("protocol",
                   "amqp would send the password unencrypted; use amqps, or set <allowplaintext>true</allowplaintext>");
  }
  return protocols.at(is_plain ? 1 : 0);
}

QueueOptions read_options(const TriggerSettings& settings) {
  QueueOptions options{
      .virtual_host = settings.text("vhost", "/"),
      .name = settings.required("queue"),
      .heartbeat = std::chrono::ceil<std::chrono::seconds>(settings.duration("heartbeat", 30s)),
      .max_size = static_cast<std::size_t>(settings.integer("maxsize", std::int64_t{8} << 20U, 1, Value::max_size))};
  if (options.heartbeat < 1s || options.heartbeat > 2min)
    settings.error("heartbeat", "<heartbeat> must be from PT1S to PT2M");
  if (options.name.size() > 255) settings.error("queue", "a queue's name has at most 255 bytes");
  if (options.virtual_host.size() > 255) settings.error("vhost", "a virtual host's name has at most 255 bytes");
  return options;
}

/// So that a window full of the largest messages still fits in memory.
std::int64_t usual_prefetch(const QueueOptions& options) {
  return static_cast<std::int64_t>(std::min<std::size_t>((std::size_t{256} << 20U) / options.max_size, 100));
}

bool lacks_id(const Event& event) { return event.record.id.empty(); }

class QueueTrigger final : public EventTrigger {
 public:
  QueueTrigger(const TriggerSettings& settings, const NetworkOptions& network)
      : EventTrigger(settings),
        account_(settings, read_protocol(settings), network),
        options_(read_options(settings)),
        prefetch_(settings.integer("prefetch", usual_prefetch(options_), 1, 1000)) {}

  /// What it has looked at goes back to the queue when the connection ends.
  void simulate(const std::shared_ptr<TriggerContext>& context) override {
    with_consumer(*context, [&](Consumer& consumer) {
      Ledger ledger(*context);
      for (bool has_seen = false;;) {
        consumer.subscribe(window(context->submitter().room()));
        if (consumer.await(500ms)) {
          consumer.unsubscribe();
          std::vector<Event> events = events_from(consumer);
          submit(events, ledger, *context);
          has_seen = true;
        } else if (has_seen) {
          return;
        }
      }
    });
  }

 private:
  void listen(TriggerContext& context) override {
    with_consumer(context, [&](Consumer& consumer) {
      Ledger ledger(context);
      for (bool has_reported = false; !context.stop_token().stop_requested(); has_reported = true) {
        const std::int64_t room = context.submitter().room();
        // At its cap it holds no message, so that none times out or is kept from other consumers.
        room > 0 ? consumer.subscribe(window(room)) : consumer.unsubscribe();
        if (!has_reported) context.report(StartTrigger::State::running);
        if (consumer.await(room > 0 ? 1s : full_pause)) {
          take_batch(consumer, ledger, context, room);
        } else if (room > 0) {
          ledger.note_no_redelivery();
        }
      }
    });
  }

  template <class Use>
  void with_consumer(TriggerContext& context, const Use& use) const {
    bool has_connected = false;
    try {
      Consumer consumer(account_, options_, context);
      has_connected = true;
      use(consumer);
    } catch (const http::TransferFailed& failure) {
      // A simulation of an empty queue ends here, and is no failure.
      if (!has_connected || !context.stop_token().stop_requested()) account_.fail(account_.explain(failure));
    }
  }

  int window(std::int64_t room) const { return static_cast<int>(std::clamp<std::int64_t>(room, 1, prefetch_)); }

  std::vector<Event> events_from(Consumer& consumer, std::vector<Event> events = {}) const {
    for (const Delivery& delivery : consumer.take()) events.push_back(event_of(delivery, options_.name));
    return events;
  }

  void take_batch(Consumer& consumer, Ledger& ledger, TriggerContext& context, std::int64_t room) const {
    std::vector<Event> events = events_from(consumer);
    // The ledger needs the flow to stop. A new subscription also gets a window that fits the cap, and in which a
    // message that stays unacknowledged takes no place.
    const auto stops_flow = [](const Event& event) { return lacks_id(event) || !event.record.problem.empty(); };
    if (room < 2 * prefetch_ || std::ranges::any_of(events, stops_flow)) {
      consumer.unsubscribe();
      events = events_from(consumer, std::move(events));
    }
    const bool uses_ledger = std::ranges::any_of(events, lacks_id);
    const Outcome outcome = submit(events, ledger, context);
    for (const std::uint64_t tag : outcome.taken) consumer.acknowledge(tag);
    for (const std::uint64_t tag : outcome.discarded) consumer.reject(tag);
    consumer.flush();
    if (uses_ledger) {
      consumer.synchronise();
      ledger.settle();
    }
    if (std::ranges::none_of(events, &Event::is_redelivered)) ledger.note_no_redelivery();
  }

  /// Delivery tags. A message that could not be read is in neither list until an operator has discarded it.
  struct Outcome {
    std::vector<std::uint64_t> taken;
    std::vector<std::uint64_t> discarded;
  };

  static Outcome submit(std::vector<Event>& events, Ledger& ledger, TriggerContext& context) {
    Outcome outcome;
    std::vector<TriggerRecord> records;
    std::vector<std::pair<std::size_t, std::uint64_t>> unread;
    for (Event& event : events) {
      if (event.record.problem.empty()) {
        outcome.taken.push_back(event.tag);
      } else {
        unread.emplace_back(records.size(), event.tag);
      }
      if (!lacks_id(event) || ledger.enter(event)) records.push_back(std::move(event.record));
    }
    const std::vector<StartRequest> requests = context.submitter().submit_all(std::move(records));
    for (const auto& [at, tag] : unread) {
      if (requests.at(at).status == StartRequest::Status::discarded) outcome.discarded.push_back(tag);
    }
    return outcome;
  }

  Account account_;
  QueueOptions options_;
  std::int64_t prefetch_;
};

}  // namespace
}  // namespace queue

TriggerKind queue_kind(const NetworkOptions& network) {
  return {.id = "queue",
          .elements = Account::elements_with({"protocol", "vhost", "queue", "prefetch", "heartbeat", "maxsize"}),
          .make = [network](const TriggerSettings& settings) {
            return std::make_unique<queue::QueueTrigger>(settings, network);
          }};
}

}  // namespace sluice::runtime::triggers
