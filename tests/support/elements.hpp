// Builds events, scopes and loops inline. Attributes are in single quotes.
#pragma once

#include <string>

#include "models.hpp"

namespace sluice::test {

inline std::string tag(const std::string& name, const std::string& attributes = "", const std::string& inside = "") {
  return "<" + name + " " + attributes + ">" + inside + "</" + name + ">";
}
inline std::string node(const std::string& name, const std::string& id, const std::string& inside = "",
                        const std::string& attributes = "") {
  return tag(name, "id='" + id + "' " + attributes, inside);
}
inline std::string user(const std::string& id, const std::string& inside = "") { return node("userTask", id, inside); }
inline std::string worker_task(const std::string& id, const std::string& topic = "t", const std::string& inside = "",
                               const std::string& attributes = "") {
  return node("serviceTask", id, inside,
              "flowable:type='external-worker' flowable:topic='" + topic + "' " + attributes);
}

// Event definitions. `declarations` has the messages, signals and codes that they can name.

inline std::string timer(const std::string& text, const std::string& kind = "timeDuration",
                         const std::string& attributes = "") {
  return tag("timerEventDefinition", attributes, tag(kind, "", text));
}
inline std::string cycle(const std::string& text) { return timer(text, "timeCycle"); }
inline std::string on(const std::string& kind, const std::string& reference = "", const std::string& attributes = "") {
  return tag(kind + "EventDefinition", (reference.empty() ? "" : kind + "Ref='" + reference + "' ") + attributes);
}
inline std::string when(const std::string& condition) {
  return tag("conditionalEventDefinition", "", tag("condition", "", condition));
}
inline const std::string declarations =
    "<message id='m' name='paid'/><signal id='s' name='alert'/>"
    "<signal id='local' name='near' flowable:scope='processInstance'/>"
    "<error id='e' errorCode='E1'/><escalation id='x' escalationCode='X1'/>";

/// A whole file with the declarations, the process "p" and any other processes.
inline std::string declared(const std::string& body, const std::string& others = "") {
  return definitions_xml(declarations + process(body) + others);
}

inline std::string catches(const std::string& id, const std::string& definition) {
  return node("intermediateCatchEvent", id, definition);
}
inline std::string throws(const std::string& id, const std::string& definition) {
  return node("intermediateThrowEvent", id, definition);
}
inline std::string ends(const std::string& id, const std::string& definition = "") {
  return node("endEvent", id, definition);
}

/// A user task "after_<id>", and the flow to it.
inline std::string then_user(const std::string& id) { return user("after_" + id) + flow(id, "after_" + id); }

inline const std::string goes_on = "cancelActivity='false'";
inline std::string attached(const std::string& id, const std::string& activity, const std::string& definition,
                            const std::string& attributes = "") {
  return node("boundaryEvent", id, definition, "attachedToRef='" + activity + "' " + attributes);
}
/// A boundary event that leads to the user task "after_<id>".
inline std::string boundary(const std::string& id, const std::string& activity, const std::string& definition,
                            const std::string& attributes = "") {
  return attached(id, activity, definition, attributes) + then_user(id);
}

/// An event sub-process whose start event leads to the user task "after_<id>".
inline std::string event_scope(const std::string& id, const std::string& definition, bool interrupts = true) {
  return node("subProcess", id + "_scope",
              node("startEvent", id, definition, interrupts ? "" : "isInterrupting='false'") + then_user(id),
              "triggeredByEvent='true'");
}

/// A sub-process whose start event leads to each of `firsts`.
inline std::string sub(const std::string& id, const std::string& inside, std::initializer_list<std::string> firsts,
                       const std::string& element = "subProcess") {
  std::string flows;
  for (const std::string& first : firsts) flows += flow(id + "_start", first);
  return node(element, id, inside + node("startEvent", id + "_start") + flows);
}

/// `elements` after a start event "start" that leads to each of `firsts`.
inline std::string branches(std::string elements, std::initializer_list<std::string> firsts) {
  for (const std::string& first : firsts) elements += flow("start", first);
  return node("startEvent", "start") + elements;
}

inline std::string multi(const std::string& attributes, const std::string& inside = "") {
  return tag("multiInstanceLoopCharacteristics", attributes, inside);
}
inline std::string times(int count, const std::string& attributes = "", const std::string& inside = "") {
  return multi(attributes, tag("loopCardinality", "", std::to_string(count)) + inside);
}

}  // namespace sluice::test
