// The order of the fields below is the stored format: add only at the end of a list.
#include "persistence/codec/state.hpp"

#include "persistence/codec/archive.hpp"
#include "persistence/codec/skim.hpp"

namespace sluice::persistence::codec {

using engine::Key;

template <>
struct Fields<Trace> {
  static void each(auto& trace, auto& archive) { archive(trace.parent, trace.state); }
};

template <>
struct Fields<engine::Job> {
  static void each(auto& job, auto& archive) {
    archive(job.key, job.kind, job.state, job.exclusive, job.handler, job.created, job.due, job.retries, job.owner,
            job.claims, job.failures, job.error, job.crashes, job.lacked, job.topic, job.worker, job.is_parked,
            job.trace, job.awaits_conditions);
  }
};

template <>
struct Fields<engine::WorkItem> {
  static void each(auto& task, auto& archive) {
    archive(task.key, task.priority, task.name, task.assignee, task.candidate_users, task.candidate_groups,
            task.description, task.owner, task.category, task.form_key, task.due, task.claimed, task.delegation);
  }
};

template <>
struct Fields<engine::HeldTrigger> {
  static void each(auto& held, auto& archive) {
    archive(held.received, held.variables, held.transient, held.activity, held.origin, held.error_code,
            held.error_message);
  }
};

template <>
struct Fields<engine::Header> {
  static void each(auto& header, auto& archive) {
    archive(header.revision, header.business_key, header.start_user, header.exclusive_job, header.name, header.spent,
            header.conditions, header.end_activity, header.delete_reason, header.business_status, header.is_suspended,
            header.outputs);
  }
};

template <>
struct Fields<engine::Subscription> {
  static void each(auto& subscription, auto& archive) {
    archive(subscription.key, subscription.type, subscription.name, subscription.was_true);
  }
};

template <>
struct Fields<engine::TimerState> {
  static void each(auto& timer, auto& archive) {
    archive(timer.due, timer.firing, timer.cycle, timer.armed, timer.zone, timer.end);
  }
};

template <>
struct Fields<engine::LoopState> {
  static void each(auto& loop, auto& archive) {
    archive(loop.total, loop.most_at_once, loop.started, loop.completed, loop.store, loop.items);
  }
};

template <>
struct Fields<engine::ThrownSignal> {
  static void each(auto& signal, auto& archive) { archive(signal.name, signal.payload, signal.async); }
};

template <>
struct Fields<engine::Errand> {
  static void each(auto& errand, auto& archive) {
    archive(errand.signals, errand.sender, errand.reached, errand.since, errand.last);
  }
};

namespace {

template <class T>
Relative<T> relative(T& value, std::int64_t base) {
  return {value, base};
}

void token_fields(Key root, auto& token, auto& definition, auto& element, auto& children, auto& archive) {
  archive(relative(token.key, root), relative(token.scope, root), relative(token.parent, root),
          relative(token.instance, root), definition, element, token.awaits, token.since, relative(token.visit, root),
          token.child_count, children, token.variables, token.header, token.job, token.held, token.task,
          token.has_variable_rows, token.via, token.arrivals, token.carried, token.role, token.standby_count,
          token.index, token.subscription, token.timer, token.loop, relative(token.race, root),
          relative(token.called, root), token.errand, token.listeners, token.awaited, token.nonce, token.failed_calls,
          token.answer, token.deleted_job, token.deleted_job_key, token.deleted_job_created, token.racers,
          token.deleted_job_claims);
}

void event_fields(Key root, Time time, auto& event, auto& archive) {
  archive(event.kind, relative(event.instance, root), relative(event.token, root), relative(event.key, root),
          event.element, relative(event.start, time.time_since_epoch().count()), event.detail, event.variables,
          relative(event.task, root), event.assignee, relative(event.called_instance, root));
}

/// These numbers are used to look up names.
bool has_known_states(const engine::Token& token) {
  return token.awaits <= engine::Awaits::event && (!token.job || token.job->state <= JobState::suspended) &&
         (!token.subscription || token.subscription->type <= engine::Subscription::Type::conditional) &&
         (!token.task || token.task->delegation <= Delegation::resolved);
}

template <class T>
std::string encode_plain(const T& value) {
  Writer writer;
  writer.put(value);
  return std::move(writer.bytes);
}

}  // namespace

std::string encode(Key root, const engine::Token& token) {
  constexpr std::int64_t most_children = 16;
  static const std::set<Key> unlisted;
  static const std::string process_itself;
  Writer writer;
  writer.bytes.reserve(256);
  token_fields(root, token, token.definition->key, token.node->scope == nullptr ? process_itself : token.node->id,
               token.child_count <= most_children ? token.children : unlisted, writer);
  return std::move(writer.bytes);
}

std::unique_ptr<engine::Token> decode_token(Key root, std::string_view bytes, const FindDefinition& find) {
  auto token = std::make_unique<engine::Token>();
  Key definition = 0;
  std::string element;
  Reader reader(bytes);
  token_fields(root, *token, definition, element, token->children, reader);
  token->definition = &find(definition);
  const definitions::Process& process = *token->definition->process;
  token->node = element.empty() ? &process.root() : process.find(element);
  if (token->node == nullptr || !has_known_states(*token)) Reader::damaged();
  token->mark_stored();
  return token;
}

std::string encode(Key root, Time time, const std::vector<engine::Event>& events) {
  Writer writer;
  writer.bytes.reserve(256);
  for (const engine::Event& event : events) event_fields(root, time, event, writer);
  return std::move(writer.bytes);
}

std::vector<engine::Event> decode_events(Key root, Time time, std::string_view bytes) {
  std::vector<engine::Event> events;
  for (Reader reader(bytes); !reader.at_end();) {
    event_fields(root, time, events.emplace_back(engine::Event{.time = time}), reader);
  }
  return events;
}

void skim_events(Key root, std::string_view bytes, const std::function<void(const EventHead&)>& visit) {
  for (Reader reader(bytes); !reader.at_end();) {
    EventHead head{.bytes = reader.rest()};
    Key token = 0;
    Key key = 0;
    reader(head.kind, relative(head.instance, root), token, key, head.element);
    head.bytes.remove_suffix(reader.rest().size());
    visit(head);
  }
}

engine::Event decode_event(Key root, Time time, const EventHead& head) {
  engine::Event event{.time = time};
  Reader reader(head.bytes);
  event_fields(root, time, event, reader);
  return event;
}

std::string encode(const Value& value) { return encode_plain(value); }

Value decode_value(std::string_view bytes) { return Reader(bytes).next<Value>(); }

std::string encode(const Variables& variables) { return encode_plain(variables); }

Variables decode_variables(std::string_view bytes) { return Reader(bytes).next<Variables>(); }

}  // namespace sluice::persistence::codec
