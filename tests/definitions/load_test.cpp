#include "definitions/load.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "elements.hpp"
#include "problems.hpp"
#include "repeated.hpp"

namespace sluice::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Load, ReportsEveryProblemWithItsLineAndElement) {
  EXPECT_THAT(problems_of(model("<startEvent id='start'/>\r\n<serviceTask id='a'/>\r\n<complexThing id='x'/>\n"
                                "<task id='b' flowable:async='yes'/>\n<task id='b'/>\n" +
                                flow("start", "a", "${1 +}") + "\n" + path({"a", "b", "nowhere"}))),
              ElementsAre(HasSubstr("m.bpmn:2: error: 'a': <serviceTask> needs a class"),
                          AllOf(HasSubstr("m.bpmn:3: error:"), HasSubstr("<complexThing> is not supported")),
                          HasSubstr("m.bpmn:4: error: 'b': async must be true or false"),
                          HasSubstr("m.bpmn:5: error: 'b': this id is already used on line 4"),
                          HasSubstr("m.bpmn:5: warning: 'b': cannot be reached"),
                          HasSubstr("m.bpmn:6: error: 'start-a': condition:"),
                          HasSubstr("m.bpmn:7: error: 'b-nowhere': targetRef 'nowhere'")));
}

TEST(Load, RefusesByNameWhatWouldChangeARunAndIsNotSupported) {
  const std::pair<std::string, std::string> cases[] = {
      {"<adHocSubProcess id='a'/>", "<adHocSubProcess> is not supported"},
      {"<task id='a' flowable:class='X'/>", "class=\"X\" is not supported"},
      {"<task id='a'><extensionElements><camunda:connector/></extensionElements></task>", "<connector>"},
      {"<task id='a'><dataInputAssociation><assignment/></dataInputAssociation></task>", "assignment"},
      {"<serviceTask id='a' flowable:class='X' flowable:resultVariable='r'/>", "resultVariable needs an expression"},
      {"<task id='a'><extensionElements><flowable:failedJobRetryTimeCycle>often</flowable:failedJobRetryTimeCycle>"
       "</extensionElements></task>",
       "failedJobRetryTimeCycle"},
  };
  for (const auto& [element, message] : cases) {
    EXPECT_THAT(problems_of_element(element), ElementsAre(AllOf(HasSubstr("error: 'a'"), HasSubstr(message))));
  }
}

TEST(Load, RefusesEventsScopesAndLoopsThatCannotRun) {
  const auto on_task = [](const std::string& definition) { return user("a") + attached("b", "a", definition); };
  const auto extended = [](const std::string& inside) { return user("a", tag("extensionElements", "", inside)); };
  const auto link = on("link", "", "name='l'");
  const std::pair<std::string, std::string> cases[] = {
      {catches("a", timer("")), "a timer needs"},
      {catches("a", timer("soon")), "soon"},
      {catches("a", cycle("* * *")), "timer:"},
      {catches("a", timer("PT1H", "timeDuration", "flowable:timeZone='Mars/Base'")), "Mars/Base"},
      {catches("a", timer("PT1H", "timeDuration", "flowable:businessCalendarName='c'")), "businessCalendarName"},
      {catches("a", on("message", "unknown")), "names no <message>"},
      {catches("a", on("signal")), "needs a signalRef"},
      {catches("a", on("error")), "of the kind 'error'"},
      {catches("a", on("conditional")), "needs a <condition>"},
      {catches("a", when("yes")), "plain text"},
      {catches("a", on("message", "m") + on("signal", "s")), "several definitions"},
      {catches("a", link) + catches("b", link), "caught twice"},
      {throws("a", link), "catches the link 'l'"},
      {throws("a", timer("PT1H")), "of the kind 'timer'"},
      {throws("a", on("compensate", "", "activityRef='nothing'")), "activityRef 'nothing'"},
      {ends("a", on("cancel")), "must stand in a transaction"},
      {on_task(on("cancel")), "attached to a transaction"},
      {on_task(on("compensate")), "<association>"},
      {on_task(""), "of the kind 'none'"},
      {user("a") + attached("b", "start", timer("PT1H")), "no activity"},
      {user("a") + node("startEvent", "b"), "a second plain start"},
      {user("a") + node("startEvent", "b", on("error")), "a process's start event"},
      {user("a") + event_scope("b", ""), "an event sub-process's start event"},
      {node("subProcess", "a", node("startEvent", "b", timer("PT1H"))), "a sub-process's start event"},
      {node("subProcess", "a"), "no start event"},
      {node("eventBasedGateway", "a") + then_user("a"), "must be a catch event"},
      {node("callActivity", "a"), "needs a calledElement"},
      {node("callActivity", "a", "", "calledElement='q' camunda:calledElementBinding='versionTag'"), "versionTag"},
      {node("scriptTask", "a"), "needs a <script>"},
      {user("a", multi("")), "needs a <loopCardinality>"},
      {user("a", times(1, "", tag("extensionElements", "", "<flowable:variableAggregation/>"))), "needs a target"},
      {extended("<flowable:mapException/>"), "needs an errorCode"},
      {extended("<camunda:taskListener event='timeout' class='X'/>"), "never runs"},
      {extended("<flowable:executionListener event='end' class='X' onTransaction='committed'/>"), "onTransaction"},
      {extended(tag("camunda:inputOutput", "", "<camunda:inputParameter/>")), "needs a name"},
  };
  for (const auto& [elements, message] : cases) {
    EXPECT_THAT(problems_of(declared(branches(elements, {"a"}))),
                Contains(AllOf(HasSubstr("error:"), HasSubstr(message))));
  }
}

