#include <ranges>
#include <sluice/vocabulary.hpp>

#include "definitions/values/text.hpp"
#include "persistence/audit.hpp"
#include "persistence/queries/collections.hpp"
#include "persistence/start_requests.hpp"

namespace sluice {
namespace persistence {
namespace {

using Takes = Vocabulary::Takes;

Takes value_for(Filter::Kind kind) {
  switch (kind) {
    case Filter::texts:
    case Filter::list:
    case Filter::keys:
    case Filter::definitions:
    case Filter::refs:
    case Filter::job_states:
      return Takes::texts;
    case Filter::number:
      return Takes::number;
    case Filter::time:
      return Takes::time;
    case Filter::flag:
    case Filter::only_if:
      return Takes::flag;
    default:
      return Takes::text;
  }
}

}  // namespace

std::vector<std::string> each_name(std::string_view names) {
  return definitions::text::split(names, ' ') | std::ranges::to<std::vector<std::string>>();
}

Vocabulary Collection::vocabulary() const {
  Vocabulary words;
  for (const Filter& filter : filters) {
    for (const std::string& name : each_name(filter.names)) {
      words.filters[name] = value_for(filter.kind);
      if (filter.kind != Filter::text) continue;
      for (const std::string_view suffix : text_suffixes) {
        words.filters.emplace(name + std::string(suffix), suffix.ends_with("In") ? Takes::texts : Takes::text);
      }
    }
  }
  if (has_variables) words.filters.emplace(VariableCondition::filter_name, Takes::text);
  for (const Sort& sort : sorts) words.sorts.emplace_back(sort.name);
  return words;
}

}  // namespace persistence

Vocabulary vocabulary_of(Listed records) {
  namespace collections = persistence::collections;
  switch (records) {
    case Listed::deployments:
      return collections::deployments.vocabulary();
    case Listed::definitions:
      return collections::definitions.vocabulary();
    case Listed::instances:
      return collections::instances.vocabulary();
    case Listed::executions:
      return collections::executions.vocabulary();
    case Listed::subscriptions:
      return collections::subscriptions.vocabulary();
    case Listed::tasks:
      return collections::tasks.vocabulary();
    case Listed::jobs:
      return collections::jobs.vocabulary();
    case Listed::stray_triggers:
      return collections::stray_triggers.vocabulary();
    case Listed::messages: {
      Vocabulary words = collections::messages.vocabulary();
      words.filters.emplace("expired", Vocabulary::Takes::flag);
      return words;
    }
    case Listed::start_requests:
      return persistence::start_request_collection.vocabulary();
    case Listed::audit:
      return persistence::audit::vocabulary();
    case Listed::activities:
      return persistence::activity_vocabulary();
    case Listed::variables:
      return persistence::variable_vocabulary();
  }
  return {};
}

}  // namespace sluice
