// The methods of Jackson's JsonNode, and those of Java's List and Map, for which arrays and objects stand in.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sluice/error.hpp>

#include "definitions/expression/methods.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

const Json& json_in(const Call& call) { return call.node().get(); }

/// An object takes any key as a name, and an array as an index.
JsonNode child(const JsonNode& node, const Value& key) {
  if (node.get().kind() == Json::Kind::array) {
    const std::int64_t index = is_number(key.type()) ? to_long(key) : read_integer(key.text()).value_or(-1);
    if (index >= 0) return node.child(static_cast<std::size_t>(index));
  }
  return node.child(key.to_string());
}

JsonNode child(const Call& call) { return child(call.node(), call.value(0)); }

int size(const Json& json) {
  if (json.kind() == Json::Kind::array) return static_cast<int>(json.items().size());
  return json.kind() == Json::Kind::object ? static_cast<int>(json.members().size()) : 0;
}

Operand get(Call& call) {
  JsonNode found = child(call);
  return found.find() != nullptr ? Operand(std::move(found)) : Operand();
}

Operand has(Call& call) { return child(call).find() != nullptr; }

Operand at_pointer(Call& call) {
  const std::string pointer = call.text(0);
  const auto parts = text::split(pointer, '/');
  if (!parts.front().empty()) throw InvalidArgument(text::quote(pointer) + " is not a JSON pointer: start it with /");
  JsonNode node = call.node();
  for (std::string_view part : std::span(parts).subspan(1)) {
    std::string name;
    for (; !part.empty(); part.remove_prefix(1)) {
      name += part.starts_with("~1") ? '/' : part.front();
      if (part.starts_with("~0") || part.starts_with("~1")) part.remove_prefix(1);
    }
    node = child(node, name);
  }
  return node;
}

Operand names(Call& call) {
  Json::Array found;
  for (const auto& member : json_in(call).members()) found.emplace_back(member.first);
  return to_list(std::move(found));
}

template <Json::Kind Wanted>
Operand is_of_kind(Call& call) {
  return call.node().find() != nullptr && json_in(call).kind() == Wanted;
}

template <Type... Wanted>
Operand is_number_of(Call& call) {
  return json_in(call).kind() == Json::Kind::number && ((Value(json_in(call)).type() == Wanted) || ...);
}

Operand as_text(Call& call) {
  if (json_in(call).is_null()) {
    if (call.has(0)) return call.arguments.front();
    return Value(call.node().find() != nullptr ? "null" : "");
  }
  return call.node().is_container() ? "" : json_in(call).text();
}

/// As in Jackson, what cannot be read as a number gives the argument, or zero.
Value as_number(const Call& call) {
  const Json& json = json_in(call);
  if (json.kind() == Json::Kind::boolean) return json.boolean() ? 1 : 0;
  if (json.kind() == Json::Kind::number) return json;
  if (json.kind() == Json::Kind::string && Numeral::read(text::trim(json.text())))
    return to_number(text::trim(json.text()));
  return call.has(0) ? to_number(call.value(0)) : 0;
}

Operand as_int(Call& call) { return Value::parse(Type::int32, std::to_string(to_long(as_number(call)))); }

Operand as_boolean(Call& call) {
  const Json& json = json_in(call);
  if (json.kind() == Json::Kind::boolean) return json.boolean();
  if (json.kind() == Json::Kind::number) return !same(json, 0);
  const std::string_view word = json.kind() == Json::Kind::string ? text::trim(json.text()) : "";
  if (word == "true" || word == "false") return word == "true";
  return call.has(0) && to_boolean(call.value(0));
}

Operand decimal_value(Call& call) {
  return Value::decimal(json_in(call).kind() == Json::Kind::number ? json_in(call).text() : "0");
}
Operand text_value(Call& call) { return json_in(call).kind() == Json::Kind::string ? call.subject() : Value(); }

