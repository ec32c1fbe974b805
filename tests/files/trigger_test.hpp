// What the tests of the file and FTP triggers share.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <sluice/sluice.hpp>
#include <sluice/start_triggers.hpp>
#include <string>
#include <vector>

#include "eventually.hpp"
#include "models.hpp"
#include "read_file.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

/// All at once, as a careful sender does.
inline void put(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  const fs::path unfinished = path.parent_path() / ".unfinished";
  std::ofstream(unfinished) << content;
  fs::rename(unfinished, path);
}

inline void set_back(const fs::path& path, std::chrono::hours hours) {
  fs::last_write_time(path, fs::last_write_time(path) - hours);
}

inline Words names_in(const fs::path& folder) {
  Words names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

/// Runs the trigger "t", whose process reads the file that its variables name.
class TriggerTest : public testing::Test {
 protected:
  virtual void prepare(Engine& /*engine*/) {}
  void TearDown() override { engine_.reset(); }

  static std::string trigger_xml(const std::string& kind, const std::string& settings) {
    return fmt::format(
        "<trigger><name>t</name><class>{}</class><processid>p</processid><period>20</period>\n{}</trigger>", kind,
        settings);
  }

  /// In a new engine on the same database.
  std::vector<Problem> install(const std::string& xml) {
    engine_.reset();
    engine_.emplace(Options{.database = database_.location(), .executor = executor_, .log = [](const LogEntry&) {}});
    engine_->handlers().add("read", [this](Task& task) {
      Variables variables = task.variables();
      const std::string path = task.get<std::string>("InputFilePath");
      variables["found"] = path.starts_with(folder_.path().native()) ? try_read_file(path).value_or("") : "";
      const std::lock_guard lock(mutex_);
      seen_[task.process_instance_id()] = std::move(variables);
    });
    const std::string body = line(R"(<serviceTask id="read" flowable:class="read"/>)", {"read"});
    engine_->repository().deploy({{"p.bpmn", model(body)}}, {.skip_unchanged = true});
    prepare(*engine_);
    return triggers().install(Resource{"t.xml", xml});
  }
  void run(const std::string& xml) {
    install(xml);
    engine_->executor().start();
    triggers().start();
  }
  std::string refusal_of(const std::string& xml) {
    try {
      install(xml);
    } catch (const InvalidModel& refusal) {
      return refusal.problems.front().to_string();
    }
    return "it was accepted";
  }

  StartTriggers& triggers() { return engine_->start_triggers(); }
  std::int64_t instances() { return engine_->history().instances().count(); }

  /// Waits for this many instances to have read their files, and then for all others that have started.
  std::vector<Variables> await_starts(std::int64_t count) {
    std::vector<Variables> starts;
    EXPECT_TRUE(eventually([&] {
      const std::int64_t expected = std::max(count, instances());
      const std::lock_guard lock(mutex_);
      starts.clear();
      for (const auto& [id, variables] : seen_) starts.push_back(variables);
      return std::ssize(starts) >= expected;
    })) << triggers().get("t").last_error;
    return starts;
  }
  /// "NAME=CONTENT" for each, in the order of the starts.
  Words await_files(std::int64_t count) {
    Words files;
    for (const Variables& start : await_starts(count)) {
      files.push_back(start.at("InputFileName").to_string() + "=" + start.at("found").to_string());
    }
    return files;
  }
  std::vector<StartRequest> await_set_aside(std::size_t count) {
    std::vector<StartRequest> found;
    EXPECT_TRUE(
        eventually([&] { return (found = triggers().requests().where("setAside", true).list()).size() >= count; }));
    return found;
  }
  [[nodiscard]] bool becomes(StartTrigger::State state) {
    return eventually([&] { return triggers().get("t").state == state; });
  }
  void expect_error(const std::string& part) {
    EXPECT_TRUE(eventually([&] { return triggers().get("t").last_error.contains(part); }))
        << triggers().get("t").last_error;
  }

  struct ByNumber {
    bool operator()(const Id& left, const Id& right) const { return std::stoll(left) < std::stoll(right); }
  };

  TempFolder folder_;
  TestDatabase database_{folder_ / "test.db"};
  ExecutorOptions executor_;
  std::mutex mutex_;
  std::map<Id, Variables, ByNumber> seen_;
  std::optional<Engine> engine_;
};

}  // namespace sluice::test
