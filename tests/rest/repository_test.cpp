#include <zip.h>

#include "api_fixture.hpp"
#include "read_file.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
using Deployments = ApiTest;

std::string archive_of(const std::vector<Resource>& files) {
  const TempFolder folder;
  zip_t* archive = zip_open((folder / "a.zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, content] : files) {
    zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
  }
  zip_close(archive);
  return read_file(folder / "a.zip");
}

TEST_F(Deployments, EachUploadAddsAVersion) {
  const Json first = expect(201, client.upload("repository/deployments", "order.bpmn20.xml", two_waits()));
  EXPECT_EQ(first["name"], Json("order"));
  EXPECT_EQ(get(relative(first["url"]))["deploymentTime"], Json("2030-01-01T00:00:00.000Z"));
  expect(201, client.upload("repository/deployments?deploymentName=second+try", "order.bpmn", two_waits()));
  EXPECT_THAT(column(get("repository/deployments"), "name"), ElementsAre("order", "second try"));

  const Json latest = get("repository/process-definitions?key=p&latest=true");
  ASSERT_THAT(column(latest, "version"), ElementsAre("2"));
  const Json& definition = latest["data"].items()[0];
  EXPECT_EQ(get(relative(definition["url"])), definition);
  EXPECT_EQ(get(relative(definition["resource"]))["type"], Json("processDefinition"));
  EXPECT_EQ(client.get(relative(definition["url"]) + "/resourcedata").body, two_waits());
  EXPECT_EQ(client.header("Content-Type"), "text/xml");
  EXPECT_EQ(client.header("Content-Security-Policy"), "sandbox");
}

TEST_F(Deployments, AnArchivesFilesBecomeResources) {
  const std::string bar = archive_of({{"models/p.bpmn", two_waits()}, {"docs/read me?.txt", "hello"}});
  const std::string deployment = relative(expect(201, client.upload("repository/deployments", "all.BAR", bar))["url"]);
  EXPECT_THAT(column(get(deployment + "/resources"), "id"), UnorderedElementsAre("models/p.bpmn", "docs/read me?.txt"));
  const Json notes = get(deployment + "/resources/docs/read%20me%3F.txt");
  EXPECT_EQ(notes["mediaType"], Json("text/plain"));
  EXPECT_EQ(client.get(relative(notes["contentUrl"])).body, "hello");
  EXPECT_THAT(client.get(deployment + "/resources/other"), IsError(404, "other"));
}

TEST_F(Deployments, ADefinitionLinksToItsPicture) {
  const std::string zip = archive_of({{"a.bpmn20.xml", two_waits()}, {"a.p.png", "picture"}, {"a.png", "other"}});
  expect(201, client.upload("repository/deployments", "a.zip", zip));
  const Json definition = get("repository/process-definitions")["data"].items().at(0);
  EXPECT_EQ(client.get(relative(get(relative(definition["diagramResource"]))["contentUrl"])).body, "picture");
}

TEST_F(Deployments, FindsWhatAUserIsMeantToStart) {
  engine.deploy(two_waits());
  engine.deploy(definitions_xml(R"(<process id="q" flowable:candidateStarterUsers="ada, bob,ada"
      flowable:candidateStarterGroups="desk"><startEvent id="start"/></process>)"));
  const auto keys = [&](const std::string& filter) {
    return column(get("repository/process-definitions?" + filter), "key");
  };
  EXPECT_THAT(keys("startableByUser=bob"), ElementsAre("q"));
  EXPECT_THAT(keys("startableByUser=desk"), ElementsAre());
  EXPECT_THAT(keys("startableByGroups=x,desk"), ElementsAre("q"));
}

TEST_F(Deployments, ABadUploadSaysWhyAndChangesNothing) {
  const std::string path = "repository/deployments";
  EXPECT_THAT(client.upload(path, "p.bpmn", "<definitions"), IsError(400, "p.bpmn:1"));
  EXPECT_THAT(client.upload(path, "p.bpmn", model(line("", {"missing"}))), IsError(400, "missing"));
  EXPECT_THAT(client.upload(path, "p.txt", two_waits()), IsError(400, ".bpmn20.xml"));
  EXPECT_EQ(client.upload(path, "p.zip", "not an archive").status, 400);
  EXPECT_THAT(client.post(path, "{}"), IsError(400, "multipart"));
  EXPECT_THAT(client.send_form("POST", path, {{"note", "x"}}), IsError(400, "no file"));
  const FormPart file{"file", two_waits(), "p.bpmn"};
  EXPECT_THAT(client.send_form("POST", path, {file, file}), IsError(400, "one file"));
  EXPECT_THAT(client.send_form("POST", path, {file, {"tenantId", "acme"}}), IsError(400, "tenants"));
  EXPECT_EQ(get(path)["total"], Json(0));
}

TEST_F(Deployments, DeletingOneWithInstancesNeedsCascade) {
  const std::string deployment = "repository/deployments/" + engine.deploy(two_waits()).deployment.id;
  start();
  EXPECT_EQ(client.del(deployment).status, 409);
  EXPECT_THAT(client.del(deployment + "?cascade=yes"), IsError(400, "true or false"));
  expect(204, client.del(deployment + "?cascade=true"));
  EXPECT_EQ(client.get(deployment).status, 404);
  EXPECT_EQ(get("history/historic-process-instances")["total"], Json(0));
}

}  // namespace
}  // namespace sluice::test
