// database/one_row.hpp says what /* row */ means.
#include "persistence/state_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "persistence/codec/state.hpp"
#include "persistence/database/books.hpp"
#include "persistence/mailbox.hpp"
#include "persistence/queries/lists.hpp"
#include "persistence/queue.hpp"
#include "persistence/variable_index.hpp"
#include "persistence/variable_lookup.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Token;

/// PostgreSQL limits the size of an index entry, and a model must run alike on both databases.
void check_indexed(const Token& token) {
  const auto check = [&](std::string_view what, const std::string& text) {
    constexpr std::size_t longest = 1024;
    if (text.size() <= longest) return;
    throw InvalidArgument(
        fmt::format("at '{}': {} may have at most {} bytes", printable(token.node->id, 100), what, longest));
  };
  check("an element's id", token.node->id);
  if (token.header) check("a business key", token.header->business_key);
  if (token.subscription) check("the name of a message or signal", token.subscription->name);
  if (token.job)
    check("the name of a handler or topic", token.job->topic.empty() ? token.job->handler : token.job->topic);
  if (!token.task) return;
  check("an assignee", token.task->assignee);
  for (const auto* names : {&token.task->candidate_users, &token.task->candidate_groups}) {
    for (const std::string& name : *names) check("a candidate", name);
  }
}

/// Of a token, or of what is stored of one.
int traits_of(const auto& token) {
  const int subscribes = token.subscription ? trait::subscribes : 0;
  if (!token.job) return subscribes;
  return subscribes | trait::of(listed_state(*token.job)) | (token.job->error.empty() ? 0 : trait::job_has_failed) |
         (token.job->topic.empty() ? 0 : trait::job_is_external);
}

void erase_rows_of(Connection& connection, const std::string& condition, Param roots) {
  for (const char* table : {"history", "variable", "stray_trigger", "callback", "indexed_value"}) {
    connection.post(fmt::format("DELETE FROM {} WHERE root {}", table, condition), {roots});
  }
}

class ChangeWriter {
 public:
  ChangeWriter(Connection& connection, engine::Instance& instance, Time now)
      : connection_(connection),
        instance_(instance),
        changes_(instance.changes()),
        root_(instance.root_key()),
        now_(now) {}

  void write() {
    for (const Token* token : changes_.tokens) {
      check_indexed(*token);
      if (token->is_instance() && !is_standing_) write_instance(*token);
      write_token(*token);
      write_job(*token);
      write_task(*token);
      write_subscription(*token);
      count(*token);
    }
    if (!is_standing_) VariableLookup::note(connection_, root_, changes_);
    for (const auto& [key, row] : changes_.variable_rows) {
      if (row.changed) write_variable(key.first, key.second, row);
    }
    for (const auto& [variable, set] : changes_.hints) {
      VariableIndex::note(connection_, {root_, set.instance}, variable.second, set.hint);
    }
    for (const engine::Stray& stray : changes_.strays) write_stray(stray);
    if (is_standing_ && instance_.root().gone) {
      erase_rows_of(connection_, "= ?1", root_);
    } else if (!changes_.events.empty()) {
      connection_.post("/* row */ INSERT INTO history VALUES (?1, ?2, ?3, ?4)",
                       {root_, revision_of(instance_.root()), now_, Blob{codec::encode(root_, now_, changes_.events)}});
    }
  }

 private:
  std::int64_t revision_of(const Token& token) const { return token.key == root_ ? token.header->revision : 0; }

  /// What queries show as its process instance.
  Key instance_of(const Token& token) const { return is_standing_ ? 0 : token.instance; }

  void count(const Token& token) {
    Books& books = *connection_.books;
    const int place = is_standing_ ? trait::standing : (token.instance != root_ ? trait::called : 0);
    const auto kind_of = [&](const auto& state, std::string_view awaits, bool is_suspended) {
      return Kind{state.definition->key, state.node->scope == nullptr ? std::string_view() : state.node->id, awaits,
                  place | traits_of(state) | (is_suspended && !is_standing_ ? trait::suspended : 0)};
    };
    const Token::Stored& stored = token.stored;
    if (stored.key != 0) books.count(kind_of(stored, stored.awaits, stored.is_suspended), -1);
    if (!token.gone) books.count(kind_of(token, waits_for(token), token.header && token.header->is_suspended), 1);
    if (!token.is_instance() || is_standing_) return;
    if (stored.key == 0) books.note_start(now_);
    if (!token.gone) return;
    books.note_end(now_);
    books.count({token.definition->key, {}, Kind::ended, place}, 1);
  }

