// History is read from the rows of an instance's steps, and from its tokens for what is still open.
#include <map>

#include "persistence/queries/collections.hpp"
#include "persistence/queries/like.hpp"
#include "persistence/queries/queries.hpp"
#include "persistence/queries/sieve.hpp"
#include "persistence/queries/trees.hpp"

namespace sluice::persistence {
namespace {

using engine::Event;
using engine::Key;
using engine::Ref;
using engine::Token;
using Takes = Vocabulary::Takes;

template <class Record, std::string Record::* Member>
typename Field<Record>::Content text_of(const Record& record) {
  return std::string_view(record.*Member);
}

using Activity = ActivityInstance;
using Content = Field<Activity>::Content;
constexpr std::int64_t last = std::numeric_limits<std::int64_t>::max();

const std::vector<Field<Activity>> activity_fields = {
    {"startTime", [](const Activity& a) -> Content { return a.start_time.time_since_epoch().count(); }},
    {"endTime",
     [](const Activity& a) -> Content { return a.end_time ? a.end_time->time_since_epoch().count() : last; }},
    {"duration", [](const Activity& a) -> Content { return a.end_time ? (*a.end_time - a.start_time).count() : last; }},
    {"id activityInstanceId", text_of<Activity, &Activity::id>},
    {"activityId", text_of<Activity, &Activity::activity_id>},
    {"activityName", text_of<Activity, &Activity::activity_name>},
    {"activityType", text_of<Activity, &Activity::activity_type>},
    {"executionId", text_of<Activity, &Activity::execution_id>},
    {"taskAssignee", text_of<Activity, &Activity::assignee>},
    {"processInstanceId", text_of<Activity, &Activity::process_instance_id>},
    {"processDefinitionId", text_of<Activity, &Activity::definition_id>},
    {"finished", nullptr, [](const Activity& a, const Value& flag) { return a.end_time.has_value() == as_flag(flag); },
     Takes::flag},
};

using Variable = VariableInstance;

const std::vector<Field<Variable>> variable_fields = {
    {"variableName", text_of<Variable, &Variable::name>},
    {"variableNameLike", nullptr, [](const Variable& v, const Value& like) { return is_like(v.name, like.text()); }},
    {"id", text_of<Variable, &Variable::id>},
    {"processInstanceId", text_of<Variable, &Variable::process_instance_id>},
    {"executionId", text_of<Variable, &Variable::execution_id>},
    {"taskId", text_of<Variable, &Variable::task_id>},
    {"excludeTaskVariables", nullptr,
     [](const Variable& v, const Value& flag) { return !as_flag(flag) || v.task_id.empty(); }, Takes::flag},
    {"excludeLocalVariables", nullptr,
     [](const Variable& v, const Value& flag) { return !as_flag(flag) || v.execution_id == v.process_instance_id; },
     Takes::flag},
};

void read_trees(Database& database, const Criteria& criteria, const Work& work) {
  const auto names_one = [](const auto& filter) { return filter.first == "processInstanceId"; };
  return std::ranges::any_of(criteria.filters, names_one) ? database.snapshot(work) : database.scan(work);
}

/// Visits the instances that the criteria allow. Those filters that name a place in a tree narrow the search as well.
void each_tree(Connection& connection, Catalog& catalog, const Criteria& all, Criteria others,
               const std::function<void(const Trees&)>& visit) {
  for (const auto& filter : all.filters) {
    if (has_name("processInstanceId processDefinitionId", filter.first)) others.filters.push_back(filter);
  }
  Trees trees(connection, catalog);
  const auto gather = [&](const std::vector<Match>& matches) {
    for (const Match& match : matches) {
      if (trees.is_full_before(match.root)) {
        visit(trees);
        trees.clear();
      }
      trees.add(match);
    }
    return true;
  };
  Selection(collections::instances, others, &catalog).each_match(connection, "ORDER BY t.root", gather);
  visit(trees);
}

/// In a list of variables, a condition is on each variable itself, and not on its instance.
std::vector<VariableCondition> take_conditions(Criteria& criteria) {
  auto conditions = VariableCondition::of(criteria);
  criteria.variables.clear();
  std::erase_if(criteria.filters, [](const auto& filter) { return filter.first == VariableCondition::filter_name; });
  return conditions;
}

bool meets(const std::vector<VariableCondition>& conditions, const std::string& name, const Value& value) {
  return std::ranges::all_of(conditions, [&](const VariableCondition& condition) {
    return (condition.name().empty() || condition.name() == name) && condition.accepts(value);
  });
}

Activity to_activity(Key root, const engine::Definition& definition, const Event& event, bool has_ended) {
  const auto id = [&](Key key) { return Ref{root, key}.id(); };
  Activity activity{.id = id(event.key),
                    .activity_id = event.element,
                    .activity_type = "sequenceFlow",
                    .definition_id = definition.id,
                    .process_instance_id = id(event.instance),
                    .execution_id = id(event.token),
                    .task_id = id(event.task),
                    .called_instance_id = id(event.called_instance),
                    .assignee = event.assignee,
                    .start_time = event.start,
                    .end_time = has_ended ? std::optional(event.time) : std::nullopt,
                    .delete_reason = event.detail};
  const definitions::Process& process = *definition.process;
  if (const definitions::Node* node = process.find(event.element)) {
    activity.activity_name = node->name;
    activity.activity_type = node->type;
  } else if (const auto flow = process.flows_by_id.find(event.element); flow != process.flows_by_id.end()) {
    activity.activity_name = flow->second->name;
  }
  return activity;
}

/// A migration tells what the elements of the visits before it were called, where its new definition differs.
class PastVisits {
 public:
  void add(const Event& event, Activity activity) {
    visits_.push_back({event.instance, event.key, std::move(activity)});
  }

