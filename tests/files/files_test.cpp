#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>

#include "trigger_test.hpp"

namespace sluice::test {
namespace {

/// While it lives, this thread and those that it starts obey permissions and ownership, even as root.
class OrdinaryUser {
 public:
  OrdinaryUser() {
    ::syscall(SYS_capget, &header_, before_.data());
    auto fewer = before_;
    fewer[0].effective &= ~((1U << CAP_DAC_OVERRIDE) | (1U << CAP_DAC_READ_SEARCH) | (1U << CAP_LEASE));
    ::syscall(SYS_capset, &header_, fewer.data());
  }
  ~OrdinaryUser() { ::syscall(SYS_capset, &header_, before_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> before_{};
};

class Files : public TriggerTest {
 protected:
  Files() { fs::create_directory(in_); }

  std::string xml(const std::string& settings = {}, const std::string& settle = "PT0.02S") const {
    return trigger_xml("file",
                       fmt::format("<rootdir>{}</rootdir><settle>{}</settle>{}", in_.native(), settle, settings));
  }
  /// Returns once the trigger has dealt with all that came before. Files start oldest first, but one marker could have
  /// the same time as the file before it.
  void pass_marker() {
    for (int round = 0; round < 2; ++round) {
      const std::string name = fmt::format("marker{}", ++markers_);
      put(in_ / name, "");
      ASSERT_TRUE(eventually([&] { return triggers().requests().where("label", name).count() == 1; }));
    }
  }
  /// All but the markers.
  Words files_so_far() {
    pass_marker();
    Words files = await_files(0);
    std::erase_if(files, [](const std::string& file) { return file.starts_with("marker"); });
    return files;
  }

  OrdinaryUser user_;
  fs::path in_ = folder_ / "in";
  int markers_ = 0;
};

TEST_F(Files, LoadsJawFlowsNestedFolders) {
  put(in_ / "north/a.b.txt", "one");
  put(in_ / "north/passed-over.zip", "");
  put(in_ / "north/bulk/c.zip", "three");
  put(in_ / "passed-over.txt", "");
  fs::last_write_time(in_ / "north/a.b.txt", std::chrono::file_clock::from_sys(parse_time("2020-02-03T04:05:06Z")));
  run(fmt::format(R"(<trigger><name>t</name><version>1</version>
      <class>net.arsretia.jawflow.triggers.file.FileTrigger</class><processid>p</processid><period>100</period>
      <rootdir>{}/</rootdir><domain>site_$site</domain>
      <dir path="north" filefilter="*.txt"><var name="site" value="N"/><var name="size" value="small"/>
        <dir path="bulk" filefilter="*.zip"><var name="size" value="large"/></dir>
        <dir path="absent" filefilter="*.doc"/>
      </dir></trigger>)",
                  in_.native()));
  const auto starts = await_starts(2);
  ASSERT_EQ(starts.size(), 2);
  const Variables expected{{"InputFile", "a.b"},
                           {"InputFileSuffix", "txt"},
                           {"InputFileDir", (in_ / "north").native()},
                           {"FileLength", 3L},
                           {"LastModified", parse_time("2020-02-03T04:05:06Z")},
                           {"site", "N"},
                           {"size", "small"},
                           {"domain", "site_N"},
                           {"found", "one"}};
  EXPECT_THAT(starts[0], testing::IsSupersetOf(expected));
  EXPECT_EQ(starts[0].at("FileNotificationTimeStamp").type(), Type::date);
  EXPECT_THAT(starts[1], testing::IsSupersetOf(Variables{{"InputFile", "c"}, {"site", "N"}, {"size", "large"}}));
}

TEST_F(Files, RefusesSettingsThatWouldLoseOrLoopFiles) {
  EXPECT_THAT(refusal_of(trigger_xml("file", "")), HasSubstr("needs <rootdir>"));
  EXPECT_THAT(refusal_of(xml("<moveto>" + in_.native() + "/</moveto>")), HasSubstr("is itself watched"));
  EXPECT_THAT(refusal_of(xml("<deletefile>true</deletefile>")), HasSubstr("set <content>"));
  EXPECT_THAT(refusal_of(xml("<deletefile>true</deletefile><moveto>x</moveto>")), HasSubstr("both moved and deleted"));
}

TEST_F(Files, AWriterThatPausesWithTheFileOpenGivesOneStart) {
  std::ofstream begun_before(in_ / "early");
  begun_before << "a" << std::flush;
  run(xml());
  std::ofstream slow(in_ / "slow");
  for (const char* chunk : {"", "one ", "two"}) {
    slow << chunk << std::flush;
    EXPECT_THAT(files_so_far(), IsEmpty());
  }
  begun_before << "b";
  begun_before.close();
  slow.close();
  EXPECT_THAT(files_so_far(), UnorderedElementsAre("early=ab", "slow=one two"));
}

TEST_F(Files, AnotherUsersOpenFileIsKnownByItsNotifications) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  run(xml());
  pass_marker();
  std::ofstream slow(in_ / "slow");
  ASSERT_EQ(::chown((in_ / "slow").c_str(), 65534, 65534), 0);
  slow << "one " << std::flush;
  EXPECT_THAT(files_so_far(), IsEmpty());
  slow << "two";
  slow.close();
  EXPECT_THAT(files_so_far(), ElementsAre("slow=one two"));
}

TEST_F(Files, AFileThatHasNotSettledWaitsThoughItsTimeIsOld) {
  put(in_ / "a", "half");
  set_back(in_ / "a", 48h);
  run(xml("<maxpolls>3</maxpolls>", "PT1H"));
  ASSERT_TRUE(eventually([&] { return triggers().get("t").state == StartTrigger::State::finished; }));
  EXPECT_EQ(instances(), 0);
}

TEST_F(Files, OnePollWaitsForAFileThatSettlesWithinTheInterval) {
  put(in_ / "a", "1");
  std::string once_an_hour = xml("", "PT0.5S");
  run(once_an_hour.replace(once_an_hour.find(">20<"), 4, ">3600000<"));
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
}

TEST_F(Files, TheLastPollWaitsForAFileToSettle) {
  put(in_ / "a", "1");
  run(xml("<maxpolls>1</maxpolls>", "PT0.5S"));
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
}

TEST_F(Files, OnlyAChangedContentStartsAgain) {
  run(xml());
  put(in_ / "a", "A");
  await_starts(1);
  const auto first_time = fs::last_write_time(in_ / "a");
  set_back(in_ / "a", 48h);
  EXPECT_THAT(files_so_far(), ElementsAre("a=A"));
  for (const char* content : {"B", "A"}) {
    // In place, with the same size and time.
    std::ofstream file(in_ / "a");
    file << content << std::flush;
    fs::last_write_time(in_ / "a", first_time - 48h);
    file.close();
    files_so_far();
  }
  EXPECT_THAT(files_so_far(), ElementsAre("a=A", "a=B", "a=A"));
}

TEST_F(Files, UnfinishedNamesWaitForTheirRenameUnlessTheFilterNamesThem) {
  run(xml("<filefilter>x*, .*.conf, marker*, *.temp</filefilter>"));
  for (const char* name : {"x.part", "x.TMP", "x~", ".x", ".a.conf", "b.temp", "other"}) put(in_ / name, "1");
  EXPECT_THAT(files_so_far(), UnorderedElementsAre(".a.conf=1", "b.temp=1"));
  fs::rename(in_ / "x.part", in_ / "x.csv");
  EXPECT_THAT(files_so_far(), UnorderedElementsAre(".a.conf=1", "b.temp=1", "x.csv=1"));
}

TEST_F(Files, OldFilesStayTakenAndThoseFromDowntimeStartOldestFirst) {
  put(in_ / "old", "0");
  run(xml());
  await_starts(1);
  engine_.reset();
  put(in_ / "a", "2");
  put(in_ / "b", "1");
  set_back(in_ / "b", 1000h);
  run(xml({}, "PT0S"));
  EXPECT_THAT(files_so_far(), ElementsAre("old=0", "b=1", "a=2"));
}

TEST_F(Files, AFileThatWasGoneStartsAgain) {
  put(in_ / "a", "1");
  put(in_ / "b", "2");
  run(xml());
  await_starts(2);
  fs::remove(in_ / "a");
  put(in_ / "a", "1");
  await_starts(3);
  engine_.reset();
  fs::rename(in_ / "b", folder_ / "b");
  run(xml());
  pass_marker();
  fs::rename(folder_ / "b", in_ / "b");
  EXPECT_THAT(files_so_far(), ElementsAre("a=1", "b=2", "a=1", "b=2"));
}

TEST_F(Files, AFolderThatIsMissingOrUnreadableFailsAndForgetsNothing) {
  put(in_ / "sub/a", "1");
  const std::string both = xml(R"(<dir path="."/><dir path="sub"/>)");
  run(both);
  await_starts(1);
  fs::permissions(in_ / "sub", fs::perms::none);
  expect_error("sub': Permission denied");
  pass_marker();
  fs::permissions(in_ / "sub", fs::perms::owner_all);
  fs::rename(in_ / "sub", folder_ / "away");
  expect_error("sub' does not exist");
  fs::rename(folder_ / "away", in_ / "sub");
  fs::rename(in_, folder_ / "away");
  expect_error("in': No such file");
  EXPECT_TRUE(eventually([&] { return triggers().get("t").state == StartTrigger::State::failing; }));
  fs::rename(folder_ / "away", in_);
  EXPECT_THAT(files_so_far(), ElementsAre("a=1"));
}

TEST_F(Files, AnUnmountedFolderFailsAndForgetsNothing) {
  const fs::path volume = folder_ / "volume";
  put(volume / "a", "1");
  // The mount is seen only by this thread and those that it starts.
  const auto mount = [&] { return ::mount(volume.c_str(), in_.c_str(), nullptr, MS_BIND, nullptr) == 0; };
  if (::unshare(CLONE_NEWNS) != 0 || ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 || !mount()) {
    GTEST_SKIP() << "this user may not mount";
  }
  run(xml());
  await_starts(1);
  engine_.reset();
  ASSERT_EQ(::umount(in_.c_str()), 0);
  run(xml());
  expect_error("is no longer mounted");
  ASSERT_TRUE(mount());
  EXPECT_THAT(files_so_far(), ElementsAre("a=1"));
  engine_.reset();
  ::umount(in_.c_str());
}

TEST_F(Files, OddEntriesBlockNothing) {
  ASSERT_EQ(::mkfifo((in_ / "fifo").c_str(), 0600), 0);
  fs::create_symlink("loop", in_ / "loop");
  fs::create_directory_symlink(".", in_ / "self");
  put(folder_ / "private", "not for the process");
  fs::create_symlink(folder_ / "private", in_ / "link");
  put(in_ / "caf\xE9", "1");
  put(in_ / "two\nlines", "2");
  put(in_ / "locked", "3");
  fs::permissions(in_ / "locked", fs::perms::none);
  run(xml("<recursive>true</recursive>"));
  EXPECT_THAT(files_so_far(), ElementsAre("two\nlines=2"));
  Words problems;
  for (const StartRequest& request : await_set_aside(2)) problems.push_back(request.label + ": " + request.error);
  EXPECT_THAT(problems,
              UnorderedElementsAre(HasSubstr("its path is not UTF-8"), HasSubstr("locked: it cannot be read")));

  fs::permissions(in_ / "locked", fs::perms::owner_read);
  EXPECT_THAT(files_so_far(), ElementsAre("two\nlines=2", "locked=3"));
  for (const fs::perms mode : {fs::perms::none, fs::perms::owner_read}) {
    fs::permissions(in_ / "locked", mode);
    EXPECT_THAT(files_so_far(), ElementsAre("two\nlines=2", "locked=3"));
  }
}

TEST_F(Files, ASimulationShowsUnsettledFilesAndChangesNothing) {
  for (const char* name : {"a", "b", "c"}) put(in_ / name, "1");
  install(xml("<moveto>" + folder_ / "done" + "</moveto>", "PT1H"));
  const auto records = triggers().simulate("t", {.limit = 2});
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].variables.at("InputFilePath"), Value(folder_ / "done/a"));
  EXPECT_THAT(names_in(in_), ElementsAre("a", "b", "c"));
  EXPECT_FALSE(fs::exists(folder_ / "done"));
  EXPECT_EQ(instances(), 0);
}

