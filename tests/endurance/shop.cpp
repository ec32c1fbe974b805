#include "shop.hpp"

#include "elements.hpp"
#include "ticket.hpp"

namespace sluice::test {
namespace {

constexpr const char* webhook = R"(<trigger><name>orders</name><class>webhook</class><processid>p</processid>
  <tokenheader>X-Token</tokenheader><token>token-for-tests-0123456789</token>
  <idexpression>${body.key}</idexpression><businesskey>${body.key}</businesskey></trigger>)";

std::string evaluation(const std::string& id, const std::string& expression, const std::string& attributes = "") {
  return node("serviceTask", id, "", "flowable:expression=\"${" + expression + "}\" " + attributes);
}

/// With two attempts, every tenth order's shipping is retried, and every fiftieth becomes a dead letter.
int failures_of(const Order& order) { return order.number % 50 == 7 ? 2 : static_cast<int>(order.number % 10 == 3); }

}  // namespace

std::string order_model() {
  std::string body = evaluation("begin", "execution.setVariable('log', 'start')");
  std::string previous = "begin";
  const auto add_wait = [&](const std::string& id, const std::string& element) {
    const std::string logs = "log_" + id;
    body += element + evaluation(logs, "execution.setVariable('log', log.concat(' ').concat(note))") +
            path({previous, id, logs});
    previous = logs;
  };
  const std::string calls_out = "flowable:class='service' flowable:async='true' ";
  add_wait("first", node("receiveTask", "first"));
  add_wait("second", node("receiveTask", "second"));
  add_wait("verify", node("serviceTask", "verify", "", calls_out + "flowable:triggerable='true'"));
  add_wait("deposit", catches("deposit", on("message", "m")));
  add_wait("balance", catches("balance", on("message", "m")));
  add_wait("pack", worker_task("pack", "packing"));
  body += attached("deadline", "verify", timer("P1D")) + ends("late") + flow("deadline", "late");
  body += node("parallelGateway", "fork") + node("parallelGateway", "join") + catches("pause", timer("PT0.02S")) +
          evaluation("label", "true", "flowable:async='true'") + node("serviceTask", "ship", "", calls_out) +
          ends("end") + path({previous, "fork", "pause", "join", "ship", "end"}) + path({"fork", "label", "join"});
  return declared(branches(body, {"begin"}));
}

Shop::Shop(Server& server, const std::string& settings) : server_(server) {
  rest::Listener listener("127.0.0.1", 0);
  server.write("sluice.toml", fmt::format("{}\nretry = {{ attempts = 2, first_delay = 0.05 }}\n"
                                          "handlers.service.url = '{}'\n",
                                          settings, listener.origin()));
  server.write("order.bpmn", order_model());
  server.write("triggers/orders.trigger.xml", webhook);
  service_.emplace(std::move(listener), rest::Limits(), [this](rest::http::Request& call) { return answer(call); });
  for (const char* worker : {"w1", "w2", "w3"}) employ([this, worker](Client& client) { work(client, worker); });
  employ([this](Client& client) { requeue_dead_letters(client); });
}

Shop::~Shop() {
  server_.dismiss_clients();
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    ticket_came_.notify_all();
  }
  staff_.clear();
}

