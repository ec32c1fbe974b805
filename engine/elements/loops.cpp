#include "engine/elements/loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "engine/context.hpp"
#include "engine/data.hpp"
#include "engine/jobs.hpp"
#include "engine/variables.hpp"

namespace sluice::engine::loops {
namespace {

using definitions::Expression;
using definitions::Loop;
using definitions::Reach;

// The collection is evaluated once and kept in rows of this many items, so that a round reads only its own.
constexpr std::int64_t items_per_row = 64;
constexpr std::int64_t most_per_step = 2048;
constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

std::string items_row(std::int64_t index) { return fmt::format("items {}", index / items_per_row); }
std::string result_row(std::int64_t index) { return fmt::format("result {}", index); }

const Value* read(Step& step, const Token& body, const std::string& row) {
  return step.instance.read_row(body.loop->store, row, body.stored.key != 0);
}

void write(Step& step, const Token& body, const std::string& row, std::optional<Value> value) {
  step.instance.write_row(body.loop->store, 0, row, std::move(value));
}

void set_counter(Step& step, Token& token, const std::string& name, std::int64_t count) {
  variables::set(step.instance, token, name, static_cast<int>(count), Reach::local);
}

std::int64_t count_of(Step& step, Token& body, const Expression& expression, std::int64_t least) {
  const Value value = evaluate(step, body, expression);
  return at_element(body.node->id, [&] {
    const auto count =
        (value.type() == Type::string ? Value::parse(Type::int64, value.text()) : value).get<std::int64_t>();
    if (count < least)
      throw StepFailed(fmt::format("{} is {}, but must be at least {}", expression.source(), count, least));
    return count;
  });
}

/// Returns how many there are.
std::int64_t keep_items(Step& step, Token& body, const Loop& loop) {
  Value collection = evaluate(step, body, loop.collection);
  if (collection.type() == Type::string) {
    const Value* named = variables::find(step.instance, body, collection.text());
    if (named != nullptr) collection = *named;
  }
  Json whole = collection.to_json();
  if (whole.kind() != Json::Kind::array) {
    throw StepFailed(
        fmt::format("at '{}': the collection {} must be a JSON array, or name a variable that is one, but it is {}",
                    body.node->id, loop.collection.source(), whole.kind_name()));
  }
  Json::Array& items = whole.items();
  const auto count = std::ssize(items);
  if (loop.element_variable.empty()) return count;
  for (std::int64_t first = 0; first < count; first += items_per_row) {
    const auto from = std::make_move_iterator(items.begin() + first);
    write(step, body, items_row(first), Json(Json::Array(from, from + std::min(items_per_row, count - first))));
  }
  return body.loop->items = count;
}

void publish_counts(Step& step, Token& body) {
  const LoopState& state = *body.loop;
  if (body.node->loop->is_standard) return set_counter(step, body, "loopCounter", state.completed);
  set_counter(step, body, "nrOfInstances", state.total);
  set_counter(step, body, "nrOfCompletedInstances", state.completed);
  set_counter(step, body, "nrOfActiveInstances", std::min(state.most_at_once, state.total - state.completed));
}

/// Each iteration's result is an array with one object for each aggregation.
void publish_results(Step& step, Token& body, bool is_final) {
  const auto& aggregations = body.node->loop->aggregations;
  for (std::size_t which = 0; which < aggregations.size(); ++which) {
    if (!is_final && !aggregations[which].has_overview) continue;
    Json::Array gathered;
    for (std::int64_t index = 0; index < body.loop->started; ++index) {
      if (const Value* result = read(step, body, result_row(index)))
        gathered.push_back(result->to_json().items().at(which));
    }
    variables::set(step.instance, step.instance.get(body.parent), evaluate_text(step, body, aggregations[which].target),
                   Json(std::move(gathered)),
                   is_final && aggregations[which].is_transient ? Reach::transient : Reach::visible);
  }
}

bool is_over(Step& step, Token& body) {
  const Loop& loop = *body.node->loop;
  const LoopState& state = *body.loop;
  if (state.completed == state.total) return true;
  if (!loop.condition || (state.completed == 0 && !loop.tests_before)) return false;
  return test(step, body, loop.condition, body.node->id) != loop.is_standard;
}

void go_on(Step& step, Token& body) {
  publish_counts(step, body);
  if (is_over(step, body)) return finish(step, body, "MI_END");
  publish_results(step, body, false);
  if (!body.job) spread(step, body);
}

}  // namespace

void begin(Step& step, Token& body) {
  const Loop& loop = *body.node->loop;
  LoopState& state = body.loop.emplace(LoopState{.total = unbounded, .store = step.host.next_key()});
  if (loop.collection && (!loop.cardinality || !loop.element_variable.empty()))
    state.total = keep_items(step, body, loop);
  if (loop.cardinality) state.total = count_of(step, body, loop.cardinality, 0);
  if (!loop.is_standard && state.total > most_instances) {
    throw StepFailed(fmt::format("at '{}': {} instances are more than the {} that one activity may have", body.node->id,
                                 state.total, most_instances));
  }
  state.most_at_once = loop.most_at_once ? count_of(step, body, loop.most_at_once, 1) : unbounded;
  step.wait(body, Awaits::children);
  go_on(step, body);
}

void spread(Step& step, Token& body) {
  const Loop& loop = *body.node->loop;
  LoopState& state = *body.loop;
  step.wait(body, Awaits::children);
  Json items;
  for (std::int64_t made = 0; state.started < state.total && state.started - state.completed < state.most_at_once;
       ++made) {
    if (made == most_per_step || (made > 0 && !step.may_spawn())) {
      jobs::create(step, body, JobKind::spread, false).immediate = true;
      return step.wait(body, Awaits::children);
    }
    Token& iteration = step.spawn(body, *body.node, Role::iteration);
    const std::int64_t index = iteration.index = state.started++;
    iteration.held = std::exchange(body.held, std::nullopt);
    set_counter(step, iteration, loop.index_variable, index);
    if (index < state.items) {
      if (made == 0 || index % items_per_row == 0) items = read(step, body, items_row(index))->to_json();
      variables::set(step.instance, iteration, loop.element_variable,
                     items.items().at(static_cast<std::size_t>(index % items_per_row)), Reach::local);
    }
    step.arrive(iteration);
  }
}

void finish_iteration(Step& step, Token& iteration) {
  Token& body = step.instance.get(iteration.parent);
  Json::Array result;
  for (const definitions::Aggregation& aggregation : body.node->loop->aggregations) {
    const auto exists = [&](const std::string& name) {
      return variables::find(step.instance, iteration, name) != nullptr;
    };
    result.push_back(to_json(data::map(step, iteration, data::without_missing(aggregation.members, exists))));
  }
  if (!result.empty()) write(step, body, result_row(iteration.index), Json(std::move(result)));
  step.discard(iteration);
  ++body.loop->completed;
  go_on(step, body);
}

void finish(Step& step, Token& body, const std::string& reason) {
  step.cancel_children(body, reason, [](const Token& child) { return !child.is_standby(); });
  publish_results(step, body, true);
  step.complete(body);
}

void clear(Step& step, Token& body) {
  for (std::int64_t index = 0; index < body.loop->items; index += items_per_row)
    write(step, body, items_row(index), std::nullopt);
  if (body.node->loop->aggregations.empty()) return;
  for (std::int64_t index = 0; index < body.loop->started; ++index) write(step, body, result_row(index), std::nullopt);
}

}  // namespace sluice::engine::loops