TEST(Load, RefusesWhatIsNotWellFormedOrPastALimit) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<a>";
  for (int i = 0; i < 100'000; ++i) deep += "</a>";
  const std::pair<std::string, std::string> cases[] = {
      {"", "no XML element"},
      {"<a><b></a>", "not well-formed"},
      {"<a/>\n<b/>", ":2: error: not well-formed XML: a second root"},
      {"<a/>text", "text outside"},
      {"<a x='1' x='2'/>", "appears twice"},
      {"<a>${x && y}</a>", "&amp;"},
      {"<a>&#0;</a>", "&amp;"},
      {"<a>&#xD800;</a>", "no valid reference"},
      {"<a>&#1114112;</a>", "no valid reference"},
      {"<a>&#x10FFFF;&#0065;</a>", "not a BPMN 2.0 model"},
      {"<a>\n\xf4\x90\x80\x80</a>", ":2: error: a byte here is not valid UTF-8"},
      {"<p:a/>", "prefix"},
      {"<!DOCTYPE a [<!ENTITY e SYSTEM 'x'>]><a>&e;</a>", "DOCTYPE"},
      {"<a>\n\xe9</a>", ":2: error: a byte here is not valid UTF-8"},
      {"<?xml version='1.0' encoding='nonsense'?><a/>", "'nonsense' is unknown"},
      {"<definitions/>", "not a BPMN 2.0 model"},
      {definitions_xml("<process id='p' isExecutable='false'/>"), "isExecutable"},
      {model(""), "no start event"},
      {deep, "nested more than 200"},
      {std::string((32U << 20U) + 1, ' '), "at most 32 MiB"},
  };
  for (const auto& [xml, message] : cases) EXPECT_THAT(problems_of(xml), ElementsAre(HasSubstr(message)));
}

TEST(Load, RefusesASmallFileThatWouldCostMinutesOrGigabytes) {
  const std::string start = "<startEvent id='n0'/>";
  const std::string mebibyte(1U << 20U, 'a');
  const auto catches = [&](const std::string& declared, const std::string& definition) {
    return definitions_xml(
        declared + process(start + copies(40, "<intermediateCatchEvent>" + definition + "</intermediateCatchEvent>")));
  };
  const std::pair<std::string, std::string> cases[] = {
      {model(start + "<task id='a'/>" + copies(101, "<sequenceFlow sourceRef='n0' targetRef='a'/>")), "need ids"},
      {model(start + copies(1001, "<inclusiveGateway id='n@'/>" + flow("n#", "n@") +
                                      "<sequenceFlow sourceRef='n#' targetRef='n@'/>")),
       "at most 1000 inclusive joins"},
      {definitions_xml(copies(1001, process("<startEvent/>", "p#"))), "at most 1000 processes"},
      {"<a" + copies(1001, " a#=''") + "/>", "at most 1000 attributes"},
      {catches("<message id='m' name='" + mebibyte + "'/>", "<messageEventDefinition messageRef='m'/>"),
       "more than 32 MiB"},
      {catches("<conditionalEventDefinition id='c'><condition>${true}" + mebibyte +
                   "</condition></conditionalEventDefinition>",
               "<eventDefinitionRef>c</eventDefinitionRef>"),
       "more than 32 MiB"},
      {definitions_xml("<error id='e' errorCode='" + mebibyte + "'/>" + copies(40, process("<startEvent/>", "p#"))),
       "more than 32 MiB"},
  };
  for (const auto& [xml, message] : cases) EXPECT_THAT(problems_of(xml), ElementsAre(HasSubstr(message)));
  for (const auto& [xml, message] : cases) {
    for (const Problem& problem : definitions::load_deployed("m.bpmn", xml).problems) {
      EXPECT_THAT(problem.message, ::testing::Not(HasSubstr(message))) << "though it is deployed already";
    }
  }
}

