#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <sluice/sluice.hpp>
#include <string>
#include <vector>

#include "eventually.hpp"
#include "models.hpp"
#include "process.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Words = std::vector<std::string>;

inline constexpr const char* sluice_program = SLUICE_BINARY_DIR "/sluice";

inline Words operator+(Words words, const Words& more) {
  words.append_range(more);
  return words;
}

/// One member of each object in an array, as text.
inline Words column(const Json& array, std::string_view name) {
  Words values;
  for (const Json& item : array.items()) values.push_back(item[name].is_null() ? "" : item[name].text());
  return values;
}

inline void expect_failure(const Outcome& outcome, int exit_code, const std::string& message) {
  EXPECT_EQ(outcome.exit_code, exit_code) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(message));
}

/// Waits at the receive tasks "first" and "second".
inline std::string two_waits(const std::string& key = "p") {
  return model(line(R"(<receiveTask id="first"/><receiveTask id="second"/>)", {"first", "second"}), key);
}

/// Runs the handler "work" as a job at the activity "call", and ends.
inline std::string one_job(const std::string& key = "p") {
  return model(line(R"(<serviceTask id="call" flowable:async="true" flowable:class="work"/>)", {"call"}), key);
}

/// Has a Groovy script with the id "work".
inline std::string one_script() {
  return model(line(R"(<scriptTask id="work" scriptFormat="groovy"><script>x = 1</script></scriptTask>)", {"work"}));
}

/// Runs the real `sluice` program on a database in a new folder.
class CommandTest : public testing::Test {
 protected:
  static Outcome sluice(const Words& words) { return run_program(Words{sluice_program} + words); }
  Outcome run(const Words& words) const { return sluice(words + Words{"--db", db_}); }
  Json json(const Words& words) const { return run(words + Words{"--json"}).json(); }

  std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(folder_ / name) << content;
    return folder_ / name;
  }
  void deploy(const std::string& xml) const { json({"deploy", "--create", write("model.bpmn", xml)}); }
  Id start(const Words& words) const { return json(Words{"start"} + words)["id"].text(); }
  Json show(const Id& instance) const { return json({"instance", "show", instance}); }
  bool completes(const Id& instance) const {
    return eventually([&] { return show(instance)["state"] == "completed"; });
  }

  /// Leaves a dead letter of a `one_job` process, and returns its id.
  Id add_dead_letter(const std::string& process_key, const std::string& error) const {
    TestEngine engine({.database = db_});
    engine.handlers().add("work", [&](Task&) { throw std::runtime_error(error); });
    engine.repository().deploy({{"job.bpmn", one_job(process_key)}}, {.skip_unchanged = true});
    const Id instance = engine.runtime().start(process_key).id;
    while (engine.run_jobs() > 0) engine.advance(std::chrono::hours(1));
    return engine.management().dead_letters().process_instance_id(instance).single().id;
  }

  TempFolder folder_;
  std::string db_ = folder_ / "test.db";
};

}  // namespace sluice::test
