// Starts and triggers from a file that has one JSON object on each line.
#include <fmt/format.h>

#include <algorithm>
#include <sluice/detail/batch_keys.hpp>
#include <sluice/detail/members.hpp>
#include <sstream>

#include "grammar.hpp"
#include "progress_bar.hpp"
#include "repairs.hpp"
#include "report.hpp"
#include "variables.hpp"

namespace sluice::cli {
namespace {

constexpr std::string_view blanks = " \t\r";

/// `line` is not blank.
bool looks_like_csv(std::string_view line) {
  const char first = line[line.find_first_not_of(blanks)];
  return first != '{' && first != '[' && line.find_first_of(",;\t") != std::string_view::npos;
}

Json object_in(std::string_view line) {
  if (looks_like_csv(line)) {
    throw InvalidArgument(
        "this looks like CSV, but a batch is JSON Lines: one object on each line, such as "
        R"({"businessKey": "A-17", "variables": {"amount": 42}})");
  }
  constexpr const char* hint = "each line must be one whole JSON object; `jq -c '.[]'` makes such lines of an array";
  try {
    if (Json parsed = Json::parse(line); parsed.kind() == Json::Kind::object) return parsed;
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("{}; {}", error.what(), hint));
  }
  throw InvalidArgument(hint);
}

/// One call, which may have only the given members, `variables` and `idempotencyKey`.
class Line {
 public:
  Line(std::string_view text, std::vector<std::string_view> known) : object_(object_in(text)) {
    known.insert(known.end(), {"variables", "idempotencyKey"});
    if (const std::string* name = detail::unknown_member(object_, known)) {
      throw InvalidArgument(fmt::format("there is no member '{}'; a line may have {}", *name, fmt::join(known, ", ")));
    }
  }

  std::string text(std::string_view name) const {
    const Json& value = object_[name];
    return value.is_null() ? std::string() : detail::text_of(name, value);
  }
  bool flag(std::string_view name) const {
    const Json& value = object_[name];
    if (value.is_null() || value.kind() == Json::Kind::boolean) return value == Json(true);
    throw InvalidArgument(fmt::format("'{}' must be true or false, not {}", name, value.kind_name()));
  }
  const Json& object() const { return object_; }
  Variables variables() const {
    return object_["variables"].is_null() ? Variables() : to_variables(object_["variables"]);
  }

