// The `sluice` command with a postgresql:// URL.
#include "cluster.hpp"

namespace sluice::test {
namespace {

namespace fs = std::filesystem;
using testing::Not;

class PostgresqlCommand : public ClusterTest {
 protected:
  static Outcome sluice(Words words) {
    words.insert(words.begin(), sluice_program);
    return run_program(words);
  }

  std::vector<fs::path> password_files() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.path().string().ends_with("-password")) files.push_back(entry.path());
    }
    return files;
  }
};

TEST_F(PostgresqlCommand, NodesThatStartTogetherShareOneGeneratedPassword) {
  for (Node& node : nodes) node.environment = {"--unset=SLUICE_ADMIN_PASSWORD"};
  serve(one_call());
  const auto files = password_files();
  ASSERT_EQ(files.size(), 1);
  EXPECT_THAT(files[0].string(), Not(HasSubstr(database_password())));
  EXPECT_EQ(fs::status(files[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  std::getline(std::ifstream(files[0]), password);
  for (int node = 0; node < node_count; ++node) expect(200, client(node).get(instances));
  EXPECT_THAT(ask("SELECT password FROM sluice.account"), testing::StartsWith("$argon2id$"));

  const Json replaced = sluice({"account", "set-password", "admin", "--db", url(), "--json"}).json();
  EXPECT_TRUE(eventually([&] { return client(1).get(instances).status == 401; }));
  password = replaced["password"].text();
  expect(200, client(1).get(instances));
  EXPECT_EQ(sluice({"account", "delete", "admin", "--db", url()}).exit_code, 1);
  EXPECT_EQ(sluice({"account", "set-roles", "admin", "--role=read", "--db", url()}).exit_code, 1);
  EXPECT_EQ(sluice({"account", "list", "--db", url(), "--json"}).json()["total"], 1);
}

TEST_F(PostgresqlCommand, ANodeThatLacksThePasswordSharesTheFirstAndOneThatHasItTakesNoOther) {
  serve(one_call());
  nodes[0].environment = {"--unset=SLUICE_ADMIN_PASSWORD"};
  nodes[1].environment = {"SLUICE_ADMIN_PASSWORD=another-secret"};
  serve(one_call());
  EXPECT_THAT(password_files(), testing::IsEmpty());
  expect(200, client(0).get(instances));
  expect(401, client(1).get(instances));
}

TEST_F(PostgresqlCommand, NothingShowsThePasswordOfTheUrl) {
  const std::string db = url();
  const std::string secret = database_password();
  const std::vector<Words> mistakes{
      {"job", "list", "--db", db},
      {"job", "list", "--db", db + "_absent"},
      {"job", "list", "--db", db + "?nonsense=1"},
      {"job", "list", "--db", "jdbc:" + db},
      {"job", "list", "--db", "postgresql:/" + db.substr(db.find("//") + 2)},
      {"job", "list", "--db", "host=127.0.0.1 password=" + secret},
      {"job", "list", "--db", db, "--db", db},
      {"job", "list", "--db", db, "--limit", db},
      {"job", "list", "--db", db, "--state", db},
      {"job", "list", "--db", db, "--bd=" + db},
      {"job", "list", "--db", db, db},
      {"--db", db, "job"},
      {db},
      {"validate", db},
      {"serve", "--db", db, "--port", db},
      {"serve", "--db", db + "_absent", "--port=0"},
      {"db", "copy", db, folder / "a.db"},
      {"db", "copy", folder / "a.db", db},
  };
  for (const Words& words : mistakes) {
    const Outcome outcome = sluice(words);
    EXPECT_NE(outcome.exit_code, 0) << outcome.out;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(secret)));
  }

  serve(one_call());
  std::string listed;
  std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", nodes[0].process->pid())), listed);
  EXPECT_THAT(listed, testing::AllOf(HasSubstr("postgresql://sluice@127.0.0.1"), Not(HasSubstr(secret))));
}

TEST_F(PostgresqlCommand, ACopyGoesOnWhereTheOriginalStopped) {
  const std::string file = folder / "a.db";
  const std::string xml = model(line(R"(<receiveTask id="wait"/>)" + call_task(), {"wait", "call"}));
  std::ofstream(folder / "p.bpmn") << xml;
  sluice({"deploy", folder / "p.bpmn", "--create", "--db", file, "--json"}).json();
  for (const char* key : {"a", "b"}) sluice({"start", "p", "--business-key", key, "--db", file, "--json"}).json();
  sluice({"trigger", "--business-key=a", "--db", file, "--json"}).json();

  const Outcome copied = sluice({"db", "copy", file, url()});
  EXPECT_THAT(copied.out, testing::AllOf(HasSubstr("was read back"), Not(HasSubstr(database_password()))))
      << copied.err;
  EXPECT_THAT(sluice({"db", "copy", file, url()}).err, HasSubstr("is not empty"));

  serve(xml);
  sluice({"trigger", "--business-key=b", "--db", url(), "--json"}).json();
  expect_all_to_finish(0, 2);
  expect_one_call_each(2);
}

}  // namespace
}  // namespace sluice::test
