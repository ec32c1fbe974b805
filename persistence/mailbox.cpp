#include "persistence/mailbox.hpp"

#include <set>

#include "persistence/codec/archive.hpp"
#include "persistence/codec/state.hpp"
#include "persistence/one_statement.hpp"
#include "persistence/queries/collections.hpp"
#include "persistence/queries/page.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;

// The order of these is the stored format: add only at the end.
void envelope_fields(auto& letter, auto&& archive) {
  archive(letter.to.business_key, letter.to.process_instance_id, letter.to.process_key, letter.to.correlation,
          letter.may_start, letter.user, letter.trace.parent, letter.trace.state, letter.hint);
}

/// From the columns id, name, expires, due, failures and envelope.
Letter read_letter(Row& row) {
  Letter letter{
      .key = row.integer(), .name = row.text(), .expires = row.time(), .due = row.time(), .failures = row.small()};
  envelope_fields(letter, codec::Reader(row.bytes()));
  return letter;
}

}  // namespace

void Mailbox::add(Connection& connection, const Letter& letter, Time now) {
  codec::Writer envelope;
  envelope_fields(letter, envelope);
  connection.post(
      "INSERT INTO message SELECT ?1, coalesce(max(place), 0) + 1, ?2, ?3, ?9, ?4, ?5, 0, ?6, 0, '', ?7, ?8"
      " FROM message",
      {letter.key, letter.name, letter.to.business_key, now, letter.expires, letter.due, Blob{envelope.bytes},
       Blob{codec::encode(letter.variables)}, letter.hint});
}

void Mailbox::remove(Connection& connection, Key letter) {
  connection.post("DELETE FROM message WHERE id = ?1", {letter});
}

void Mailbox::note_subscriber(Connection& connection, Ref subscription, const std::string& business_key, Time now) {
  connection.post(
      "UPDATE subscription SET mail_due = ?4 WHERE root = ?1 AND id = ?2 AND EXISTS (SELECT 1 FROM message m"
      " WHERE m.business_key IN (?3, '') AND m.name = subscription.name AND m.is_expired = 0)",
      {subscription.root, subscription.key, business_key, now + second_look});
}

void Mailbox::note_end(Connection& connection, const std::string& business_key, Time now) {
  // The time always changes, which `put_off` relies on.
  connection.post(
      "UPDATE message SET due = CASE WHEN due > ?2 THEN ?2 ELSE due - 1 END WHERE business_key = ?1 AND is_expired = 0",
      {business_key, now});
}

void Mailbox::note_failure(Connection& connection, Key letter, const std::string& error, Time retry) {
  connection.post("UPDATE message SET failures = failures + 1, error = ?2, due = ?3 WHERE id = ?1",
                  {letter, error, retry});
}

void Mailbox::put_off(Connection& connection, const Letter& letter, Time due, bool is_expired) {
  // One that has failed rests until it is due. With no retry planned, it must be free for the next subscriber.
  connection.post(
      "UPDATE message SET due = ?3, is_expired = ?4, failures = CASE WHEN ?3 < expires THEN failures ELSE 0 END"
      " WHERE id = ?1 AND due = ?2",
      {letter.key, letter.due, due, is_expired});
}

void Mailbox::put_off(Connection& connection, Ref subscription, std::optional<Time> due) {
  connection.post("UPDATE subscription SET mail_due = ?3 WHERE root = ?1 AND id = ?2",
                  {subscription.root, subscription.key, due});
}

bool Mailbox::may_have(const std::string& name, const std::string& business_key, Time now) {
  constexpr std::string_view sql =
      "SELECT 1 FROM message WHERE business_key IN (?2, '') AND name = ?1 AND is_expired = 0 AND expires > ?3 LIMIT 1";
  return read_integer(database_, sql, {name, business_key, now}).has_value();
}

