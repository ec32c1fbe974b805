#include "shapes.hpp"

#include <fmt/core.h>

#include <array>
#include <functional>
#include <string_view>
#include <utility>

namespace sluice::benchmark {
namespace {

constexpr const char* a_day = "<timerEventDefinition><timeDuration>P1D</timeDuration></timerEventDefinition>";
constexpr const char* a_message = "<messageEventDefinition messageRef='never'/>";

/// Writes the inside of a process or sub-process. Each node that is added follows the one that `at` names, if any.
struct Drawing {
  std::string xml;
  std::string at;
  int count = 0;

  Drawing& add(std::string_view kind, std::string_view inside = {}, std::string_view attributes = {},
               std::string id = {}) {
    if (id.empty()) id = fmt::format("n{}", ++count);
    xml += fmt::format("<{0} id='{1}' {2}>{3}</{0}>\n", kind, id, attributes, inside);
    return go_to(id);
  }
  Drawing& wait(std::string id) { return add("receiveTask", {}, {}, std::move(id)); }
  Drawing& go_to(const std::string& id) {
    if (!at.empty()) xml += fmt::format("<sequenceFlow id='{0}-{1}' sourceRef='{0}' targetRef='{1}'/>\n", at, id);
    return from(id);
  }
  Drawing& from(const std::string& id) {
    at = id;
    return *this;
  }
  /// Stays at the activity.
  void attach(std::string_view event) {
    const std::string activity = at;
    from({}).add("boundaryEvent", event, fmt::format("attachedToRef='{}'", activity)).from(activity);
  }
  /// Branches of one node each, from a gateway to a gateway.
  void branch(std::string_view split, int width, std::string_view kind, std::string_view join) {
    const std::string fork = add(split).at;
    const std::string merge = from({}).add(join).at;
    for (int i = 0; i < width; ++i) from(fork).add(kind).go_to(merge);
  }
  /// A sub-process.
  void enclose(std::string_view attributes, const std::function<void(Drawing&)>& draw) {
    Drawing inner{.count = count};
    draw(inner);
    count = inner.count;
    add("subProcess", inner.xml, attributes);
  }
};

void repeat(int times, const std::function<void()>& work) {
  for (int i = 0; i < times; ++i) work();
}

void nest(Drawing& outer, int depth) {
  outer.enclose({}, [&](Drawing& inner) {
    inner.add("startEvent");
    repeat(47, [&] { inner.add("task"); });
    depth > 1 ? nest(inner, depth - 1) : void(inner.add("receiveTask"));
  });
  outer.attach(a_day);
}

/// Branches that end one by one, beside an event sub-process.
void fray(Drawing& outer, int nodes) {
  outer.enclose({}, [&](Drawing& inner) {
    inner.enclose("triggeredByEvent='true'", [](Drawing& handler) { handler.add("startEvent", a_message); });
    const std::string start = inner.from({}).add("startEvent").at;
    repeat(nodes, [&] { inner.from(start).add("receiveTask"); });
  });
}

/// One scope with many branches, each of which `draw` fills.
void braid(Drawing& outer, int width, void (*draw)(Drawing&)) {
  outer.enclose({}, [&](Drawing& inner) {
    const std::string start = inner.add("startEvent").at;
    repeat(width, [&] { draw(inner.from(start)); });
  });
}

void race(Drawing& drawing, int nodes) {
  const std::string gateway = drawing.add("eventBasedGateway").at;
  repeat(nodes, [&] { drawing.from(gateway).add("intermediateCatchEvent", a_message); });
  drawing.from(gateway).add("receiveTask");
}

void guard(Drawing& drawing, int nodes) {
  drawing.add("receiveTask");
  for (int i = 0; i < nodes; ++i) drawing.attach(i % 2 == 0 ? a_day : a_message);
}

struct Shape {
  const char* key;
  void (*draw)(Drawing&, int nodes);
};

constexpr auto shapes = std::to_array<Shape>({
    {"chain", [](Drawing& d, int nodes) { repeat(nodes, [&] { d.add("task"); }); }},
    {"waits", [](Drawing& d, int nodes) { repeat(nodes, [&] { d.add("receiveTask"); }); }},
    {"parallel", [](Drawing& d, int nodes) { d.branch("parallelGateway", nodes, "receiveTask", "parallelGateway"); }},
    {"inclusive",
     [](Drawing& d, int nodes) { d.branch("inclusiveGateway", nodes, "receiveTask", "inclusiveGateway"); }},
    {"diamonds",
     [](Drawing& d, int nodes) {
       repeat(nodes / 10, [&] {
         for (const char* gateway : {"parallelGateway", "inclusiveGateway"}) d.branch(gateway, 3, "task", gateway);
       });
     }},
    {"joins",
     [](Drawing& d, int nodes) {
       braid(d, nodes / 4, [](Drawing& each) { each.branch("parallelGateway", 2, "receiveTask", "parallelGateway"); });
     }},
    {"merges",
     [](Drawing& d, int nodes) {
       braid(d, nodes / 5,
             [](Drawing& each) { each.add("task").branch("inclusiveGateway", 2, "receiveTask", "inclusiveGateway"); });
     }},
    {"races", [](Drawing& d, int nodes) { braid(d, nodes / 3, [](Drawing& each) { race(each, 1); }); }},
    {"race", race},
    {"boundaries", guard},
    {"frayed", fray},
    {"nested", [](Drawing& d, int nodes) { nest(d, nodes / 50); }},
});

std::string process_of(const std::string& key, const Drawing& drawing) {
  return fmt::format("<process id='{}'>\n{}</process>\n", key, drawing.xml);
}

}  // namespace

std::string model_file(const std::string& processes) {
  return "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' targetNamespace='workloads'>\n"
         "<message id='never' name='never'/>\n" +
         processes + "</definitions>\n";
}

std::map<std::string, std::string> large_models(int nodes) {
  std::map<std::string, std::string> models;
  for (const auto& [key, draw] : shapes) {
    Drawing drawing;
    draw(drawing.add("startEvent").wait("first"), nodes);
    models.emplace(key, model_file(process_of(key, drawing.wait("last").add("endEvent"))));
  }
  return models;
}

std::string drawn_model(int nodes) {
  constexpr int per_row = 50;
  Drawing drawing;
  std::string diagram;
  const auto x_of = [](int number) { return number % per_row * 150; };
  const auto y_of = [](int number) { return number / per_row * 150; };
  for (int number = 0; number < nodes; ++number) {
    const std::string before = drawing.at;
    if (number == 1 || number == nodes - 1) {
      drawing.wait(number == 1 ? "first" : "last");
    } else {
      drawing.add(number == 0 ? "startEvent" : "task");
    }
    diagram += fmt::format(
        "<b:BPMNShape id='{0}-shape' bpmnElement='{0}'><dc:Bounds x='{1}' y='{2}' width='100' "
        "height='80'/></b:BPMNShape>\n",
        drawing.at, x_of(number), y_of(number));
    if (number == 0) continue;
    diagram += fmt::format(
        "<b:BPMNEdge id='{0}-{1}-edge' bpmnElement='{0}-{1}'><di:waypoint x='{2}' y='{3}'/><di:waypoint x='{4}' "
        "y='{5}'/>"
        "</b:BPMNEdge>\n",
        before, drawing.at, x_of(number - 1) + 100, y_of(number - 1) + 40, x_of(number), y_of(number) + 40);
  }
  return model_file(
      process_of("drawn", drawing) +
      "<b:BPMNDiagram id='diagram' xmlns:b='http://www.omg.org/spec/BPMN/20100524/DI' "
      "xmlns:dc='http://www.omg.org/spec/DD/20100524/DC' xmlns:di='http://www.omg.org/spec/DD/20100524/DI'>"
      "<b:BPMNPlane id='plane' bpmnElement='drawn'>\n" +
      diagram + "</b:BPMNPlane></b:BPMNDiagram>\n");
}

std::map<std::string, Variables> large_variables(int size) {
  Variables many;
  for (int i = 0; i < size; ++i) many[fmt::format("field{}", i)] = fmt::format("value {}", i);
  // With its punctuation, each member has 25 bytes.
  Json::Object members;
  for (int i = 0; i < size * 40; ++i) members.emplace_back(fmt::format("line{:07}", i), 1'000'000'000 + i);
  return {{"count", many},
          {"text_kb", {{"document", std::string(size * 1000UL, 'x')}}},
          {"json_kb", {{"document", Json(members)}}}};
}

std::string usual_process(const std::string& key) {
  // Ids must differ throughout a file.
  static int count = 0;
  Drawing drawing{.count = count};
  drawing.add("startEvent");
  repeat(10, [&] { drawing.add("task"); });
  drawing.add("receiveTask").attach(a_day);
  count = drawing.add("endEvent").count;
  return process_of(key, drawing);
}

}  // namespace sluice::benchmark
