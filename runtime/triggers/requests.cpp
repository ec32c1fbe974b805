#include "runtime/triggers/requests.hpp"

#include <algorithm>
#include <sluice/history.hpp>

#include "persistence/codec/archive.hpp"
#include "persistence/queries/stored_events.hpp"
#include "persistence/start_requests.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/services/common.hpp"

namespace sluice::runtime::triggers {
namespace {

using persistence::StartRequests;

// The order of these is the stored format: add only at the end.
void record_fields(auto& record, auto&& archive) {
  archive(record.variables, record.id, record.process_key, record.business_key, record.message, record.correlation,
          record.problem, record.trace.parent, record.trace.state, record.version, record.note);
}

std::optional<Variables> marked_result(Core& core, const ProcessInstance& instance) {
  const auto definition = engine::parse_definition_id(instance.definition_id).value();
  if (!core.catalog.get(definition).process->has_result_step) return std::nullopt;
  const engine::Ref ref = engine::Ref::parse(instance.id).value();
  std::optional<Variables> result;
  core.database.read([&](persistence::Connection& connection) {
    persistence::each_event(connection, ref.root, [&](const persistence::StoredEvent& event) {
      if (!result && event.head.kind == engine::Event::Kind::result && event.head.instance == ref.key)
        result = event.decode().variables;
    });
  });
  return result;
}

}  // namespace

Query<StartRequest> requests(Core& core) {
  return Query<StartRequest>([&core](const Criteria& criteria) { return StartRequests(core.database).list(criteria); });
}

StartRequest request(Core& core, const Id& id) {
  constexpr Noun a_request{"start request", "; one is kept for 30 days"};
  a_request.parse(id);
  auto found = requests(core).id(id).find();
  if (!found) a_request.not_found(id);
  if (found->status == StartRequest::Status::set_aside) {
    const auto row = StartRequests(core.database).row(engine::parse_key(id).value());
    if (row && !row->record.empty()) found->variables = decode_record(row->record).variables;
  }
  settle(core, *found);
  return std::move(*found);
}

bool settle(Core& core, StartRequest& request) {
  if (request.process_instance_id.empty()) return true;
  History history(core);
  const auto instance = history.instances().id(request.process_instance_id).find();
  if (instance) request.result = marked_result(core, *instance);
  if (instance && !instance->ended()) return request.result.has_value();
  const bool is_cancelled = instance && instance->end_activity_id.empty() && !instance->delete_reason.empty();
  if (request.status == StartRequest::Status::running) {
    request.status = is_cancelled ? StartRequest::Status::cancelled : StartRequest::Status::completed;
    if (is_cancelled) request.error = instance->delete_reason;
  }
  if (instance && !is_cancelled && !request.result) request.result = history.variables_of(instance->id);
  return true;
}

std::string channel_of(const StartRequest& request) {
  return request.process_instance_id.substr(0, request.process_instance_id.find('-'));
}

std::string encode(const TriggerRecord& record) {
  persistence::codec::Writer writer;
  record_fields(record, writer);
  return std::move(writer.bytes);
}

TriggerRecord decode_record(std::string_view bytes) {
  TriggerRecord record;
  record_fields(record, persistence::codec::Reader(bytes));
  return record;
}

std::string key_of(const std::string& id) { return crypto::hex(crypto::digest(id)); }

std::string storable(std::string_view text, std::size_t limit) {
  std::string result = printable(text, limit);
  std::ranges::replace(result, '\0', ' ');
  return result;
}

}  // namespace sluice::runtime::triggers
