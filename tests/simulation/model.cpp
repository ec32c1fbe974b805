// The structure of a random model: scopes, gateways and events.
#include <algorithm>
#include <array>
#include <utility>

#include "builder.hpp"
#include "elements.hpp"

namespace sluice::test::simulation {
namespace {

/// What a signal sets off again and again may throw only those after it, so that every chain of signals ends.
constexpr std::array signals{"s", "local", "last"};
constexpr int no_signal = signals.size();

/// What a block may contain.
struct Room {
  int depth = 0;
  int first_signal = 0;
  /// Something around it catches errors.
  bool may_fail = false;
  bool may_escalate = true;
  bool may_call = true;

  Room inner() const { return {depth - 1, first_signal, may_fail, may_escalate, may_call}; }
};

struct Event {
  std::string kind;
  std::string definition;
  /// For what it sets off if it does not interrupt.
  int first_signal = 0;
};

/// Where the next flow begins, and what it is like.
struct Exit {
  std::string node;
  std::string condition;
  std::string attributes;
  std::string flow;
};

class Builder {
 public:
  explicit Builder(Random& random) : random_(random), callee_fails_(random.one_in(3)) {}

  Model file() && {
    const int depth = random_.of({1, 1, 2, 2, 2, 3});
    std::string processes = whole_process("p", {.depth = depth});
    if (has_call_) {
      processes += whole_process(
          "q",
          {.depth = random_.below(2), .first_signal = no_signal - 1, .may_fail = callee_fails_, .may_call = false});
    }
    if (random_.one_in(5)) processes += whole_process("r", {.first_signal = no_signal, .may_call = false});
    model_.xml =
        definitions_xml(declarations + "<message id='open' name='open'/><signal id='last' name='last'/>\n" + processes);
    return std::move(model_);
  }

 private:
  std::string id() { return "n" + std::to_string(++ids_); }

  std::string write(Draft node) {
    if (node.id.empty()) node.id = id();
    const std::string extensions = node.extensions.empty() ? "" : tag("extensionElements", "", node.extensions);
    xml_ += test::node(node.tag, node.id, extensions + node.inside, node.attributes) + '\n';
    model_.elements[node.id] = std::move(node.element);
    return node.id;
  }
  Exit add(Draft node) {
    add_trimmings(random_, node);
    return {write(std::move(node))};
  }
  void link(const Exit& from, const std::string& to) {
    const std::string flow = from.flow.empty() ? id() : from.flow;
    std::string inside = from.condition.empty() ? "" : tag("conditionExpression", "", from.condition);
    if (random_.one_in(40)) {
      inside += tag("extensionElements", "", listener("take"));
      model_.elements[to].features.emplace_back("flow listener");
    }
    xml_ +=
        node("sequenceFlow", flow, inside, "sourceRef='" + from.node + "' targetRef='" + to + "' " + from.attributes);
    xml_ += '\n';
    model_.elements[from.node].outgoing.push_back(flow);
    model_.elements[to].incoming.push_back(flow);
  }
  Exit then(const Exit& from, Draft node) {
    Exit added = add(std::move(node));
    link(from, added.node);
    return added;
  }
  /// What `fill` writes, for the inside of another element.
  std::string nested(const auto& fill) {
    std::string outer = std::exchange(xml_, "\n");
    fill();
    return std::exchange(xml_, std::move(outer));
  }

  std::string data(const std::string& name, const std::string& type, const std::string& value) {
    return node("dataObject", id(), tag("extensionElements", "", tag("flowable:value", "", value)),
                "name='" + name + "' itemSubjectRef='" + type + "'") +
           '\n';
  }

  std::string whole_process(const std::string& key, Room room) {
    Draft start = draft("startEvent", "none startEvent");
    if (key == "r") {
      start = random_.of({draft("startEvent", "message startEvent", "", on("message", "open")),
                          draft("startEvent", "signal startEvent", "", on("signal", "s")),
                          draft("startEvent", "timer startEvent", "", cycle("R2/PT1H"))});
    }
    const auto fill = [&] {
      if (random_.one_in(6)) xml_ += tag("extensionElements", "", listener(random_.of({"start", "end"})));
      xml_ += data("n", "int", "2");
      xml_ += data("flag", "boolean", "false");
      xml_ += data("items", "json", "[1, \"two\", {}]");
      xml_ += data("_FLOWABLE_SKIP_EXPRESSION_ENABLED", "boolean", "true");
      scope(start, room);
    };
    return process(nested(fill), key) + '\n';
  }

  /// One that may fire many times is finite.
  Event event(bool repeats) {
    switch (random_.below(6)) {
      case 0:
        return {"message", on("message", "m")};
      case 1:
      case 2: {
        const int which = random_.of({0, 0, 1, 2});
        return {"signal", on("signal", signals.at(which)), which + 1};
      }
      case 3:
        return {"conditional", when("${flag}")};
      default:
        return {"timer", random_.of({timer("PT1M"), timer("PT1H"), timer("PT1H"), timer("2020-01-01", "timeDate"),
                                     repeats ? cycle("R2/PT30M")
                                             : timer("0 0 * * * ?", "timeCycle", "flowable:timeZone='Asia/Kolkata'")})};
    }
  }
  Event event_or_escalation() {
    return random_.one_in(4) ? Event{"escalation", on("escalation", random_.of({"x", ""})), no_signal} : event(true);
  }
  Draft catch_event() {
    const Event awaited = event(false);
    Draft node = draft("intermediateCatchEvent", awaited.kind + " intermediateCatchEvent", "", awaited.definition);
    node.element.catches = true;
    return node;
  }

