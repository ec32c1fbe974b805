#include "definitions/xml/element.hpp"

#include <algorithm>

namespace sluice::definitions::xml {
namespace {

const std::string nothing;

template <class Test>
std::vector<const Element*> select(const Element& parent, Test test) {
  std::vector<const Element*> found;
  for (const Element& element : parent.children) {
    if (!test(element)) continue;
    element.read = true;
    found.push_back(&element);
  }
  return found;
}

const Element* first(const std::vector<const Element*>& elements) { return elements.empty() ? nullptr : elements[0]; }

const Attribute* find_plain(const Element& element, std::string_view name) {
  const auto found = std::ranges::find_if(
      element.attributes, [&](const Attribute& each) { return each.space == Space::none && each.name == name; });
  return found == element.attributes.end() ? nullptr : &*found;
}

}  // namespace

const std::string& Element::attribute(std::string_view local_name) const {
  const Attribute* found = find_plain(*this, local_name);
  return found != nullptr ? found->value : nothing;
}

bool Element::has_attribute(std::string_view local_name) const { return find_plain(*this, local_name) != nullptr; }

const std::string& Element::extension(std::string_view local_name) const {
  const Attribute* best = nullptr;
  for (const Attribute& each : attributes) {
    if (!each.is_extension() || each.name != local_name) continue;
    each.read = true;
    if (best == nullptr || each.space < best->space) best = &each;
  }
  return best != nullptr ? best->value : nothing;
}

bool Element::has_extension_attribute(std::string_view local_name) const { return &extension(local_name) != &nothing; }

const Element* Element::child(std::string_view local_name) const { return first(all(local_name)); }

std::vector<const Element*> Element::all(std::string_view local_name) const {
  return select(*this, [&](const Element& each) { return each.space == Space::bpmn && each.name == local_name; });
}

const std::string& Element::child_text(std::string_view local_name) const {
  const Element* found = child(local_name);
  return found != nullptr ? found->text : nothing;
}

const Element* Element::any_child(std::string_view local_name) const { return first(any_children(local_name)); }

std::vector<const Element*> Element::any_children(std::string_view local_name) const {
  return select(*this, [&](const Element& each) { return each.name == local_name; });
}

std::vector<const Element*> Element::extensions(std::string_view local_name) const {
  std::vector<const Element*> found;
  for (const Element* holder : all("extensionElements")) found.append_range(holder->any_children(local_name));
  return found;
}

}  // namespace sluice::definitions::xml
