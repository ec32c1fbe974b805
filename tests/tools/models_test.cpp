// The command line as a whole, and the commands on models.
#include "command_test.hpp"

namespace sluice::test {
namespace {

using Usage = CommandTest;
using Models = CommandTest;

std::string broken_model() { return model("\n\n<startEvent id=\"start\"/>" + flow("start", "nowhere")); }

TEST_F(Usage, VersionAndHelpSucceed) {
  EXPECT_EQ(sluice({"--version"}).out, "sluice " + std::string(version()) + "\n");
  const Outcome help = sluice({"deadletter", "retry", "--help"});
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.out, HasSubstr("--dry-run"));
}

TEST_F(Usage, ABadCommandLineExitsWith2AndSaysWhereHelpIs) {
  expect_failure(sluice({}), 2, "deadletter");
  expect_failure(sluice({"deadletter"}), 2, "retry");
  expect_failure(sluice({"frobnicate"}), 2, "frobnicate");
  expect_failure(sluice({"job", "list"}), 2, "--db is required; see `sluice job list --help`");
  expect_failure(run({"job", "list", "--limit", "-1"}), 2, "--limit");
  expect_failure(run({"job", "list", "--state", "asleep"}), 2, "asleep");
  expect_failure(run({"serve", "--port", "70000"}), 2, "--port");
}

TEST_F(Usage, AnUnknownCommandIsNamedBesideTheKnownOnes) {
  expect_failure(run({"deadletter", "lsit"}), 2, "unknown command 'lsit'; the commands are list, show, retry, delete");
  expect_failure(run({"dedletter", "list"}), 2, "unknown command 'dedletter'; the commands are serve, validate");
}

TEST_F(Usage, LeftoverWordsKeepTheirOrder) {
  expect_failure(run({"job", "list", "--colour", "red", "green"}), 2, "did not expect '--colour red green'");
  expect_failure(run({"deadletter"}), 2, "did not expect '--db " + db_ + "'");
}

TEST_F(Usage, AMistypedDatabaseIsNotCreated) {
  const TempFolder empty;
  for (const Words& command : std::vector<Words>{{"deploy", write("p.bpmn", two_waits())},
                                                 {"definition", "list"},
                                                 {"start", "p"},
                                                 {"instance", "list"},
                                                 {"instance", "show", "1"},
                                                 {"instance", "delete", "1"},
                                                 {"wait", "list"},
                                                 {"trigger", "1"},
                                                 {"message", "m", "1"},
                                                 {"signal", "s"},
                                                 {"stray-trigger", "list"},
                                                 {"job", "list"},
                                                 {"deadletter", "list"},
                                                 {"deadletter", "show"},
                                                 {"deadletter", "retry", "--all"},
                                                 {"deadletter", "delete", "--all"}}) {
    expect_failure(sluice(command + Words{"--db", empty / "typo.db"}), 3, "typo.db");
  }
  EXPECT_TRUE(std::filesystem::is_empty(empty.path()));
}

TEST_F(Usage, AFileThatIsNoDatabaseExitsWith4) {
  expect_failure(sluice({"job", "list", "--db", write("notes.txt", std::string(5000, 'x'))}), 4, "notes.txt");
}

TEST_F(Models, ValidateChecksEachFileOnItsOwn) {
  const Outcome outcome = sluice({"validate", write("a.bpmn", two_waits()), write("b.bpmn", two_waits())});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, "No errors in 2 files.\n");
}

TEST_F(Models, ValidateReportsEveryFileByItsPathAndLine) {
  const std::string bad = write("bad.bpmn", broken_model());
  const Outcome outcome = sluice({"validate", folder_ / "absent.bpmn", bad, write("good.bpmn", two_waits())});
  expect_failure(outcome, 1, "errors in 2 of 3 files");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(folder_ / "absent.bpmn:1: error"), HasSubstr(bad + ":3: error"),
                                 HasSubstr("nowhere"), Not(HasSubstr("good.bpmn"))));

  const Json report = Json::parse(sluice({"validate", "--json", bad}).out);
  EXPECT_EQ(report["valid"], false);
  EXPECT_THAT(column(report["problems"], "elementId"), testing::Contains("start-nowhere"));
}

