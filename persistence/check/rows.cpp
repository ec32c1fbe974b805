// Compares each token with the rows that repeat parts of it, and the tally with the rows.
#include <fmt/core.h>

#include <array>
#include <sluice/error.hpp>

#include "persistence/check/check.hpp"
#include "persistence/codec/state.hpp"
#include "persistence/tally.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;
using engine::Token;

/// What a row says, or should say: its id and, for a job, its state.
using Entry = std::pair<Key, std::int64_t>;

struct Part {
  std::string_view noun;
  /// Gives root, token, id and state for the roots after ?1 up to ?2.
  std::string_view sql;
  std::optional<Entry> (*expected)(const Token&);
};

std::optional<Entry> entry_if(bool exists, const auto& part, std::int64_t state = 0) {
  return exists ? std::optional(Entry(part->key, state)) : std::nullopt;
}

constexpr auto parts = std::to_array<Part>({
    {"job", "SELECT root, execution, id, state FROM job WHERE root > ?1 AND root <= ?2",
     [](const Token& token) {
       return entry_if(token.job.has_value(), token.job, token.job ? static_cast<int>(listed_state(*token.job)) : 0);
     }},
    {"subscription", "SELECT root, execution, id, 0 FROM subscription WHERE root > ?1 AND root <= ?2",
     [](const Token& token) { return entry_if(token.subscription.has_value(), token.subscription); }},
    {"user task", "SELECT root, execution, id, 0 FROM task WHERE root > ?1 AND root <= ?2",
     [](const Token& token) { return entry_if(token.task && token.awaits == engine::Awaits::task, token.task); }},
    {"running instance",
     "SELECT root, id, id, 0 FROM instance WHERE id > ?1 AND id <= ?2 AND end_time IS NULL AND parent IS NULL UNION ALL"
     " SELECT root, id, id, 0 FROM instance WHERE root > ?1 AND root <= ?2 AND end_time IS NULL AND parent IS NOT NULL",
     [](const Token& token) { return entry_if(token.is_instance() && token.role != engine::Role::standing, &token); }},
});

/// The roots after one key and up to another.
class Stretch {
 public:
  Stretch(Connection& connection, Key after, Key last, const Findings& report)
      : connection_(connection), after_(after), last_(last), report_(report) {}

  void check(Catalog& catalog) {
    read_tokens(catalog);
    for (const Part& part : parts) compare(part);
    for (const auto& [root, tree] : trees_) check_tokens(tree, report_);
  }

 private:
  void read_tokens(Catalog& catalog) {
    connection_.query(
        "SELECT root, id, instance, activity, state FROM execution WHERE root > ?1 AND root <= ?2", {after_, last_},
        [&](Row& row) {
          const Ref ref{row.integer(), row.integer()};
          const Ref instance{ref.root, row.integer()};
          const std::string activity = row.text();
          try {
            keep(ref, codec::decode_token(ref.root, row.bytes(),
                                          [&](Key key) -> const engine::Definition& { return catalog.get(key); }));
          } catch (const Busy&) {
            throw;
          } catch (const Error& error) {
            unreadable_.insert(ref.root);
            report_({"damaged", instance.id(), ref.id(), activity,
                     fmt::format("its state cannot be read: {}", error.what())});
          }
        });
    for (const Key root : unreadable_) trees_.erase(root);
  }

  void keep(Ref ref, std::unique_ptr<Token> token) {
    if (token->key != ref.key) throw StorageError("it is that of another execution");
    trees_.try_emplace(ref.root, TokenTree{ref.root}).first->second.tokens.emplace(ref.key, std::move(token));
  }

  void compare(const Part& part) {
    std::set<Key> served;
    connection_.query(part.sql, {after_, last_}, [&](Row& row) {
      const Ref owner{row.integer(), row.integer()};
      const Entry entry{row.integer(), row.integer()};
      if (unreadable_.contains(owner.root)) return;
      const auto tree = trees_.find(owner.root);
      const Token* token = tree != trees_.end() ? tree->second.find(owner.key) : nullptr;
      const auto expected = token != nullptr ? part.expected(*token) : std::nullopt;
      if (expected && expected->first == entry.first) served.insert(owner.key);
      if (expected == entry) return;
      const std::string row_name = fmt::format("the row of {} {}", part.noun, Ref{owner.root, entry.first}.id());
      report_(token != nullptr
                  ? tree->second.about(*token, "damaged", row_name + " does not agree with its execution")
                  : Finding{"damaged", std::to_string(owner.root), owner.id(), "", row_name + " has no execution"});
    });
    for (const auto& [root, tree] : trees_) {
      for (const auto& [key, token] : tree.tokens) {
        const auto expected = part.expected(*token);
        if (!expected || served.contains(key)) continue;
        report_(tree.about(*token, "damaged",
                           fmt::format("the row of {} {} is missing", part.noun, Ref{root, expected->first}.id())));
      }
    }
  }

  Connection& connection_;
  Key after_;
  Key last_;
  const Findings& report_;
  std::map<Key, TokenTree> trees_;
  std::set<Key> unreadable_;
};

void check_tally(Connection& connection, const Findings& report) {
  connection.query(
      "SELECT (SELECT key FROM definition WHERE id = t.definition), activity, awaits, CAST(sum(counted) AS bigint),"
      " CAST(sum(found) AS bigint) FROM (SELECT definition, activity, awaits, traits, n AS counted, 0 AS found FROM "
      "tally"
      "  UNION ALL SELECT definition, activity, awaits, traits, 0, n FROM recount) t"
      " GROUP BY t.definition, activity, awaits, traits HAVING sum(counted) <> sum(found)",
      {}, [&](Row& row) {
        const std::string process = row.text();
        const std::string activity = row.text();
        const std::string awaits = row.text();
        const std::int64_t counted = row.integer();
        const std::string what = !activity.empty()       ? "executions that wait for " + awaits
                                 : awaits == Kind::ended ? "finished instances"
                                                         : "running instances";
        report({"miscounted", "", "", activity,
                fmt::format("a counter of '{}' says {} {}, and there are {}", process, counted, what, row.integer())});
      });
}

/// False if the file is not sound.
bool check_file(Connection& connection, const Findings& report) {
  bool is_sound = true;
  const auto complain = [&](std::string message) {
    is_sound = false;
    report({.kind = "corrupt", .message = std::move(message)});
  };
  try {
    connection.query("PRAGMA integrity_check", {}, [&](Row& row) {
      if (std::string line = row.text(); line != "ok") complain(std::move(line));
    });
  } catch (const Busy&) {
    throw;
  } catch (const StorageError& error) {
    complain(error.what());
  }
  return is_sound;
}

}  // namespace

void check_database(Database& database, Catalog& catalog, const Findings& report) {
  bool is_sound = true;
  if (!database.backend().is_remote()) {
    database.read([&](Connection& connection) { is_sound = check_file(connection, report); });
  }
  if (!is_sound) return;
  database.scan([&](Connection& connection) {
    for (Key after = 0; after != INT64_MAX;) {
      const Key last =
          connection.integer("SELECT root FROM execution WHERE root > ?1 ORDER BY root LIMIT 1 OFFSET 2000", {after})
              .value_or(INT64_MAX);
      Stretch(connection, after, last, report).check(catalog);
      after = last;
    }
    check_tally(connection, report);
  });
}

}  // namespace sluice::persistence
