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
  bool all = false;
  bool async = false;
  bool create = false;
  bool dry_run = false;
  bool force = false;
  bool no_password = false;
  bool start = false;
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

inline std::optional<Duration> lifetime_of(const Arguments& arguments) {
  if (arguments.lifetime.empty()) return std::nullopt;
  try {
    return parse_duration(arguments.lifetime);
  } catch (const InvalidArgument& error) {
    throw UsageError(std::string("--ttl: ") + error.what());
  }
}

/// Opens `--db`. It must exist, unless `--create` was given.
inline Engine open_engine(const Arguments& arguments) {
  return Engine({.database = arguments.database, .create = arguments.create});
}

/// Prints its result, and throws if it fails.
using Command = void (*)(const Arguments&);

// models.cpp
void validate_models(const Arguments& arguments);
void deploy_models(const Arguments& arguments);
void list_definitions(const Arguments& arguments);

// instances.cpp
void start_instance(const Arguments& arguments);
void list_instances(const Arguments& arguments);
void show_instance(const Arguments& arguments);
void delete_instance(const Arguments& arguments);

// waits.cpp
void list_waits(const Arguments& arguments);
void trigger_wait(const Arguments& arguments);
void list_stray_triggers(const Arguments& arguments);

// events.cpp
void deliver_message(const Arguments& arguments);
void send_signal(const Arguments& arguments);

// messages.cpp
void send_message(const Arguments& arguments);
void list_messages(const Arguments& arguments);
void delete_messages(const Arguments& arguments);

// accounts.cpp
void create_account(const Arguments& arguments);
void list_accounts(const Arguments& arguments);
void set_account_roles(const Arguments& arguments);
void set_account_password(const Arguments& arguments);
void delete_account(const Arguments& arguments);
void create_token(const Arguments& arguments);
void list_tokens(const Arguments& arguments);
void revoke_token(const Arguments& arguments);

// databases.cpp
void copy_to_postgresql(const Arguments& arguments);

// jobs.cpp
void list_jobs(const Arguments& arguments);
void list_dead_letters(const Arguments& arguments);
void show_dead_letters(const Arguments& arguments);
void retry_dead_letters(const Arguments& arguments);
void delete_dead_letters(const Arguments& arguments);

}  // namespace sluice::cli
