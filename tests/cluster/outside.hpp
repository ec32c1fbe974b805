#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <sluice/json.hpp>
#include <string>
#include <vector>

#include "rest/http/server.hpp"

namespace sluice::test {

/// The service that the nodes' handlers call. Its answer sets the variable `by` to the number of the node that called.
class Outside {
 public:
  struct Call {
    int node = 0;
    std::string business_key;
    std::string callback_url;
  };
  using Test = std::function<bool(const Call&)>;

  ~Outside() { hold(nullptr); }

  /// Runs before each answer. Set it before any call can come.
  std::function<void(const Call&)> work;

  const std::string& url() const { return url_; }

  /// From now on, calls get no answer while they pass this test.
  void hold(Test test) {
    const std::lock_guard lock(mutex_);
    is_held_ = std::move(test);
    changed_.notify_all();
  }

  /// In the order of their arrival.
  std::vector<Call> calls(const Test& test = nullptr) {
    const std::lock_guard lock(mutex_);
    std::vector<Call> found = calls_;
    if (test) std::erase_if(found, std::not_fn(test));
    return found;
  }

 private:
  rest::http::Response answer(rest::http::Request& request) {
    const Json body = Json::parse(request.read_body());
    const auto text = [&](const char* name) { return body[name].is_null() ? "" : body[name].text(); };
    const Call call{std::stoi(std::string(request.header("X-Node"))), text("businessKey"), text("callbackUrl")};
    std::unique_lock lock(mutex_);
    calls_.push_back(call);
    changed_.wait(lock, [&] { return !is_held_ || !is_held_(call); });
    lock.unlock();
    if (work) work(call);
    return {.body = R"({"variables": {"by": )" + std::to_string(call.node) + "}}"};
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Call> calls_;
  Test is_held_;
  rest::Listener listener_{"127.0.0.1", 0};
  std::string url_ = listener_.origin();
  rest::http::Server server_{
      std::move(listener_), {}, [this](rest::http::Request& request) { return answer(request); }};
};

}  // namespace sluice::test
