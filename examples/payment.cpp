// A triggerable task asks a bank for a payment, and a boundary timer is the deadline for the bank's callback. One
// callback comes in time. The other comes too late, and is refused.
// usage: payment [DATABASE]
#include <iostream>
#include <sluice/sluice.hpp>

#include "wait_until.hpp"

namespace {

void pay(sluice::Engine& engine, const std::string& invoice, const std::string& deadline, bool bank_is_slow) {
  const auto payment = engine.runtime().start(
      "payment", {.business_key = invoice, .variables = {{"amount", 250}, {"deadline", deadline}}});
  auto history = engine.history().instances().id(payment.id);
  if (bank_is_slow) wait_until([&] { return history.single().ended(); });

  try {
    engine.runtime().trigger({.process_instance_id = payment.id, .activity_id = "charge"}, {{"receipt", "R-1"}});
  } catch (const sluice::NotFound&) {
    std::cout << "The bank's callback for " << invoice << " came too late\n";
  }
  wait_until([&] { return history.single().ended(); });
  std::cout << invoice << " ended at " << history.single().end_activity_id << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  sluice::Engine engine({.database = argc > 1 ? argv[1] : ":memory:"});
  engine.handlers().add(
      "bank", [](sluice::Task& task) { std::cout << "Asking the bank to pay " << task.business_key() << '\n'; });
  engine.repository().deploy_file(MODEL_FILE);
  engine.executor().start();

  pay(engine, "P-1", "PT1H", false);
  pay(engine, "P-2", "PT1S", true);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
