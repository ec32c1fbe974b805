// Models that deploy, but probably do not do what their author meant.
#include <gmock/gmock.h>

#include "elements.hpp"
#include "problems.hpp"

namespace sluice::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Warnings, WhatFlowableDeploysAndIgnores) {
  const std::pair<std::string, std::string> cases[] = {
      {"<task id='a' default='start-a'/>", "does not leave it"},
      {"<receiveTask id='a' messageRef='unknown'/>", "only a trigger"},
      {user("a", "<standardLoopCharacteristics/>"), "runs once"},
      {user("a", tag("extensionElements", "", "<flowable:executionListener event='take' class='X'/>")), "never runs"},
      {throws("a", on("message")), "sends nothing"},
      {ends("a"), "no outgoing flow"},
      {node("complexGateway", "a"), "runs as an exclusive gateway"},
  };
  for (const auto& [element, message] : cases) {
    EXPECT_THAT(problems_of_element(element), ElementsAre(AllOf(HasSubstr("warning: 'a'"), HasSubstr(message))));
  }
}

TEST(Warnings, ASettingThatIsMisspeltMisplacedOrWithoutEffect) {
  const std::pair<std::string, std::string> cases[] = {
      {"<serviceTask id='a' flowable:class='X' flowable:trigerable='true'/>", "did you mean 'triggerable'"},
      {"<task id='a' flowable:asnyc='true'/>", "did you mean 'async'"},
      {"<task id='a' async='true'/>", "write flowable:async"},
      {"<task id='a'><extensionElements><flowable:failedJobRetryTimecycle/></extensionElements></task>",
       "did you mean"},
      {"<task id='a'><flowable:failedJobRetryTimeCycle/></task>", "outside <extensionElements>"},
      {"<scriptTask id='a' flowable:doNotIncludeVariables='true'><script>${1}</script></scriptTask>", "no effect"},
  };
  for (const auto& [element, message] : cases) {
    EXPECT_THAT(problems_of_element(element), ElementsAre(AllOf(HasSubstr("warning: 'a'"), HasSubstr(message))));
  }
}

TEST(Warnings, ACycleWithNoWaitAndNoExit) {
  const auto cycle = [](const std::string& second) {
    return model("<startEvent id='s'/><task id='a'/>" + second + path({"s", "a", "b", "a"}));
  };
  EXPECT_THAT(problems_of(cycle("<task id='b'/>")), ElementsAre(HasSubstr("warning: 'a': is on a cycle")));
  EXPECT_THAT(problems_of(cycle("<parallelGateway id='b'/><endEvent id='e'/>" + flow("b", "e"))),
              ElementsAre(HasSubstr("cycle")));
  EXPECT_THAT(problems_of(cycle("<receiveTask id='b'/>")), IsEmpty());
  EXPECT_THAT(problems_of(cycle("<exclusiveGateway id='b'/><endEvent id='e'/>" + flow("b", "e", "${done}"))),
              IsEmpty());
}

TEST(Warnings, AJoinThatAnExclusiveSplitCanStarve) {
  const std::string nodes =
      "<startEvent id='s'/><exclusiveGateway id='x'/><task id='a'/><task id='b'/><parallelGateway id='j'/>";
  const std::string fork = "<parallelGateway id='f'/>";
  const auto starves = ElementsAre(AllOf(HasSubstr("warning: 'j'"), HasSubstr("exclusive gateway 'x'")));
  EXPECT_THAT(problems_of(model(nodes + flow("x", "a", "${c}") + flow("a", "j") + path({"s", "x", "b", "j"}))),
              starves);
  EXPECT_THAT(
      problems_of(model(nodes + fork + flow("x", "a", "${c}") + path({"s", "f", "x", "j"}) + path({"f", "b", "j"}))),
      starves);
  // The split is merged again before the join, or chooses whether to fork at all.
  EXPECT_THAT(problems_of(model(nodes + fork + flow("x", "a", "${c}") + path({"s", "f", "x", "b", "j"}) +
                                flow("a", "b") + flow("f", "j"))),
              IsEmpty());
  EXPECT_THAT(
      problems_of(model(nodes + fork + flow("x", "a", "${c}") + path({"s", "x", "f", "b", "j"}) + flow("f", "j"))),
      IsEmpty());
}

}  // namespace
}  // namespace sluice::test