TEST_F(Models, AWarningIsShownAndDoesNotFail) {
  const std::string xml = model(line(R"(<task id="a"/><task id="island"/>)", {"a"}));
  const Outcome outcome = sluice({"validate", write("p.bpmn", xml)});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("warning: 'island'"));
}

TEST_F(Models, DeployMakesAVersionOnlyOfAChangedFile) {
  const std::string file = write("p.bpmn", two_waits());
  EXPECT_THAT(column(json({"deploy", "--create", file})["definitions"], "result"), ElementsAre("deployed"));
  EXPECT_THAT(column(json({"deploy", file})["definitions"], "result"), ElementsAre("unchanged"));
  EXPECT_THAT(column(json({"deploy", "--force", file})["definitions"], "version"), ElementsAre("2"));
  EXPECT_THAT(column(json({"deploy", write("p.bpmn", one_job())})["definitions"], "version"), ElementsAre("3"));
  deploy(two_waits("q"));

  EXPECT_THAT(column(json({"definition", "list"})["data"], "version"), ElementsAre("3", "1"));
  EXPECT_EQ(json({"definition", "list", "--all", "--process", "p"})["total"], 3);
}

TEST_F(Models, WorkThatSluiceCannotDoNeedsAHandlerToBeNamed) {
  const std::string file = write("p.bpmn", one_script());
  const std::string config = write("sluice.toml", "[handlers.work]\nurl = 'http://127.0.0.1/never-called'");
  for (const Words& command : {Words{"validate"}, Words{"deploy", "--create", "--db", db_}}) {
    const Outcome unbound = sluice(command + Words{"--handler", "other", file});
    EXPECT_EQ(unbound.exit_code, 1);
    EXPECT_THAT(unbound.out, HasSubstr(file + ":1: error: 'work'"));
    EXPECT_THAT(unbound.err, HasSubstr("--handler"));
    EXPECT_EQ(sluice(command + Words{"--handler", "work", "--handler", "other", file}).exit_code, 0);
    EXPECT_EQ(sluice(command + Words{"--config", config, file}).exit_code, 0);
    expect_failure(sluice(command + Words{"--config", write("bad.toml", "[handler]"), file}), 1, "bad.toml:1");
  }
}

TEST_F(Models, AFolderIsSearchedToAnyDepth) {
  const std::string models = folder_ / "models";
  std::filesystem::create_directories(models + "/inner");
  const Outcome empty = sluice({"validate", models});
  EXPECT_EQ(empty.exit_code, 1);
  EXPECT_THAT(empty.out, HasSubstr("holds no .bpmn"));

  write("models/p.bpmn", two_waits());
  write("models/inner/q.bpmn20.xml", two_waits("q"));
  write("models/notes.txt", "no model");
  EXPECT_EQ(sluice({"validate", models}).out, "No errors in 2 files.\n");
  EXPECT_THAT(column(json({"deploy", "--create", models})["definitions"], "key"), ElementsAre("q", "p"));
  const std::string bad = write("models/inner/bad.bpmn", broken_model());
  EXPECT_THAT(sluice({"validate", models}).out, HasSubstr(bad + ":3: error"));
  const std::string archive = write("models/MORE.ZIP", "no archive");
  EXPECT_THAT(sluice({"validate", models}).out, HasSubstr(archive + ":1: error"));
}

TEST_F(Models, DeployTakesTheLimitThatItsTableNames) {
  const Words deploy_two{"deploy", "--create", write("p.bpmn", two_waits()), write("q.bpmn", two_waits("q"))};
  EXPECT_THAT(run(deploy_two + Words{"--limit", "1"}).out, HasSubstr("and 1 more; --limit 0 shows all"));
  EXPECT_THAT(run(deploy_two + Words{"--limit", "0"}).out, AllOf(HasSubstr("q.bpmn"), Not(HasSubstr("more"))));
}

TEST_F(Models, OneBadFileDeploysNone) {
  deploy(two_waits());
  expect_failure(run({"deploy", write("q.bpmn", two_waits("q")), write("bad.bpmn", broken_model())}), 1, "1 of 2");
  EXPECT_THAT(column(json({"definition", "list"})["data"], "key"), ElementsAre("p"));
}

}  // namespace
}  // namespace sluice::test
