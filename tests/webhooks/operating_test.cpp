// Start triggers and their events, over REST and from the command line.
#include "../tools/command_test.hpp"
#include "node.hpp"
#include "replies.hpp"

namespace sluice::test {
namespace {

Json variable(const Json& variables, const std::string& name) {
  for (const Json& one : variables.items()) {
    if (one["name"] == name) return one["value"];
  }
  return {};
}

constexpr const char* daily = "<crontabentry>0 9 * * *</crontabentry>";

class TriggerCalls : public NodeTest {
 protected:
  Json get(const std::string& path) { return expect(200, admin.get(path)); }
  void deploy(const std::string& file, const std::string& xml) {
    expect(201, admin.upload("repository/deployments", file, xml));
  }
  HttpClient account(const std::string& name, Roles roles) {
    engine.accounts().create(name, roles, "long enough to pass");
    return HttpClient(origin + "/process-api/", name, "long enough to pass");
  }

  HttpClient admin{origin + "/process-api/", "admin", password};
};

TEST_F(TriggerCalls, ListsPausesResumesAndStops) {
  deploy("a.trigger", trigger_xml("by hand", "manual", ""));
  deploy("b.xml", trigger_xml("hook", "webhook", token_element));
  await_serving("hook");
  const Json page = get("runtime/start-triggers?order=desc&size=1");
  EXPECT_EQ(page["total"], 2);
  EXPECT_THAT(column(page["data"], "address"), ElementsAre("/connectors/hook"));
  EXPECT_THAT(column(get("runtime/start-triggers?kind=manual")["data"], "url"),
              ElementsAre(origin + "/process-api/runtime/start-triggers/by%20hand"));
  EXPECT_EQ(get("runtime/start-triggers?start=5")["size"], 0);
  EXPECT_THAT(admin.get("runtime/start-triggers?colour=red"), IsError(400, "colour"));
  EXPECT_THAT(admin.get("runtime/start-triggers/other"), IsError(404, "other"));

  const auto change = [&](const std::string& body) { return admin.post("runtime/start-triggers/hook", body); };
  EXPECT_EQ(deliver("hook", "{}").status, 202);
  EXPECT_EQ(expect(200, change(R"({"action":"pause"})"))["state"], "paused");
  EXPECT_NE(expect(200, change(R"({"action":"resume"})"))["state"], "paused");
  EXPECT_EQ(expect(200, change(R"({"action":"stop"})"))["state"], "stopping");
  EXPECT_THAT(change(R"({"action":"pause","immediate":true})"), IsError(400, "immediate"));
  EXPECT_THAT(change(R"({"action":"halt"})"), IsError(400, "resume"));
  const Json stopped = expect(200, change(R"({"action":"stop","immediate":true})"));
  EXPECT_EQ(stopped["state"], "stopped");
  EXPECT_EQ(stopped["cancelledInstances"], 1);
}

TEST_F(TriggerCalls, FiresOnceForEachAccountsKeyAndWaits) {
  engine.deploy(model(line(R"(<task id="t"/>)", {"t"}), "quick"));
  deploy("a.trigger", trigger_xml("quote", "manual", "", "quick"));
  HttpClient caller = account("caller", {.call = true});
  const auto fire = [&](HttpClient& client) {
    return expect(201,
                  client.send("POST", "runtime/start-triggers/quote/fire",
                              R"({"variables":{"n":7},"businessKey":"A-1","wait":"PT30S"})", {"Idempotency-Key: k"}));
  };
  const Json first = fire(caller);
  EXPECT_EQ(first["status"], "completed");
  EXPECT_EQ(variable(first["result"], "n"), 7);
  const Json second = fire(caller);
  EXPECT_EQ(second["id"], first["id"]);
  EXPECT_EQ(second["repeat"], true);
  EXPECT_NE(fire(admin)["id"], first["id"]);
  EXPECT_EQ(engine.history().instances().business_key("A-1").count(), 2);
  EXPECT_EQ(caller.post("runtime/start-triggers/quote/simulate", "{}").status, 403);
}

TEST_F(TriggerCalls, SimulatesWithoutStarting) {
  deploy("a.trigger", trigger_xml("nightly", "time", daily));
  const Json records = expect(200, admin.post("runtime/start-triggers/nightly/simulate", R"({"limit":2})"))["records"];
  EXPECT_THAT(column(records, "processDefinitionKey"), ElementsAre("p", "p"));
  EXPECT_NE(variable(records.items().at(0)["variables"], "scheduledTime"), Json());
  EXPECT_EQ(instances(), 0);
  EXPECT_THAT(admin.post("runtime/start-triggers/nightly/simulate", R"({"limit":0})"), IsError(400, "limit"));
}

TEST_F(TriggerCalls, RetriesAndDiscardsWhatWasSetAside) {
  deploy("a.trigger", trigger_xml("early", "manual", "", "late"));
  const auto fire = [&] {
    return "runtime/start-requests/" + triggers.fire("early", {.variables = {{"scan", Value::bytes("PDF")}}})->id;
  };
  const std::string first = fire();
  const std::string second = fire();
  const std::string set_aside = "runtime/start-requests?trigger=early&setAside=true&errorContains=late";
  EXPECT_EQ(get(set_aside)["total"], 2);
  EXPECT_EQ(variable(get(first)["variables"], "scan"), "UERG");
  EXPECT_EQ(expect(200, admin.post(first, R"({"action":"retry"})"))["status"], "setAside");
  engine.deploy(one_wait("late"));
  EXPECT_EQ(expect(200, admin.post(first, R"({"action":"retry"})"))["status"], "running");
  EXPECT_EQ(admin.post(first, R"({"action":"retry"})").status, 409);
  expect(204, admin.del(second));
  EXPECT_EQ(get(set_aside)["total"], 0);
  EXPECT_EQ(instances(), 1);
  EXPECT_EQ(admin.get("runtime/start-requests/nothing").status, 404);
}

TEST_F(TriggerCalls, OnlyAnAdminDeploysOrReadsATriggerFile) {
  const std::string xml = trigger_xml("hook", "webhook", "<token>hush</token>");
  HttpClient other = account("other", {.read = true, .call = true});
  EXPECT_EQ(other.upload("repository/deployments", "hook.xml", xml).status, 403);
  EXPECT_THAT(admin.upload("repository/deployments", "pom.xml", "<project/>"), IsError(400, "trigger file"));
  EXPECT_THAT(admin.upload("repository/deployments", "open.xml", trigger_xml("open", "webhook", "")),
              IsError(400, "open.xml:1"));
  const Id id = expect(201, admin.upload("repository/deployments", "hook.xml", xml))["id"].text();
  const std::string content = "repository/deployments/" + id + "/resourcedata/hook.xml";
  EXPECT_THAT(other.get(content), IsError(403, "admin"));
  EXPECT_EQ(admin.get(content).body, xml);
  EXPECT_EQ(account("chief", {.admin = true}).get(content).body, xml);
  EXPECT_THAT(other.get("runtime/start-triggers/hook").body, Not(HasSubstr("hush")));
}

class TriggerCommands : public CommandTest {
 protected:
  TriggerCommands() { std::filesystem::create_directory(folder_ / "files"); }

