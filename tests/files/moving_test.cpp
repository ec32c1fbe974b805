// The file trigger with <moveto>.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>

#include "files_test.hpp"
#include "read_file.hpp"

namespace sluice::test {
namespace {

class Moving : public Files {
 protected:
  std::string moving(const std::string& more = {}) const {
    return xml("<moveto>" + done_.native() + "</moveto>" + more);
  }
  bool empties() const {
    return eventually([&] { return fs::is_empty(in_); });
  }
  /// As after a crash between the start and the removal.
  void start_without_removal(const std::string& name, const std::string& content) {
    put(in_ / name, content);
    fs::permissions(in_, fs::perms::owner_write, fs::perm_options::remove);
    run(moving());
    await_starts(1);
    expect_error("cannot remove");
    engine_.reset();
    fs::permissions(in_, fs::perms::owner_all);
  }

  fs::path done_ = folder_ / "done";
};

TEST_F(Moving, TheProcessFindsTheFileAndNothingIsOverwritten) {
  put(done_ / "a.csv", "earlier");
  run(moving());
  for (const char* content : {"1", "2", "2"}) {
    put(in_ / "a.csv", content);
    ASSERT_TRUE(empties());
  }
  put(in_ / "caf\xE9", "3");
  ASSERT_TRUE(empties());
  fs::rename(done_ / "a.csv", in_ / "a.csv");
  ASSERT_TRUE(empties());
  fs::rename(done_ / "a.csv", in_ / "a.csv");
  EXPECT_THAT(await_files(6), ElementsAre("a-2.csv=1", "a-3.csv=2", "a-4.csv=2", "caf\uFFFD=3",
                                          testing::StartsWith("a.csv="), "a.csv=earlier"));
}

TEST_F(Moving, EqualFilesFromTwoFoldersEachGetACopy) {
  put(in_ / "x/a", "1");
  put(in_ / "y/a", "1");
  fs::last_write_time(in_ / "y/a", fs::last_write_time(in_ / "x/a"));
  run(xml(fmt::format("<dir path='x' moveto='{0}'/><dir path='y' moveto='{0}'/>", done_.native())));
  EXPECT_THAT(await_files(2), UnorderedElementsAre("a=1", "a-2=1"));
}

TEST_F(Moving, NothingIsCopiedWhileTheCapHoldsItBack) {
  put(in_ / "a", "1");
  put(in_ / "b", "2");
  install(moving("<maxrunning>1</maxrunning>"));
  triggers().start();
  ASSERT_TRUE(becomes(StartTrigger::State::full));
  triggers().shut_down();
  EXPECT_EQ(names_in(done_).size(), 1);
}

TEST_F(Moving, SubfoldersAreKeptAndTheTargetIsNotWatched) {
  done_ = in_ / "done";
  run(moving("<recursive>true</recursive>"));
  put(in_ / ".hidden/a", "0");
  put(in_ / "x/y/a", "1");
  EXPECT_EQ(await_starts(1).at(0).at("InputFileDir"), Value((done_ / "x/y").native()));
  EXPECT_THAT(files_so_far(), ElementsAre("a=1"));
}

TEST_F(Moving, FilesTakenBeforeItWasSetAreLeftAlone) {
  put(in_ / "a", "1");
  run(xml());
  await_starts(1);
  run(moving());
  EXPECT_THAT(files_so_far(), ElementsAre("a=1"));
  EXPECT_TRUE(fs::exists(in_ / "a"));
}

TEST_F(Moving, ARemovalThatFailedIsMadeUpForWithNoSecondStart) {
  start_without_removal("a", "1");
  set_back(in_ / "a", 1h);
  run(moving());
  ASSERT_TRUE(empties());
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
  EXPECT_THAT(names_in(done_), ElementsAre("a"));
}

TEST_F(Moving, AFileReplacedBeforeTheRemovalIsNotLost) {
  start_without_removal("a", "1");
  std::ofstream(in_ / "a") << "2";
  run(moving());
  EXPECT_THAT(await_files(2), ElementsAre("a=1", "a-2=2"));
  EXPECT_EQ(read_file(done_ / "a"), "1");
}

TEST_F(Moving, ATargetThatCannotBeWrittenHoldsUpOnlyItsOwnFiles) {
  put(in_ / "sub/a", "1");
  fs::create_directories(done_ / "sub");
  fs::permissions(done_ / "sub", fs::perms::owner_write, fs::perm_options::remove);
  run(moving("<recursive>true</recursive>"));
  expect_error("cannot make a file in");
  EXPECT_THAT(files_so_far(), IsEmpty());
  fs::permissions(done_ / "sub", fs::perms::owner_all);
  EXPECT_THAT(await_files(3), ElementsAre("marker1=", "marker2=", "a=1"));
}

TEST_F(Moving, KillsAtAnyPointGiveOneStartAndOneCopyOfEachFile) {
  constexpr int files = 600;
  for (int number = 0; number < files; ++number) put(in_ / std::to_string(number), std::to_string(number));
  fs::create_directory(done_);
  const auto visible_in = [](const fs::path& folder) {
    return std::ranges::count_if(names_in(folder), [](const std::string& name) { return name.front() != '.'; });
  };
  // In turn while copies are being placed, and while the originals are being removed.
  for (int kill = 0; kill < 6 && visible_in(in_) > 0; ++kill) {
    const fs::path& watched = kill % 2 == 0 ? done_ : in_;
    const auto before = visible_in(watched);
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      // The next one takes the trigger over when this has run out.
      executor_.lease = 500ms;
      install(moving());
      triggers().start();
      std::this_thread::sleep_for(1min);
      ::_exit(1);
    }
    EXPECT_TRUE(eventually([&] { return visible_in(watched) != before || visible_in(in_) == 0; }));
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
  }
  run(moving());
  ASSERT_TRUE(empties());
  const Words started = await_files(files);
  EXPECT_EQ(started.size(), files);
  EXPECT_EQ(std::set(started.begin(), started.end()).size(), files);
  EXPECT_EQ(visible_in(done_), files);
}

}  // namespace
}  // namespace sluice::test
