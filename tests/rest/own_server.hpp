#pragma once

#include <optional>

#include "api_fixture.hpp"
#include "collected_log.hpp"
#include "eventually.hpp"

namespace sluice::test {

/// For tests that choose the server's options.
class OwnServerTest : public testing::Test {
 protected:
  static constexpr const char* password = "secret-for-tests";
  static constexpr const char* starts = "runtime/process-instances";
  static constexpr const char* start_p = R"({"processDefinitionKey":"p"})";

  OwnServerTest() { engine.deploy(model(line(R"(<receiveTask id="a"/>)", {"a"}))); }

  void serve(rest::ServerOptions options = {}, const rest::TlsFiles& tls = {}) {
    rest::Listener listener("127.0.0.1", 0, tls);
    port = listener.port();
    origin = listener.origin();
    base = origin + "/process-api/";
    options.password = password;
    options.log = log_.sink();
    server.emplace(engine, std::move(listener), options);
  }

  HttpClient admin() const { return HttpClient(base, "admin", password); }
  /// The head of a POST by the admin, for a RawClient.
  static std::string post_head(const std::string& path, std::size_t length) {
    return "POST " + path + " HTTP/1.1\r\nHost: h\r\nContent-Length: " + std::to_string(length) +
           "\r\nAuthorization: Basic " + Value::bytes(std::string("admin:") + password).to_json().text() + "\r\n\r\n";
  }

  /// The path of the callback of a new instance.
  std::string new_callback() {
    const Id instance = engine.runtime().start("p").id;
    return engine.callbacks().url(
        engine.runtime().executions().process_instance_id(instance).activity_id("a").single().id);
  }

  /// The value of a series, or -1.
  double metric(const std::string& series) const {
    const std::string text = admin().get("management/metrics").body;
    const auto at = text.find('\n' + series + ' ');
    return at == std::string::npos ? -1 : std::stod(text.substr(at + series.size() + 2));
  }

  std::string log() const { return log_.text(); }

 private:
  CollectedLog log_;

 protected:
  TestEngine engine{{.callback_base = "callbacks/"}};
  int port = 0;
  std::string origin;
  std::string base;
  std::optional<rest::Server> server;
};

}  // namespace sluice::test
