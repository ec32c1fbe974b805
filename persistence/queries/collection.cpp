#include "persistence/queries/collection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "definitions/values/text.hpp"
#include "persistence/queries/like.hpp"
#include "persistence/queries/lists.hpp"

namespace sluice::persistence {
namespace {

std::vector<std::string> as_list(const Value& value) {
  if (value.type() != Type::json) {
    const std::string text = value.to_string();
    return definitions::text::split(text, ',') | std::ranges::to<std::vector<std::string>>();
  }
  std::vector<std::string> items;
  const Json list = value.to_json();
  for (const Json& item : list.items()) items.push_back(item.text());
  return items;
}

std::string as_json(const std::vector<std::string>& items) {
  for (const std::string& item : items) {
    if (item.contains('\0')) throw InvalidArgument("text in a list must not hold NUL");
  }
  return Json(Json::Array(items.begin(), items.end())).dump();
}

std::string as_json_pairs(const std::vector<std::string>& ids) {
  std::vector<engine::Ref> refs;
  for (const std::string& id : ids) {
    if (const auto ref = engine::Ref::parse(id)) refs.push_back(*ref);
  }
  return lists::of(refs);
}

constexpr std::string_view whole_definition_id = "key || ':' || version || ':' || id";

std::string as_json_keys(const std::vector<std::string>& ids, std::optional<engine::Key> (*parse)(std::string_view)) {
  std::vector<engine::Key> keys;
  for (const std::string& id : ids) {
    if (const auto key = parse(id)) keys.push_back(*key);
  }
  return lists::of(keys);
}

std::vector<int> as_job_states(const Value& value) {
  std::vector<int> states;
  for (const std::string& name : as_list(value)) {
    int state = 0;
    while (to_string(static_cast<JobState>(state)) != name) {
      if (static_cast<JobState>(state++) == JobState::suspended) {
        throw InvalidArgument(
            fmt::format("'{}' is not ready, scheduled, running, dead or suspended", printable(name, 60)));
      }
    }
    states.push_back(state);
  }
  if (states.empty()) throw InvalidArgument("give at least one state");
  return states;
}

/// True if a filter names some records or instances outright.
bool selects_few(const Criteria& criteria) {
  return std::ranges::any_of(criteria.filters, [](const auto& given) {
    return has_name(
        "id ids executionId executionIds processInstanceId processInstanceIds businessKey "
        "processBusinessKey processInstanceBusinessKey",
        given.first);
  });
}

}  // namespace

bool as_flag(const Value& value) { return Value::parse(Type::boolean, value.to_string()).get<bool>(); }

bool has_name(std::string_view names, std::string_view name) {
  for (std::size_t at = 0; at < names.size();) {
    const std::size_t end = std::min(names.find(' ', at), names.size());
    if (names.substr(at, end - at) == name) return true;
    at = end + 1;
  }
  return false;
}

bool has_flag(const Criteria& criteria, std::string_view name) {
  return std::ranges::any_of(criteria.filters,
                             [&](auto& given) { return given.first == name && as_flag(given.second); });
}

void check_criteria(const Criteria& criteria) {
  constexpr std::size_t most_filters = 100;
  if (criteria.start < 0 || criteria.size.value_or(0) < 0) throw InvalidArgument("start and size must not be negative");
  if (criteria.filters.size() + criteria.variables.size() > most_filters) {
    throw InvalidArgument(fmt::format("a query may have at most {} filters", most_filters));
  }
}

Selection::Selection(const Collection& collection, const Criteria& criteria, Catalog* catalog)
    : collection_(collection),
      criteria_(criteria),
      catalog_(catalog),
      sort_(collection.sorts.data()),
      where_(collection.condition) {
  check_criteria(criteria);
  inspection_.conditions = VariableCondition::of(criteria);
  if (inspects() && !collection.has_variables) {
    throw InvalidArgument(fmt::format("{} cannot be filtered by variables", collection.noun));
  }
  for (const auto& [name, value] : criteria.filters) {
    if (name != VariableCondition::filter_name) add(name, value);
  }
  if (criteria.sort.empty()) return;
  const auto found = std::ranges::find(collection.sorts, criteria.sort, &Sort::name);
  if (found == collection.sorts.end()) {
    std::vector<std::string_view> names;
    names.reserve(collection.sorts.size());
    for (const Sort& sort : collection.sorts) names.push_back(sort.name);
    throw InvalidArgument(fmt::format("{} cannot be sorted by '{}'; use one of: {}", collection.noun,
                                      printable(criteria.sort, 60), fmt::join(names, " ")));
  }
  sort_ = &*found;
}

bool Selection::applies(const Filter& filter) const { return filter.when.empty() || has_flag(criteria_, filter.when); }

void Selection::add(const std::string& name, const Value& value) {
  const auto use = [&](const Filter& filter, std::string_view suffix) {
    try {
      const auto within = !filter.within_few.empty() && selects_few(criteria_) ? filter.within_few : filter.within;
      where_ += " AND " + fmt::format(fmt::runtime(within), '(' + condition(filter, suffix, value) + ')');
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(fmt::format("filter {}: {}", name, error.what()));
    }
  };
  for (const Filter& filter : collection_.filters) {
    if (has_name(filter.names, name) && applies(filter)) return use(filter, "");
  }
  std::vector<std::string_view> known;
  for (const Filter& filter : collection_.filters) {
    if (filter.when.empty()) known.push_back(filter.names);
    for (const std::string_view suffix : text_suffixes) {
      if (filter.kind != Filter::text || !name.ends_with(suffix)) continue;
      if (has_name(filter.names, std::string_view(name).substr(0, name.size() - suffix.size())))
        return use(filter, suffix);
    }
  }
  if (collection_.has_variables) known.push_back(VariableCondition::filter_name);
  throw InvalidArgument(fmt::format("{} cannot be filtered by '{}'; use one of: {}", collection_.noun,
                                    printable(name, 60), fmt::join(known, " ")));
}

std::string Selection::compare_text(std::string_view column, std::string_view suffix, const Value& value) {
  if (suffix.ends_with("In")) {
    return fmt::format("{} {} {}", column, suffix == "In" ? "IN" : "NOT IN",
                       lists::texts_in(bind(as_json(as_list(value)))));
  }
  const std::string text = bind(value.to_string());
  if (suffix.empty()) return fmt::format("{} = {}", column, text);
  if (suffix == "NotEquals") return fmt::format("{0} <> {1} OR {0} IS NULL", column, text);
  check_pattern(texts_.back());
  // Databases differ in their default escape. SQLite's connections are set to respect case, as the standard does.
  if (suffix == "Like") return fmt::format(R"({} LIKE {} ESCAPE '\')", column, text);
  return fmt::format(R"(lower({}) LIKE lower({}) ESCAPE '\')", column, text);
}

std::string Selection::condition(const Filter& filter, std::string_view suffix, const Value& value) {
  const auto with = [&](auto... placeholders) { return fmt::format(fmt::runtime(filter.sql), placeholders...); };
  switch (filter.kind) {
    case Filter::text:
      return compare_text(filter.sql, suffix, value);
    case Filter::texts:
      return compare_text(filter.sql, "In", value);
    case Filter::plain:
      return with(bind(value.to_string()));
    case Filter::number:
      return with(bind(Value::parse(Type::int64, value.to_string()).bits()));
    case Filter::time:
      return with(bind(parse_time(value.to_string()).time_since_epoch().count()));
    case Filter::list:
      return with(lists::texts_in(bind(as_json(as_list(value)))));
    case Filter::key:
      return with(bind(engine::parse_key(value.to_string()).value_or(-1)));
    case Filter::keys:
      return with(lists::integers_in(bind(as_json_keys(as_list(value), engine::parse_key))));
    // The number at the end of a definition's id finds it, and the rest must then be its own too.
    case Filter::definitions: {
      const std::string keys = bind(as_json_keys(as_list(value), engine::parse_definition_id));
      return with(fmt::format("(SELECT id FROM definition WHERE id IN {} AND {} IN {})", lists::integers_in(keys),
                              whole_definition_id, lists::texts_in(bind(as_json(as_list(value))))));
    }
    case Filter::definition: {
      const std::string key = bind(engine::parse_definition_id(value.to_string()).value_or(-1));
      return fmt::format("{} AND EXISTS (SELECT 1 FROM definition WHERE id = {} AND {} = {})", with(key), key,
                         whole_definition_id, bind(value.to_string()));
    }
    case Filter::ref: {
      const auto ref = engine::Ref::parse(value.to_string()).value_or(engine::Ref{-1, -1});
      const std::string root = bind(ref.root);
      return with(root, bind(ref.key));
    }
    case Filter::refs:
      return fmt::format("({}) IN {}", filter.sql, lists::pairs_in(bind(as_json_pairs(as_list(value)))));
    case Filter::flag:
      return fmt::format("{}({})", as_flag(value) ? "" : "NOT ", filter.sql);
    case Filter::only_if:
      return std::string(as_flag(value) ? filter.sql : "TRUE");
    case Filter::job_states:
      // The sum keeps the planner from an index on the state, which may have millions.
      return fmt::format("{}{} IN ({})", filter.sql, selects_few(criteria_) ? " + 0" : "",
                         fmt::join(as_job_states(value), ", "));
    case Filter::participant:
      inspection_.participants.push_back(value.to_string());
      return "TRUE";
  }
  return {};
}

std::string Selection::bind(std::int64_t number) {
  params_.emplace_back(number);
  return '?' + std::to_string(params_.size());
}

std::string Selection::bind(std::string text) {
  params_.emplace_back(texts_.emplace_back(std::move(text)));
  return '?' + std::to_string(params_.size());
}

}  // namespace sluice::persistence
