// Flowable's filters and sort fields, in query strings and in the bodies of query/.
#include <fmt/core.h>

#include "api_fixture.hpp"
#include "elements.hpp"
#include "rest/http/url.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class QueriesApi : public ApiTest {
 protected:
  std::vector<std::string> ids(const std::string& path) { return column(get(path), "id"); }
  Json query(const std::string& name, const std::string& body) {
    return expect(200, client.post("query/" + name, body));
  }
  std::vector<std::string> ids(const std::string& name, const std::string& body) {
    return column(query(name, body), "id");
  }

  /// `names` has spaces between them. A star adds the forms Like and LikeIgnoreCase.
  void expect_filters(const std::string& path, std::string_view names) {
    for (std::string_view name : rest::http::split(names, ' ')) {
      const bool has_forms = name.ends_with('*');
      name.remove_suffix(has_forms ? 1 : 0);
      for (const std::string_view form : {"", "Like", "LikeIgnoreCase"}) {
        if (!has_forms && !form.empty()) continue;
        const auto accepts = [&](const char* value) {
          return client.get(fmt::format("{}?{}{}={}", path, name, form, value)).status == 200;
        };
        EXPECT_TRUE(accepts("true") || accepts("2030") || accepts("pending") || accepts(""))
            << path << " " << name << form;
      }
    }
  }

  void expect_sorts(const std::string& path, std::string_view names) {
    for (const std::string_view name : rest::http::split(names, ' ')) {
      EXPECT_EQ(get(fmt::format("{}?order=desc&sort={}", path, name))["sort"], Json(name)) << path;
    }
  }

  const std::string instances = "runtime/process-instances";
  const std::string history = "history/historic-process-instances";
};

