#include <sys/stat.h>

#include <sluice/network_triggers.hpp>

#include "../files/trigger_test.hpp"
#include "certificate.hpp"
#include "process.hpp"
#include "read_file.hpp"

namespace sluice::test {
namespace {

class Ftp : public TriggerTest {
 protected:
  Ftp() { fs::create_directories(remote_); }

  void prepare(Engine& engine) override {
    add_network_triggers(engine.start_triggers());
    engine.start_triggers().set_secrets(Secrets().add("word", [] { return "s3cret word"; }));
  }

  void serve_ftp(const std::string& security, const std::string& quirk = {}) {
    if (security != "none") make_certificate(folder_ / "server");
    const std::string script = SLUICE_SOURCE_DIR "/tools/support/ftp_server.py";
    server_.emplace(Words{"/usr/bin/python3", script, folder_ / "home", security, folder_ / "server", quirk});
    where_ = fmt::format("<port>{}</port><remotedir>out box</remotedir>", server_->await_line("port "));
    login_ = "<user>ada</user><password>${secret:get('word')}</password>";
    login_ +=
        security == "none" ? "<allowplaintext>true</allowplaintext>" : "<cafile>" + folder_ / "server.crt</cafile>";
    if (security == "implicit") login_ += "<protocol>ftps</protocol>";
  }
  void serve_sftp() {
    server_.emplace(Words{"python3", SLUICE_SOURCE_DIR "/tools/support/sftp_server.py", folder_.path()});
    port_ = "<protocol>sftp</protocol><port>" + server_->await_line("port ") + "</port>";
    where_ = port_ + "<remotedir>" + remote_.native() + "</remotedir>";
    key_ = "<user>ada</user><keyfile>" + folder_ / "key</keyfile><passphrase>${secret:get('word')}</passphrase>";
    login_ = key_ + "<knownhosts>" + folder_ / "known_hosts</knownhosts>";
  }

  std::string xml(const std::string& settings = {}, const std::string& settle = "PT0.02S") const {
    return trigger_xml("net.arsretia.jawflow.triggers.ftp.FTPTrigger",
                       fmt::format("<host>127.0.0.1</host>{}{}<localdir>{}</localdir><settle>{}</settle>{}", where_,
                                   login_, local_.native(), settle, settings));
  }
  /// Runs it until it has had time to take all that it wants.
  void poll_to_end(const std::string& settings = {}, const std::string& settle = "PT0S") {
    run(xml("<maxpolls>2</maxpolls>" + settings, settle));
    EXPECT_TRUE(becomes(StartTrigger::State::finished)) << triggers().get("t").last_error;
  }
  std::size_t commands(const std::string& start) const {
    const std::string log = server_->out();
    std::size_t count = 0;
    for (std::size_t at = 0; (at = log.find("got " + start, at)) != std::string::npos; ++at) ++count;
    return count;
  }

  static constexpr const char* deleting = "<deleteremote>true</deleteremote>";
  fs::path remote_ = folder_ / "home/out box";
  fs::path local_ = folder_ / "local";
  std::optional<ChildProcess> server_;
  std::string where_;
  std::string login_;
  std::string port_;
  std::string key_;
};

class EachServer : public Ftp, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "sftp") return serve_sftp();
    if (GetParam() == "nlst") return serve_ftp("none", "no-mlsd");
    serve_ftp(GetParam());
  }
};
INSTANTIATE_TEST_SUITE_P(Ftp, EachServer, testing::Values("none", "nlst", "explicit", "implicit", "sftp"),
                         [](const auto& info) { return info.param; });

