// Reads what stands in a process, and links its nodes.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "definitions/load.hpp"
#include "definitions/parser/parser.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::parser {
namespace {

/// Flows with no id between the same two nodes.
constexpr std::size_t max_twins = 100;
/// Each has a bit for every node.
constexpr std::size_t max_inclusive_joins = 1000;

void claim_id(const Reader& reader) {
  if (reader.id.empty()) {
    reader.error(fmt::format("<{}> needs an id", reader.xml.name));
  } else if (reader.id.size() > max_id_length) {
    reader.error(fmt::format("an id may be at most {} characters long", max_id_length));
  } else if (const auto [first, is_new] = reader.file.ids.emplace(reader.id, reader.xml.line); !is_new) {
    reader.error(fmt::format("this id is already used on line {}", first->second));
  }
}

class ScopeReader {
 public:
  ScopeReader(const Reader& reader, Node& scope)
      : reader_(reader), file_(reader.file), process_(*file_.process), scope_(scope) {}

  void read() {
    for (const xml::Element& child : reader_.xml.children) {
      if (is_flow_node(child)) add_node(child);
    }
    if (process_.nodes.size() > max_nodes) {
      for (const xml::Element& child : reader_.xml.children) child.read = true;
      return;
    }
    read_data_objects(reader_, scope_);
    for (const xml::Element* element : reader_.xml.all("sequenceFlow")) add_flow(*element);
    for (const auto& [node, element] : nodes_) {
      const Reader reader{file_, *element};
      link_default(reader, *node);
      if (node->is<BoundaryEvent>()) attach(reader, *node);
      if (node->event_as<Link>() != nullptr) jump(reader, *node);
    }
    for (const auto& [node, element] : nodes_) check_links(file_, *node);
    find_starts();
  }

 private:
  void add_node(const xml::Element& element) {
    if (process_.nodes.size() > max_nodes) return;
    Reader reader{file_, element};
    element.read = true;
    // BPMN needs an id only for what is referred to, and nothing need refer to these.
    if (reader.id.empty() && (element.name == "subProcess" || element.name.ends_with("Event"))) {
      reader.id = fmt::format("_{}_{}", process_.key, process_.nodes.size());
    }
    claim_id(reader);
    Node& node = process_.nodes.emplace_back(Node{.id = reader.id,
                                                  .name = element.attribute("name"),
                                                  .line = element.line,
                                                  .index = process_.nodes.size(),
                                                  .process = &process_,
                                                  .scope = &scope_});
    process_.nodes_by_id.emplace(node.id, &node);
    nodes_.emplace_back(&node, &element);
    read_node(reader, node);
    if (const auto* link = node.event_as<Link>(); link != nullptr && node.is<CatchEvent>()) {
      if (!links_.emplace(link->name, &node).second)
        reader.error(fmt::format("the link '{}' is caught twice", link->name));
    }
  }

  Node* end_of(const Reader& reader, std::string_view attribute) {
    const std::string& id = reader.xml.attribute(attribute);
    const Node* node = process_.find(id);
    if (node == nullptr) node = process_.find(local_part(id));
    if (node != nullptr && node->scope == &scope_) return &process_.nodes[node->index];
    if (id.empty()) {
      reader.error(fmt::format("<{}> needs a {}", reader.xml.name, attribute));
    } else if (node != nullptr) {
      reader.error(
          fmt::format("{} '{}' stands in '{}', but this <{}> stands in '{}'; it cannot cross a sub-process's edge",
                      attribute, id, node->scope->id, reader.xml.name, scope_.id));
    } else {
      reader.error(fmt::format("{} '{}' is not a flow node of '{}'", attribute, id, scope_.id));
    }
    return nullptr;
  }

  void add_flow(const xml::Element& element) {
    Reader reader{file_, element};
    if (reader.id.empty()) {
      reader.id = fmt::format("_flow_{}__{}", element.attribute("sourceRef"), element.attribute("targetRef"));
      for (std::size_t twins = 1; process_.flows_by_id.contains(reader.id); ++twins) {
        if (file_.is_limited && twins == max_twins)
          return reader.error("so many flows between the same two nodes need ids");
        reader.id += '_';
      }
    } else {
      claim_id(reader);
    }
    Node* source = end_of(reader, "sourceRef");
    Node* target = end_of(reader, "targetRef");
    Flow flow{reader.id, element.attribute("name"), element.line, source, target};
    flow.condition = reader.condition("conditionExpression");
    flow.skip = reader.extension_expression("skipExpression");
    flow.listeners = read_listeners(reader, "executionListener", {"start", "take", "end", ""});
    reader.refuse_the_rest();
    if (source == nullptr || target == nullptr) return;
    const Flow& added = process_.flows.emplace_back(std::move(flow));
    process_.flows_by_id.emplace(added.id, &added);
    source->outgoing.push_back(&added);
    target->incoming.push_back(&added);
  }