  Draft throw_event(const std::string& tag, const Room& room) {
    const int kind = random_.below(8);
    if (kind == 0) return make_message(random_, tag);
    if (kind <= 2 && room.first_signal < no_signal) {
      const char* signal = signals.at(room.first_signal + random_.below(no_signal - room.first_signal));
      return draft(tag, "signal " + tag, "", on("signal", signal, random_.one_in(3) ? "flowable:async='true'" : ""));
    }
    if (kind <= 5 && room.may_escalate) return draft(tag, "escalation " + tag, "", on("escalation", "x"));
    return draft(tag, "compensate " + tag, "", on("compensate", "", random_.of({"", "waitForCompletion='true'"})));
  }

  Draft end_event(const Room& room, bool is_transaction) {
    if (is_transaction && random_.one_in(2)) return draft("endEvent", "cancel endEvent", "", on("cancel"));
    if (room.may_fail && random_.one_in(3)) return draft("endEvent", "error endEvent", "", on("error", "e"));
    if (random_.one_in(3)) return throw_event("endEvent", room);
    if (!random_.one_in(8)) return draft("endEvent", "none endEvent");
    Draft end = draft("endEvent", "terminate endEvent", "",
                      on("terminate", "",
                         random_.of({"", "flowable:terminateAll='true'", "flowable:terminateMultiInstance='true'"})));
    end.element.interrupts = true;
    return end;
  }

  void event_scope(const Event& cause, bool interrupts, Room room) {
    if (!interrupts || cause.kind == "escalation") room.first_signal = std::max(room.first_signal, cause.first_signal);
    const Draft start = draft("startEvent", cause.kind + " event sub-process",
                              interrupts ? "" : "isInterrupting='false'", cause.definition);
    Draft node =
        draft("subProcess", interrupts ? "interrupting event sub-process" : "non-interrupting event sub-process",
              "triggeredByEvent='true'", nested([&] { scope(start, room.inner()); }));
    node.element.interrupts = interrupts;
    add(std::move(node));
  }

  void scope(const Draft& start, Room room, bool is_transaction = false) {
    if (room.depth >= 0 && random_.one_in(6)) {
      // It must not set off what may fail into it again.
      event_scope({"error", on("error", random_.of({"e", ""}))}, true,
                  {std::min(room.depth, 1), no_signal, room.may_fail, false, false});
      room.may_fail = true;
    }
    if (room.depth >= 0 && random_.one_in(4)) {
      const Event cause = event_or_escalation();
      event_scope(cause, random_.one_in(2), room);
    }
    const Exit first = add(start);
    if (room.depth > 0 && random_.one_in(6)) {
      model_.elements[first.node].features.emplace_back("split without a gateway");
      finish(block(first, room.inner()), room, is_transaction);
    }
    finish(block(first, room), room, is_transaction);
  }
  void finish(const Exit& from, const Room& room, bool is_transaction) {
    const bool is_gateway = model_.elements[from.node].features.front().ends_with("Gateway");
    if (is_gateway || !random_.one_in(8)) then(from, end_event(room, is_transaction));
  }

  /// One token in gives one token out.
  Exit block(const Exit& from, const Room& room) {
    switch (random_.below(room.depth > 0 ? 20 : 8)) {
      case 0:
        return then(from, catch_event());
      case 1:
        return then(from, throw_event("intermediateThrowEvent", room));
      case 8:
      case 9:
      case 10:
      case 11:
        return block(block(from, room.inner()), room.inner());
      case 12:
      case 13:
      case 14:
      case 15:
        return fork(from, room.inner());
      case 16:
        return random_.one_in(2) ? repeat(from, room.inner()) : jump(block(from, room.inner()));
      default:
        return activity(from, room);
    }
  }

  Exit jump(const Exit& from) {
    const std::string definition = on("link", "", "name='" + id() + "'");
    then(from, draft("intermediateThrowEvent", "link intermediateThrowEvent", "", definition));
    return add(draft("intermediateCatchEvent", "link intermediateCatchEvent", "", definition));
  }

  Exit repeat(const Exit& from, const Room& room) {
    const std::string counter = "round_" + id();
    const auto set_to = [&](const std::string& expression) {
      Draft task = draft("serviceTask", "cycle",
                         "flowable:expression='${" + expression + "}' flowable:resultVariable='" + counter + "'");
      task.may_be_skipped = false;
      return task;
    };
    const Exit top = then(then(from, set_to("0")), draft("exclusiveGateway", "exclusiveGateway"));
    const Exit counted = then(block(top, room), set_to(counter + " + 1"));
    Exit choice = then(counted, draft("exclusiveGateway", "exclusiveGateway"));
    link({choice.node, "${" + counter + " == 1}"}, top.node);
    return choice;
  }