TEST_P(EachServer, DownloadsEachVersionOnceThroughRestarts) {
  const std::string large(300'000, 'x');
  put(remote_ / "a.csv", "one\n");
  put(remote_ / "large.csv", large);
  put(remote_ / "other.txt", "");
  put(remote_ / "folder.csv/inner.csv", "");
  fs::last_write_time(remote_ / "a.csv", std::chrono::file_clock::from_sys(parse_time("2020-02-03T04:05:06Z")));
  const std::string pattern = "<remotefile>*.csv</remotefile>";
  poll_to_end(pattern);
  const Variables expected{{"InputFile", "a"},
                           {"InputFileSuffix", "csv"},
                           {"InputFileDir", local_.native()},
                           {"FileLength", 4L},
                           {"LastModified", parse_time("2020-02-03T04:05:06Z")}};
  EXPECT_THAT(await_starts(2).at(0), testing::IsSupersetOf(expected));

  engine_.reset();
  set_back(remote_ / "large.csv", 1h);
  put(remote_ / "a.csv", "two\n");
  poll_to_end(pattern);
  EXPECT_TRUE(await_files(3) == (Words{"a.csv=one\n", "large.csv=" + large, "a-2.csv=two\n"}));
  EXPECT_THAT(names_in(local_), ElementsAre("a-2.csv", "a.csv", "large.csv"));
}

TEST_P(EachServer, OddNamesStayTextAndInsideTheFolder) {
  put(remote_ / "keep", "");
  const Words names{"x;type=a", "x %41?#*", "x \"q\" 'r'", "x\\..\\..\\up", "xü"};
  for (const std::string& name : names) put(remote_ / name, name);
  put(remote_ / "x empty", "");
  put(remote_ / "x.part", "");
  put(remote_ / "y\r\nDELE keep", "");
  poll_to_end(std::string("<remotefile>x*, y*</remotefile>") + deleting);
  EXPECT_THAT(await_files(6), UnorderedElementsAre("x;type=a=x;type=a", "x %41?#*=x %41?#*", "x \"q\" 'r'=x \"q\" 'r'",
                                                   "up=x\\..\\..\\up", "xü=xü", "x empty="));
  EXPECT_THAT(names_in(remote_), ElementsAre("keep", "x.part", "y\r\nDELE keep"));
  EXPECT_EQ(names_in(local_).size(), 6);
}

TEST_F(Ftp, AListingThatChangesItsDateFormatStartsNothing) {
  serve_ftp("none", "no-mlsd");
  put(remote_ / "a", "1");
  run(xml());
  await_starts(1);
  put(folder_ / "home/.years", "");
  const std::size_t listings = commands("LIST");
  ASSERT_TRUE(eventually([&] { return commands("LIST") > listings + 3; }));
  poll_to_end();
  EXPECT_EQ(instances(), 1);
  EXPECT_EQ(commands("RETR"), 1);
}

TEST_F(Ftp, AFolderThatIsEmptyForAWhileForgetsNothing) {
  serve_ftp("none");
  put(remote_ / "a", "1");
  poll_to_end();
  fs::rename(remote_ / "a", folder_ / "a");
  poll_to_end();
  fs::rename(folder_ / "a", remote_ / "a");
  poll_to_end();
  EXPECT_EQ(instances(), 1);
}

TEST_F(Ftp, OldFilesCostNothingBeyondTheListing) {
  serve_ftp("none");
  put(remote_ / "a", "1");
  poll_to_end();
  const std::size_t asked = commands("MDTM");
  poll_to_end();
  EXPECT_EQ(commands("MDTM"), asked);
  EXPECT_EQ(commands("USER"), 2);
}

TEST_F(Ftp, AFileThatIsStillGrowingIsNotTaken) {
  serve_ftp("none");
  put(remote_ / "a", "half");
  set_back(remote_ / "a", 48h);
  poll_to_end(deleting, "PT1H");
  EXPECT_EQ(commands("RETR"), 0);
  std::ofstream(remote_ / "a", std::ios::app) << " and half";
  poll_to_end(deleting);
  EXPECT_THAT(await_files(1), ElementsAre("a=half and half"));
}

TEST_F(Ftp, ADownloadDuringWhichTheFileGrewIsThrownAway) {
  serve_ftp("none");
  put(remote_ / "growing", "1");
  run(xml(deleting));
  EXPECT_THAT(await_files(1), ElementsAre("growing=1++"));
  EXPECT_THAT(names_in(local_), ElementsAre("growing"));
}

TEST_F(Ftp, NothingIsDeletedBeforeItsDownloadAndItsStartAreStored) {
  serve_ftp("none");
  put(remote_ / "a", "1");
  put(local_, "a file is in the way of the folder");
  run(xml(deleting));
  expect_error("cannot make the folder");

  // Now the download works, and the cap keeps the second start back.
  engine_.reset();
  fs::remove(local_);
  put(remote_ / "b", "2");
  install(xml(deleting + std::string("<maxrunning>1</maxrunning>"), "PT0S"));
  triggers().start();
  ASSERT_TRUE(becomes(StartTrigger::State::full));
  engine_.reset();
  EXPECT_THAT(names_in(remote_), ElementsAre("b"));

  poll_to_end(deleting);
  EXPECT_THAT(await_files(2), ElementsAre("a=1", "b=2"));
  EXPECT_THAT(names_in(remote_), IsEmpty());
  EXPECT_THAT(names_in(local_), ElementsAre("a", "b"));
}

TEST_F(Ftp, AFailedDeletionIsMadeUpForButNotOnAFileThatHasChanged) {
  serve_ftp("none");
  put(folder_ / "home/.no-delete", "");
  put(remote_ / "a", "1");
  put(remote_ / "b", "2");
  poll_to_end(deleting);
  expect_error("cannot delete 'out box/a'");
  await_starts(2);
  engine_.reset();
  fs::remove(folder_ / "home/.no-delete");
  put(remote_ / "b", "changed");
  poll_to_end(deleting, "PT1H");
  EXPECT_THAT(names_in(remote_), ElementsAre("b"));
  poll_to_end(deleting);
  put(remote_ / "a", "1");
  poll_to_end(deleting);
  EXPECT_THAT(await_files(4), ElementsAre("a=1", "b=2", "b-2=changed", testing::EndsWith("=1")));
}

TEST_F(Ftp, ABadFileBlocksNoOther) {
  serve_ftp("none");
  for (const char* name : {"a busy", "b forbidden", "c"}) put(remote_ / name, "1");
  poll_to_end(deleting);
  EXPECT_THAT(await_files(1), ElementsAre("c=1"));
  EXPECT_THAT(await_set_aside(1), ElementsAre(testing::Field(&StartRequest::label, "b forbidden")));
  expect_error("cannot download 'out box/a busy'");
  EXPECT_THAT(names_in(remote_), ElementsAre("a busy", "b forbidden"));
  EXPECT_THAT(names_in(local_), ElementsAre("c"));
}

TEST_F(Ftp, ASimulationAndATriggerThatDoesNotDownloadChangeNothing) {
  serve_ftp("none");
  put(remote_ / "a", "1");
  install(xml(deleting, "PT1H"));
  EXPECT_THAT(triggers().simulate("t"), ElementsAre(testing::Field(&SimulatedRecord::label, "a")));
  poll_to_end(deleting + std::string("<downloadfile>false</downloadfile>"));
  EXPECT_EQ(await_starts(1).at(0).at("InputFileDir"), Value("out box"));
  EXPECT_EQ(commands("RETR") + commands("DELE"), 0);
  EXPECT_FALSE(fs::exists(local_));
}

TEST_F(Ftp, KnowsTheActiveAndAsciiModesAndAbsoluteFolders) {
  serve_ftp("none");
  where_.replace(where_.find("out box"), 0, "/");
  put(remote_ / "a", "one\r\ntwo\r\n");
  poll_to_end("<mode>ASCII active</mode><content>text</content>");
  EXPECT_EQ(await_starts(1).at(0).at("InputFileContent"), Value("one\ntwo\n"));
  EXPECT_GT(commands("EPRT"), 0);
}

TEST_F(Ftp, WorksWithAServerThatHangsUpOnAnEarlyHandshake) {
  serve_ftp("explicit", "impatient");
  put(remote_ / "a", "1");
  run(xml());
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
}

TEST_F(Ftp, WorksWithASlowServerThatBeginsTlsOnlyWithTheTransfer) {
  serve_ftp("explicit", "slow");
  put(remote_ / "a", "1");
  poll_to_end("<timeout>PT1H</timeout>");
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
}

TEST_F(Ftp, APasswordIsNotSentUnencryptedOrToAnUnverifiedServer) {
  const std::string login = "<user>ada</user><password>s3cret word</password>";
  for (const auto& [security, error] : {std::pair("none", "<allowplaintext>"), {"explicit", "certificate"}}) {
    serve_ftp(security);
    login_ = login;
    run(xml("<mode>active</mode>"));
    expect_error(error);
    EXPECT_EQ(commands("PASS"), 0);
    engine_.reset();
  }
}

TEST_F(Ftp, AWrongPasswordOrFolderIsShown) {
  serve_ftp("none");
  fs::remove(remote_);
  run(xml());
  expect_error("cannot list 'out box/'");
  login_ = "<user>ada</user><password>wrong</password><allowplaintext>true</allowplaintext>";
  run(xml());
  expect_error("Login denied (reply 530)");
}

TEST_F(Ftp, ADownloadThatNeverBeginsTimesOut) {
  serve_sftp();
  for (const char* name : {"a", "b", "c"}) put(remote_ / name, "1");
  install(xml("<timeout>PT3S</timeout><maxrunning>1</maxrunning>", "PT0S"));
  triggers().start();
  ASSERT_TRUE(becomes(StartTrigger::State::full));
  // It has looked at all three. The server will wait for a writer when it opens the second.
  fs::remove(remote_ / "b");
  ASSERT_EQ(::mkfifo((remote_ / "b").c_str(), 0600), 0);
  engine_->executor().start();
  EXPECT_THAT(await_files(2), ElementsAre("a=1", "c=1"));
  engine_.reset();
  std::fstream(remote_ / "b").close();
}

TEST_F(Ftp, SftpVerifiesTheHostKey) {
  serve_sftp();
  put(remote_ / "a", "1");
  ASSERT_EQ(::mkfifo((remote_ / "fifo").c_str(), 0600), 0);
  put(folder_ / "strangers", "");
  for (const std::string& wrong : {"<fingerprint>SHA256:" + std::string(43, 'A') + "</fingerprint>",
                                   "<knownhosts>" + folder_ / "strangers</knownhosts>"}) {
    login_ = key_ + wrong;
    install(xml());
    EXPECT_THAT([&] { triggers().simulate("t"); }, testing::ThrowsMessage<StepFailed>(HasSubstr("host key"))) << wrong;
  }
  login_ = key_ + "<knownhosts>" + folder_ / "absent</knownhosts>";
  install(xml());
  EXPECT_THAT([&] { triggers().simulate("t"); },
              testing::ThrowsMessage<StepFailed>(HasSubstr("absent': No such file")));
  login_ = key_ + "<fingerprint>" + read_file(folder_ / "fingerprint") + "</fingerprint>";
  where_ = port_ + "<remotedir>out box</remotedir>";
  poll_to_end(deleting);
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
  EXPECT_THAT(names_in(remote_), ElementsAre("fifo"));
}

TEST_F(Ftp, SftpLogsInWithAPasswordAndStartsInTheHomeFolder) {
  serve_sftp();
  put(folder_ / "home/a", "1");
  where_ = port_;
  const std::string known = "<user>ada</user><knownhosts>" + folder_ / "known_hosts</knownhosts>";
  login_ = known + "<password>wrong</password>";
  run(xml());
  expect_error("Login denied");
  login_ = known + "<password>" + read_file(folder_ / "password") + "</password>";
  poll_to_end(deleting);
  EXPECT_THAT(await_files(1), ElementsAre("a=1"));
  EXPECT_THAT(names_in(folder_ / "home"), ElementsAre("out box"));
}

TEST_F(Ftp, RefusesSettingsThatCannotBeSafeOrCannotWork) {
  const std::string sftp = "<protocol>sftp</protocol><user>ada</user><password>x</password>";
  EXPECT_THAT(refusal_of(xml(sftp)), HasSubstr("<knownhosts> or <fingerprint>"));
  EXPECT_THAT(refusal_of(xml(sftp + "<fingerprint>aa:bb</fingerprint>")), HasSubstr("ssh-keygen -l"));
  EXPECT_THAT(refusal_of(xml("<mode>fast</mode>")), HasSubstr("not 'fast'"));
  EXPECT_THAT(refusal_of(trigger_xml("ftp", "<host>127.0.0.1</host>")), HasSubstr("needs <localdir>"));
  EXPECT_THAT(refusal_of(trigger_xml("ftp", "<host>ada:word@127.0.0.1</host><localdir>x</localdir>")),
              HasSubstr("a name or an address"));
}

}  // namespace
}  // namespace sluice::test