TEST_F(QueriesApi, EveryCollectionHasFlowablesFiltersAndSorts) {
  const std::string tenants = " tenantId tenantIdLike withoutTenantId";
  expect_filters("repository/deployments", "name* category categoryNotEquals parentDeploymentId*" + tenants);
  expect_sorts("repository/deployments", "id name deployTime tenantId");
  expect_filters("repository/process-definitions",
                 "key* name* version latest suspended category* categoryNotEquals resourceName* deploymentId"
                 " parentDeploymentId startableByUser" +
                     tenants);
  expect_sorts("repository/process-definitions", "name id key category version deploymentId tenantId");
  for (const std::string& path : {instances, history}) {
    expect_filters(
        path,
        "id name* businessKey* businessStatus* processDefinitionId processDefinitionKey* processDefinitionName*"
        " processDefinitionCategory* processDefinitionVersion processDefinitionEngineVersion startedBy"
        " startedBefore startedAfter activeActivityId involvedUser suspended superProcessInstanceId"
        " subProcessInstanceId excludeSubprocesses rootScopeId parentScopeId includeProcessVariables"
        " includeProcessVariablesNames callbackId callbackType withoutCallbackId parentCaseInstanceId"
        " processInstanceId processInstanceIds processInstanceName* processBusinessKey* processBusinessStatus*"
        " processDefinitionIds processDefinitionKeys excludeProcessDefinitionKeys deploymentId deploymentIdIn"
        " activeActivityIds finished finishedBefore finishedAfter processDefinitionKeyIn"
        " processDefinitionKeyNotIn tenantId*" +
            tenants);
    expect_sorts(path,
                 "id processInstanceId processDefinitionId processDefinitionKey startTime endTime duration businessKey "
                 "tenantId");
  }
  expect_filters(
      "runtime/executions",
      "id processInstanceId processInstanceBusinessKey processBusinessKey processDefinitionKey processDefinitionId"
      " activityId parentId messageEventSubscriptionName signalEventSubscriptionName" +
          tenants);
  expect_sorts("runtime/executions", "processInstanceId processDefinitionId processDefinitionKey tenantId");
  expect_filters(
      "runtime/event-subscriptions",
      "id eventType eventName activityId executionId processInstanceId processDefinitionId scopeId subScopeId"
      " scopeDefinitionId createdBefore createdAfter configuration withoutProcessInstanceId"
      " withoutProcessDefinitionId withoutScopeId withoutScopeDefinitionId withoutConfiguration" +
          tenants);
  expect_sorts("runtime/event-subscriptions", "id created executionId processInstanceId processDefinitionId tenantId");
  expect_filters(
      "runtime/tasks",
      "taskId name* description* priority minimumPriority maximumPriority assignee* owner* unassigned"
      " delegationState candidateUser candidateGroup candidateGroups candidateGroupIn candidateOrAssigned"
      " ignoreAssignee involvedUser taskDefinitionKey* taskDefinitionKeys processInstanceId"
      " processInstanceIdWithChildren withoutProcessInstanceId processInstanceBusinessKey* processDefinitionId"
      " processDefinitionKey* processDefinitionName* executionId createdOn createdBefore createdAfter dueDate"
      " dueBefore dueAfter withoutDueDate excludeSubTasks active includeTaskLocalVariables includeProcessVariables"
      " category categoryIn categoryNotIn withoutCategory rootScopeId parentScopeId scopeId withoutScopeId"
      " scopeType scopeDefinitionId propagatedStageInstanceId" +
          tenants);
  expect_sorts("runtime/tasks",
               "id name description dueDate createTime priority executionId processInstanceId tenantId assignee owner");
  for (const std::string jobs : {"jobs", "timer-jobs", "suspended-jobs", "deadletter-jobs"}) {
    expect_filters("management/" + jobs,
                   "id processInstanceId withoutProcessInstanceId executionId processDefinitionId elementId elementName"
                   " handlerType handlerTypes timersOnly messagesOnly dueBefore dueAfter withException exceptionMessage"
                   " withoutScopeId withoutScopeType locked unlocked executable withRetriesLeft noRetriesLeft" +
                       tenants);
    expect_sorts("management/" + jobs, "id dueDate createTime executionId processInstanceId retries tenantId");
  }
  expect_filters("history/historic-activity-instances",
                 "activityId activityInstanceId activityName activityType executionId finished taskAssignee"
                 " processInstanceId processDefinitionId" +
                     tenants);
  expect_sorts("history/historic-activity-instances",
               "startTime endTime duration activityId activityName activityType activityInstanceId executionId"
               " processInstanceId processDefinitionId tenantId");
  expect_filters(
      "history/historic-variable-instances",
      "processInstanceId executionId taskId variableName variableNameLike excludeTaskVariables excludeLocalVariables");
  expect_sorts("history/historic-variable-instances", "variableName processInstanceId");
}

TEST_F(QueriesApi, EachOperationOnAVariable) {
  engine.deploy(model(line(user("check"), {"check"})));
  start(R"(,"businessKey":"a","variables":{"n":1,"s":"Ada"})");
  start(R"(,"businessKey":"b","variables":{"n":2,"s":"Bob"})");
  for (const auto& [filter, key] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"("name":"n","operation":"equals","value":1,"type":"long")", "a"},
           {R"("operation":"equals","value":"Bob")", "b"},
           {R"("name":"n","operation":"notEquals","value":1)", "b"},
           {R"("name":"s","operation":"equalsIgnoreCase","value":"ADA")", "a"},
           {R"("name":"s","operation":"notEqualsIgnoreCase","value":"ADA")", "b"},
           {R"("name":"s","operation":"like","value":"B%")", "b"},
           {R"("name":"s","operation":"likeIgnoreCase","value":"a_A")", "a"},
           {R"("name":"n","operation":"greaterThan","value":1)", "b"},
           {R"("name":"n","operation":"greaterThanOrEquals","value":2)", "b"},
           {R"("name":"n","operation":"lessThan","value":2)", "a"},
           {R"("name":"n","operation":"lessThanOrEquals","value":1)", "a"},
       }) {
    SCOPED_TRACE(filter);
    const Id id = engine.runtime().instances().business_key(key).single().id;
    const std::string own = R"({"variables":[{)" + filter + "}]}";
    const std::string of_instance = R"({"activityId":"check","processInstanceVariables":[{)" + filter + "}]}";
    for (const char* name : {"process-instances", "historic-process-instances", "executions"}) {
      EXPECT_THAT(ids(name, own), ElementsAre(id)) << name;
    }
    EXPECT_THAT(column(query("historic-variable-instances", own), "processInstanceId"), ElementsAre(id));
    EXPECT_THAT(column(query("executions", of_instance), "processInstanceId"), ElementsAre(id));
    EXPECT_THAT(column(query("tasks", of_instance), "processInstanceId"), ElementsAre(id));
    EXPECT_THAT(ids("tasks", R"({"taskVariables":[{)" + filter + "}]}"), IsEmpty());
  }
  EXPECT_THAT(column(get(instances + "?variable=n%3E1"), "businessKey"), ElementsAre("b"));
}