void Shop::employ(std::function<void(Client&)> errand) {
  staff_.emplace_back([this, errand = std::move(errand)](const std::stop_token& stop) {
    try {
      for (Client client(server_); !stop.stop_requested();) errand(client);
    } catch (const TestIsOver&) {
      return;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  });
}

void Shop::change(const std::string& key, const std::function<void(Order&)>& apply) {
  const std::lock_guard lock(mutex_);
  if (const auto found = orders_.find(key); found != orders_.end()) apply(found->second);
}

void Shop::acknowledge(const std::string& key, const std::string& note) {
  change(key, [&](Order& order) { order.acknowledged.insert(note); });
}

void Shop::start(Client& client, const std::string& key, Entrance entrance) {
  std::string id;
  if (entrance == Entrance::webhook) {
    const auto answer = client.send({202}, "POST", "connectors/orders", fmt::format(R"({{"key":"{}"}})", key),
                                    {"X-Token: token-for-tests-0123456789"});
    id = answer.json()["processInstanceId"].text();
    // A start trigger leaves the first tasks to a job.
    client.send({200}, "GET", api + "runtime/process-instances/" + id + "/result?timeout=PT50S&activityId=first");
  } else {
    const auto answer = client.send({201}, "POST", api + "runtime/process-instances",
                                    fmt::format(R"({{"processDefinitionKey":"p","businessKey":"{}"}})", key),
                                    {"Idempotency-Key: " + key});
    id = answer.json()["id"].text();
  }
  change(key, [&](Order& order) {
    order.id = id;
    order.acknowledged.insert("start");
    if (entrance == Entrance::webhook) ++totals_.by_webhook;
  });
}

std::string Shop::await_ticket(const std::string& key) {
  std::unique_lock lock(mutex_);
  const Order& order = orders_.at(key);
  if (!ticket_came_.wait_for(lock, 120s, [&] { return is_closing_ || !order.ticket.empty(); })) {
    throw std::runtime_error("the service was never called for " + key);
  }
  if (is_closing_) throw TestIsOver();
  return order.ticket;
}

void Shop::place_order(Client& client, Entrance entrance) {
  std::unique_lock lock(mutex_);
  const std::int64_t number = totals_.begun++;
  const std::string key = fmt::format("order-{}", number);
  orders_[key].number = number;
  lock.unlock();

  // These name no activity, so only their idempotency key keeps a repeat from moving the next wait.
  const auto send = [&](const std::string& path, const std::string& note, const std::string& members) {
    client.send({200, 202}, "POST", api + path,
                fmt::format(R"({{{}"businessKey":"{}","variables":{{"note":"{}"}}}})", members, key, note),
                {fmt::format("Idempotency-Key: {}-{}", key, note)});
    acknowledge(key, note);
  };
  const auto pay = [&](const std::string& note) {
    send("runtime/messages", note, R"("messageName":"paid","timeToLive":"P1D",)");
  };
  start(client, key, entrance);
  send("runtime/trigger", "trigger-1", "");
  const bool pays_early = number % 2 == 0;
  if (pays_early) pay("message-1");
  send("runtime/trigger", "trigger-2", "");
  client.send({200}, "POST", api + "callbacks/" + await_ticket(key), R"({"note":"callback"})");
  acknowledge(key, "callback");
  if (!pays_early) pay("message-1");
  pay("message-2");
  change(key, [](Order& order) { order.is_placed = true; });
}

void Shop::work(Client& client, const std::string& worker) {
  const std::string jobs = "external-job-api/acquire/jobs";
  const std::string own = fmt::format(R"({{"workerId":"{}")", worker);
  const auto acquired = client.send(
      {200}, "POST", jobs, own + R"(,"topic":"packing","lockDuration":"P1D","numberOfTasks":4,"waitTime":"PT1S"})");
  const Json locked = acquired.json();
  for (const Json& job : locked.items()) {
    const auto answer = client.send({204, 404}, "POST", jobs + "/" + job["id"].text() + "/complete",
                                    own + R"(,"variables":{"note":"work"}})");
    EXPECT_TRUE(answer.status == 204 || answer.was_resent) << answer.body;
    acknowledge(job["businessKey"].text(), "work");
  }
  // The try that got no answer may have locked jobs.
  if (acquired.was_resent) client.send({204}, "POST", "external-job-api/unacquire/jobs", own + "}");
}

void Shop::requeue_dead_letters(Client& client) {
  std::this_thread::sleep_for(200ms);
  const Json page = client.send({200}, "GET", api + "management/deadletter-jobs?size=100").json();
  Json::Array ids;
  for (const Json& job : page["data"].items()) {
    const std::string& error = job["exceptionMessage"].text();
    EXPECT_THAT(error, testing::AnyOf(testing::HasSubstr("times in a row"), testing::HasSubstr("out of stock")));
    ids.push_back(job["id"]);
    const std::lock_guard lock(mutex_);
    ++totals_.requeued;
    if (error.contains("times in a row")) ++totals_.blamed_for_crashes;
  }
  if (ids.empty()) return;
  client.send({200}, "POST", api + "management/deadletter-jobs/bulk",
              fmt::format(R"({{"action":"retry","jobIds":{}}})", Json(ids).dump()));
}

rest::http::Response Shop::answer(rest::http::Request& request) {
  const Json body = Json::parse(request.read_body());
  const std::string& key = body["businessKey"].text();
  bool fails = false;
  bool is_slow = false;
  change(key, [&](Order& order) {
    if (body["activityId"] == "ship") {
      EXPECT_EQ(body["variables"]["log"].text(), whole_log) << key;
      fails = order.shipping_calls++ < failures_of(order);
      if (!fails && !std::exchange(order.is_shipped, true)) ++totals_.shipped;
      return;
    }
    const std::string& url = body["callbackUrl"].text();
    const std::pair given(ticket_in(url), std::string(request.header("Idempotency-Key")));
    if (order.ticket.empty()) std::tie(order.ticket, order.call_key) = given;
    EXPECT_EQ(std::pair(order.ticket, order.call_key), given) << key;
    is_slow = order.number % 3 == 0;
    ticket_came_.notify_all();
  });
  // So that the callback comes first.
  if (is_slow) std::this_thread::sleep_for(30ms);
  if (fails) return {.status = 500, .body = R"({"error":"out of stock"})"};
  return {.body = "{}"};
}

void Shop::retire(const std::string& key) {
  change(key, [&](Order& order) {
    if (!std::exchange(order.is_retired, true)) retired_.push_back(key);
  });
}

void Shop::delete_a_retired_order(Client& client) {
  std::unique_lock lock(mutex_);
  if (retired_.empty()) return;
  const std::string key = retired_.front();
  retired_.pop_front();
  const std::string id = orders_.at(key).id;
  lock.unlock();
  const auto answer = client.send({204, 404}, "DELETE", api + "history/historic-process-instances/" + id);
  EXPECT_TRUE(answer.status == 204 || answer.was_resent) << answer.body;
  lock.lock();
  orders_.erase(key);
}

std::map<std::string, Order> Shop::orders() const {
  const std::lock_guard lock(mutex_);
  return orders_;
}

Shop::Totals Shop::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

}  // namespace sluice::test
