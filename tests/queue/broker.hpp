#pragma once

#include <amqp.h>
#include <amqp_tcp_socket.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "process.hpp"
#include "temp_folder.hpp"

namespace sluice::test {

/// The RabbitMQ that ctest has started, or else one for this run of the program.
struct Broker {
  static const Broker& shared() {
    static const Broker broker;
    return broker;
  }

  int port = 0;
  int tls_port = 0;
  std::string folder;

 private:
  Broker() {
    const char* given = std::getenv("SLUICE_TEST_RABBITMQ");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    const std::string handle = given != nullptr ? given : own_ / "handle";
    if (given == nullptr) run_program({SLUICE_SOURCE_DIR "/tools/support/rabbitmq", "start", handle});
    if (!(std::ifstream(handle) >> port >> tls_port >> folder)) throw std::runtime_error("no broker at " + handle);
  }

  TempFolder own_;
};

inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

inline amqp_table_entry_t text_entry(std::string_view name, std::string_view text) {
  return {bytes_of(name), {.kind = AMQP_FIELD_KIND_UTF8, .value = {.bytes = bytes_of(text)}}};
}

/// A queue of the test's own, through rabbitmq-c's own client.
class TestQueue {
 public:
  explicit TestQueue(std::string type) : type_(std::move(type)) {
    amqp_socket_open(amqp_tcp_socket_new(connection()), "127.0.0.1", Broker::shared().port);
    require(amqp_login(connection(), "/", 0, 131072, 0, AMQP_SASL_METHOD_PLAIN, "sluice", "open-sesame"));
    amqp_channel_open(connection(), 1);
    declare();
  }
  TestQueue(const TestQueue&) = delete;
  TestQueue& operator=(const TestQueue&) = delete;
  ~TestQueue() { remove(); }

  const std::string& name() const { return name_; }

  amqp_queue_declare_ok_t declare() {
    amqp_table_entry_t type = text_entry("x-queue-type", type_);
    const auto* declared = amqp_queue_declare(connection(), 1, bytes_of(name_), 0, 1, 0, 0, {1, &type});
    require(amqp_get_rpc_reply(connection()));
    return *declared;
  }
  void remove() { amqp_queue_delete(connection(), 1, bytes_of(name_), 0, 0); }
  /// Those that no consumer holds.
  int ready() { return static_cast<int>(declare().message_count); }
  int consumers() { return static_cast<int>(declare().consumer_count); }

  void publish(const std::string& body, const std::string& id = {}, amqp_basic_properties_t properties = {}) {
    if (!id.empty()) properties._flags |= AMQP_BASIC_MESSAGE_ID_FLAG;
    properties.message_id = bytes_of(id);
    amqp_basic_publish(connection(), 1, amqp_empty_bytes, bytes_of(name_), 0, 0, &properties, bytes_of(body));
  }

 private:
  amqp_connection_state_t connection() const { return connection_.get(); }
  static void require(const amqp_rpc_reply_t& reply) {
    if (reply.reply_type != AMQP_RESPONSE_NORMAL) throw std::runtime_error("the broker refused the test's request");
  }

  std::string type_;
  std::string name_ = "test-" + std::to_string(::getpid());
  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> connection_{amqp_new_connection(),
                                                                                            amqp_destroy_connection};
};

}  // namespace sluice::test
