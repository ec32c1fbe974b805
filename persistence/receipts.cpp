#include "persistence/receipts.hpp"

#include "persistence/one_statement.hpp"

namespace sluice::persistence {

std::optional<Receipts::Request> Receipts::request(const std::string& key, Time now) {
  return read_row(database_, "SELECT digest, answer FROM request WHERE key = ?1 AND expires > ?2", {Blob{key}, now},
                  [&](Row& row) { return Request{key, row.text(), row.text()}; });
}

void Receipts::keep_request(Connection& connection, const Request& request, Time now, Time expires) {
  connection.post(
      "DELETE FROM request WHERE key IN (SELECT key FROM request WHERE expires <= ?1 ORDER BY expires LIMIT 4" +
          std::string(connection.skip_locked()) + ")",
      {now});
  connection.post(
      "INSERT INTO request VALUES (?1, ?2, ?3, ?4) ON CONFLICT (key)"
      " DO UPDATE SET digest = excluded.digest, expires = excluded.expires, answer = excluded.answer",
      {Blob{request.key}, Blob{request.digest}, expires, Blob{request.answer}});
}

std::optional<std::string> Receipts::callback(engine::Key root, std::int64_t nonce) {
  return read_row(database_, "SELECT digest FROM callback WHERE root = ?1 AND nonce = ?2", {root, nonce}, &Row::text);
}

void Receipts::keep_callback(Connection& connection, engine::Key root, std::int64_t nonce, const std::string& digest) {
  connection.post("INSERT INTO callback VALUES (?1, ?2, ?3)", {root, nonce, Blob{digest}});
}

}  // namespace sluice::persistence
