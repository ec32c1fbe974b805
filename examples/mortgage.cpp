// A service task asks an identity service, and a receive task waits for the answer.
// usage: mortgage [DATABASE]
#include <iostream>
#include <sluice/sluice.hpp>

#include "wait_until.hpp"

namespace {

void apply(sluice::Engine& engine, const std::string& applicant, const std::string& answer) {
  const auto application =
      engine.runtime().start("mortgage", {.business_key = "M-" + applicant, .variables = {{"applicant", applicant}}});

  // The identity service answers. It needs no execution id: the instance or business key and the activity will do.
  auto waiting = engine.runtime().executions().process_instance_id(application.id).activity_id("awaitResult");
  wait_until([&] { return waiting.count() == 1; });
  engine.runtime().trigger({.process_instance_id = application.id, .activity_id = "awaitResult"},
                           {{"identity", answer}});

  if (const auto review = engine.tasks().query().process_instance_id(application.id).find()) {
    std::cout << "An underwriter completes '" << review->name << "'\n";
    engine.tasks().complete(review->id, {{"approved", true}});
  }
  std::cout << application.business_key << " ended at "
            << engine.history().instances().id(application.id).single().end_activity_id << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  sluice::Engine engine({.database = argc > 1 ? argv[1] : ":memory:"});
  engine.handlers().add("identityService", [](sluice::Task& task) {
    std::cout << "Asking the identity service about " << task.get<std::string>("applicant") << '\n';
  });
  engine.repository().deploy_file(MODEL_FILE);
  engine.executor().start();

  apply(engine, "Ada", "verified");
  apply(engine, "Bob", "doubtful");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
