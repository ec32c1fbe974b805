// Adds what pugixml leaves out: namespaces, line numbers, and the rules of well-formedness that it lets pass.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <sluice/value.hpp>
#include <unordered_map>
#include <unordered_set>

#include "definitions/values/text.hpp"
#include "definitions/xml/element.hpp"

namespace sluice::definitions::xml {
namespace {

constexpr std::size_t max_attributes = 1000;

Space space_of(std::string_view uri) {
  static const std::unordered_map<std::string_view, Space> known = {
      {"", Space::none},
      {"http://www.omg.org/spec/BPMN/20100524/MODEL", Space::bpmn},
      {"http://www.omg.org/spec/BPMN/20100524/DI", Space::diagram},
      {"http://flowable.org/bpmn", Space::flowable},
      {"http://activiti.org/bpmn", Space::activiti},
      {"http://camunda.org/schema/1.0/bpmn", Space::camunda},
  };
  const auto found = known.find(uri);
  return found != known.end() ? found->second : Space::other;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const auto begin = text.find_first_not_of(blank);
  if (begin == std::string_view::npos) return {};
  return std::string(text.substr(begin, text.find_last_not_of(blank) + 1 - begin));
}

/// pugixml would keep an unknown entity as text, end a value at &#0;, and encode a number that is no character.
bool starts_with_reference(std::string_view text, Age age) {
  static const RE2 reference("&(?:amp|lt|gt|quot|apos|#0*([0-9]{1,7})|#x0*([0-9a-fA-F]{1,6}));");
  re2::StringPiece rest(text.data(), text.size());
  std::string decimal;
  std::string hex;
  if (!RE2::Consume(&rest, reference, &decimal, &hex)) return false;
  if (decimal.empty() && hex.empty()) return true;
  const int code = hex.empty() ? std::stoi(decimal) : std::stoi(hex, nullptr, 16);
  return code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF || age == Age::deployed);
}

class Reader {
 public:
  Reader(std::string text, Age age) : text_(std::move(text)), age_(age) {
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) line_ends_.push_back(at);
    }
    prefixes_[""].push_back(Space::none);
    prefixes_["xml"].push_back(Space::other);
  }

  Element read() {
    if (const auto at = text_.find('\0'); at != std::string::npos) fail(at, "a NUL character is not allowed in XML");
    constexpr unsigned options =
        pugi::parse_default | pugi::parse_doctype | pugi::parse_fragment | pugi::parse_ws_pcdata;
    const auto result = document_.load_buffer(text_.data(), text_.size(), options, pugi::encoding_utf8);
    if (!result) {
      fail(static_cast<std::size_t>(result.offset), fmt::format("not well-formed XML: {}", result.description()));
    }
    const pugi::xml_node root = only_root();
    check_references();
    return convert(root, 1);
  }

 private:
  static std::size_t offset(pugi::xml_node node) { return static_cast<std::size_t>(node.offset_debug()); }

  int line_at(std::size_t at) const {
    return 1 + static_cast<int>(std::ranges::lower_bound(line_ends_, at) - line_ends_.begin());
  }

  [[noreturn]] void fail(std::size_t at, std::string message) const {
    throw SyntaxError{line_at(at), std::move(message)};
  }

  pugi::xml_node only_root() const {
    pugi::xml_node root;
    for (const pugi::xml_node node : document_.children()) {
      if (node.type() == pugi::node_doctype) fail(offset(node), "a DOCTYPE is not allowed in a model; remove it");
      if (node.type() != pugi::node_element) {
        if (!trimmed(node.value()).empty()) fail(offset(node), "not well-formed XML: text outside the root element");
      } else if (!root.empty()) {
        fail(offset(node), "not well-formed XML: a second root element");
      } else {
        root = node;
      }
    }
    if (root.empty()) fail(0, "the file holds no XML element");
    return root;
  }

  void check_references() const {
    constexpr std::array<std::array<std::string_view, 2>, 3> verbatim{
        {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}}};
    const std::string_view text = text_;
    for (auto at = text.find_first_of("<&"); at < text.size(); at = text.find_first_of("<&", at + 1)) {
      if (text[at] == '&' && !starts_with_reference(text.substr(at), age_)) {
        fail(at, "not well-formed XML: this & starts no valid reference; write it as &amp;");
      }
      for (const auto& [open, close] : verbatim) {
        if (text.substr(at).starts_with(open)) at = std::min(text.find(close, at), text.size());
      }
    }
  }

  std::pair<Space, std::string> resolve(pugi::xml_node node, std::string_view name, bool is_attribute) {
    const auto colon = name.find(':');
    if (colon == std::string_view::npos) return {is_attribute ? Space::none : prefixes_[""].back(), std::string(name)};
    const auto& bound = prefixes_[name.substr(0, colon)];
    if (bound.empty()) {
      fail(offset(node), fmt::format("the prefix of {} is not declared; add xmlns:{}=\"...\" to the root element",
                                     text::quote(name), printable(name.substr(0, colon), 100)));
    }
    return {bound.back(), std::string(name.substr(colon + 1))};
  }

  static bool declares_prefix(std::string_view name) { return name == "xmlns" || name.starts_with("xmlns:"); }

  std::vector<std::string_view> bind_prefixes(pugi::xml_node node) {
    std::vector<std::string_view> declared;
    std::unordered_set<std::string_view> seen;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if (!seen.insert(name).second)
        fail(offset(node), fmt::format("the attribute {} appears twice", text::quote(name)));
      if (seen.size() > max_attributes && age_ == Age::fresh)
        fail(offset(node), fmt::format("an element may have at most {} attributes", max_attributes));
      if (!declares_prefix(name)) continue;
      declared.push_back(name.substr(std::min<std::size_t>(name.size(), 6)));
      prefixes_[declared.back()].push_back(space_of(attribute.value()));
    }
    return declared;
  }

  Element convert(pugi::xml_node node, int depth) {
    if (depth > max_depth) fail(offset(node), fmt::format("elements are nested more than {} deep", max_depth));
    const auto declared = bind_prefixes(node);
    auto [space, name] = resolve(node, node.name(), false);
    Element element{.space = space, .name = std::move(name), .line = line_at(offset(node))};
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (declares_prefix(attribute.name())) continue;
      auto [its_space, its_name] = resolve(node, attribute.name(), true);
      element.attributes.push_back({its_space, std::move(its_name), trimmed(attribute.value())});
    }
    if (space != Space::diagram) {
      for (const pugi::xml_node child : node.children()) {
        if (child.type() == pugi::node_element) {
          element.children.push_back(convert(child, depth + 1));
        } else {
          element.text += child.value();
        }
      }
      element.text = trimmed(element.text);
    }
    for (const std::string_view prefix : declared) prefixes_[prefix].pop_back();
    return element;
  }

  std::string text_;
  Age age_;
  std::vector<std::size_t> line_ends_;
  pugi::xml_document document_;
  std::unordered_map<std::string_view, std::vector<Space>> prefixes_;
};

}  // namespace

Element parse(std::string_view bytes, Age age) {
  if (bytes.size() > max_file_size) {
    throw SyntaxError{1, fmt::format("a model may be at most {} MiB", max_file_size >> 20U)};
  }
  return Reader(to_utf8(bytes), age).read();
}

}  // namespace sluice::definitions::xml
