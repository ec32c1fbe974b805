#pragma once

#include <unordered_map>
#include <vector>

#include "persistence/postgresql/held_rows.hpp"
#include "persistence/postgresql/results.hpp"
#include "persistence/postgresql/server.hpp"

namespace sluice::persistence::postgresql {

/// One connection, in libpq's pipeline mode: statements are sent without waiting until an answer is needed. Once it has
/// been lost, every call throws Busy.
class Session final : public Connection {
 public:
  /// The role of a session that is opened even if the server is hung.
  static constexpr const char* probe = "sluice keeper";

  /// `role` shows in pg_stat_activity. `settings` are more statements to begin with.
  Session(Server& server, const std::string& role, const std::string& settings);

  std::int64_t run(std::string_view sql, std::span<const Param> params, const Visitor& visit) override;
  void send(std::string_view sql, std::span<const Param> params, const Refusal& refusal) override;
  void write_alone() override;
  std::string_view skip_locked() const override { return " FOR UPDATE SKIP LOCKED"; }
  std::string by_index(std::string_view /*name*/) const override { return {}; }
  std::int64_t shard() override;
  void script(const char* sql) override;
  void rollback() noexcept override;
  Time now() override { return server_.now(); }

  /// The next statement opens a write transaction, so that one with no statement costs nothing.
  void begin_when_needed() { must_begin_ = true; }
  /// Sends COMMIT if a transaction was opened.
  void send_commit();
  /// See Transactions::blame.
  void blame(std::exception_ptr* error) { blamed_ = error; }
  /// As `send`, for a query whose rows are visited by `settle`.
  void send_query(std::string_view sql, Params params, Visitor visit) { push_query(sql, params, std::move(visit)); }
  /// Waits for all that was sent, and throws the first failure.
  void settle();

  bool is_open() const { return connection_ != nullptr; }
  /// Between transactions: false, and closed, if the server has hung up meanwhile. It costs no round trip.
  bool is_still_open();
  void close() noexcept;
  PGconn* handle() const { return connection_.get(); }
  void check_clock();

 private:
  struct Sent {
    /// Set if it is the preparation of this statement.
    std::string sql;
    Visitor visit;
    Refusal refusal;
    /// Of a merged statement, one for each row.
    std::vector<Refusal> refusals;
    std::exception_ptr* blamed = nullptr;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  struct Bound;

  void open_transaction();
  void hold(std::string_view sql, std::span<const Param> params, const Refusal& refusal);
  void push_held();
  void push_query(std::string_view sql, std::span<const Param> params, Visitor visit);
  void push(std::string_view sql, const Bound& bound, Sent sent);
  const std::string& prepared(std::string_view sql, std::span<const Oid> types, std::exception_ptr* blamed);
  void sync();
  Result receive();
  void check(bool is_fine);
  [[noreturn]] void lose(std::string_view why);

  /// Our own descriptor for the connection's socket, since libpq closes its own without telling.
  struct Socket {
    Socket(Server& server, PGconn& connection);
    ~Socket();
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    Server& server;
    int descriptor;
  };

  Server& server_;
  std::optional<Socket> socket_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  /// Their names, by their text.
  std::unordered_map<std::string, std::string, Hash, std::equal_to<>> statements_;
  std::int64_t names_ = 0;
  std::vector<Sent> sent_;
  std::exception_ptr* blamed_ = nullptr;
  HeldRows held_;
  std::exception_ptr* blamed_for_held_ = nullptr;
  std::int64_t last_count_ = 0;
  std::optional<std::int64_t> shard_;
  bool must_begin_ = false;
  bool has_begun_ = false;
};

/// Advisory locks are shared with whatever else uses the database, so ours are far from the small numbers.
constexpr std::int64_t advisory_key(std::int64_t number) { return number + INT64_MIN; }

}  // namespace sluice::persistence::postgresql
