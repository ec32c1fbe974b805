// Random tasks, loops, and the settings of any flow node.
#include "builder.hpp"
#include "elements.hpp"

namespace sluice::test::simulation {
namespace {

std::string field(const std::string& name, const std::string& value) {
  return tag("flowable:field", "name='" + name + "' stringValue='" + value + "'");
}

Draft make_code(Random& random) {
  const std::string kind = random.of({"serviceTask", "serviceTask", "serviceTask", "sendTask", "businessRuleTask"});
  Draft task = draft(kind, kind);
  switch (random.below(8)) {
    case 0:
      return task.with("delegate expression", "flowable:delegateExpression='${work}'");
    case 1:
      return task.with("computed handler", "flowable:delegateExpression='${n == 0 ? \"rare\" : \"work\"}'");
    case 2:
      task.with("expression", "flowable:expression='${work.run(n)}' flowable:resultVariable='result'");
      if (random.one_in(2)) task.with("local result", "flowable:useLocalScopeForResultVariable='true'");
      if (random.one_in(2)) task.with("transient result", "flowable:storeResultVariableAsTransient='true'");
      return task;
    case 3:
      return task.with("class", "flowable:class='work'")
          .extend("mapException", tag("flowable:mapException", "errorCode='E1'", "runtime_error"));
    case 4:
      return task.with("class", "flowable:class='rare'").extend("field", field("colour", "red"));
    default:
      return task.with("class", "flowable:class='work'");
  }
}

Draft make_built_in(Random& random) {
  if (random.one_in(2)) {
    return draft("sendTask", "sendTask", "flowable:type='mail'")
        .extend("mail task", field("to", "ada@example.invalid") + field("text", "Hello"));
  }
  return draft("serviceTask", "serviceTask", "flowable:type='http'")
      .extend("HTTP task", field("requestMethod", "GET") + field("requestUrl", "http://example.invalid/"));
}

Draft make_external(Random& random) {
  if (random.one_in(4)) return draft("serviceTask", "handler bound to a topic", "flowable:class='remote'");
  Draft task = draft("serviceTask", "external worker",
                     random.of({"flowable:type='external-worker' flowable:topic='jobs'",
                                "camunda:type='external' camunda:topic='${\"jobs\"}'"}));
  if (!random.one_in(3)) return task;
  return task.extend("worker parameters",
                     tag("flowable:externalWorkerInParameter", "source='n' target='given'") +
                         tag("flowable:externalWorkerOutParameter", "source='value' targetExpression='${name}'"));
}

Draft make_own(Random& random, int number) {
  Draft task =
      random.of({draft("scriptTask", "script in another language", "scriptFormat='groovy'", tag("script", "", "x")),
                 draft("businessRuleTask", "task with no code"),
                 draft("serviceTask", "task of another type", "flowable:type='shell'")});
  task.element.needs_call = true;
  task.id = "own" + std::to_string(number);
  return task;
}

Draft make_user_task(Random& random) {
  Draft task = draft("userTask", "userTask");
  if (random.one_in(3))
    task.with("assignee", "flowable:assignee='ada' flowable:dueDate='PT1H' flowable:priority='${n}'");
  if (random.one_in(3)) task.with("candidates", "flowable:candidateUsers='ada, bo' flowable:candidateGroups='desk'");
  if (random.one_in(3))
    task.extend("task listener", listener(random.of({"create", "complete", "delete", "all"}), "task"));
  return task;
}

void make_triggerable(Random& random, Draft& task) {
  task.element.is_triggerable = task.element.needs_trigger = true;
  if (random.one_in(10)) task.with("callbackVariables", "flowable:callbackVariables='flag'");
}

Draft make_work(Random& random) {
  const int kind = random.below(10);
  const bool is_external = kind <= 1;
  Draft task = is_external ? make_external(random) : (kind == 2 ? make_built_in(random) : make_code(random));
  task.element.needs_call = !is_external;
  if (random.one_in(2)) {
    make_triggerable(random, task.with("triggerable", "flowable:triggerable='true'"));
    task.element.calls_in_job = true;
  }
  return task;
}

std::string cardinality(int count) { return tag("loopCardinality", "", std::to_string(count)); }

void add_multi_instance(Random& random, Draft& activity) {
  Element& element = activity.element;
  std::string attributes;
  std::string inside;
  if (random.one_in(3)) {
    element.rounds = 3;
    attributes = "flowable:collection='${items}' flowable:elementVariable='item' flowable:elementIndexVariable='place'";
    activity.with("collection");
  } else {
    // A token with more than 16 children is stored in another way.
    element.rounds = activity.inside.empty() && random.one_in(25) ? 17 : random.of({0, 1, 2, 2, 2, 2, 3});
    inside = cardinality(element.rounds);
    activity.with(element.rounds > 16 ? "wide loop" : "cardinality");
  }
  const auto [feature, pace] =
      random.of<std::pair<const char*, const char*>>({{"parallel loop", ""},
                                                      {"parallel loop", ""},
                                                      {"sequential loop", " isSequential='true'"},
                                                      {"maxConcurrency", " flowable:maxConcurrency='2'"}});
  activity.with(feature);
  attributes += pace;
  if (random.one_in(4)) {
    element.is_exact = false;
    inside += tag("completionCondition", "", random.of({"${flag}", "${nrOfCompletedInstances == 1}"}));
    activity.with("completion condition");
  }
  if (random.one_in(4)) {
    const std::string overview = random.of({"true", "false"});
    inside += tag("extensionElements", "",
                  tag("flowable:variableAggregation", "target='gathered' createOverviewVariable='" + overview + "'",
                      tag("variable", "source='n'")));
    activity.with("aggregation");
  }
  if (random.one_in(6)) {
    attributes += " camunda:asyncAfter='true'";
    activity.with("job after each instance");
  }
  if (random.one_in(6)) {
    attributes += " camunda:asyncBefore='true' camunda:exclusive='false'";
    element.calls_in_job = true;
    activity.with("job before each instance");
  }
  activity.inside += multi(attributes, inside);
}

}  // namespace

std::string listener(const std::string& event, const std::string& kind) {
  return tag("flowable:" + kind + "Listener", "class='work' event='" + event + "'");
}

Draft make_receive_task(Random& random) {
  Draft task = draft("receiveTask", "receiveTask");
  make_triggerable(random, task);
  if (!random.one_in(4)) return task;
  task.element.needs_trigger = false;
  return task.with("receive task with a message", "messageRef='m'");
}

Draft make_task(Random& random, int& own_handlers) {
  switch (random.below(12)) {
    case 0:
      return random.of({draft("task", "task"), draft("manualTask", "manualTask"),
                        draft("scriptTask", "scriptTask", "scriptFormat='juel' flowable:resultVariable='n'",
                              tag("script", "", "${(n + 1) % 4}"))});
    case 1:
      return own_handlers < most_own_handlers ? make_own(random, own_handlers++) : make_work(random);
    case 2:
    case 3:
      return make_user_task(random);
    case 4:
    case 5:
    case 6:
      return make_receive_task(random);
    default:
      return make_work(random);
  }
}

Draft make_call(Random& random) {
  Draft call = draft("callActivity", "callActivity", "calledElement='q'");
  if (random.one_in(3)) call.with("completeAsync", "flowable:completeAsync='true'");
  if (random.one_in(3))
    call.with("inheritVariables", "flowable:inheritVariables='true' flowable:sameDeployment='true'");
  if (random.one_in(3)) call.with("inheritBusinessKey", "flowable:inheritBusinessKey='true'");
  if (random.one_in(2)) {
    call.extend("in and out",
                tag("flowable:in", "source='n' target='n'") + tag("flowable:out", "source='flag' target='flag'"));
  }
  return call;
}

Draft make_message(Random& random, const std::string& tag) {
  return draft(tag, "message " + tag, "", on("message", "m", random.one_in(3) ? "" : "flowable:class='work'"));
}

void add_loop(Random& random, Draft& activity) {
  activity.element.loops = true;
  if (!random.one_in(4)) return add_multi_instance(random, activity);
  activity.element.rounds = 2;
  activity.element.is_exact = random.one_in(2);
  const std::string tests_before = random.of({"true", "false"});
  activity.with("standard loop").inside +=
      tag("standardLoopCharacteristics", "loopMaximum='2' testBefore='" + tests_before + "'",
          activity.element.is_exact ? "" : tag("loopCondition", "", "${n != 1}"));
}

void add_trimmings(Random& random, Draft& node) {
  Element& element = node.element;
  const bool is_task = node.tag.ends_with("Task");
  if (random.one_in(is_task ? 2 : 10)) {
    node.with("async", random.of({"flowable:async='true'", "camunda:asyncBefore='true'"}));
    // A job for each instance has a setting of its own.
    const bool is_shared = node.inside.contains("camunda:exclusive") || random.one_in(3);
    if (is_shared) node.with("not exclusive", "flowable:exclusive='false'");
    element.calls_in_job = true;
    element.is_exclusive = !is_shared;
    if (random.one_in(4)) node.extend("retry cycle", tag("flowable:failedJobRetryTimeCycle", "", "R2/PT5M"));
  }
  if (random.one_in(is_task ? 7 : 14)) {
    node.with("asyncLeave", random.of({"flowable:asyncLeave='true'", "camunda:asyncAfter='true'"}));
  }
  if (random.one_in(8)) node.extend("execution listener", listener(random.of({"start", "end"})));
  if (random.one_in(16)) {
    node.extend("inputOutput", tag("camunda:inputOutput", "",
                                   tag("camunda:inputParameter", "name='input'", "${n}") +
                                       tag("camunda:outputParameter", "name='output'", "${n}")));
  }
  if (is_task && node.may_be_skipped && random.one_in(16)) {
    node.with("skipExpression", "flowable:skipExpression='${n == 1}'");
    element.needs_trigger = element.needs_call = false;
  }
  if (is_task && random.one_in(30)) node.with("processResult", "flowable:processResult='true'");
}

}  // namespace sluice::test::simulation
