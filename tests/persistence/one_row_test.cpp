// PostgreSQL merges these statements and SQLite does not, so each test says that merging changes nothing.
#include "persistence/database/one_row.hpp"

#include <fmt/core.h>

#include <random>

#include "persistence/database/database.hpp"
#include "scenario.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

class OneRow : public ::testing::Test {
 protected:
  using Key = std::pair<std::int64_t, std::int64_t>;
  using Table = std::map<Key, std::string>;

  OneRow() {
    database.write([](persistence::Connection& connection) {
      connection.script("CREATE TABLE note (root bigint, id bigint, words text, PRIMARY KEY (root, id))");
    });
  }

  /// An empty text is stored as NULL.
  static void post(persistence::Connection& connection, std::string_view sql, Key key, const std::string& words) {
    connection.post(std::string(persistence::one_row).append(sql),
                    {key.first, key.second, persistence::null_if_empty(words)},
                    [key] { return std::make_exception_ptr(NotFound(fmt::format("no row {}", key.first))); });
  }
  static Table table_in(persistence::Connection& connection) {
    Table table;
    connection.query("SELECT root, id, coalesce(words, '') FROM note", {}, [&](persistence::Row& row) {
      const Key key{row.integer(), row.integer()};
      table[key] = row.text();
    });
    return table;
  }

  static constexpr std::string_view insert = "INSERT INTO note VALUES (?1, ?2, ?3)";
  static constexpr std::string_view update = "UPDATE note SET words = ?3 WHERE root = ?1 AND id = ?2";

  TempFolder folder;
  TestDatabase stored{folder / "test.db"};
  persistence::Database database{{stored.location(), true, 5s}};
};

TEST_F(OneRow, StatementsTakeEffectInTheirOrder) {
  const std::array<std::string, 4> texts{"", "plain", "it's ?1, {\"a\"}", std::string("\0 ä", 4)};
  std::mt19937 random(1);
  Table expected;
  database.write([&](persistence::Connection& connection) {
    for (int step = 0; step < 5000; ++step) {
      const Key key{random() % 200, random() % 3};
      const std::string& words = texts.at(random() % texts.size());
      if (step % 1000 == 999) {
        connection.post("DELETE FROM note WHERE id = ?1", {key.second});
        std::erase_if(expected, [&](const auto& row) { return row.first.second == key.second; });
      } else if (expected.contains(key) && random() % 3 == 0) {
        connection.post("/* row */ DELETE FROM note WHERE root = ?1 AND id = ?2", {key.first, key.second});
        expected.erase(key);
      } else {
        post(connection, expected.contains(key) ? update : insert, key, words);
        expected[key] = words;
      }
    }
    EXPECT_EQ(table_in(connection), expected);
  });
}

TEST_F(OneRow, TheRowThatIsMissingRefusesItsWholeWrite) {
  const auto change_all_but = [&](std::string_view sql, int spared, const std::string& words) {
    database.write([&](persistence::Connection& connection) {
      for (int root = 0; root < 20; ++root) {
        if (root != spared) post(connection, sql, {root, 0}, words);
      }
    });
  };
  change_all_but(insert, 13, "old");
  EXPECT_EQ(refusal<NotFound>([&] { change_all_but(update, 0, "new"); }), "no row 13");
  database.read([](persistence::Connection& connection) { EXPECT_EQ(table_in(connection).at({1, 0}), "old"); });
}

}  // namespace
}  // namespace sluice::test
