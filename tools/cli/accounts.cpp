// Accounts and their tokens.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grammar.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

constexpr auto role_names = std::to_array<std::pair<std::string_view, bool Roles::*>>(
    {{"read", &Roles::read}, {"call", &Roles::call}, {"admin", &Roles::admin}});

Roles roles_of(const Arguments& arguments) {
  Roles roles;
  for (const auto& [name, member] : role_names) roles.*member = std::ranges::contains(arguments.roles, name);
  return roles;
}

std::string names_of(Roles roles) {
  std::vector<std::string_view> names;
  for (const auto& [name, member] : role_names) {
    if (roles.*member) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

Fields fields_of(const Account& account) {
  const char* stored = account.password_stamp.empty() ? "none" : "stored";
  return {
      {"name", account.name, "NAME"},
      {"roles", names_of(account.roles), "ROLES"},
      {"passwordSource", account.name == admin_account && !account.created ? "server" : stored, "PASSWORD"},
      {"created", or_null(account.created), "CREATED"},
  };
}

Fields fields_of(const AccessToken& token) {
  return {
      {"id", token.id, "ID"},
      {"account", token.account, "ACCOUNT"},
      {"created", format_time(token.created), "CREATED"},
      {"expires", or_null(token.expires), "EXPIRES"},
      {"label", or_null(token.label), "LABEL"},
  };
}

template <class Record>
void print_list(const Arguments& arguments, std::string_view title, const std::vector<Record>& records) {
  std::vector<Fields> table(records.size());
  std::ranges::transform(records, table.begin(), [](const Record& record) { return fields_of(record); });
  Report report(arguments);
  report.list(title, std::move(table));
  report.print();
}

std::optional<std::string> password_of(const Arguments& arguments) {
  if (arguments.no_password) return std::nullopt;
  return arguments.password_file.empty() ? Accounts::random_password() : read_password(arguments.password_file);
}

/// Shows the password only if it was generated.
void print_change(const Arguments& arguments, std::string_view done, const std::optional<std::string>& password = {}) {
  Report report(arguments);
  report.set("name", arguments.target);
  report.say(fmt::format("{} the account '{}'.", done, arguments.target));
  if (password && arguments.password_file.empty()) {
    report.set("password", *password);
    report.say("Its password, which cannot be shown again, is " + *password);
  }
  report.print();
}

void create_account(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  const auto password = password_of(arguments);
  engine.accounts().create(arguments.target, roles_of(arguments), password);
  print_change(arguments, "Created", password);
}

void list_accounts(const Arguments& arguments) {
  print_list(arguments, "Accounts", open_to_read(arguments).accounts().list());
}

void set_account_roles(const Arguments& arguments) {
  open_engine(arguments).accounts().set_roles(arguments.target, roles_of(arguments));
  print_change(arguments, "Set the roles of");
}

void set_account_password(const Arguments& arguments) {
  Engine engine = open_engine(arguments);
  const auto password = password_of(arguments);
  engine.accounts().set_password(arguments.target, password);
  print_change(arguments, password ? "Set the password of" : "Removed the password of", password);
}

void delete_account(const Arguments& arguments) {
  open_engine(arguments).accounts().remove(arguments.target);
  print_change(arguments, "Deleted");
}

void create_token(const Arguments& arguments) {
  const auto lifetime = lifetime_of(arguments);
  const auto [token, secret] =
      open_engine(arguments).accounts().issue_token(arguments.target, arguments.name, lifetime);
  Report report(arguments);
  for (const Field& field : fields_of(token)) report.set(std::string(field.name), field.value);
  report.set("token", secret);
  // Nothing else, so that a shell can capture it.
  report.say(secret);
  report.print();
}

void list_tokens(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto tokens = engine.accounts().tokens();
  if (const std::string& name = arguments.target; !name.empty()) {
    if (!engine.accounts().find(name)) throw NotFound(fmt::format("there is no account '{}'", name));
    std::erase_if(tokens, [&](const AccessToken& token) { return token.account != name; });
  }
  print_list(arguments, "Tokens", tokens);
}

void revoke_token(const Arguments& arguments) {
  open_engine(arguments).accounts().revoke_token(arguments.target);
  Report report(arguments);
  report.set("id", arguments.target);
  report.say(fmt::format("Revoked token {}.", arguments.target));
  report.print();
}

}  // namespace

void add_access_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& accounts = group(app, "account", "Who may use the server");
  const auto on_account = [&](const char* name, const char* help, Command command) {
    return Grammar(accounts, arguments, name, help, command).on_database().target("NAME", "The account", true);
  };
  on_account("create", "Create an account", create_account)
      .roles()
      .password()
      .flag("--create", &Arguments::create, "Create the database if it does not exist")
      .example("account create shop --db orders.db --role call,read --no-password")
      .example("account create ada --db orders.db --role admin --password-file -");
  Grammar(accounts, arguments, "list", "List accounts", list_accounts)
      .on_database()
      .limit()
      .example("account list --db orders.db");
  on_account("set-roles", "Replace an account's roles", set_account_roles)
      .roles()
      .example("account set-roles shop --db orders.db --role read");
  on_account("set-password", "Replace or remove an account's password", set_account_password)
      .password()
      .example("account set-password ada --db orders.db --password-file -");
  on_account("delete", "Delete an account and its tokens", delete_account)
      .example("account delete shop --db orders.db");

  CLI::App& tokens = group(app, "token", "Bearer tokens, each with the roles of its account");
  Grammar(tokens, arguments, "create", "Create a token and print it, once", create_token)
      .on_database()
      .target("ACCOUNT", "Whose it is", true)
      .options(
          {{"--label", "TEXT", &Arguments::name, "What it is for"},
           {"--ttl", "DURATION", &Arguments::lifetime, "How long it works, such as P90D. By default, until revoked"}})
      .example("token create shop --db orders.db --label 'web shop' --ttl P90D");
  Grammar(tokens, arguments, "list", "List tokens, without their secrets", list_tokens)
      .on_database()
      .target("ACCOUNT", "Only this account's")
      .limit()
      .example("token list shop --db orders.db");
  Grammar(tokens, arguments, "revoke", "Revoke a token", revoke_token)
      .on_database()
      .target("ID", "Its id", true)
      .example("token revoke 3f9a1c7e5b2d4a60 --db orders.db");
}

}  // namespace sluice::cli
