// A trigger file of any kind. It is loaded and routes one event, but is never started.
#include "definitions/load.hpp"
#include "runtime/triggers/loader.hpp"
#include "runtime/triggers/network/kinds.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace runtime::triggers;

struct FullLoader : Loader {
  FullLoader() {
    for (const auto kind : {mail_kind, ftp_kind, queue_kind}) add_kind(kind({}));
  }
};

void check_routing(const Routing& routing) {
  const TriggerRecord record{
      {{"a", "order 17"}, {"n", 3}, {"body", Json::parse(R"({"id": [1]})")}, {"mail.header.Subject", "Order"}}};
  require(is_utf8(routing.target()), "a target is text");
  Action action;
  if (!accepts<Error>([&] { action = routing.route(record, Time()); })) return;
  require(!action.process_key.empty() || !action.message.empty(), "an event leads somewhere");
  for (const Variables* variables : {&action.variables, &action.correlation}) {
    for (const auto& [name, value] : *variables) check_value(value);
  }
}

}  // namespace

void fuzz_trigger(std::string_view input) {
  static const FullLoader loader;
  const Resource file{"input.xml", std::string(input)};
  const Loaded loaded = loader.load(file, "/nowhere");
  check_problems(loaded.problems);
  require(definitions::has_errors(loaded.problems) == !loaded.definition, "a file loads unless it has an error");
  const bool is_recognised = file.is_trigger();
  if (!loaded.definition) return;
  const Definition& definition = *loaded.definition;
  require(is_recognised, "a deployment does not pass over a file that loads");
  require(definition.trigger && !definition.name.empty() && is_utf8(definition.name), "a trigger has a name");
  require(is_utf8(definition.trigger->address()), "an address is text");
  check_routing(definition.routing);
}

}  // namespace sluice::fuzz
