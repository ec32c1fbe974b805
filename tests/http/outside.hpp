// Real web and mail servers on loopback, and models that call them.
#pragma once

#include <fstream>
#include <map>
#include <sluice/outbound_tasks.hpp>
#include <sstream>

#include "certificate.hpp"
#include "elements.hpp"
#include "process.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

using ::testing::Not;

/// One of the scripts in this folder.
class ScriptedServer {
 public:
  ScriptedServer(const std::string& script, std::vector<std::string> arguments)
      : process_(command(script, std::move(arguments))), port(std::stoi(process_.await_line("port "))) {}

  /// What it has printed since its port.
  std::vector<Json> received() const {
    std::vector<Json> all;
    std::istringstream lines(process_.out());
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with('{')) all.push_back(Json::parse(line));
    }
    return all;
  }
  void await(const std::string& words) { process_.await_line(words); }
  Json last() const { return received().at(received().size() - 1); }

 private:
  static std::vector<std::string> command(const std::string& script, std::vector<std::string> arguments) {
    // Debian's own, which has its packages.
    arguments.insert(arguments.begin(), {"/usr/bin/python3", SLUICE_SOURCE_DIR "/tests/http/" + script});
    return arguments;
  }

  ChildProcess process_;

 public:
  const int port;
};

/// Makes one, and returns its file. The scripts look for the key beside it.
inline std::string certificate_in(const TempFolder& folder) {
  make_certificate(folder / "server");
  return folder / "server.crt";
}

class WebServer : private TempFolder, public ScriptedServer {
 public:
  explicit WebServer(const std::string& address = "127.0.0.1", const std::string& certificate = {})
      : ScriptedServer("web_server.py", certificate.empty() ? std::vector{address, file(*this)}
                                                            : std::vector{address, file(*this), certificate}),
        url((certificate.empty() ? "http://" : "https://") + address + ':' + std::to_string(port)) {
    reply("/", "{}");
  }

  /// `json` has any of status, headers, body, charset, gzip, hang, reused and idle. ECHO in it stands for the request,
  /// as JSON.
  void reply(const std::string& path, const std::string& json) {
    replies_.set(path, Json::parse(json));
    std::ofstream(file(*this)) << replies_.dump();
  }
  void redirect(const std::string& path, int status, const std::string& to) {
    reply(path, R"({"status":)" + std::to_string(status) + R"(,"headers":{"Location":")" + to + "\"}}");
  }

  const std::string url;

 private:
  static std::string file(const TempFolder& folder) { return folder / "replies.json"; }

  Json replies_ = Json::Object();
};

using Fields = std::map<std::string, std::string>;

/// A task "call" of this type, then a receive task "wait".
inline std::string calling(const std::string& type, const Fields& fields, const std::string& attributes = "") {
  std::string inside;
  for (const auto& [name, value] : fields) {
    inside += tag("flowable:field", "name='" + name + "'", tag("flowable:expression", "", "<![CDATA[" + value + "]]>"));
  }
  return line(
      node("serviceTask", "call", extensions(inside), "flowable:type='" + type + "' " + attributes) + receive("wait"),
      {"call", "wait"});
}

/// It needs escaping everywhere.
inline const std::string token = "k3y/\"é +&%25-Zq9";

class OutboundScenario : public Scenario {
 protected:
  OutboundScenario() : Scenario({.executor = {.shutdown_grace = 0ms}, .callback_base = "http://127.0.0.1/callbacks/"}) {
    options.secrets.add("token", [] { return token; });
  }

  void enable() { enable_outbound_tasks(engine.handlers(), options); }
  std::string all_variables() { return to_json(engine.history().variables_of(instance)).dump(); }

  OutboundOptions options;
};

/// A task that GETs /a from `web`, unless its fields say otherwise.
class HttpScenario : public OutboundScenario {
 protected:
  std::string task(Fields fields = {}, const std::string& attributes = "") {
    fields.emplace("requestMethod", "GET");
    fields.emplace("requestUrl", web.url + "/a");
    return calling("http", fields, attributes);
  }
  std::string failure(const Fields& fields = {}, const Variables& variables = {}) {
    return refusal<HandlerFailed>([&] { start(task(fields), variables); });
  }

  WebServer web;
};

}  // namespace sluice::test
