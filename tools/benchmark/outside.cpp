// The workloads in which an outside system does a task's work: behind a URL handler, or as an external worker.
#include <list>

#include "mailbox.hpp"
#include "server.hpp"

namespace sluice::benchmark {
namespace {

constexpr std::string_view result = R"({"status":"ok","ref":"R-1"})";

/// The first string member with this name. Searching costs the shared cores less than parsing does.
std::string member(const std::string& message, std::string_view name) {
  const std::string opening = fmt::format("\"{}\":\"", name);
  const std::size_t at = message.find(opening);
  if (at == std::string::npos) throw std::runtime_error(fmt::format("there is no '{}' in '{}'", name, message));
  const std::size_t start = at + opening.size();
  return message.substr(start, message.find('"', start) - start);
}

/// One kept-alive connection to the server.
class Client {
 public:
  Client(const Server& server, std::string process, int number)
      : server_(server), socket_(server.port()), process_(std::move(process)), number_(number) {}

  void start(std::int64_t number) const {
    post("/process-api/runtime/process-instances",
         fmt::format(R"({{"processDefinitionKey":"{}","businessKey":"{}{}",)"
                     R"("variables":{{"customer":"Ada","amount":42,"express":true}}}})",
                     process_, key_prefix, number));
    socket_.expect("HTTP/1.1 201");
  }

  void call_back(std::string_view url) const {
    post(url.substr(server_.url().size()), result);
    socket_.expect("HTTP/1.1 200");
  }

  void ask_for_job() const {
    post("/external-job-api/acquire/jobs",
         fmt::format(R"({{"topic":"requests","workerId":"w{}","lockDuration":"PT1M","waitTime":"PT1M"}})", number_));
  }
  std::string take_job() const { return member(socket_.expect("HTTP/1.1 200"), "id"); }
  void complete(const std::string& job) const {
    post("/external-job-api/acquire/jobs/" + job + "/complete",
         fmt::format(R"({{"workerId":"w{}","variables":{}}})", number_, result));
    socket_.expect("HTTP/1.1 204");
  }

  bool sees_none_running() const {
    post("/process-api/query/process-instances", R"({"size":0})");
    return socket_.expect("HTTP/1.1 200").contains(R"("total":0,)");
  }

 private:
  void post(std::string_view path, std::string_view body) const {
    socket_.send(fmt::format("POST {} HTTP/1.1\r\nHost: h\r\n{}\r\nContent-Length: {}\r\n\r\n{}", path,
                             server_.authorization(), body.size(), body));
  }

  const Server& server_;
  Socket socket_;
  std::string process_;
  int number_;
};

/// What a URL handler calls. It answers at once, and hands the callback URL to the client that started the instance.
class Service {
 public:
  explicit Service(int clients) : mailboxes_(clients), acceptor_([this] { accept_all(); }) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  /// Waits for the server to close its connections.
  ~Service() { listener_.shut_down(); }

  int port() const { return listener_.port(); }
  Mailbox& mailbox_of(std::int64_t number) { return mailboxes_[number % std::ssize(mailboxes_)]; }

 private:
  void accept_all() {
    std::list<std::jthread> threads;
    while (auto accepted = listener_.accept()) {
      threads.emplace_back([this, socket = std::move(*accepted)] { serve(socket); });
    }
  }

  void serve(const Socket& socket) {
    for (std::string request; !(request = socket.receive()).empty();) {
      socket.send("HTTP/1.1 204 No Content\r\n\r\n");
      const std::int64_t number = std::stoll(member(request, "businessKey").substr(key_prefix.size()));
      mailbox_of(number).put(member(request, "callbackUrl"));
    }
  }

  Socket listener_;
  std::vector<Mailbox> mailboxes_;
  std::jthread acceptor_;
};

/// Measures an operation that takes one instance from its start to its end, and stops the server.
Figures closed_loop(const Run& run, Server& server, const std::string& process,
                    const std::function<void(const Client&, std::int64_t)>& operation) {
  std::vector<Client> clients;
  clients.reserve(run.clients);
  for (int number = 0; number < run.clients; ++number) clients.emplace_back(server, process, number);
  const Stopwatch stopwatch;
  const Load load = run_clients(run.clients, run.seconds,
                                [&](std::int64_t number) { operation(clients[number % run.clients], number); });
  // A callback that overtakes its handler's reply is acknowledged before its instance ends.
  await("the last instances", [&] { return clients.front().sees_none_running(); });
  Figures figures{{figure::rate, static_cast<double>(load.operations) / stopwatch.seconds()},
                  {figure::p99, load.p99_ms},
                  {figure::resident, resident_mb(server.pid())}};
  server.stop();
  figures[figure::stored] = verify_finished(run.database, load.operations);
  return figures;
}

}  // namespace

Figures callback(const Run& run) {
  Service service(run.clients);
  Server server(run, "triggerable",
                fmt::format("[handlers.request]\nurl = \"http://127.0.0.1:{}/\"\n", service.port()));
  return closed_loop(run, server, "triggerable", [&](const Client& client, std::int64_t number) {
    client.start(number);
    client.call_back(service.mailbox_of(number).take());
  });
}

Figures worker(const Run& run) {
  Server server(run, "worker");
  return closed_loop(run, server, "worker", [](const Client& client, std::int64_t number) {
    client.start(number);
    client.ask_for_job();
    client.complete(client.take_job());
  });
}

Figures handover(const Run& run) {
  Server server(run, "worker");
  const Client starter(server, "worker", 0);
  const Client polling(server, "worker", 1);
  std::vector<float> from_request;
  std::vector<float> from_reply;
  const Load load = run_clients(1, run.seconds, [&](std::int64_t number) {
    polling.ask_for_job();
    // For the poll to find nothing and begin its wait.
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    const Stopwatch sent;
    starter.start(number);
    const Stopwatch answered;
    const std::string job = polling.take_job();
    from_reply.push_back(static_cast<float>(answered.seconds()));
    from_request.push_back(static_cast<float>(sent.seconds()));
    polling.complete(job);
  });
  server.stop();
  verify_finished(run.database, load.operations);
  return {{figure::median_handover, percentile_ms(from_request, 50)},
          {figure::handover, percentile_ms(from_request, 99)},
          {figure::handover_after_reply, percentile_ms(from_reply, 99)}};
}

}  // namespace sluice::benchmark
