// What the two halves of the model generator share: model.cpp makes the structure, and tasks.cpp what stands in it.
#pragma once

#include <string>

#include "model.hpp"

namespace sluice::test::simulation {

/// A flow node that has yet to be written.
struct Draft {
  std::string tag;
  std::string attributes;
  std::string inside;
  Element element;
  std::string extensions;
  /// Empty for the next free one.
  std::string id;
  bool may_be_skipped = true;

  Draft& with(const std::string& feature, const std::string& more_attributes = "") {
    element.features.push_back(feature);
    attributes += ' ' + more_attributes;
    return *this;
  }
  Draft& extend(const std::string& feature, const std::string& extension) {
    extensions += extension;
    return with(feature);
  }
};

inline Draft draft(const std::string& tag, const std::string& feature, const std::string& attributes = "",
                   const std::string& inside = "") {
  return {tag, attributes, inside, {.features = {feature}}};
}

/// Any activity that has no others inside it and calls no process. `own_handlers` counts those that need one.
Draft make_task(Random& random, int& own_handlers);
Draft make_receive_task(Random& random);
Draft make_call(Random& random);
/// A throw or end event that sends a message.
Draft make_message(Random& random, const std::string& tag);
void add_loop(Random& random, Draft& activity);
/// What any flow node may have: jobs before and after it, listeners and parameters.
void add_trimmings(Random& random, Draft& node);
std::string listener(const std::string& event, const std::string& kind = "execution");

}  // namespace sluice::test::simulation
