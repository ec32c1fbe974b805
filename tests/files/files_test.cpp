// Which files the file trigger takes, and when.
#include "files_test.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sluice::test {
namespace {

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
  ASSERT_TRUE(becomes(StartTrigger::State::finished));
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
  EXPECT_TRUE(becomes(StartTrigger::State::failing));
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

}  // namespace
}  // namespace sluice::test
