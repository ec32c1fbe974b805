#pragma once

#include <optional>

#include "command_test.hpp"
#include "http_client.hpp"

namespace sluice::test {

/// Runs `sluice serve` on the test's database.
class ServedTest : public CommandTest {
 protected:
  /// Replaces any earlier server. `wrapper` is a command that runs it.
  ChildProcess& launch(const Words& flags, const Words& wrapper = {}) {
    server_.emplace(wrapper + Words{sluice_program, "serve", "--db", db_, "--port", "0"} + flags,
                    Words{"SLUICE_ADMIN_PASSWORD=secret-for-tests"});
    url_ = await_base_url(*server_);
    return *server_;
  }
  HttpClient admin() const { return HttpClient(url_, "admin", "secret-for-tests"); }

  std::optional<ChildProcess> server_;
  std::string url_;
};

}  // namespace sluice::test