  void write_instance(const Token& token) {
    const engine::Header& header = *token.header;
    const Param end_time = token.gone ? now_ : Param();
    if (token.stored.key != 0) {
      if (token.was_migrated()) write_migration(token);
      if (header.is_edited) {
        connection_.post(
            "UPDATE instance SET business_key = ?2, name = ?3, business_status = ?4, suspended = ?5 WHERE id = ?1",
            {token.key, null_if_empty(header.business_key), null_if_empty(header.name),
             null_if_empty(header.business_status), header.is_suspended});
      }
      if (!token.gone) return;
      if (token.definition->process->takes_messages) VariableIndex::forget(connection_, {root_, token.key});
      if (!header.business_key.empty() && !token.definition->process->starters.empty()) {
        Mailbox::note_end(connection_, header.business_key, now_);
      }
      connection_.post(
          "UPDATE instance SET end_time = ?2, end_activity = ?3, delete_reason = ?4, suspended = 0 WHERE id = ?1",
          {token.key, end_time, null_if_empty(header.end_activity), null_if_empty(header.delete_reason)});
      return;
    }
    connection_.post(
        "INSERT INTO instance SELECT ?1, ?2, ?3, id, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 0, ?14 FROM definition"
        " WHERE id = ?4 AND deleted = 0",
        {token.key, root_, null_if_zero(header.calling_instance), token.definition->key,
         null_if_empty(header.business_key), null_if_empty(header.name), now_, null_if_empty(header.start_user),
         header.start_activity, end_time, null_if_empty(header.end_activity), null_if_empty(header.delete_reason),
         null_if_empty(header.business_status), null_if_zero(header.start_trigger)},
        if_deleted(*token.definition));
  }

  void write_migration(const Token& token) {
    connection_.post(
        "UPDATE instance SET definition = ?2 WHERE id = ?1"
        " AND EXISTS (SELECT 1 FROM definition WHERE id = ?2 AND deleted = 0)",
        {token.key, token.definition->key}, if_deleted(*token.definition));
    if (!token.definition->process->takes_messages) VariableIndex::forget(connection_, {root_, token.key});
  }

  static Connection::Refusal if_deleted(const engine::Definition& definition) {
    return [&definition] {
      return std::make_exception_ptr(
          NotFound(fmt::format("the process definition {} has been deleted", definition.id)));
    };
  }

  void write_subscription(const Token& token) {
    const auto& stored = token.stored.subscription;
    const bool looks_for_mail = instance_.looks_for_mail(token);
    if (token.subscription == stored && !looks_for_mail && !token.was_migrated()) return;
    if (stored) connection_.post("DELETE FROM subscription WHERE root = ?1 AND id = ?2", {root_, stored->key});
    if (!token.subscription) return;
    connection_.post(
        "INSERT INTO subscription VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, NULL)",
        {root_, token.subscription->key, token.key, instance_of(token), token.definition->key, token.node->id,
         std::string(to_string(token.subscription->type)), token.subscription->name, token.since});
    if (looks_for_mail) {
      Mailbox::note_subscriber(connection_, {root_, token.subscription->key},
                               instance_.get(token.instance).header->business_key, now_);
    }
  }

  Connection::Refusal if_stale() const {
    return [root = root_] {
      return std::make_exception_ptr(
          Busy(fmt::format("process instance {} was changed by a program that did not hold its lock", root)));
    };
  }

  void write_token(const Token& token) {
    const Key stored = token.stored.key;
    const std::int64_t revision = revision_of(token);
    const std::int64_t stored_revision = std::max<std::int64_t>(revision - 1, 0);
    const bool stays =
        !token.gone && stored == token.key && token.stored.node == token.node && token.stored.parent == token.parent;
    if (stored != 0 && !stays) {
      connection_.post("/* row */ DELETE FROM execution WHERE root = ?1 AND id = ?2 AND revision = ?3",
                       {root_, stored, stored_revision}, if_stale());
    }
    if (token.gone) return;
    const std::string state = codec::encode(root_, token);
    const std::string awaits(waits_for(token));
    if (stays && awaits == token.stored.awaits && token.since == token.stored.since) {
      // Naming a column would rewrite its index entries.
      connection_.post(
          "/* row */ UPDATE execution SET revision = ?4, state = ?5 WHERE root = ?1 AND id = ?2 AND revision = ?3",
          {root_, stored, stored_revision, revision, Blob{state}}, if_stale());
    } else if (stays) {
      connection_.post(
          "/* row */ UPDATE execution SET awaits = ?4, since = ?5, revision = ?6, state = ?7"
          " WHERE root = ?1 AND id = ?2 AND revision = ?3",
          {root_, stored, stored_revision, awaits, token.since, revision, Blob{state}}, if_stale());
    } else {
      connection_.post(
          "/* row */ INSERT INTO execution VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
          {root_, token.key, instance_of(token), token.parent, token.definition->key,
           token.node->scope == nullptr ? Param() : token.node->id, awaits, token.since, revision, Blob{state}});
    }
  }