  void relabel(const Event& migration) {
    for (Visit& visit : visits_) {
      const auto label = migration.variables.find(visit.activity.activity_id);
      if (visit.instance != migration.instance || visit.is_labelled || label == migration.variables.end()) continue;
      const std::string& text = label->second.text();
      visit.activity.activity_type = text.substr(0, text.find(' '));
      visit.activity.activity_name = text.substr(text.find(' ') + 1);
      visit.is_labelled = true;
    }
  }

  void offer_to(Sieve<Activity>& sieve) {
    for (Visit& visit : visits_) sieve.offer(std::move(visit.activity), visit.key);
  }

 private:
  struct Visit {
    Key instance;
    Key key;
    Activity activity;
    bool is_labelled = false;
  };
  std::vector<Visit> visits_;
};

void offer_past_visits(const Trees& trees, Catalog& catalog, Sieve<Activity>& sieve) {
  using enum Event::Kind;
  PastVisits past;
  trees.each_event({visit, flow, migrated}, [&](const Match& instance, const Event& event) {
    if (event.kind == migrated) return past.relabel(event);
    past.add(event, to_activity(instance.root, catalog.get(instance.definition), event, true));
  });
  past.offer_to(sieve);
}

}  // namespace

Vocabulary activity_vocabulary() { return sieve_vocabulary(activity_fields, collections::instances); }
Vocabulary variable_vocabulary() { return sieve_vocabulary(variable_fields, collections::instances); }

Page<Activity> Queries::activities(const Criteria& criteria) {
  Sieve<Activity> sieve("activities", activity_fields, criteria);
  const bool wants_only_open = std::ranges::any_of(
      criteria.filters, [](const auto& filter) { return filter.first == "finished" && !as_flag(filter.second); });
  read_trees(database_, criteria, [&](Connection& connection) {
    each_tree(connection, catalog_, criteria, sieve.others, [&](const Trees& trees) {
      if (!wants_only_open) offer_past_visits(trees, catalog_, sieve);
      trees.each_token([&](const Match& instance, const Token& token) {
        if (token.visit == 0) return;
        sieve.offer(to_activity(instance.root, *token.definition, engine::visit_of(token), false), token.visit);
      });
    });
  });
  return sieve.page();
}

Page<Variable> Queries::variables(const Criteria& criteria) {
  Sieve<Variable> sieve("variables", variable_fields, criteria);
  const auto conditions = take_conditions(sieve.others);
  for (const auto& [name, value] : criteria.filters) {
    if (name == "variableNameLike") check_pattern(value.to_string());
  }
  read_trees(database_, criteria, [&](Connection& connection) {
    each_tree(connection, catalog_, criteria, sieve.others, [&](const Trees& trees) {
      std::map<Key, Key> token_of_scope;
      const auto offer = [&](const Match& instance, Key scope, Key task, const std::string& name, Value value) {
        if (!meets(conditions, name, value)) return;
        const auto id = [&](Key key) { return Ref{instance.root, key}.id(); };
        const Key token = token_of_scope.try_emplace(scope, scope).first->second;
        sieve.offer({id(scope) + ':' + name, name, std::move(value), id(instance.id), id(token), id(task)}, scope);
      };
      const auto offer_all = [&](const Match& instance, Key scope, Key token, Key task, Variables& values) {
        token_of_scope[scope] = token;
        for (auto& [name, value] : values) offer(instance, scope, task, name, std::move(value));
      };
      trees.each_event({Event::Kind::variables}, [&](const Match& instance, Event& event) {
        offer_all(instance, event.key, event.token, event.task, event.variables);
      });
      trees.each_token([&](const Match& instance, Token& token) {
        offer_all(instance, token.scope, token.key, 0, token.variables);
      });
      trees.each_large_variable([&](const Match& instance, Key scope, const std::string& name, Value value) {
        offer(instance, scope, 0, name, std::move(value));
      });
    });
  });
  return sieve.page();
}

}  // namespace sluice::persistence
