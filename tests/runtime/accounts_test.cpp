#include <gmock/gmock.h>

#include <filesystem>
#include <sluice/sluice.hpp>

#include "read_file.hpp"
#include "temp_folder.hpp"
#include "test_database.hpp"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

class AccountsTest : public testing::Test {
 protected:
  TestDatabase database;
  TestEngine engine{{.database = database.location()}};
  Accounts& accounts = engine.accounts();
};

TEST_F(AccountsTest, APasswordWorksUntilItIsReplaced) {
  const Account ada = accounts.create("ada", {.read = true}, "first password");
  EXPECT_EQ(accounts.check_password("ada", "first password").value().roles, Roles{.read = true});
  EXPECT_FALSE(accounts.check_password("ada", "first passwore"));
  EXPECT_FALSE(accounts.check_password("bob", "first password"));

  accounts.set_password("ada", "second password");
  EXPECT_NE(accounts.find("ada").value().password_stamp, ada.password_stamp);
  EXPECT_FALSE(accounts.check_password("ada", "first password"));
  accounts.set_password("ada", std::nullopt);
  EXPECT_FALSE(accounts.check_password("ada", "second password"));
  EXPECT_FALSE(accounts.check_password("ada", ""));
}

TEST_F(AccountsTest, ATokenEndsWithItsTimeItsRevocationOrItsAccount) {
  accounts.create("ada", {.read = true});
  const IssuedToken brief = accounts.issue_token("ada", "brief", 1h);
  const IssuedToken revoked = accounts.issue_token("ada");
  const IssuedToken lasting = accounts.issue_token("ada");
  accounts.set_roles("ada", {.call = true});
  EXPECT_EQ(accounts.check_token(brief.secret).value().roles, Roles{.call = true});

  engine.advance(1h);
  accounts.revoke_token(revoked.token.id);
  EXPECT_FALSE(accounts.check_token(brief.secret));
  EXPECT_FALSE(accounts.check_token(revoked.secret));
  EXPECT_TRUE(accounts.check_token(lasting.secret));

  accounts.remove("ada");
  accounts.create("ada", {.admin = true});
  EXPECT_FALSE(accounts.check_token(lasting.secret));
  EXPECT_TRUE(accounts.tokens().empty());
}

TEST_F(AccountsTest, TheFirstAccountCanOnlyBeGivenTokens) {
  EXPECT_EQ(accounts.list().at(0).name, "admin");
  EXPECT_TRUE(accounts.check_token(accounts.issue_token("admin").secret).value().roles.admin);
  EXPECT_THROW(accounts.create("admin", {.read = true}), Conflict);
  EXPECT_THROW(accounts.set_roles("admin", {.read = true}), Conflict);
  EXPECT_THROW(accounts.remove("admin"), Conflict);
  EXPECT_EQ(accounts.tokens().size(), 1);
}

TEST_F(AccountsTest, RefusesWhatMakesNoSense) {
  for (const std::string& name : {std::string(), std::string("a:b"), std::string("a b"), std::string(101, 'a')}) {
    EXPECT_THROW(accounts.create(name, {.read = true}), InvalidArgument) << name;
  }
  EXPECT_THROW(accounts.create("ada", {}), InvalidArgument);
  EXPECT_THROW(accounts.create("ada", {.read = true}, "short"), InvalidArgument);
  EXPECT_THROW(accounts.issue_token("ada"), NotFound);
  EXPECT_THROW(accounts.issue_token("admin", "", 0s), InvalidArgument);
  EXPECT_THROW(accounts.revoke_token("7"), NotFound);
  accounts.create("ada", {.read = true});
  EXPECT_THROW(accounts.create("ada", {.call = true}), Conflict);
}

TEST(AccountStorage, HoldsNoSecret) {
  const TempFolder folder;
  std::string secret;
  {
    Engine engine({.database = folder / "a.db"});
    engine.accounts().create("ada", {.read = true}, "a telling password");
    secret = engine.accounts().issue_token("ada").secret;
  }
  std::string stored;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) stored += read_file(file.path());
  EXPECT_THAT(stored, HasSubstr("$argon2id$"));
  EXPECT_THAT(stored, Not(HasSubstr("a telling password")));
  EXPECT_THAT(stored, Not(HasSubstr(secret.substr(10, 20))));
}

}  // namespace
}  // namespace sluice::test