  void write_job(const Token& token) {
    if (token.job == token.stored.job && !token.was_migrated()) return;
    const bool stays = token.job && token.stored.job && token.job->key == token.stored.job->key;
    if (token.stored.job && !stays) {
      connection_.post("/* row */ DELETE FROM job WHERE root = ?1 AND id = ?2", {root_, token.stored.job->key});
    }
    if (!token.job) return;
    const engine::Job& job = *token.job;
    constexpr std::string_view insert =
        "/* row */ INSERT INTO job VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,"
        " ?18, ?19, 0)";
    constexpr std::string_view update =
        "/* row */ UPDATE job SET execution = ?3, instance = ?4, definition = ?5, activity = ?6, activity_name = ?7,"
        " type = ?8, state = ?9, lane = ?10, due = ?11, created = ?12, is_exclusive = ?13, retries = ?14,"
        " crashes = ?15, owner = ?16, error = ?17, topic = ?18, worker = ?19, reserved = 0 WHERE root = ?1 AND id = ?2";
    connection_.post(
        stays ? update : insert,
        {root_, job.key, token.key, instance_of(token), token.definition->key, token.node->id, token.node->name,
         std::string(job_type(token)), listed_state(job), lane_of(token), job.due, job.created, job.exclusive,
         job.retries, job.crashes, job.owner, job.error, null_if_empty(job.topic), null_if_empty(job.worker)});
  }

  void write_task(const Token& token) {
    if (token.task == token.stored.task && token.awaits == engine::Awaits::task && !token.was_migrated()) return;
    if (token.stored.task) {
      connection_.post("DELETE FROM task WHERE root = ?1 AND id = ?2", {root_, token.stored.task->key});
      connection_.post("DELETE FROM candidate WHERE root = ?1 AND task = ?2", {root_, token.stored.task->key});
    }
    // A completed task stays on its token until the token leaves, but is no longer listed.
    if (!token.task || token.awaits != engine::Awaits::task) return;
    const engine::WorkItem& task = *token.task;
    connection_.post(
        "INSERT INTO task VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
        {root_, task.key, token.key, token.instance, token.definition->key, token.node->id, null_if_empty(task.name),
         null_if_empty(task.assignee), null_if_empty(task.owner), null_if_empty(task.category),
         null_if_empty(task.form_key), task.priority, token.since, task.due, task.claimed,
         null_if_empty(task.description), task.delegation});
    for (const bool is_group : {false, true}) {
      for (const std::string& name : is_group ? task.candidate_groups : task.candidate_users) {
        connection_.post("INSERT INTO candidate VALUES (?1, ?2, ?3, ?4)", {root_, task.key, is_group, name});
      }
    }
  }

  void write_variable(Key scope, const std::string& name, const engine::VariableRow& row) {
    if (row.value) {
      connection_.post(
          "INSERT INTO variable VALUES (?1, ?2, ?3, ?4, ?5)"
          " ON CONFLICT (root, scope, name) DO UPDATE SET value = excluded.value",
          {root_, scope, name, row.instance, Blob{codec::encode(*row.value)}});
    } else {
      connection_.post("DELETE FROM variable WHERE root = ?1 AND scope = ?2 AND name = ?3", {root_, scope, name});
    }
  }

  void write_stray(const engine::Stray& stray) {
    connection_.post(
        "INSERT INTO stray_trigger SELECT ?1, ?2, ?3, id, definition, ?5, ?6, ?7, ?8 FROM instance WHERE id = ?4",
        {root_, stray.key, stray.token, stray.instance, stray.activity, stray.trigger.received, stray.reason,
         Blob{codec::encode(stray.trigger.variables)}});
  }

  Connection& connection_;
  engine::Instance& instance_;
  const engine::Changes& changes_;
  Key root_;
  Time now_;
  bool is_standing_ = instance_.root().role == engine::Role::standing;
};

}  // namespace

void write_changes(Connection& connection, engine::Instance& instance, Time now) {
  ChangeWriter(connection, instance, now).write();
}

std::int64_t erase_history(Connection& connection, const std::vector<Key>& roots) {
  const std::string list = lists::of(roots);
  const std::string in_list = "IN " + lists::integers_in("?1");
  erase_rows_of(connection, in_list, list);
  const auto erase_instances = [&](std::string_view which, int traits) {
    // By what has really gone, since another process may be erasing the same.
    return connection.run(fmt::format("DELETE FROM instance WHERE {} {} RETURNING definition", which, in_list),
                          Connection::Params{list},
                          [&](Row& row) { connection.books->count({row.integer(), {}, Kind::ended, traits}, -1); });
  };
  erase_instances("parent IS NOT NULL AND root", trait::called);
  return erase_instances("id", 0);
}

}  // namespace sluice::persistence