std::optional<Letter> Mailbox::first(const std::string& name, const std::string& business_key,
                                     const std::vector<std::int64_t>& hints, Time now,
                                     const std::function<bool(const Letter&)>& is_meant) {
  std::optional<Letter> found;
  std::int64_t found_at = INT64_MAX;
  const auto search = [&](Connection& connection, const std::string& key, std::int64_t hint) {
    // The first is usually the one, so the pages start small.
    std::int64_t from = 0;
    for (std::int64_t size = 1; from < found_at; size *= 4) {
      std::int64_t read = 0;
      connection.query(
          "SELECT id, name, expires, due, failures, envelope, place FROM message WHERE business_key = ?1 AND name = ?2"
          " AND hint = ?6 AND is_expired = 0 AND place >= ?3 AND expires > ?4 ORDER BY place LIMIT ?5",
          {key, name, from, now, size, hint}, [&](Row& row) {
            ++read;
            Letter letter = read_letter(row);
            from = row.integer();
            if (from >= found_at || !is_meant(letter)) return;
            found = std::move(letter);
            found_at = from;
          });
      if (read < size) return;
    }
  };
  database_.read([&](Connection& connection) {
    if (!business_key.empty()) search(connection, business_key, 0);
    for (const std::int64_t hint : hints) search(connection, "", hint);
  });
  return found;
}

bool Mailbox::has(Key letter) {
  return read_integer(database_, "SELECT 1 FROM message WHERE id = ?1", {letter}).has_value();
}

std::optional<Variables> Mailbox::variables(Key letter) {
  return read_row(database_, "SELECT variables FROM message WHERE id = ?1", {letter},
                  [](Row& row) { return codec::decode_variables(row.bytes()); });
}

void Mailbox::each_subscriber(Connection& connection, const Letter& letter, const TreeVisitor& visit) {
  const Recipient& to = letter.to;
  // In two steps, so that no plan can start from all the subscribers of the name.
  std::vector<Key> roots;
  const auto add_root = [&](Row& row) { roots.push_back(row.integer()); };
  if (!to.process_instance_id.empty()) {
    roots.push_back(Ref::parse(to.process_instance_id).value_or(Ref()).root);
  } else if (!to.business_key.empty()) {
    connection.query("SELECT root, end_time FROM instance WHERE business_key = ?1", {to.business_key}, [&](Row& row) {
      add_root(row);
      if (row.maybe_time()) roots.pop_back();
    });
  } else {
    connection.query("SELECT root FROM variable_hint WHERE hint = ?1", {letter.hint}, add_root);
  }
  for (const Key root : std::set(roots.begin(), roots.end())) {
    std::vector<Key> tokens;
    connection.query(
        "SELECT execution FROM subscription WHERE name = ?1 AND type = 'message' AND root = ?2 ORDER BY created, id",
        {letter.name, root}, [&](Row& row) { tokens.push_back(row.integer()); });
    if (!tokens.empty() && !visit(root, tokens)) return;
  }
}

std::optional<Time> Mailbox::next_due() {
  constexpr std::string_view sql =
      "SELECT min(due) FROM (SELECT min(due) AS due FROM message"
      " UNION ALL SELECT min(mail_due) FROM subscription WHERE mail_due IS NOT NULL) t";
  return read_row(database_, sql, {}, &Row::maybe_time).value_or(std::nullopt);
}

std::vector<Letter> Mailbox::due_letters(Time now, std::size_t most) {
  return read_rows(
      database_, "SELECT id, name, expires, due, failures, envelope FROM message WHERE due <= ?1 ORDER BY due LIMIT ?2",
      {now, most}, read_letter);
}

std::vector<Mailbox::Subscriber> Mailbox::due_subscribers(Time now, std::size_t most) {
  return read_rows(
      database_, "SELECT root, execution, root, id FROM subscription WHERE mail_due <= ?1 ORDER BY mail_due LIMIT ?2",
      {now, most}, [](Row& row) { return Subscriber{{row.integer(), row.integer()}, {row.integer(), row.integer()}}; });
}

Page<BufferedMessage> Mailbox::list(Criteria criteria, Time now) {
  for (auto& filter : criteria.filters) {
    if (filter.first == "expired") filter = {as_flag(filter.second) ? "expiresBy" : "expiresAfter", now};
  }
  return read_page(database_, Selection(collections::messages, criteria), [&](Row& row) -> BufferedMessage {
    Letter letter = read_letter(row);
    return {std::to_string(letter.key),
            std::move(letter.name),
            std::move(letter.to),
            codec::decode_variables(row.bytes()),
            row.time(),
            letter.expires,
            letter.expires <= now,
            row.text()};
  });
}

}  // namespace sluice::persistence