  Exit fork(const Exit& from, const Room& room) {
    const std::string kind = random_.of({"parallelGateway", "parallelGateway", "inclusiveGateway", "inclusiveGateway",
                                         "eventBasedGateway", "exclusiveGateway", "complexGateway"});
    const bool is_race = kind == "eventBasedGateway";
    const bool chooses = !is_race && kind != "parallelGateway";
    const std::string otherwise = id();
    const Exit split = then(from, draft(kind, kind, chooses ? "default='" + otherwise + "'" : ""));
    Draft join = draft(is_race ? "exclusiveGateway" : kind, kind);
    join.element.merges = kind == "parallelGateway" || kind == "inclusiveGateway";
    join.element.opened_by = split.node;
    Exit joined = add(std::move(join));
    for (int left = random_.one_in(4) || kind == "inclusiveGateway" ? 3 : 2; left > 0; --left) {
      Exit branch{split.node, "", "", left == 1 ? otherwise : ""};
      if (chooses && left > 1) {
        branch.condition = random_.of({"${n != 0}", "${n != 3}", "${n == 2}"});
        if (random_.one_in(8)) branch.attributes = "flowable:skipExpression='${n == 1}'";
      }
      if (is_race) {
        Draft racer = random_.one_in(3) ? make_receive_task(random_) : catch_event();
        racer.element.is_exact = false;
        branch = then(branch, std::move(racer));
      }
      link(is_race && random_.one_in(2) ? branch : block(branch, room), joined.node);
    }
    return joined;
  }

  Draft sub_process(const Room& room, bool is_transaction) {
    const std::string kind = is_transaction ? "transaction" : "subProcess";
    Draft node = draft(kind, kind);
    node.inside = nested([&] {
      if (random_.one_in(5)) {
        xml_ += data("flag", "boolean", "false");
        node.with("local data object");
      }
      scope(draft("startEvent", "none startEvent"), room.inner(), is_transaction);
    });
    return node;
  }

  Exit attach(const Exit& activity, const Event& cause, bool interrupts) {
    Draft node = draft("boundaryEvent", cause.kind + " boundaryEvent", "attachedToRef='" + activity.node + "'",
                       cause.definition);
    node.with(interrupts ? "interrupting boundary event" : "non-interrupting boundary event",
              interrupts ? "" : goes_on);
    node.element.interrupts = interrupts;
    return add(std::move(node));
  }

  void make_undoable(const Exit& activity) {
    const std::string source =
        write(draft("boundaryEvent", "", "attachedToRef='" + activity.node + "'", on("compensate")));
    Draft handler =
        random_.one_in(6) ? sub_process({0, no_signal, false, false, false}, false) : make_task(random_, own_handlers_);
    const Exit target = add(handler.with("compensation handler", "isForCompensation='true'"));
    xml_ += tag("association", "sourceRef='" + source + "' targetRef='" + target.node + "'") + '\n';
  }

  Exit activity(const Exit& from, const Room& room) {
    const bool is_scope = room.depth > 0 && !random_.one_in(3);
    const bool is_transaction = is_scope && random_.one_in(4);
    const bool is_call = !is_scope && room.may_call && room.first_signal < no_signal && random_.one_in(10);
    const bool catches_errors = (is_call && callee_fails_) || random_.one_in(4);
    has_call_ |= is_call;
    Room within = room;
    within.may_fail |= catches_errors;
    Draft node = is_scope ? sub_process(within, is_transaction)
                          : (is_call ? make_call(random_) : make_task(random_, own_handlers_));
    if (random_.one_in(4)) add_loop(random_, node);
    Exit added = then(from, std::move(node));

    if (random_.one_in(4)) make_undoable(added);
    if (room.depth >= 0 && random_.one_in(is_scope ? 3 : 7)) {
      // Several tokens may be on this path at once, so any join must be in a scope of its own.
      const Event cause = event_or_escalation();
      Room aside = room.inner();
      aside.first_signal = std::max(aside.first_signal, cause.first_signal);
      finish(activity(attach(added, cause, false), aside), aside, false);
    }
    std::vector<Exit> exits{added};
    if (catches_errors) exits.push_back(attach(added, {"error", on("error", random_.of({"e", ""}))}, true));
    if (is_transaction) exits.push_back(attach(added, {"cancel", on("cancel")}, true));
    if (random_.one_in(4)) exits.push_back(attach(added, event_or_escalation(), true));
    if (exits.size() == 1) return added;
    Draft merge = draft("exclusiveGateway", "exclusiveGateway");
    merge.element.opened_by = added.node;
    Exit merged = add(std::move(merge));
    for (const Exit& exit : exits) link(exit, merged.node);
    return merged;
  }

  Random& random_;
  const bool callee_fails_;
  bool has_call_ = false;
  int ids_ = 0;
  int own_handlers_ = 0;
  /// Of the scope that is being written.
  std::string xml_;
  Model model_;
};

}  // namespace

Model make_model(Random& random) { return Builder(random).file(); }

}  // namespace sluice::test::simulation