  Outcome run_for_json(const Words& words) const { return run(words + Words{"--json"}); }
};

TEST_F(TriggerCommands, ValidatesAndDeploysTriggerFilesWhereverTheyAre) {
  write("files/p.bpmn", one_wait());
  write("files/pom.xml", "<project/>");
  const std::string file = write("files/a.xml", trigger_xml("nightly", "time", daily + std::string("\n<colour/>")));
  const std::string archive = folder_ / "all.zip";
  ASSERT_EQ(run_program({"python3", "-m", "zipfile", "-c", archive, file, folder_ / "files/p.bpmn"}).exit_code, 0);
  for (const auto& [path, place] : {std::pair{file, file}, {folder_ / "files", file}, {archive, archive + "(a.xml)"}}) {
    const Outcome outcome = sluice({"validate", path});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr(place + ":3: error"), HasSubstr("colour")));
  }
  EXPECT_EQ(run_for_json({"deploy", "--create", archive}).exit_code, 1);
  EXPECT_FALSE(std::filesystem::exists(db_));

  write("files/a.xml", trigger_xml("nightly", "time", daily));
  EXPECT_THAT(column(json({"deploy", "--create", folder_ / "files"})["triggerFiles"], "result"), ElementsAre());
  for (const char* result : {"deployed", "unchanged"}) {
    EXPECT_THAT(column(json({"deploy", file})["triggerFiles"], "result"), ElementsAre(result));
  }
  EXPECT_THAT(column(json({"start-trigger", "list"})["data"], "state"), ElementsAre("offline"));
  EXPECT_THAT(column(json({"start-trigger", "simulate", "nightly", "--limit", "2"})["data"], "processKey"),
              ElementsAre("p", "p"));
  EXPECT_EQ(json({"instance", "list"})["total"], 0);
  EXPECT_THAT(run_for_json({"start-trigger", "remove", "nightly"}).err, HasSubstr("what it comes from: deployment"));
}

TEST_F(TriggerCommands, ValidateWarnsOfTwoTriggersWithOneNameInOneFolder) {
  const std::string content = trigger_xml("nightly", "time", daily);
  const std::string first = write("files/a.xml", content);
  const std::string twin = write("files/b.xml", content);
  const Outcome outcome = sluice({"validate", folder_ / "files", first, write("elsewhere.xml", content)});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out, twin + ":1: warning: a.xml has a trigger with the same name\nNo errors in 4 files.\n");
}

