#include "definitions/expression/operand.hpp"

namespace sluice::definitions::juel {

Json& Document::root() {
  if (!parsed) parsed = value.to_json();
  return *parsed;
}

Json* JsonNode::find() const {
  Json* json = &document->root();
  for (const Key& key : path) {
    if (const auto* name = std::get_if<std::string>(&key)) {
      json = const_cast<Json*>(json->find(*name));
    } else {
      const std::size_t index = std::get<std::size_t>(key);
      json = json->kind() == Json::Kind::array && index < json->items().size() ? &json->items()[index] : nullptr;
    }
    if (json == nullptr) break;
  }
  return json;
}

const Json& JsonNode::get() const {
  static const Json null;
  const Json* json = find();
  return json != nullptr ? *json : null;
}

JsonNode JsonNode::child(Key key) const {
  JsonNode node = *this;
  // Nothing lies deeper than this, so a longer path would lead nowhere either.
  if (path.size() <= Json::max_depth) node.path.push_back(std::move(key));
  return node;
}

bool JsonNode::is_container() const {
  if (path.empty()) return true;
  const Json::Kind kind = get().kind();
  return kind == Json::Kind::array || kind == Json::Kind::object;
}

Operand to_operand(Value value) {
  if (value.type() != Type::json) return value;
  return JsonNode{std::make_shared<Document>(Document{.value = std::move(value)})};
}

Operand to_operand(std::unique_ptr<Context> context) {
  if (!context) return {};
  return Scope(std::move(context));
}

Operand to_list(Json::Array items) {
  return JsonNode{std::make_shared<Document>(Document{.value = Json(std::move(items)), .is_list = true})};
}

}  // namespace sluice::definitions::juel
