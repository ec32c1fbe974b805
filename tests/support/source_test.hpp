// For the tests of a start trigger whose source is a real server.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sluice/network_triggers.hpp>
#include <sluice/sluice.hpp>
#include <string>
#include <vector>

#include "collected_log.hpp"
#include "eventually.hpp"
#include "models.hpp"
#include "process.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using Words = std::vector<std::string>;
/// Elements and their content. An empty one is left out.
using Elements = std::map<std::string, std::string>;

/// The trigger is named "t". It starts the process "p", which waits at "wait".
class SourceTest : public testing::Test {
 protected:
  SourceTest() {
    add_network_triggers(triggers_);
    for (const char* key : {"p", "other"}) deploy(model(line(R"(<receiveTask id="wait"/>)", {"wait"}), key));
  }
  ~SourceTest() override { triggers_.shut_down(); }

  void deploy(const std::string& xml) { engine_.repository().deploy({{"model.bpmn", xml}}); }

  std::string file(Elements elements) const {
    elements.insert(usual_.begin(), usual_.end());
    std::string xml = "<trigger><name>t</name>";
    for (const auto& [name, content] : elements) {
      if (!content.empty())
        xml.append("\n<").append(name).append(">").append(content).append("</").append(name).append(">");
    }
    return xml + "</trigger>";
  }
  void install(const Elements& elements = {}) {
    EXPECT_THAT(triggers_.install(Resource{"t.xml", file(elements)}), IsEmpty());
  }
  void run(const Elements& elements = {}) {
    install(elements);
    triggers_.start();
  }
  void expect_refusal(const Elements& elements, const std::string& message) {
    EXPECT_THAT([&] { install(elements); }, testing::ThrowsMessage<InvalidModel>(HasSubstr(message)));
  }

  /// `sluice serve` with the trigger, on this test's database.
  std::unique_ptr<ChildProcess> serve(const Elements& elements = {}) const {
    std::filesystem::create_directory(folder_ / "triggers");
    if (!std::filesystem::exists(folder_ / "triggers/t.xml"))
      std::ofstream(folder_ / "triggers/t.xml") << file(elements);
    auto server = std::make_unique<ChildProcess>(
        Words{SLUICE_COMMAND, "serve", "--db", database_.location(), "--port", "0", "--triggers", folder_ / "triggers"},
        Words{"SLUICE_ADMIN_PASSWORD=a-test-password"});
    await_base_url(*server);
    return server;
  }

  std::int64_t starts() { return engine_.history().instances().count(); }
  void await_starts(std::int64_t count) {
    ASSERT_TRUE(eventually([&] { return starts() >= count; })) << starts() << " starts; " << logged();
  }
  void await_failure(const std::string& cause) {
    EXPECT_TRUE(eventually([&] { return triggers_.get("t").last_error.contains(cause); }))
        << triggers_.get("t").last_error;
  }
  std::vector<StartRequest> set_aside() { return triggers_.requests().where("setAside", true).list(); }

  /// Of each instance.
  std::vector<Variables> started() {
    std::vector<Variables> all;
    for (const auto& instance : engine_.history().instances().list())
      all.push_back(engine_.history().variables_of(instance.id));
    return all;
  }
  /// Its text in each instance, sorted.
  Words values_of(const std::string& variable) {
    Words values;
    for (Variables& variables : started()) values.push_back(variables[variable].to_string());
    std::ranges::sort(values);
    return values;
  }
  /// Of the instance in which `variable` has this text.
  Variables started_with(const std::string& variable, const std::string& text) {
    for (Variables& variables : started()) {
      if (variables[variable].to_string() == text) return variables;
    }
    ADD_FAILURE() << "no instance has " << variable << " = " << text;
    return {};
  }

  std::string logged() const { return log_.text(); }

  Elements usual_{{"processid", "p"}};
  TempFolder folder_;
  TestDatabase database_{folder_ / "test.db"};
  CollectedLog log_;
  Engine engine_{{.database = database_.location(), .log = log_.sink()}};
  StartTriggers& triggers_ = engine_.start_triggers();
};

}  // namespace sluice::test