TEST_F(TriggerCommands, ValidateWarnsOfTwoWebhooksWithOnePathInOneFolder) {
  const auto hook = [](const std::string& name, const std::string& path) {
    return trigger_xml(name, "webhook", "<path>" + path + "</path>" + token_element);
  };
  write("files/a.xml", hook("first", "orders/{id}"));
  const std::string twin = write("files/b.XML", hook("second", "orders/{number}"));
  write("files/c.xml", hook("third", "orders/new"));
  const Outcome outcome = sluice({"validate", folder_ / "files"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.out,
            twin + ":1: warning: /connectors/orders/{number} is taken by the trigger 'first'\nNo errors in 3 files.\n");

  Engine engine({.database = ":memory:"});
  const auto deploy_both = [&] {
    engine.repository().deploy({{"a.xml", hook("first", "orders")}, {"b.xml", hook("second", "orders")}});
  };
  EXPECT_THAT(deploy_both, testing::ThrowsMessage<InvalidModel>(
                               HasSubstr("b.xml:1: error: /connectors/orders is taken by the trigger 'first'")));
}

TEST_F(TriggerCommands, RetriesAndDiscardsEvents) {
  json({"deploy", "--create", write("a.trigger", trigger_xml("early", "manual", ""))});
  for (const char* value : {"n:=1", "n:=2", "n:=3", "n:=4"}) {
    EXPECT_THAT(run_for_json({"start-trigger", "fire", "early", "--var", value}).err, HasSubstr("set aside"));
  }
  const Words ids = column(json({"start-request", "list", "--trigger", "early", "--set-aside"})["data"], "id");
  ASSERT_EQ(ids.size(), 4);
  EXPECT_EQ(variable(json({"start-request", "show", ids[0]})["variables"], "n"), 4);
  EXPECT_EQ(run_for_json({"start-request", "retry"}).exit_code, 2);
  EXPECT_EQ(run_for_json({"start-request", "retry", "--trigger", "earl"}).exit_code, 3);
  EXPECT_THAT(run_for_json({"start-request", "retry", "--all"}).err, HasSubstr("4 of them had to be set aside again"));

  json({"deploy", write("p.bpmn", one_wait())});
  EXPECT_EQ(json({"start-request", "discard", "--all", "--dry-run"})["count"], 4);
  EXPECT_EQ(json({"start-request", "discard", ids[0], ids[0]})["count"], 1);
  EXPECT_THAT(run_for_json({"start-request", "retry", ids[1], ids[0]}).err, HasSubstr("is discarded"));
  EXPECT_THAT(column(json({"start-request", "retry", ids[1]})["data"], "status"), ElementsAre("running"));
  EXPECT_EQ(json({"start-request", "retry", "--trigger", "early"})["count"], 2);
  EXPECT_EQ(json({"start-trigger", "show", "early"})["runningInstances"], 3);
  EXPECT_EQ(json({"start-trigger", "stop", "early", "--immediate"})["cancelledInstances"], 3);
}

TEST_F(TriggerCommands, OperatesTheWebhookOfARunningServer) {
  write("files/hook.xml", trigger_xml("hook", "webhook", token_element));
  const std::string config = write("sluice.toml", "[secrets]\ntoken = { env = \"HOOK_TOKEN\" }\n");
  ChildProcess server({sluice_program, "serve", "--db", db_, "--port", "0", "--config", config, "--deploy",
                       write("p.bpmn", one_wait()), "--triggers", folder_ / "files"},
                      {"HOOK_TOKEN=open-sesame"});
  const std::string base = await_base_url(server);
  HttpClient sender(base.substr(0, base.find(rest::main_base)));
  const auto deliver = [&] { return sender.send("POST", "/connectors/hook", "{}", {right_token}).status; };
  EXPECT_EQ(deliver(), 202);
  EXPECT_EQ(json({"start-trigger", "pause", "hook"})["state"], "paused");
  EXPECT_EQ(deliver(), 503);
  for (const bool is_repeat : {false, true}) {
    EXPECT_EQ(json({"start-trigger", "fire", "hook", "--idempotency-key", "k"})["repeat"], is_repeat);
  }
  json({"start-trigger", "resume", "hook"});
  EXPECT_TRUE(eventually([&] { return deliver() == 202; }));
  EXPECT_EQ(json({"start-trigger", "show", "hook"})["latestEvents"].items().size(), 3);
  EXPECT_EQ(run_for_json({"start-trigger", "pause", "other"}).exit_code, 3);
}

}  // namespace
}  // namespace sluice::test
