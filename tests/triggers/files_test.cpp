// Trigger files: their format, the watched folder and deployments.
#include <fmt/format.h>

#include "triggered.hpp"

namespace sluice::test {
namespace {

class TriggerFiles : public Triggered {
 protected:
  std::string problems(const std::string& xml) {
    std::string text;
    for (const Problem& each : engine.repository().validate({{"t.trigger", xml}})) text += each.to_string() + '\n';
    return text;
  }
  std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const StartTrigger& each : triggers.list()) all.push_back(each.name);
    return all;
  }
};
using Deployed = TriggerFiles;

TEST_F(TriggerFiles, JawFlowsFormLoadsAndAnUnusedElementIsOnlyAWarning) {
  const auto warnings = triggers.install(
      Resource{"t.xml",
               "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<trigger>\r\n<name>t</name><version>1.0</version>"
               "<class>org.example.triggers.TimeTrigger</class><processid>p</processid><period>1000</period>\r\n"
               "<domain name='sales'><var name='a' value='b'/></domain><crontabentry>0 0 09,21 * * ?</crontabentry>\r\n"
               "<rootdir>in</rootdir></trigger>"});
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].to_string(), "t.xml:5: warning: this time trigger does not use <rootdir>");
  EXPECT_EQ(triggers.get("t").kind, "time");
  EXPECT_EQ(triggers.get("t").state, State::offline);
  const Variables variables = variables_of(triggers.fire("t").value());
  EXPECT_EQ(variables.at("domain"), Value("sales"));
  EXPECT_EQ(variables.at("a"), Value("b"));
  EXPECT_EQ(variables.at("scheduledTime"), Value(engine.now()));
}

TEST_F(TriggerFiles, EachMistakeIsNamedWithItsLine) {
  triggers.add_kind(Scripted::kind(nullptr));
  const std::string p = "<processid>p</processid>\n";
  for (const auto& [xml, message] : std::vector<std::pair<std::string, std::string>>{
           {trigger_xml("manual", p + "<maxruning>1</maxruning>"),
            ":2: error: unknown element <maxruning> in <trigger>; did you mean <maxrunning>?"},
           {trigger_xml("manual", p + "<domain><val/></domain>"), ":2: error: unknown element <val> in <domain>"},
           {trigger_xml("manual", p + "<var name='a' vaule='b'/>"), ":2: error: <var> has no attribute 'vaule'"},
           {trigger_xml("manual", p + p), ":2: error: <processid> may appear only once"},
           {trigger_xml("manual", ""), "needs a <processid>"},
           {trigger_xml("manual", p, ""), "<trigger> needs <name>"},
           {trigger_xml("manual", "<message name='m'/>"), "say whom the message is for"},
           {trigger_xml("manual", p + "<businesskey>${a +}</businesskey>"), ":2: error:"},
           {trigger_xml("manual", "<processid>\n<rule field='a' regexp='('>p</rule></processid>"),
            ":2: error: the regexp is not valid"},
           {trigger_xml("com.acme.Other"), "no kind of trigger 'com.acme.Other' in this program; it has manual, time"},
           {trigger_xml("time"), "<trigger> needs <crontabentry>"},
           {trigger_xml("time", p + "<crontabentry>61 * * * *</crontabentry>"),
            ":2: error: '61 * * * *' is not a cron schedule: the minute"},
           {trigger_xml("time", p + "<crontabentry>0 0 30 2 *</crontabentry>"), ":2: error: this schedule never fires"},
           {trigger_xml("time", p + "<crontabentry>@daily</crontabentry>\n<timezone>Mars</timezone>"), ":3: error:"},
           {trigger_xml("time", p + "<crontabentry>@daily</crontabentry><overlap>no</overlap>"),
            "one of skip, queue, allow"},
           {trigger_xml("scripted", p + "<period>0</period>"), ":2: error: <period> must be a whole number from 1"},
           {trigger_xml("scripted", p + "<maxruntime>1h</maxruntime>"), ":2: error: <maxruntime>:"},
           {trigger_xml("scripted", p + "<activeat>@daily</activeat>"), "needs <maxruntime> or <maxpolls>"},
           {"<trigger>\n<name>", ":2: error: not well-formed"},
           {"<other/>", "the root element must be <trigger>"},
           {trigger_xml("manual", p + fmt::format("<domain>{}</domain>",
                                                  fmt::join(std::vector<std::string>(2000, "<var/>"), ""))),
            "at most 2000 elements"},
           {std::string(2 << 20, ' '), "at most 1 MiB"}}) {
    EXPECT_THAT(problems(xml), HasSubstr(message));
  }
}

TEST_F(TriggerFiles, AKindsIdIsUnique) {
  EXPECT_THAT(refusal<Conflict>([&] { triggers.add_kind(trigger_kind<ManualTrigger>("Time")); }), HasSubstr("'Time'"));
}

TEST_F(TriggerFiles, TextInADefinitionStaysText) {
  const std::string name = "a<b>&amp;";
  triggers.install(TriggerDefinition{name, "manual", "p", {{"businesskey", "</businesskey>"}}});
  triggers.fire(name);
  EXPECT_EQ(runtime.instances().single().business_key, "</businesskey>");
  EXPECT_THROW(triggers.install(TriggerDefinition{"t", "manual", "p", {{"a><b", ""}}}), InvalidArgument);
  triggers.remove(name);
  EXPECT_THAT(names(), IsEmpty());
}