/// Applies `change` to the receiver, saves its document and yields the receiver.
template <class Change>
Operand edit(Call& call, Change change) {
  Json* json = call.node().find();
  if (json == nullptr) throw InvalidArgument("a JSON member that is missing cannot be changed");
  change(*json);
  call.evaluation.save(*call.node().document);
  return call.receiver;
}

/// A number keeps its digits if it comes from a document.
Json argument(const Call& call, std::size_t at) {
  const auto* node = std::get_if<JsonNode>(&call.arguments[at]);
  return node != nullptr ? node->get() : call.value(at).to_json();
}

/// The item that the first argument numbers, which must lie before `end`.
Json::Array::iterator place(const Call& call, Json& array, std::int64_t end) {
  const std::int64_t index = call.integer(0);
  if (index >= 0 && index < end) return array.items().begin() + index;
  throw InvalidArgument(fmt::format("the index {} is outside an array of {} items", index, size(array)));
}

Operand put_value(Call& call, Json value) {
  return edit(call, [&](Json& json) {
    if (json.kind() == Json::Kind::array) {
      *place(call, json, size(json)) = std::move(value);
    } else {
      json.set(call.text(0), std::move(value));
    }
  });
}

Operand put(Call& call) { return put_value(call, argument(call, 1)); }

template <class Container>
Operand put_new(Call& call) {
  put_value(call, Container());
  return child(call);
}

template <class Container>
Operand with(Call& call) {
  return child(call).get().is_null() ? put_new<Container>(call) : child(call);
}

Operand append(Call& call, Json value) {
  return edit(call, [&](Json& json) { json.items().push_back(std::move(value)); });
}

template <class Container>
Operand append_new(Call& call) {
  append(call, Container());
  return child(call.node(), size(json_in(call)) - 1);
}

Operand insert(Call& call) {
  return edit(call, [&](Json& json) { json.items().insert(place(call, json, size(json) + 1), argument(call, 1)); });
}

Operand add_all(Call& call) {
  Json more = argument(call, 0);
  return edit(call, [&](Json& json) { std::ranges::move(more.items(), std::back_inserter(json.items())); });
}

Operand put_all(Call& call) {
  const Json more = argument(call, 0);
  return edit(call, [&](Json& json) {
    std::map<std::string, std::size_t> places;
    for (const auto& member : json.members()) places.emplace(member.first, places.size());
    for (const auto& member : more.members()) {
      const auto [known, is_new] = places.emplace(member.first, places.size());
      if (is_new) {
        json.members().push_back(member);
      } else {
        json.members()[known->second].second = member.second;
      }
    }
  });
}

/// By name or index, yielding what was removed; or from an array by value, yielding whether it was there.
Operand remove(Call& call) {
  const Value key = call.value(0);
  if (json_in(call).kind() == Json::Kind::array && !is_number(key.type())) {
    const int index = index_of(json_in(call).items(), key);
    if (index >= 0) edit(call, [&](Json& json) { json.items().erase(json.items().begin() + index); });
    return index >= 0;
  }
  const Json* found = child(call).find();
  if (found == nullptr) return {};
  Operand removed = to_operand(Value(*found));
  edit(call, [&](Json& json) {
    if (json.kind() == Json::Kind::array) {
      json.items().erase(place(call, json, size(json)));
    } else {
      json.members().erase(std::ranges::find(json.members(), key.to_string(), &Json::Member::first));
    }
  });
  return removed;
}

Operand clear(Call& call) {
  return edit(call,
              [](Json& json) { json.kind() == Json::Kind::array ? json.items().clear() : json.members().clear(); });
}

Operand contains_all(Call& call) {
  return std::ranges::all_of(argument(call, 0).items(),
                             [&](const Json& item) { return index_of(json_in(call).items(), item) >= 0; });
}

