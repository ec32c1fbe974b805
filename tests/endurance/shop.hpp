// The world around a server that handles orders: callers, a service that it calls, workers and an operator.
#pragma once

#include <list>
#include <map>
#include <set>
#include <thread>

#include "rest/http/server.hpp"
#include "server.hpp"

namespace sluice::test {

inline const std::string api = "process-api/";

/// Each change from outside carries a `note`, which the process appends to its variable `log`. So a change that was
/// lost, applied twice or applied to the wrong wait shows there.
std::string order_model();
inline const std::string whole_log = "start trigger-1 trigger-2 callback message-1 message-2 work";

/// What the outside knows of one instance.
struct Order {
  std::int64_t number = 0;
  /// As the start's answer gave it.
  std::string id;
  /// The notes of the changes that have been acknowledged.
  std::set<std::string> acknowledged;
  /// The end of its callback URL, and the idempotency key of the call that brought it.
  std::string ticket;
  std::string call_key;
  int shipping_calls = 0;
  bool is_shipped = false;
  /// Its caller has nothing more to send.
  bool is_placed = false;
  /// Its history may be deleted at any time.
  bool is_retired = false;
};

class Shop {
 public:
  struct Totals {
    std::int64_t begun = 0;
    std::int64_t shipped = 0;
    std::int64_t by_webhook = 0;
    std::int64_t requeued = 0;
    /// Of those, the jobs that died of crashes and not of failures.
    std::int64_t blamed_for_crashes = 0;
  };
  enum class Entrance : std::uint8_t { rest, webhook };

  /// Writes the server's files, and starts the workers and the operator. `settings` are lines of TOML.
  Shop(Server& server, const std::string& settings);
  ~Shop();

  /// Runs `errand` again and again, on a new thread with a client of its own.
  void employ(std::function<void(Client&)> errand);

  /// Makes all of a caller's calls for a new order.
  void place_order(Client& client, Entrance entrance = Entrance::rest);
  /// Marks an order that has ended, so that `delete_a_retired_order` takes it.
  void retire(const std::string& key);
  void delete_a_retired_order(Client& client);

  /// By business key, those whose deletion has not been acknowledged.
  std::map<std::string, Order> orders() const;
  Totals totals() const;

 private:
  /// Does nothing if the order has been deleted.
  void change(const std::string& key, const std::function<void(Order&)>& apply);
  void acknowledge(const std::string& key, const std::string& note);
  void start(Client& client, const std::string& key, Entrance entrance);
  std::string await_ticket(const std::string& key);
  void work(Client& client, const std::string& worker);
  void requeue_dead_letters(Client& client);
  rest::http::Response answer(rest::http::Request& request);

  Server& server_;
  mutable std::mutex mutex_;
  std::condition_variable ticket_came_;
  std::map<std::string, Order> orders_;
  std::list<std::string> retired_;
  Totals totals_;
  bool is_closing_ = false;
  std::optional<rest::http::Server> service_;
  std::list<std::jthread> staff_;
};

}  // namespace sluice::test
