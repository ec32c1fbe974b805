#include <zip.h>

#include <fstream>

#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

class Repositories : public Scenario {
 protected:
  std::string write(const std::string& name, const std::string& content) {
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
  }

  std::string archive(const std::vector<Resource>& files) {
    std::string name = folder / "models.BAR";
    zip_t* zip = zip_open(name.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const Resource& file : files) {
      zip_file_add(zip, file.name.c_str(), zip_source_buffer(zip, file.content.data(), file.content.size(), 0), 0);
    }
    zip_close(zip);
    return name;
  }

  TempFolder folder;
  Repository& repository = engine.repository();
  const std::string first = model(line(receive("a"), {"a"}));
  const std::string second = model(line(receive("b"), {"b"}));
};

TEST_F(Repositories, AnUnchangedFileMakesNoNewVersion) {
  const auto version_of = [&](const std::string& xml) {
    return repository.deploy_file(write("p.bpmn", xml)).definitions.at(0).version;
  };
  EXPECT_EQ(version_of(first), 1);
  EXPECT_EQ(version_of(first), 1);
  EXPECT_EQ(version_of(second), 2);
  EXPECT_EQ(version_of(first), 3);
  EXPECT_EQ(repository.deploy({{"p.bpmn", first}}).definitions.at(0).version, 4);
  EXPECT_EQ(repository.definitions().where("latest", true).single().version, 4);
}

TEST_F(Repositories, AnArchiveDeploysWholeOrNotAtAll) {
  const Resource other{"sub/q.bpmn20.xml", model(line(receive("a"), {"a"}), "q")};
  EXPECT_THAT(refusal<InvalidModel>([&] { repository.deploy_file(archive({other, {"p.bpmn", "<definitions"}})); }),
              HasSubstr("p.bpmn:1:"));
  EXPECT_THAT(refusal<InvalidModel>([&] { repository.deploy_file(archive({{"a.bpmn", first}, {"b.bpmn", second}})); }),
              HasSubstr("same id"));
  EXPECT_EQ(repository.deployments().count(), 0);

  const auto result =
      repository.deploy_file(archive({other, {"p.bpmn", first}, {"notes.txt", "text"}, {"__MACOSX/._p.bpmn", "x"}}));
  EXPECT_EQ(result.definitions.size(), 2U);
  EXPECT_THAT(repository.resource_names(result.deployment.id), ElementsAre("notes.txt", "p.bpmn", "sub/q.bpmn20.xml"));
  EXPECT_EQ(repository.resource(result.deployment.id, "p.bpmn"), first);
}

TEST_F(Repositories, ADamagedOrOversizedArchiveIsRefused) {
  EXPECT_THAT(refusal<InvalidArgument>([] { unpack({"x.zip", "not a zip"}); }), HasSubstr("zip archive"));
  EXPECT_THAT(refusal<InvalidArgument>([&] { read_resources(archive({{"a.bpmn", std::string(129U << 20U, ' ')}})); }),
              HasSubstr("128 MiB"));
  EXPECT_THROW(read_resources(folder / "absent.bpmn"), NotFound);
}

TEST_F(Repositories, DeletingADeploymentNeedsCascadeWhileInstancesRun) {
  engine.deploy(first);
  const Id deployment = engine.deploy(second).deployment.id;
  for (int i = 0; i < 600; ++i) runtime.start("p");
  EXPECT_THAT(refusal<Conflict>([&] { repository.delete_deployment(deployment); }), HasSubstr("600 running"));
  repository.delete_deployment(deployment, true);
  EXPECT_EQ(engine.history().instances().count(), 0);
  EXPECT_EQ(runtime.executions().count(), 0);
  EXPECT_THAT(runtime.start("p").definition_id, HasSubstr("p:1:"));
  EXPECT_THROW(repository.delete_deployment(deployment), NotFound);
}

TEST_F(Repositories, WithoutCascadeHistoryOutlivesItsDeployment) {
  const DeployResult deployed = engine.deploy(first);
  instance = runtime.start_definition(deployed.definitions.at(0).id).id;
  trigger("a");
  repository.delete_deployment(deployed.deployment.id);
  EXPECT_THAT(trace(), ElementsAre("start", "a", "end"));
  EXPECT_THROW(runtime.start("p"), NotFound);
  EXPECT_THROW(runtime.start_definition(deployed.definitions.at(0).id), NotFound);
}

TEST_F(Repositories, QueriesFilterSortPageAndRefuseWhatTheyLack) {
  engine.deploy(first);
  for (const char* key : {"b-1", "A-2", "c-3", "x' OR '1'='1"}) runtime.start("p", {.business_key = key});
  const auto page = runtime.instances().order_by("businessKey", Order::descending).page(1, 2);
  EXPECT_EQ(page.total, 4);
  EXPECT_EQ(page.records.at(0).business_key, "c-3");
  EXPECT_EQ(runtime.instances().where("businessKeyLike", "a%").count(), 0);
  EXPECT_EQ(runtime.instances().where("businessKeyLikeIgnoreCase", "a%").count(), 1);
  EXPECT_EQ(runtime.instances().business_key("x' OR '1'='1").count(), 1);
  EXPECT_EQ(runtime.instances().where("processInstanceIds", page.records[0].id + "," + page.records[1].id).count(), 2);
  EXPECT_EQ(runtime.instances().where("startedAfter", engine.now() + 1s).count(), 0);
  EXPECT_EQ(runtime.instances().activity_id("a").process_key("p").count(), 4);
  EXPECT_EQ(engine.history().activities().activity_id("start").order_by("endTime").page(3, 5).records.size(), 1U);
  EXPECT_THAT(refusal<InvalidArgument>([&] { runtime.instances().where("colour", "red").list(); }),
              HasSubstr("businessKey"));
  EXPECT_THROW(runtime.instances().order_by("colour").list(), InvalidArgument);
  EXPECT_THROW(runtime.instances().where("startedAfter", "soon").list(), InvalidArgument);
  EXPECT_THROW(runtime.instances().single(), Conflict);
}

}  // namespace
}  // namespace sluice::test