TEST_F(Files, ADeletedFilesContentIsInAVariable) {
  put(in_ / "good", "grüße");
  put(in_ / "binary", "\xFF");
  put(in_ / "large", "");
  fs::resize_file(in_ / "large", (16U << 20U) + 1);
  run(xml("<deletefile>true</deletefile><content>text</content>"));
  EXPECT_EQ(await_starts(1).at(0).at("InputFileContent"), Value("grüße"));
  EXPECT_EQ(await_set_aside(2).size(), 2);
  EXPECT_TRUE(eventually([&] { return names_in(in_) == Words{"binary", "large"}; }));
}

TEST_F(Files, TextIsTheSameHoweverItWasSaved) {
  put(in_ / "marked", "\xEF\xBB\xBFü");
  put(in_ / "wide", std::string("\xFF\xFE\xFC\x00", 4));
  put(in_ / "windows", "\xFC");
  run(xml("<deletefile>true</deletefile><content>text</content><charset>windows-1252</charset>"));
  for (const Variables& start : await_starts(3)) EXPECT_EQ(start.at("InputFileContent"), Value("ü"));
  EXPECT_THAT(refusal_of(xml("<content>text</content><charset>runic</charset>")), HasSubstr("no charset 'runic'"));
}

TEST_F(Files, AMistypedFolderOrFilterIsShown) {
  EXPECT_THAT(install(xml("<filefilter>.*\\.csv</filefilter>")).at(0).message, HasSubstr("regular expression"));
  put(in_ / "north/a.txt", "1");
  run(xml("<dir path='nroth'/><dir path='north' filefilter='*.csv;*.txt'/>"));
  await_starts(1);
  expect_error("nroth");
  put(in_ / "north/b.txt", "2");
  await_starts(2);
  EXPECT_EQ(triggers().get("t").state, StartTrigger::State::failing);
}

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
  ASSERT_TRUE(eventually([&] { return triggers().get("t").state == StartTrigger::State::full; }));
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