  static void link_default(const Reader& reader, Node& node) {
    const std::string& id = reader.xml.attribute("default");
    if (id.empty()) return;
    for (const Flow* flow : node.outgoing) {
      if (flow->id == id) node.default_flow = flow;
    }
    if (node.default_flow == nullptr) reader.warning(fmt::format("its default flow '{}' does not leave it", id));
  }

  void attach(const Reader& reader, Node& boundary) {
    Node* activity = end_of(reader, "attachedToRef");
    if (activity == nullptr) return;
    std::get<BoundaryEvent>(boundary.details).activity = activity;
    activity->boundaries.push_back(&boundary);
    auto* compensate = std::get_if<Compensate>(&boundary.event);
    if (compensate == nullptr) return;
    const auto [first, last] = file_.associations.equal_range(boundary.id);
    for (auto other = first; other != last; ++other) {
      if (const Node* handler = process_.find(other->second)) compensate->handler = handler;
    }
    if (compensate->handler == nullptr)
      reader.error("no <association> leads from this compensation event to an activity");
  }

  void jump(const Reader& reader, Node& node) {
    if (!node.is<ThrowEvent>()) return;
    Link& link = std::get<Link>(node.event);
    if (const auto found = links_.find(link.name); found != links_.end()) {
      link.target = found->second;
    } else {
      std::string caught;
      constexpr std::size_t longest = 300;
      for (auto other = links_.begin(); other != links_.end() && caught.size() < longest; ++other) {
        caught += fmt::format("{}{}", caught.empty() ? "; there are " : ", ", text::quote(other->first));
      }
      reader.error(fmt::format("no event in '{}' catches the link '{}'{}", scope_.id, link.name, caught));
    }
  }

  void find_starts() {
    const Node* plain = nullptr;
    for (const auto& [node, element] : nodes_) {
      if (!node->is<StartEvent>()) continue;
      if (scope_.start == nullptr) scope_.start = node;
      if (scope_.is_event_sub_process()) {
        process_.nodes[scope_.scope->index].event_starts.push_back(node);
      } else if (node->event_as<std::monostate>() == nullptr) {
        process_.starters.push_back(node);
      } else if (plain != nullptr) {
        Reader{file_, *element}.error(fmt::format("a second plain start event; '{}' is the first", plain->id));
      } else {
        scope_.start = plain = node;
      }
    }
    if (scope_.start == nullptr) reader_.error(fmt::format("<{}> has no start event", reader_.xml.name));
  }

  const Reader& reader_;
  File& file_;
  Process& process_;
  Node& scope_;
  std::vector<std::pair<Node*, const xml::Element*>> nodes_;
  std::unordered_map<std::string, const Node*> links_;
};

}  // namespace

void read_scope(const Reader& reader, Node& scope) { ScopeReader(reader, scope).read(); }

void read_process(File& file, const xml::Element& element, Process& process) {
  file.process = &process;
  const Reader reader{file, element};
  claim_id(reader);
  Node& root = process.nodes.emplace_back(
      Node{.id = process.key, .name = process.name, .type = "process", .line = element.line, .process = &process});
  root.listeners = read_listeners(reader, "executionListener", {"start", "end"});
  process.candidate_starter_users.assign_range(text::listed_names(element.extension("candidateStarterUsers")));
  process.candidate_starter_groups.assign_range(text::listed_names(element.extension("candidateStarterGroups")));
  for (const auto& [id, declaration] : file.declared) {
    const std::string& code = declaration->attribute(declaration->name == "error" ? "errorCode" : "escalationCode");
    file.repeat(declaration->attributes.size() + (code.empty() ? 0 : sizeof(std::string) + id.size() + code.size()),
                element);
    if (!code.empty()) process.fault_codes.emplace(id, code);
  }
  read_scope(reader, root);
  check_references(file, process);
  reader.refuse_the_rest();
  if (process.nodes.size() > max_nodes)
    reader.error(fmt::format("a process may have at most {} flow nodes", max_nodes));
  const auto is_inclusive_join = [](const Node& node) { return node.is<InclusiveGateway>() && node.is_join(); };
  if (file.is_limited &&
      std::cmp_greater(std::ranges::count_if(process.nodes, is_inclusive_join), max_inclusive_joins)) {
    throw xml::SyntaxError{element.line,
                           fmt::format("a process may have at most {} inclusive joins", max_inclusive_joins)};
  }
}

}  // namespace sluice::definitions::parser
