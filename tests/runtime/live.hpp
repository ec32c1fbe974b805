#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "eventually.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

/// A process whose only task is a job for this handler.
inline std::string one_job(const std::string& handler, const std::string& key = "p") {
  return model(line(service(handler, async), {handler}), key);
}

/// A test with real threads, on a real file that several engines can share.
class Live : public ::testing::Test {
 protected:
  void TearDown() override { engines_.clear(); }

  Engine& open(Options options = {}) {
    options.database = database.location();
    options.log = [](const LogEntry&) {};
    return *engines_.emplace_back(std::make_unique<Engine>(std::move(options)));
  }

  static std::int64_t finished(Engine& engine) { return engine.history().instances().where("finished", true).count(); }
  [[nodiscard]] static bool finishes(Engine& engine, std::int64_t count) {
    return eventually([&] { return finished(engine) == count; }, 120s);
  }

  /// For a handler: blocks until `released` is set, or it is asked to stop.
  void block(Task& task) {
    ++blocked;
    const auto stop = task.stop_token();
    while (!released && !stop.stop_requested()) std::this_thread::sleep_for(2ms);
    if (!released) throw std::runtime_error("asked to stop");
  }

  TempFolder folder;
  TestDatabase database{folder / "test.db"};
  std::atomic<int> calls = 0;
  std::atomic<int> blocked = 0;
  std::atomic<bool> released = false;

 private:
  std::vector<std::unique_ptr<Engine>> engines_;
};

}  // namespace sluice::test
