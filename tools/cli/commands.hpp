// The commands, apart from the parser that calls them.
#pragma once

#include <cstdint>
#include <optional>
#include <sluice/engine.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace sluice::cli {

/// A command line that parses, but does not say what to do.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the command line said. The parser refuses empty text, so an empty member was not given.
struct Arguments {
  std::string database;
  /// The database that is copied to `database`.
  std::string source;
  bool json = false;
  /// 0 for no limit.
  std::optional<std::int64_t> limit;

  /// The positional arguments: one id or key, or several ids or files.
  std::string target;
  std::vector<std::string> targets;
  std::string file;

  std::string process;
  std::string business_key;
  std::string instance;
  std::string activity;
  std::string error;
  std::string handler;
  std::string state;
  /// Each is NAME=VALUE.
  std::vector<std::string> conditions;

  std::vector<std::string> assignments;
  std::string variables_json;
  std::string message;
  /// The server's configuration file, and further names of handlers that will be there when a model runs.
  std::string config;
  std::vector<std::string> handlers;
  std::string name;
  std::string reason;
  std::vector<std::string> correlation;
  /// An ISO 8601 duration.
  std::string lifetime;
  std::vector<std::string> roles;
  std::string password_file;
  /// ISO 8601 durations.
  std::string older_than, timeout;
  std::string rate, version, start_trigger;
  std::string idempotency_key;
  std::vector<std::string> from, to, mappings;
  bool immediate = false;
  bool all = false;
  bool async = false;
  bool create = false;
  bool dry_run = false;
  bool force = false;
  bool no_password = false;
  bool start = false;
  bool set_aside = false;
};

/// Narrows a query by the filters that were given.
template <class Record>
Query<Record> filtered(Query<Record> query, const Arguments& arguments) {
  for (const auto& [filter, value] : {std::pair{"processDefinitionKey", &arguments.process},
                                      {"businessKey", &arguments.business_key},
                                      {"processInstanceId", &arguments.instance},
                                      {"activityId", &arguments.activity},
                                      {"errorContains", &arguments.error},
                                      {"handler", &arguments.handler}}) {
    if (!value->empty()) query.where(filter, *value);
  }
  for (const std::string& condition : arguments.conditions) {
    const std::size_t equals = condition.find('=');
    query.where(condition.substr(0, equals), condition.substr(equals + 1));
  }
  return query;
}

/// True if an execution is named by its id, and false if by its instance or business key. Throws for both or neither.
inline bool names_execution_by_id(const Arguments& arguments) {
  const bool by_id = !arguments.target.empty();
  const bool by_instance = !arguments.instance.empty() || !arguments.business_key.empty();
  const bool narrowed = !arguments.activity.empty() || !arguments.process.empty();
  if (by_id ? by_instance || narrowed : !by_instance) {
    throw UsageError("give either an execution id, or --instance or --business-key with --activity");
  }
  return by_id;
}

/// What `option` was given, if anything.
inline std::optional<Duration> duration_given(const std::string& option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  try {
    return parse_duration(text);
  } catch (const InvalidArgument& error) {
    throw UsageError(option + ": " + error.what());
  }
}

inline std::optional<Duration> lifetime_of(const Arguments& arguments) {
  return duration_given("--ttl", arguments.lifetime);
}

/// Throws StorageError if opening the database would upgrade it.
void require_current_format(const std::string& database);

/// Opens `--db`. It must exist, unless `--create` was given. An older format is upgraded, except in a dry run.
inline Engine open_engine(const Arguments& arguments) {
  if (arguments.dry_run) require_current_format(arguments.database);
  return Engine({.database = arguments.database, .create = arguments.create});
}

/// For a command that changes nothing, and so must not upgrade the database either.
inline Engine open_to_read(const Arguments& arguments) {
  return open_engine({.database = arguments.database, .dry_run = true});
}

/// Prints its result, and throws if it fails.
using Command = void (*)(const Arguments&);

}  // namespace sluice::cli
