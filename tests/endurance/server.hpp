// A `sluice serve` that can be killed and started again, and clients that outlast it.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <optional>

#include "environment.hpp"
#include "http_client.hpp"
#include "process.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// SLUICE_PROGRAM puts another build under test.
inline std::string sluice_program() {
  return text_from_environment("SLUICE_PROGRAM").value_or(SLUICE_BINARY_DIR "/sluice");
}

/// Ends a client's thread once the test is over.
struct TestIsOver {};

class Server {
 public:
  ~Server() {
    if (!process_ || !testing::Test::HasFailure()) return;
    const std::string log = process_->err();
    fmt::print("The end of the server's log:\n{}\n", log.substr(log.size() - std::min<std::size_t>(log.size(), 3000)));
  }

  /// Makes a file in its folder: `sluice.toml`, `order.bpmn` or one in `triggers/`.
  void write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directory(folder / "triggers");
    std::ofstream(folder / name) << content;
  }

  void launch() {
    process_.emplace(std::vector<std::string>{sluice_program(), "serve", "--db", database.location(), "--port=0",
                                              "--config", folder / "sluice.toml", "--deploy", folder / "order.bpmn",
                                              "--triggers", folder / "triggers"},
                     std::vector{std::string("SLUICE_ADMIN_PASSWORD=") + password});
  }

  /// Waits until it listens, and lets the clients in.
  void open() {
    const std::string base = await_base_url(*process_);
    const std::lock_guard lock(mutex_);
    origin_ = base.substr(0, base.find('/', std::size("http://")) + 1);
    ++life_;
    changed_.notify_all();
  }

  /// Returns its exit code, once no call to it is in progress.
  int stop(int signal) {
    std::unique_lock lock(mutex_);
    origin_.clear();
    const int code = process_->stop(signal);
    changed_.wait(lock, [&] { return calls_ == 0; });
    return code;
  }

  /// From now on, every call throws TestIsOver.
  void dismiss_clients() {
    const std::lock_guard lock(mutex_);
    is_over_ = true;
    changed_.notify_all();
  }

  const ChildProcess& process() const { return *process_; }
  std::int64_t answers() const { return answers_; }
  std::int64_t resent_calls() const { return resent_calls_; }

  TempFolder folder;
  TestDatabase database{folder / "test.db"};

 private:
  friend class Client;
  static constexpr const char* password = "secret-for-tests";

  std::optional<ChildProcess> process_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// Empty while it is down.
  std::string origin_;
  /// Counts its starts.
  int life_ = 0;
  int calls_ = 0;
  bool is_over_ = false;
  std::atomic<std::int64_t> answers_ = 0;
  std::atomic<std::int64_t> resent_calls_ = 0;
};

/// One connection, for one thread. A call that gets no answer is sent again, unchanged, to the next server.
class Client {
 public:
  struct Answer : HttpReply {
    /// If so, an earlier try may have taken effect.
    bool was_resent = false;
  };

  explicit Client(Server& server) : server_(server) {}

  /// `path` starts at the server's root. Throws if the status is not one of `statuses`.
  Answer send(std::initializer_list<int> statuses, const std::string& method, const std::string& path,
              const std::string& json = {}, const std::vector<std::string>& headers = {}) {
    return insist(statuses, method + " " + path + " " + json,
                  [&](HttpClient& http) { return http.send(method, path, json, headers); });
  }

  Answer insist(std::initializer_list<int> statuses, const std::string& what,
                const std::function<HttpReply(HttpClient&)>& call) {
    for (bool was_resent = false;; was_resent = true) {
      const HttpReply reply = attempt(call);
      if (std::ranges::contains(statuses, reply.status)) {
        ++server_.answers_;
        return {reply, was_resent};
      }
      if (reply.status != 0) throw std::runtime_error(fmt::format("{}: {} {}", what, reply.status, reply.body));
      ++server_.resent_calls_;
    }
  }

  /// The next call makes a new connection.
  void hang_up() { http_.reset(); }

 private:
  /// The status is zero if there was no answer.
  HttpReply attempt(const std::function<HttpReply(HttpClient&)>& call) {
    std::unique_lock lock(server_.mutex_);
    const auto is_up = [&] { return !server_.origin_.empty() && server_.life_ != failed_life_; };
    if (!server_.changed_.wait_for(lock, 120s, [&] { return server_.is_over_ || is_up(); })) {
      throw std::runtime_error("a call got no answer, and no new server came: " + failure_);
    }
    if (server_.is_over_) throw TestIsOver();
    if (std::exchange(life_, server_.life_) != server_.life_ || !http_) {
      http_.emplace(server_.origin_, "admin", Server::password);
    }
    ++server_.calls_;
    lock.unlock();
    HttpReply reply;
    try {
      reply = call(*http_);
    } catch (const std::runtime_error& error) {
      failed_life_ = life_;
      failure_ = error.what();
    }
    lock.lock();
    if (--server_.calls_ == 0 && server_.origin_.empty()) server_.changed_.notify_all();
    return reply;
  }

  Server& server_;
  std::optional<HttpClient> http_;
  int life_ = 0;
  int failed_life_ = 0;
  std::string failure_;
};

}  // namespace sluice::test
