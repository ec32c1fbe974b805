#include "checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/insight.hpp>

namespace sluice::test::simulation {
namespace {

using Kind = Delivery::Kind;
using Fate = Delivery::Fate;

/// Where the marks have turned up.
struct Sightings {
  std::map<std::string, int> started, applied, stray, waiting;
  Variables stored;
  /// A failure that was reported early and never applied leaves no mark.
  int strays_without_a_mark = 0;
};

void count_marks(const std::string& text, std::map<std::string, int>& counts) {
  for (auto at = text.find("mark"); at != std::string::npos; at = text.find("mark", at + 1)) {
    ++counts[text.substr(at, text.find('_', at) + 1 - at)];
  }
}

/// What happened at one flow node or sequence flow of one instance.
struct Visits {
  int all = 0;
  int completed = 0;
  int triggered = 0;
};

/// Compares one instance's history with the model: no token comes from nowhere, and none vanishes without a cause.
class Story {
 public:
  Story(const ProcessInstance& instance, const Model& model, Journal& journal)
      : model_(model), journal_(journal), name_(journal.name(instance.id)), is_calm_(instance.delete_reason.empty()) {}

  void add(const ActivityInstance& visit) {
    Visits& visits = visits_[visit.activity_id];
    ++visits.all;
    if (visit.delete_reason == "it did not fire" || visit.delete_reason == "event based gateway cancel") return;
    const auto element = model_.elements.find(visit.activity_id);
    const bool is_node = element != model_.elements.end();
    is_calm_ = is_calm_ && visit.delete_reason.empty() && !(is_node && element->second.interrupts);
    if (!visit.delete_reason.empty() || ++visits.completed > 1 || !is_node) return;
    journal_.covered.insert(element->second.features.begin(), element->second.features.end());
  }

  void add(const HistoryEvent& event, Sightings& seen) {
    journal_.covered.insert("history: " + event.what);
    if (event.what == "triggered") ++visits_[event.activity_id].triggered;
    if (event.what == "triggered" || event.what == "failed") count_marks(event.detail, seen.applied);
    if (event.what != "failed") return;
    const bool has_cause = event.detail.contains(injected) || event.detail.contains("died or lost its lease") ||
                           event.detail.contains("the lock of the worker");
    if (!has_cause) complain(event.activity_id, "failed by itself: " + event.detail);
  }

  void check() {
    for (const auto& [id, element] : model_.elements) {
      const Visits here = at(id);
      const int arrivals = sum(element.incoming);
      if (here.all == 0 && arrivals == 0) continue;
      if (!element.incoming.empty()) check_arrivals(id, element, here, arrivals);
      if (!element.outgoing.empty()) check_departures(id, element, here, arrivals);
      if (here.triggered > here.all)
        complain(id, fmt::format("took {} triggers in {} visits", here.triggered, here.all));
      if (element.needs_trigger && here.completed > here.triggered) complain(id, "was left without a trigger");
      // An answer also ends a job that was claimed and then lost, though its handler may not have begun.
      if (element.needs_call && !(element.is_triggerable && journal_.has_lost_claims)) {
        journal_.calls[id] -= here.completed;
        if (journal_.calls[id] < 0) complain(id, "was left without a call of its handler");
      }
    }
  }

 private:
  Visits at(const std::string& id) const {
    const auto found = visits_.find(id);
    return found != visits_.end() ? found->second : Visits();
  }
  int sum(const std::vector<std::string>& flows) const {
    int total = 0;
    for (const std::string& flow : flows) total += at(flow).all;
    return total;
  }
  void complain(const std::string& id, const std::string& what) {
    journal_.problems.push_back(fmt::format("'{}' in {} {}", id, name_, what));
  }

  void check_arrivals(const std::string& id, const Element& element, const Visits& here, int arrivals) {
    const int due = arrivals * element.rounds;
    if (here.all > due || (here.all < due && is_calm_ && element.is_exact)) {
      complain(id, fmt::format("had {} visits from {} arrivals", here.all, arrivals));
    }
  }

  void check_departures(const std::string& id, const Element& element, const Visits& here, int arrivals) {
    const int departures = sum(element.outgoing);
    int finished = element.loops ? arrivals : here.completed;
    bool is_right =
        std::ranges::all_of(element.outgoing, [&](const std::string& flow) { return at(flow).all <= finished; });
    if (!element.opened_by.empty()) {
      const int entered = sum(model_.elements.at(element.opened_by).incoming);
      is_right = is_right && departures <= entered;
      if (element.merges) finished = entered;
    }
    if (!is_right || (is_calm_ && departures < finished)) {
      complain(id, fmt::format("finished {} times, and was left by {} flows", finished, departures));
    }
  }

