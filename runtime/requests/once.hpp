#pragma once

#include <sluice/messages.hpp>
#include <sluice/runtime.hpp>

#include "persistence/codec/archive.hpp"
#include "runtime/unit_of_work.hpp"

// The order of these is the stored format: add only at the end of a list.
namespace sluice::persistence::codec {

template <>
struct Fields<ProcessInstance> {
  static void each(auto& it, auto& archive) {
    archive(it.id, it.name, it.business_key, it.definition_id, it.process_key, it.process_name, it.process_description,
            it.start_time, it.start_user, it.start_activity_id, it.end_time, it.end_activity_id, it.delete_reason,
            it.variables);
  }
};

template <>
struct Fields<Execution> {
  static void each(auto& it, auto& archive) {
    archive(it.id, it.parent_id, it.process_instance_id, it.definition_id, it.process_key, it.business_key,
            it.activity_id, it.waits_for, it.since);
  }
};

template <>
struct Fields<TriggerResult> {
  static void each(auto& it, auto& archive) { archive(it.held, it.execution); }
};

template <>
struct Fields<MessageResult> {
  static void each(auto& it, auto& archive) { archive(it.outcome, it.message_id, it.process_instance_id); }
};

}  // namespace sluice::persistence::codec

namespace sluice::runtime {

/// Makes a call happen once for its idempotency key, and does nothing if it has none. It holds the key's lock, so a
/// twin that arrives meanwhile waits for the first one's answer.
class Once {
 public:
  /// `arguments` are all that makes the call what it is. Throws KeyReused.
  template <class CallOptions, class... Arguments>
  Once(Core& core, const CallOptions& options, const char* operation, const Arguments&... arguments) : core_(core) {
    if (!options.idempotency_key.empty()) {
      begin(options.user, options.idempotency_key, encoded(std::string(operation), arguments...));
    }
  }

  /// The answer that the key's first call got, if this is not the first.
  template <class Answer>
  std::optional<Answer> earlier() const {
    if (!is_repeat_) return std::nullopt;
    Answer answer{};
    persistence::codec::Reader(request_.answer)(answer);
    return answer;
  }

  /// For Step::cause. Empty if the call has no key.
  std::string cause() const;

  /// Stores the answer in the unit's commit.
  template <class Answer>
  void keep(UnitOfWork& unit, const Answer& answer) {
    if (lock_) unit.also(keeping(encoded(answer)));
  }
  /// The work that followed the commit has changed the answer.
  template <class Answer>
  void amend(const Answer& answer) {
    if (lock_) amend_encoded(encoded(answer));
  }

 private:
  static std::string encoded(const auto&... fields) {
    persistence::codec::Writer writer;
    writer(fields...);
    return std::move(writer.bytes);
  }
  void begin(const std::string& user, const std::string& key, const std::string& arguments);
  persistence::Work keeping(std::string answer);
  void amend_encoded(std::string answer);

  Core& core_;
  std::optional<persistence::Locks::Guard> lock_;
  persistence::Receipts::Request request_;
  bool is_repeat_ = false;
};

}  // namespace sluice::runtime
