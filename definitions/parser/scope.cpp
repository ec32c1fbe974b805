// Reads what stands in a process, and links its nodes.
#include <fmt/core.h>

#include <unordered_set>

#include "definitions/load.hpp"
#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

constexpr std::size_t max_id_length = 255;

/// Flow elements of BPMN that `read_node` may not know. They get a node all the same, so that their flows link.
const std::unordered_set<std::string_view> other_flow_nodes = {
    "adHocSubProcess", "boundaryEvent",     "businessRuleTask", "callActivity",
    "complexGateway",  "eventBasedGateway", "inclusiveGateway", "intermediateCatchEvent",
    "scriptTask",      "sendTask",          "subProcess",       "transaction"};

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
      if (child.space == xml::Space::bpmn) add_node(child);
      if (process_.nodes.size() > max_nodes) {
        reader_.error(fmt::format("a process may have at most {} flow nodes", max_nodes));
        return;
      }
    }
    for (const xml::Element* element : reader_.xml.all("sequenceFlow")) add_flow(*element);
    for (const auto& [node, element] : nodes_) {
      link_default({file_, *element}, *node);
      check_flows(file_, *node);
    }
    find_start();
    reader_.refuse_the_rest();
  }

 private:
  void add_node(const xml::Element& element) {
    const Reader reader{file_, element};
    Node& node = process_.nodes.emplace_back(Node{.id = reader.id,
                                                  .name = element.attribute("name"),
                                                  .line = element.line,
                                                  .index = process_.nodes.size(),
                                                  .process = &process_,
                                                  .scope = &scope_,
                                                  .details = PassThrough{}});
    if (!read_node(reader, node)) {
      if (!other_flow_nodes.contains(element.name)) {
        process_.nodes.pop_back();
        return;
      }
      reader.error(fmt::format("<{}> is not supported", element.name));
    }
    element.read = true;
    claim_id(reader);
    process_.nodes_by_id.emplace(node.id, &node);
    nodes_.emplace_back(&node, &element);
  }

  Node* end_of(const Reader& reader, std::string_view attribute) {
    const std::string& id = reader.xml.attribute(attribute);
    const Node* node = process_.find(id);
    if (node != nullptr && node->scope == &scope_) return &process_.nodes[node->index];
    reader.error(id.empty() ? fmt::format("a sequence flow needs a {}", attribute)
                            : fmt::format("{} '{}' is not a flow node of '{}'", attribute, id, scope_.id));
    return nullptr;
  }

  void add_flow(const xml::Element& element) {
    Reader reader{file_, element};
    if (reader.id.empty()) {
      reader.id = fmt::format("_flow_{}__{}", element.attribute("sourceRef"), element.attribute("targetRef"));
      while (process_.flows_by_id.contains(reader.id)) reader.id += '_';
    } else {
      claim_id(reader);
    }
    Node* source = end_of(reader, "sourceRef");
    Node* target = end_of(reader, "targetRef");
    Flow flow{reader.id, element.attribute("name"), element.line, source, target};
    if (const xml::Element* condition = element.child("conditionExpression")) {
      flow.condition = reader.inside(*condition).condition();
    }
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
    if (node.default_flow == nullptr) reader.error(fmt::format("its default flow '{}' does not leave it", id));
  }

  void find_start() {
    for (const auto& [node, element] : nodes_) {
      if (!node->is<StartEvent>()) continue;
      if (scope_.start != nullptr) {
        Reader{file_, *element}.error(fmt::format("a second plain start event; '{}' is the first", scope_.start->id));
      }
      scope_.start = node;
    }
    if (scope_.start == nullptr) reader_.error(fmt::format("<{}> has no start event", reader_.xml.name));
  }

  const Reader& reader_;
  File& file_;
  Process& process_;
  Node& scope_;
  std::vector<std::pair<Node*, const xml::Element*>> nodes_;
};

}  // namespace

void read_process(File& file, const xml::Element& element, Process& process) {
  file.process = &process;
  const Reader reader{file, element};
  claim_id(reader);
  Node& root = process.nodes.emplace_back(
      Node{.id = process.key, .name = process.name, .type = "process", .line = element.line, .process = &process});
  root.listeners = read_listeners(reader, "executionListener", {"start", "end"});
  ScopeReader(reader, root).read();
}

}  // namespace sluice::definitions::parser