 private:
  Json object_;
};

template <class Call>
struct Batch {
  std::vector<Call> calls;
  std::vector<std::int64_t> line_numbers;
};

detail::BatchKeys keys_of(const Arguments& arguments) {
  try {
    return detail::BatchKeys(arguments.idempotency_key);
  } catch (const InvalidArgument& error) {
    throw UsageError(fmt::format("--idempotency-key: {}", error.what()));
  }
}

/// All of the file is read before any call is made, so a malformed line changes nothing.
template <class Call>
Batch<Call> read_batch(const Arguments& arguments, const std::vector<std::string_view>& members,
                       const std::function<Call(const Line&)>& read) {
  detail::BatchKeys keys = keys_of(arguments);
  Batch<Call> batch;
  std::istringstream file(read_file(arguments.file));
  std::int64_t number = 1;
  for (std::string text; std::getline(file, text); ++number) {
    if (text.find_first_not_of(blanks) == std::string::npos) continue;
    try {
      const Line line(text, members);
      Call& call = batch.calls.emplace_back(read(line));
      call.options.idempotency_key = keys.next(line.object(), line.text("idempotencyKey"));
      batch.line_numbers.push_back(number);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(fmt::format("{}:{}: {}; nothing was done", arguments.file, number, error.what()));
    }
  }
  return batch;
}

/// `make_all` makes some of the calls, and `describe` gives what scripts are told of an answer.
template <class Call>
void run_batch(const Arguments& arguments, const Batch<Call>& batch, std::string_view done, auto make_all,
               auto describe) {
  constexpr std::size_t at_once = 1000;
  Json::Array results;
  std::vector<std::string> failures;
  std::string outage;
  std::size_t place = 0;
  {
    ProgressBar bar;
    while (place < batch.calls.size() && outage.empty()) {
      const auto rest = std::span(batch.calls).subspan(place);
      for (const auto& result : make_all(rest.first(std::min(rest.size(), at_once)))) {
        const std::int64_t number = batch.line_numbers[place++];
        try {
          const auto& answer = result.get();
          if (arguments.json) results.emplace_back(describe(answer)).set("line", number);
        } catch (const Error& error) {
          if (outage.empty() && dynamic_cast<const StorageError*>(&error) != nullptr) outage = error.what();
          results.emplace_back(Json::Object{{"line", number}, {"error", printable(error.what(), 4000)}});
          failures.push_back(fmt::format("{}:{}: {}", arguments.file, number, error.what()));
        }
      }
      bar.show(static_cast<std::int64_t>(place), std::ssize(batch.calls));
    }
  }
  Report report(arguments);
  report.set("failed", std::ssize(failures));
  report.set("results", std::move(results));
  for (const std::string& failure : failures) report.say(failure);
  report.say(fmt::format("{} {} of {}{}.", done, place - failures.size(), batch.calls.size(),
                         arguments.idempotency_key.empty() ? "" : ", counting earlier runs with this key"));
  report.print();
  if (!outage.empty()) {
    throw StorageError(fmt::format("{}; no line after {} was tried", outage, batch.line_numbers[place - 1]));
  }
  if (!failures.empty()) throw std::runtime_error(fmt::format("{} of the lines failed", failures.size()));
}

void start_all(const Arguments& arguments) {
  const auto batch =
      read_batch<StartCall>(arguments, {"businessKey", "name", "uniqueBusinessKey"}, [&](const Line& line) {
        return StartCall{.process_key = arguments.target,
                         .options = {.business_key = line.text("businessKey"),
                                     .variables = line.variables(),
                                     .name = line.text("name"),
                                     .unique_business_key = line.flag("uniqueBusinessKey")}};
      });
  Engine engine = open_engine(arguments);
  if (engine.repository().definitions().where("key", arguments.target).count() == 0) {
    throw NotFound(fmt::format("no deployed process has the key '{}'", arguments.target));
  }
  run_batch(
      arguments, batch, "Started", [&](auto calls) { return engine.runtime().start_all(calls); },
      [](const ProcessInstance& instance) { return Json::Object{{"id", instance.id}}; });
}

TriggerCall trigger_of(const Line& line) {
  const Id id = line.text("executionId");
  const Wait wait{line.text("processInstanceId"), line.text("businessKey"), line.text("activityId"),
                  line.text("processDefinitionKey")};
  const bool names_instance = !wait.process_instance_id.empty() || !wait.business_key.empty();
  if (id.empty() ? !names_instance : names_instance || !wait.activity_id.empty() || !wait.process_key.empty()) {
    throw InvalidArgument("give either 'executionId', or 'processInstanceId' or 'businessKey' with 'activityId'");
  }
  return id.empty() ? TriggerCall{wait, line.variables()} : TriggerCall{id, line.variables()};
}

void trigger_all(const Arguments& arguments) {
  const auto batch = read_batch<TriggerCall>(
      arguments, {"executionId", "processInstanceId", "businessKey", "activityId", "processDefinitionKey"}, trigger_of);
  Engine engine = open_engine(arguments);
  run_batch(
      arguments, batch, "Triggered", [&](auto calls) { return repairs_of(engine).trigger_all(calls); },
      [](const TriggerResult& result) { return Json::Object{{"held", result.held}}; });
}

}  // namespace

void add_batch_commands(CLI::App& app, Arguments& arguments) {
  constexpr TextOption key{"--idempotency-key", "KEY", &Arguments::idempotency_key,
                           "Run again with it, the file skips the lines that are done"};
  CLI::App& batch = group(app, "batch", "Many calls from a file, which has one JSON object on each line");
  Grammar(batch, arguments, "start", "Start an instance for each line: businessKey, name, variables", start_all)
      .on_database()
      .target("KEY", "The process", true)
      .file()
      .options({key})
      .example("batch start --db orders.db order orders.jsonl --idempotency-key import-1");
  Grammar(batch, arguments, "trigger",
          "Trigger a wait for each line: executionId, or businessKey or processInstanceId with activityId; variables",
          trigger_all)
      .on_database()
      .file()
      .options({key})
      .example("batch trigger --db orders.db answers.jsonl");
}

}  // namespace sluice::cli