TEST_F(QueriesApi, ABadFilterSaysWhy) {
  for (const auto& [filter, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"({"name":"n","value":1})", "'operation' must be one of: equals"},
           {R"({"name":"n","operation":"equals"})", "not null"},
           {R"({"operation":"lessThan","value":1})", "no name"},
           {R"({"name":"n","operation":"like","value":1})", "needs a string"},
           {R"({"name":"n","operation":"equals","value":{},"type":"serializable"})", "Java serialisation"},
           {"3", "must be an object"},
       }) {
    EXPECT_THAT(client.post("query/process-instances", R"({"variables":[)" + filter + "]}"), IsError(400, cause));
  }
  for (const auto& [path, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {instances + "?variables=x", "must be an array"},
           {instances + "?tenantIdLike=a%25", "tenants"},
           {instances + "?parentCaseInstanceId=1", "CMMN"},
           {instances + "?nameLike=" + std::string(4001, 'x'), "4000"},
           {"runtime/tasks?scopeType=cmmn", "CMMN"},
           {"runtime/tasks?delegationState=lost", "'pending'"},
           {"runtime/tasks/1/form", "forms"},
           {"management/jobs?timersOnly=true&messagesOnly=true", "only one"},
       }) {
    EXPECT_THAT(client.get(path), IsError(400, cause));
  }
  EXPECT_THAT(client.post(instances, R"({"processDefinitionKey":"p","outcome":"yes"})"), IsError(400, "forms"));
}

TEST_F(QueriesApi, ThePageSizeIsCheckedBeforeAnyFilter) {
  for (const char* size : {"10001", "99999999999999999999"}) {
    EXPECT_THAT(client.get(history + "?colour=red&size=" + size), IsError(400, "10000"));
    EXPECT_THAT(client.post("query/tasks", fmt::format(R"({{"colour":"red","size":{}}})", size)),
                IsError(400, "10000"));
  }
  EXPECT_EQ(get(history + "?size=10000")["size"], Json(0));
}

TEST_F(QueriesApi, APatternRespectsCaseAndHasAnEscape) {
  engine.deploy(two_waits());
  const Id percent = start(R"(,"businessKey":"A%")");
  const Id plain = start(R"(,"businessKey":"Ab")");
  const Id keyless = start();
  EXPECT_THAT(ids(instances + "?businessKeyLike=A%25"), ElementsAre(percent, plain));
  EXPECT_THAT(ids(instances + "?businessKeyLike=A%5C%25"), ElementsAre(percent));
  EXPECT_THAT(ids(instances + "?businessKeyLike=a%25"), IsEmpty());
  EXPECT_THAT(ids(instances + "?businessKeyLikeIgnoreCase=aB"), ElementsAre(plain));
  EXPECT_THAT(ids(instances + "?businessKeyNotEquals=Ab"), ElementsAre(percent, keyless));
}

