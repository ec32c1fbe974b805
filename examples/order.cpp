// One triggerable task calls an ESB and waits for its answer. The ESB is down at first, so the job is retried,
// becomes a dead letter and is requeued.
// usage: order [DATABASE]
#include <atomic>
#include <future>
#include <iostream>
#include <sluice/sluice.hpp>

#include "wait_until.hpp"

int main(int argc, char** argv) try {
  std::atomic<bool> esb_is_up = false;
  std::promise<sluice::Id> request;
  auto requested = request.get_future();

  sluice::Engine engine({.database = argc > 1 ? argv[1] : ":memory:"});
  engine.handlers().add("esb", [&](sluice::Task& task) {
    std::cout << "Calling the ESB for " << task.business_key() << '\n';
    if (!esb_is_up) throw std::runtime_error("the ESB is down");
    request.set_value(task.execution_id());
  });
  engine.repository().deploy_file(MODEL_FILE);
  engine.executor().start();

  const auto order = engine.runtime().start("order", {.business_key = "A-17", .variables = {{"amount", 250}}});

  auto dead_letters = engine.management().dead_letters().process_instance_id(order.id);
  wait_until([&] { return dead_letters.count() == 1; });
  const sluice::Job job = dead_letters.single();
  std::cout << "Dead letter after " << engine.management().attempts(job.id).size() << " attempts: " << job.error
            << '\n';

  esb_is_up = true;
  engine.management().retry(job.id);

  // The ESB answers. If the handler has not returned yet, the trigger is held until it has.
  engine.runtime().trigger(requested.get(), {{"status", "ok"}});

  auto history = engine.history().instances().id(order.id);
  wait_until([&] { return history.single().ended(); });
  std::cout << order.business_key << " ended at " << history.single().end_activity_id << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
