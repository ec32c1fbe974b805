// Examples and shell completion, which both come from what the commands declare.
#include <gmock/gmock.h>
#include <wordexp.h>

#include <algorithm>
#include <fstream>

#include "commands.hpp"
#include "completion.hpp"
#include "process.hpp"
#include "program.hpp"
#include "temp_folder.hpp"

namespace sluice::test {
namespace {

using cli::Outline;
using testing::HasSubstr;
using Words = std::vector<std::string>;

/// Calls `visit` with each command and the words that name it.
template <class Visit>
void for_each_command(const Outline& command, const Words& words, Visit visit) {
  visit(command, words);
  for (const Outline& inner : command.commands) {
    Words longer = words;
    longer.push_back(inner.name);
    for_each_command(inner, longer, visit);
  }
}

/// What a shell would pass to the program.
Words words_of(std::string line) {
  for (const char* mark : {" > ", " | "}) line = line.substr(0, line.find(mark));
  std::ranges::replace(line, '$', '_');
  wordexp_t expanded{};
  if (::wordexp(line.c_str(), &expanded, WRDE_NOCMD) != 0) throw std::runtime_error("a shell would misread it");
  Words words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  ::wordfree(&expanded);
  return words;
}

TEST(Help, EveryExampleParsesAndIsOfItsOwnCommand) {
  int count = 0;
  for_each_command(cli::program_outline(), {}, [&](const Outline& command, const Words& name) {
    for (const std::string& example : command.examples) {
      SCOPED_TRACE(example);
      ++count;
      const Words words = words_of(example);
      EXPECT_NO_THROW(EXPECT_TRUE(cli::parse_command(words)));
      EXPECT_EQ(std::ranges::mismatch(name, words).in1, name.end());
    }
  });
  EXPECT_GT(count, 40);
  EXPECT_THROW(cli::parse_command({"start-trigger", "stop", "a", "--db", "b", "--at-once"}), cli::UsageError);
  EXPECT_THROW(cli::parse_command({"start-trigger", "stop", "a"}), cli::UsageError);
}

TEST(Help, ShowsExamplesAtEachLevel) {
  const auto help = [](Words words) {
    words.insert(words.begin(), SLUICE_BINARY_DIR "/sluice");
    words.emplace_back("--help");
    return run_program(words).out;
  };
  EXPECT_THAT(help({}), testing::AllOf(HasSubstr("Examples:\n  sluice serve"), HasSubstr("Exit codes")));
  EXPECT_THAT(help({"token"}), HasSubstr("\n  sluice token revoke"));
  EXPECT_THAT(help({"token", "list"}), HasSubstr("Examples:\n  sluice token list"));
}

TEST(Completion, OffersEveryCommandAndOption) {
  const Outline program = cli::program_outline();
  for_each_command(program, {}, [&](const Outline& command, Words words) {
    words.emplace_back();
    for (const Outline& inner : command.commands) {
      EXPECT_THAT(cli::complete(program, words), HasSubstr('\n' + inner.name + '\t'));
    }
    words.back() = "-";
    for (const Outline::Option& option : command.options) {
      EXPECT_EQ(cli::complete(program, words).contains('\n' + option.name + '\t'), option.name.starts_with("--"))
          << option.name;
    }
  });
}

TEST(Completion, WorksInBash) {
  const TempFolder folder;
  std::ofstream(folder / "my orders.db").flush();
  std::ofstream(folder / "inbox.txt").flush();
  std::filesystem::create_directory(folder / "incoming");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"start-tr\tsim\tinbox --ti\t", "start-trigger|simulate|inbox|--timeout|"},
      {"job list --state sch\t", "job|list|--state|scheduled|"},
      {"job list --state=sch\t", "job|list|--state=scheduled|"},
      {"job list --db postgresql://h:1/d --state=de\t", "job|list|--db|postgresql://h:1/d|--state=dead|"},
      {"job list --db my\t--js\t", "job|list|--db|my orders.db|--json|"},
      {"job list --db=my\t", "job|list|--db=my orders.db|"},
      {"job list --process my\t", "job|list|--process|my|"},
      {"serve --triggers in\t", "serve|--triggers|incoming/|"},
      {"validate a.bpmn inb\t", "validate|a.bpmn|inbox.txt|"},
      {"account create ada --role ad\t", "account|create|ada|--role|admin|"},
      {"completion z\t", "completion|zsh|"},
  };
  // Each line is typed with its tabs. Then Ctrl-A goes to its start, to put a function in front that shows its words.
  std::string keys = "show() { shift; printf '%s|' \"$@\"; echo; }\nsource <(sluice completion bash)\n";
  std::string expected;
  for (const auto& [typed, words] : cases) {
    keys += "sluice " + typed + "\001show \n";
    expected += words + '\n';
  }
  std::ofstream(folder / "keys") << keys;
  // In a session of its own, it leaves the terminal of whoever runs the tests alone.
  const Outcome outcome =
      run_program({"env", "-C", folder.path(), "setsid", "-w", "sh", "-c", "bash --norc -i < keys"},
                  {"PATH=" SLUICE_BINARY_DIR ":/usr/bin:/bin", "HISTFILE=", "INPUTRC=/dev/null", "TERM=dumb"});
  EXPECT_EQ(outcome.out, expected) << outcome.err;
}

}  // namespace
}  // namespace sluice::test