  const Model& model_;
  Journal& journal_;
  std::string name_;
  /// Nothing was cancelled in it.
  bool is_calm_;
  std::map<std::string, Visits> visits_;
};

void check_stories(Engine& engine, const Model& model, Journal& journal, Sightings& seen) {
  std::map<Id, Story> stories;
  for (const ProcessInstance& instance : engine.history().instances().list()) {
    ++seen.started[instance.name];
    Story& story = stories.try_emplace(instance.id, instance, model, journal).first->second;
    journal.trace.push_back(fmt::format("{} of {} ended at '{}': {}", journal.name(instance.id), instance.process_key,
                                        instance.end_activity_id, instance.delete_reason));
    for (const HistoryEvent& event : engine.history().timeline(instance.id)) {
      const bool has_ids = event.what == "failed" || event.what == "migrated";
      journal.trace.push_back(fmt::format("  {} {} {} {}", journal.name(event.time), event.activity_id, event.what,
                                          has_ids ? "" : event.detail));
      story.add(event, seen);
    }
  }
  std::set<Id> ids;
  for (const ActivityInstance& visit : engine.history().activities().list()) {
    if (!visit.end_time || !ids.insert(visit.id).second) {
      journal.problems.push_back("a visit to '" + visit.activity_id + "' did not end exactly once");
    }
    stories.at(visit.process_instance_id).add(visit);
  }
  for (auto& [id, story] : stories) story.check();
}

void look_for_marks(Engine& engine, Journal& journal, Sightings& seen) {
  for (VariableInstance& variable : engine.history().variables().list()) {
    journal.trace.push_back(fmt::format("{} has {} = {:.60}", journal.name(variable.execution_id), variable.name,
                                        variable.value.to_string()));
    seen.stored.insert_or_assign(variable.name, std::move(variable.value));
  }
  for (const StrayTrigger& stray : engine.management().stray_triggers().list()) {
    journal.covered.insert("stray trigger");
    journal.trace.push_back(fmt::format("a trigger went astray at {}: {}", stray.activity_id, stray.reason));
    for (const auto& [name, value] : stray.variables) ++seen.stray[name];
    if (stray.variables.empty()) ++seen.strays_without_a_mark;
  }
  for (const BufferedMessage& message : engine.messages().buffered().list()) {
    for (const auto& [name, value] : message.variables) ++seen.waiting[name];
  }
}

/// How often it took effect, not counting where it is only kept for an operator to see.
int effects_of(const Delivery& delivery, Sightings& seen) {
  const std::string mark = delivery.mark();
  if (delivery.kind == Kind::start) return seen.started[mark];
  if (delivery.kind == Kind::message || delivery.kind == Kind::other) return seen.stored.contains(mark) ? 1 : 0;
  return seen.applied[mark];
}

void check_deliveries(Journal& journal, Sightings& seen) {
  std::map<Id, std::string> answered;
  for (const Delivery& delivery : journal.deliveries) {
    const std::string mark = delivery.mark();
    const int effects = effects_of(delivery, seen);
    int found = effects + seen.stray[mark] + seen.waiting[mark];
    const bool is_owed = delivery.fate == Fate::acknowledged;
    if (delivery.kind == Kind::failure && is_owed && found == 0 && seen.strays_without_a_mark-- > 0) found = 1;

    const auto stored = seen.stored.find(mark);
    const bool is_stored = stored != seen.stored.end();
    journal.require(!is_owed || found > 0, mark + " was acknowledged, and is lost");
    journal.require(delivery.fate != Fate::refused || (found == 0 && !is_stored),
                    mark + " should have been refused, and is stored");
    journal.require(found <= 1, mark + " took effect more than once");
    journal.require(!is_stored || stored->second == delivery.value(), mark + " has changed its value");
    if (effects == 0) continue;
    journal.require(delivery.kind != Kind::trigger || is_stored, mark + " moved its wait, and its variable is lost");
    journal.require(!delivery.was_followed_by_a_retry, mark + " had answered a call that was then tried again");
    if (delivery.wait.empty()) continue;
    const auto [first, is_first] = answered.emplace(delivery.wait, mark);
    journal.require(is_first,
                    fmt::format("{} moved twice, by {} and {}", journal.name(delivery.wait), first->second, mark));
  }
}

}  // namespace

void check_database(Node& node, Journal& journal) {
  for (const Finding& finding : node->insight().check()) {
    journal.problems.push_back(
        fmt::format("db check: {} at '{}': {}", finding.kind, finding.activity_id, finding.message));
  }
  const Overview overview = node->insight().overview();
  const auto compare = [&](std::int64_t tally, const std::string& rows) {
    journal.require(tally == node.count(rows), fmt::format("the overview counts {} for {}", tally, rows));
  };
  compare(overview.running, "instance WHERE end_time IS NULL");
  compare(overview.user_tasks, "task");
  compare(overview.dead_letters, fmt::format("job WHERE state = {}", static_cast<int>(JobState::dead)));
}

void check_nothing_is_overlooked(Node& node, const Model& model, Journal& journal) {
  for (const BufferedMessage& message : node->messages().buffered().where("expired", false).list()) {
    auto subscribers = node->runtime().executions().where("messageEventSubscriptionName", message.name);
    const Recipient& to = message.to;
    if (!to.business_key.empty()) subscribers.business_key(to.business_key);
    if (!to.process_instance_id.empty()) subscribers.process_instance_id(to.process_instance_id);
    for (const auto& [name, value] : to.correlation) subscribers.variable(name, value);
    journal.require(subscribers.list().empty(), "a message waits, although it has a subscriber");
  }
  for (const EventSubscription& watcher :
       node->runtime().event_subscriptions().where("eventType", "conditional").list()) {
    if (!model.elements.at(watcher.activity_id).catches) continue;
    journal.require(node->runtime().variable(watcher.execution_id, "flag") != Value(true),
                    "'" + watcher.activity_id + "' waits, although its condition holds");
  }
}

void check_nothing_is_left(Node& node, Journal& journal) {
  // Only the start events that wait for a message or signal stay.
  for (const char* rows :
       {"execution e WHERE instance <> 0 OR NOT EXISTS (SELECT 1 FROM subscription WHERE root = e.root)",
        "subscription WHERE instance <> 0", "job", "task", "candidate", "variable_hint", "variable WHERE instance = 0",
        "instance WHERE end_time IS NULL"}) {
    journal.require(node.count(rows) == 0, fmt::format("rows are left in {}", rows));
  }
}

void check_history(Engine& engine, const Model& model, Journal& journal) {
  Sightings seen;
  check_stories(engine, model, journal, seen);
  look_for_marks(engine, journal, seen);
  check_deliveries(journal, seen);
}

}  // namespace sluice::test::simulation
