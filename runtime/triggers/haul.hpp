#pragma once

#include <span>

#include "persistence/start_requests.hpp"
#include "runtime/step_batch.hpp"
#include "runtime/triggers/loader.hpp"

namespace sluice::runtime::triggers {

/// An installed trigger, as far as taking its events goes.
struct Source {
  Core& core;
  std::shared_ptr<const Definition> definition;
  engine::Key key = 0;
  persistence::StartRequests::Gate gate;
};

/// One commit of events, each with its identity and with the start or message that it causes.
class Haul {
 public:
  /// `room` is how many instances it may start. With `retried`, the one record is that request's.
  Haul(const Source& source, std::int64_t room, engine::Key retried = 0)
      : source_(source), core_(source.core), room_(room), retried_(retried) {}

  struct Taken {
    StartRequest request;
    bool may_acknowledge = false;
  };
  /// Commits the first few records, and returns what became of each. That is none only if there is no room.
  std::vector<Taken> take(std::span<const TriggerRecord> records);

 private:
  struct Event {
    const TriggerRecord& record;
    /// Empty if it has no id.
    std::string mark_key;
    /// The request of the mark that it replaces.
    engine::Key earlier = 0;
  };
  enum class Next : std::uint8_t { go_on, commit };

  void gather(std::span<const TriggerRecord> records);
  Next add_new(const Event& event);
  void add_repeat(const Event& event, const persistence::MarkRow& mark);
  Next start(const Event& event, const Action& action);
  void send(const Event& event, Action action);
  void set_aside(const Event& event, const std::string& error);

  /// Adds the event's request, mark and checkpoint to a step's commit.
  Taken keep(UnitOfWork& unit, const Event& event, persistence::RequestRow row) const;
  void in_new_tree(const std::function<void(UnitOfWork&)>& change, const Trace& trace = {});
  std::string cause_of(const Event& event) const;

  const Source& source_;
  Core& core_;
  std::int64_t room_;
  engine::Key retried_;
  std::optional<StepBatch> batch_;
  std::int64_t starts_ = 0;
  std::vector<Taken> taken_;
};

std::string label_of(const TriggerRecord& record);
/// True if `Haul::take` would drop it as a repeat.
bool has_been_taken(const Source& source, const TriggerRecord& record);

}  // namespace sluice::runtime::triggers