TEST(Load, ADeployedFileMayNameSurrogates) {
  const std::string xml = model("<startEvent id='start' name='&#55357;&#56832;'/>");
  EXPECT_THAT(problems_of(xml), ElementsAre(HasSubstr("no valid reference")));
  EXPECT_THAT(definitions::load_deployed("m.bpmn", xml).problems, IsEmpty());
}

TEST(Load, ProblemsAreBoundedInNumberAndLength) {
  const std::string word(100'000, 'a');
  const auto errors =
      problems_of(model("<task id='" + word + "' flowable:async='" + word + "'>" + copies(3000, "<x/>") + "</task>"));
  ASSERT_EQ(errors.size(), 1001);
  EXPECT_THAT(errors.front(), HasSubstr("at most 255"));
  EXPECT_THAT(errors.back(), HasSubstr("after 1000 errors"));
  EXPECT_THAT(errors, testing::Each(testing::SizeIs(testing::Lt(1500))));

  const auto loaded = definitions::load("m.bpmn", model("<startEvent/>" + copies(3000, "<task id='n#'/>")));
  EXPECT_FALSE(definitions::has_errors(loaded.problems));
  ASSERT_EQ(loaded.problems.size(), 1001);
  EXPECT_EQ(loaded.problems.back().message, "further warnings are left out");
}

TEST(Load, ReadsAnyPrefixVendorAndEncodingAlike) {
  const auto file = [](const std::string& declaration, const std::string& vendor, const std::string& name) {
    return declaration + R"(<b:definitions xmlns:b="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v=")" + vendor +
           R"(" xmlns:flowable="urn:not-flowable"><b:process id="p"><b:laneSet/><b:startEvent id="s"/>
              <b:serviceTask id="a" name=")" +
           name + R"(" v:class="X" v:async="true" flowable:triggerable="true"/>
              <b:sequenceFlow sourceRef="s" targetRef="a"><b:conditionExpression>
                ${x <![CDATA[&& y]]><!-- & why --> &amp;&amp; z}
              </b:conditionExpression></b:sequenceFlow></b:process></b:definitions>)";
  };
  std::string utf16 = "\xff\xfe";
  for (const char c : file("<?xml version='1.0' encoding='UTF-16'?>", "http://flowable.org/bpmn", "\xe9"))
    utf16 += {c, '\0'};
  for (const std::string& xml :
       {file("\xef\xbb\xbf", "http://activiti.org/bpmn", "é"), utf16,
        file("<?xml version='1.0' encoding='windows-1252'?>", "http://camunda.org/schema/1.0/bpmn", "\xe9"),
        file("<?xml version='1.0' encoding='ISO-8859-1'?>", "http://flowable.org/bpmn", "\xe9")}) {
    const auto loaded = definitions::load("m.bpmn", xml);
    ASSERT_THAT(problems_of(xml), IsEmpty());
    const definitions::Node& task = *loaded.processes.at(0)->find("a");
    EXPECT_EQ(task.name, "é");
    EXPECT_TRUE(task.async);
    EXPECT_FALSE(task.triggerable);
    EXPECT_EQ(task.incoming.at(0)->condition.source(), "${x && y && z}");
  }
}

TEST(Load, AnEventMayReferToASharedDefinition) {
  const auto file = [](const std::string& reference) {
    return definitions_xml("<timerEventDefinition id='hour'><timeDuration>PT1H</timeDuration></timerEventDefinition>" +
                           process(line("<intermediateCatchEvent id='a'><eventDefinitionRef>" + reference +
                                            "</eventDefinitionRef></intermediateCatchEvent>",
                                        {"a"})));
  };
  const auto loaded = definitions::load("m.bpmn", file("hour"));
  ASSERT_THAT(problems_of(file("hour")), IsEmpty());
  EXPECT_EQ(loaded.processes.at(0)->find("a")->event_as<definitions::Timer>()->value.source(), "PT1H");
  EXPECT_THAT(problems_of(file("day")), ElementsAre(HasSubstr("'day' names no event definition")));
}

TEST(Load, AHandlerInATasksNameIsACallInAStep) {
  const auto calls_in_step = [](const std::string& name) {
    const std::string task = node("userTask", "a", "", "name='" + name + "'");
    return definitions::load("m.bpmn", model(line(task, {"a"}))).processes.at(0)->calls_in_step;
  };
  EXPECT_TRUE(calls_in_step("${titles.next()}"));
  EXPECT_FALSE(calls_in_step("${title}"));
}

}  // namespace
}  // namespace sluice::test
