#pragma once

#include <array>
#include <atomic>
#include <future>
#include <string>

#include "elements.hpp"
#include "scenario.hpp"

namespace sluice::test {

inline std::string busy_model() {
  return model(branches(service("call", triggerable) + receive("wait") + node("parallelGateway", "join") +
                            flow("call", "join") + flow("wait", "join"),
                        {"call", "wait"}));
}

/// Other threads start and finish instances of the process "p" of `busy_model` for as long as it lives.
class Traffic {
 public:
  explicit Traffic(Engine& engine) {
    for (auto& client : clients_) {
      client = std::async(std::launch::async, [this, &engine] {
        for (; !is_done_; ++finished) {
          const Id id = engine.runtime().start("p").id;
          for (const char* activity : {"call", "wait"})
            engine.runtime().trigger(Wait{.process_instance_id = id, .activity_id = activity});
        }
      });
    }
  }
  ~Traffic() {
    is_done_ = true;
    for (auto& client : clients_) EXPECT_NO_THROW(client.get());
  }
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;

  bool has_failed() const { return clients_[0].wait_for(0s) == std::future_status::ready; }
  std::atomic<int> finished = 0;

 private:
  std::atomic<bool> is_done_ = false;
  std::array<std::future<void>, 3> clients_;
};

}  // namespace sluice::test