constexpr auto of_json = std::to_array<Method>({
    {"get", {1}, get},
    {"path", {1}, [](Call& call) -> Operand { return child(call); }},
    {"at", {1}, at_pointer},
    {"has", {1}, has},
    {"containsKey", {1}, has},
    {"hasNonNull", {1}, [](Call& call) -> Operand { return !child(call).get().is_null(); }},
    {"size", {0}, [](Call& call) -> Operand { return size(json_in(call)); }},
    {"isEmpty", {0}, [](Call& call) -> Operand { return size(json_in(call)) == 0; }},
    {"contains", {1}, [](Call& call) -> Operand { return index_of(json_in(call).items(), call.value(0)) >= 0; }},
    {"containsAll", {1}, contains_all},
    {"indexOf", {1}, [](Call& call) -> Operand { return index_of(json_in(call).items(), call.value(0)); }},
    {"fieldNames", {0}, names},
    {"keySet", {0}, names},
    {"deepCopy", {0}, [](Call& call) { return to_operand(call.subject()); }},
    {"toPrettyString", {0}, [](Call& call) -> Operand { return json_in(call).dump(true); }},

    {"asText", {0, 1}, as_text},
    {"asInt", {0, 1}, as_int},
    {"asLong", {0, 1}, [](Call& call) -> Operand { return to_long(as_number(call)); }},
    {"asDouble", {0, 1}, [](Call& call) -> Operand { return as_number(call).get<double>(); }},
    {"asBoolean", {0, 1}, as_boolean},
    {"textValue", {0}, text_value},
    {"decimalValue", {0}, decimal_value},

    {"isNull", {0}, is_of_kind<Json::Kind::null>},
    {"isBoolean", {0}, is_of_kind<Json::Kind::boolean>},
    {"isNumber", {0}, is_of_kind<Json::Kind::number>},
    {"isTextual", {0}, is_of_kind<Json::Kind::string>},
    {"isArray", {0}, is_of_kind<Json::Kind::array>},
    {"isObject", {0}, is_of_kind<Json::Kind::object>},
    {"isInt", {0}, is_number_of<Type::int32>},
    {"isLong", {0}, is_number_of<Type::int64>},
    {"isDouble", {0}, is_number_of<Type::float64, Type::decimal>},
    {"isIntegralNumber", {0}, is_number_of<Type::int32, Type::int64, Type::big_integer>},
    {"isContainerNode", {0}, [](Call& call) -> Operand { return call.node().is_container(); }},
    {"isMissingNode", {0}, [](Call& call) -> Operand { return call.node().find() == nullptr; }},

    {"put", {2}, put},
    {"set", {2}, put},
    {"putNull", {1}, [](Call& call) { return put_value(call, {}); }},
    {"putObject", {1}, put_new<Json::Object>},
    {"putArray", {1}, put_new<Json::Array>},
    {"putAll", {1}, put_all},
    {"setAll", {1}, put_all},
    {"with", {1}, with<Json::Object>},
    {"withArray", {1}, with<Json::Array>},
    {"add", {1, 2}, [](Call& call) { return call.has(1) ? insert(call) : append(call, argument(call, 0)); }},
    {"addNull", {0}, [](Call& call) { return append(call, {}); }},
    {"addObject", {0}, append_new<Json::Object>},
    {"addArray", {0}, append_new<Json::Array>},
    {"addAll", {1}, add_all},
    {"insert", {2}, insert},
    {"remove", {1}, remove},
    {"removeAll", {0}, clear},
    {"clear", {0}, clear},
});

}  // namespace

Methods json_methods() { return of_json; }

Operand read_json_member(const JsonNode& node, const Value& key) {
  const bool from_end = node.get().kind() == Json::Kind::array && is_number(key.type()) && to_long(key) < 0;
  JsonNode found = child(node, from_end ? Value(to_long(key) + size(node.get())) : key);
  if (found.is_container()) return found;
  return Value(found.get());
}

}  // namespace sluice::definitions::juel