TEST_F(TriggerFiles, TheFolderIsWatchedAndABrokenEditLeavesTheOldOneRunning) {
  triggers.add_kind(Scripted::kind([&](TriggerContext&) { ++polls; }));
  write(".t.xml.swp", "junk");
  write("notes.txt", "junk");
  triggers.watch(folder.path());
  triggers.start();
  write("t.xml", trigger_xml("scripted"));
  ASSERT_TRUE(becomes(State::running));

  write("t.xml", trigger_xml("scripted", "\n<oops/>"));
  ASSERT_TRUE(eventually([&] { return !triggers.get("t").file_error.empty(); }));
  EXPECT_THAT(triggers.get("t").file_error, HasSubstr("t.xml:2: error: unknown element <oops>"));
  EXPECT_TRUE(eventually([&, before = polls.load()] { return polls > before + 2; }));
  EXPECT_EQ(triggers.get("t").state, State::running);

  write("t.xml", trigger_xml("scripted", "<processid>p</processid><version>2</version><maxpolls>1</maxpolls>"));
  ASSERT_TRUE(becomes(State::finished));
  EXPECT_EQ(triggers.get("t").version, "2");
  EXPECT_EQ(triggers.get("t").file_error, "");

  std::filesystem::remove(folder / "t.xml");
  EXPECT_TRUE(eventually([&] { return names().empty(); }));
}

TEST_F(TriggerFiles, AFileThatNeverLoadedOrRepeatsANameIsListedAsAnError) {
  write("z.xml", trigger_xml("manual"));
  write("bad.xml", "<trigger>");
  triggers.watch(folder.path());
  triggers.start();
  write("a.xml", trigger_xml("manual"));
  ASSERT_TRUE(becomes(State::error, "a.xml"));
  EXPECT_THAT(triggers.get("a.xml").last_error, AllOf(HasSubstr("the name 't' is taken"), HasSubstr("z.xml")));
  EXPECT_THAT(triggers.get("bad.xml").last_error, HasSubstr("not well-formed"));
  EXPECT_THROW(triggers.pause("bad.xml"), Conflict);
  write("bad.xml", trigger_xml("manual", "<processid>p</processid>", "good"));
  std::filesystem::remove(folder / "z.xml");
  EXPECT_TRUE(eventually([&] { return names() == std::vector<std::string>{"good", "t"}; }));
}

TEST_F(TriggerFiles, OneThatComesBackRemembersItsEventsAndItsPause) {
  write("t.xml", trigger_xml("manual"));
  triggers.watch(folder.path());
  triggers.fire("t", {.idempotency_key = "k"});
  triggers.pause("t");
  std::filesystem::remove(folder / "t.xml");
  triggers.start();
  ASSERT_TRUE(eventually([&] { return names().empty(); }));
  write("other.trigger", trigger_xml("manual"));
  ASSERT_TRUE(becomes(State::paused));
  EXPECT_TRUE(triggers.fire("t", {.idempotency_key = "k"}).value().is_repeat);
}

TEST_F(Deployed, TheLatestDeploymentOfANameRunsUntilItIsDeleted) {
  const auto deploy = [&](const std::string& version) {
    return engine.repository().deploy(
        {{"q.bpmn", model(line(evaluates("x", "${1}"), {"x"}), "q")},
         {"other.xml", "<triggers/>"},
         {"in/t.xml",
          "<!-- <a> -->" + trigger_xml("manual", "<processid>q</processid><version>" + version + "</version>")}},
        {.skip_unchanged = true});
  };
  const Id first = deploy("1").deployment.id;
  EXPECT_EQ(triggers.get("t").state, State::offline);
  triggers.start();
  EXPECT_TRUE(deploy("1").unchanged);
  const Id second = deploy("2").deployment.id;
  EXPECT_EQ(triggers.get("t").version, "2");
  EXPECT_EQ(triggers.get("t").state, State::running);
  EXPECT_EQ(triggers.fire("t").value().status, Status::completed);
  engine.repository().delete_deployment(second);
  EXPECT_EQ(triggers.get("t").version, "1");
  engine.repository().delete_deployment(first);
  EXPECT_THAT(names(), IsEmpty());
}

TEST_F(Deployed, ABrokenTriggerFileRefusesTheWholeDeployment) {
  const Resource good_model{"q.bpmn", model(line(receive("wait"), {"wait"}), "q")};
  EXPECT_THAT(refusal<InvalidModel>([&] { engine.repository().deploy({good_model, {"t.xml", "<trigger>\n<name>"}}); }),
              HasSubstr("t.xml:2"));
  EXPECT_THAT(refusal<InvalidModel>([&] {
                engine.repository().deploy({{"a.xml", trigger_xml("manual")}, {"b.xml", trigger_xml("manual")}});
              }),
              HasSubstr("a.xml has a trigger with the same name"));
  EXPECT_EQ(engine.repository().deployments().count(), 1);
}

}  // namespace
}  // namespace sluice::test
