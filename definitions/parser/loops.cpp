#include "definitions/parser/parser.hpp"

namespace sluice::definitions::parser {
namespace {

Aggregation read_aggregation(const Reader& reader) {
  const xml::Element& xml = reader.xml;
  Aggregation aggregation{
      .target = reader.compile("target", xml.attribute(xml.has_attribute("target") ? "target" : "targetExpression")),
      .has_overview = reader.flag("createOverviewVariable", false),
      .is_transient = reader.flag("storeAsTransientVariable", false)};
  if (!aggregation.target) reader.error("a <variableAggregation> needs a target");
  if (xml.has_attribute("class") || xml.has_attribute("delegateExpression")) {
    reader.error("a custom variable aggregator is not supported");
  }
  for (const xml::Element* member : xml.any_children("variable")) {
    aggregation.members.push_back(read_mapping(reader.inside(*member)));
  }
  return aggregation;
}

Loop read_multi_instance(const Reader& reader) {
  const xml::Element& xml = reader.xml;
  const std::string& referenced = xml.child_text("loopDataInputRef");
  const std::string& collection = xml.extension("collection");
  Loop loop{.most_at_once = reader.extension_expression("maxConcurrency"),
            .cardinality = reader.compile("loopCardinality", xml.child_text("loopCardinality")),
            .collection = reader.compile("collection", collection.empty() ? referenced : collection),
            .element_variable = xml.extension("elementVariable"),
            .condition = reader.condition("completionCondition")};
  if (reader.flag("isSequential", false)) loop.most_at_once = Expression::literal("1");
  if (const xml::Element* item = xml.child("inputDataItem"); item != nullptr && loop.element_variable.empty()) {
    loop.element_variable = item->attribute("name");
  }
  if (const std::string& index = xml.extension("elementIndexVariable"); !index.empty()) loop.index_variable = index;
  if (!loop.cardinality && !loop.collection) {
    reader.error("a multi-instance activity needs a <loopCardinality> or a flowable:collection");
  }
  for (const xml::Element* element : xml.extensions("variableAggregation")) {
    loop.aggregations.push_back(read_aggregation(reader.inside(*element)));
  }
  reader.refuse_the_rest();
  return loop;
}

std::optional<Loop> read_standard(const Reader& reader) {
  Loop loop{.is_standard = true,
            .most_at_once = Expression::literal("1"),
            .cardinality = reader.compile("loopMaximum", reader.xml.attribute("loopMaximum")),
            .condition = reader.condition("loopCondition"),
            .tests_before = reader.flag("testBefore", false)};
  if (loop.condition || loop.cardinality) return loop;
  reader.warning("a loop with no <loopCondition> and no loopMaximum runs once, as in Flowable");
  return std::nullopt;
}

}  // namespace

std::optional<Loop> read_loop(const Reader& reader) {
  if (const xml::Element* element = reader.xml.child("multiInstanceLoopCharacteristics")) {
    return read_multi_instance(reader.inside(*element));
  }
  if (const xml::Element* element = reader.xml.child("standardLoopCharacteristics")) {
    return read_standard(reader.inside(*element));
  }
  return std::nullopt;
}

}  // namespace sluice::definitions::parser