TEST_F(QueriesApi, FindsAlongAChainOfCalls) {
  const auto calling = [&](const std::string& key, const std::string& callee) {
    return engine.deploy(
        model(line(node("callActivity", "call", "", "calledElement='" + callee + "'"), {"call"}), key));
  };
  const DeployResult first = calling("p", "q");
  const DeployResult second = calling("q", "r");
  engine.deploy(model(line(user("check"), {"check"}), "r"));
  const Id top = start();
  const Id middle = ids(instances + "?processDefinitionKey=q").at(0);
  const Id bottom = ids(instances + "?processDefinitionKey=r").at(0);
  const Id task = ids("runtime/tasks").at(0);

  EXPECT_THAT(ids(instances + "?rootScopeId=" + top), ElementsAre(middle, bottom));
  EXPECT_THAT(ids(instances + "?rootScopeId=" + middle), IsEmpty());
  EXPECT_THAT(ids(instances + "?parentScopeId=" + middle), ElementsAre(bottom));
  EXPECT_THAT(ids(instances + "?subProcessInstanceId=" + bottom), ElementsAre(middle));
  for (const Id& id : {top, middle, bottom}) {
    EXPECT_THAT(ids("runtime/tasks?processInstanceIdWithChildren=" + id), ElementsAre(task));
  }
  EXPECT_THAT(ids("runtime/tasks?rootScopeId=" + top + "&parentScopeId=" + bottom), ElementsAre(task));
  EXPECT_THAT(ids("runtime/tasks?parentScopeId=" + top), IsEmpty());

  const auto among = [&](const char* filter, const std::string& one) {
    return ids("process-instances", fmt::format(R"({{"{}":["{}","other"]}})", filter, one));
  };
  EXPECT_THAT(among("processDefinitionIds", first.definitions.at(0).id), ElementsAre(top));
  EXPECT_THAT(among("deploymentIdIn", second.deployment.id), ElementsAre(middle));
  EXPECT_THAT(among("excludeProcessDefinitionKeys", "q"), ElementsAre(top, bottom));
}

TEST_F(QueriesApi, FindsWhatAUserHasAPartIn) {
  engine.deploy(
      model(line(node("userTask", "check", "", "flowable:candidateUsers='ada' flowable:candidateGroups='desk'") +
                     node("receiveTask", "a"),
                 {"check", "a"})));
  const Id id = start();
  engine.runtime().start("p");
  const Id task = ids("runtime/tasks?processInstanceId=" + id).at(0);
  engine.tasks().claim(task, "bob");
  const std::string own = "runtime/tasks?processInstanceId=" + id + "&";
  for (const std::string filter : {"candidateUser=ada", "candidateGroups=x,desk", "candidateOrAssigned=ada"}) {
    EXPECT_THAT(ids(own + filter), IsEmpty()) << filter;
    EXPECT_THAT(ids(own + filter + "&ignoreAssignee=true"), ElementsAre(task)) << filter;
  }
  EXPECT_THAT(ids(own + "involvedUser=ada&involvedUser=bob"), ElementsAre(task));
  EXPECT_THAT(ids(own + "involvedUser=desk"), IsEmpty());
  EXPECT_THAT(ids(instances + "?involvedUser=admin"), ElementsAre(id));
  EXPECT_EQ(get(instances + "?involvedUser=ada")["total"], Json(2));

  engine.tasks().complete(task);
  EXPECT_THAT(ids(history + "?involvedUser=bob"), ElementsAre(id));
  EXPECT_THAT(ids(history + "?involvedUser="), IsEmpty());
}

TEST_F(QueriesApi, FindsStartEventsAndDueTimers) {
  const std::string timers = catches("past", timer("2020-01-01T00:00:00Z", "timeDate")) +
                             catches("far", timer("2999-01-01T00:00:00Z", "timeDate")) +
                             catches("m1", on("message", "m"));
  const Id definition = engine
                            .deploy(declared(branches(timers, {"past", "far", "m1"}) +
                                             node("startEvent", "s2", on("signal", "s")) + then_user("s2")))
                            .definitions.at(0)
                            .id;
  start();
  EXPECT_THAT(column(get("runtime/event-subscriptions?configuration=" + definition), "activityId"), ElementsAre("s2"));
  EXPECT_THAT(column(get("runtime/event-subscriptions?withoutConfiguration=true"), "activityId"), ElementsAre("m1"));
  EXPECT_EQ(engine.management().jobs().where("executable", true).single().activity_id, "past");
  EXPECT_EQ(engine.management().jobs().where("withRetriesLeft", true).count(), 2);
  EXPECT_EQ(engine.management().jobs().where("noRetriesLeft", true).count(), 0);
}

}  // namespace
}  // namespace sluice::test
