// Runs a command, and turns what comes of it into an exit code.
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "command_line.hpp"
#include "commands.hpp"
#include "completion.hpp"
#include "manual.hpp"
#include "program.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

enum ExitCode : std::uint8_t { success = 0, refused = 1, bad_usage = 2, not_found = 3, database_failed = 4 };

int run(std::vector<std::string> words) {
  if (!words.empty() && words.front() == completion_call) {
    std::fputs(complete(program_outline(), {words.begin() + 1, words.end()}).c_str(), stdout);
  } else if (!words.empty() && words.front() == manual_call) {
    std::fputs(manual(program_outline()).c_str(), stdout);
  } else if (!run_command(std::move(words))) {
    return bad_usage;
  }
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the result");
  return success;
}

}  // namespace
}  // namespace sluice::cli

int main(int argc, char** argv) {
  using namespace sluice;
  using namespace sluice::cli;
  // A limit on the size of files then fails the write, as a full disk does, and does not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  const CommandLine command_line(argc, argv);
  const auto fail = [&](ExitCode code, const std::string& message) {
    std::fflush(stdout);
    std::fprintf(stderr, "sluice: %s\n", escaped(command_line.without_passwords(message)).c_str());
    return code;
  };
  try {
    return run(command_line.words());
  } catch (const UsageError& error) {
    return fail(bad_usage, error.what());
  } catch (const NotFound& error) {
    return fail(not_found, error.what());
  } catch (const StorageError& error) {
    return fail(database_failed, error.what());
  } catch (const InvalidModel& error) {
    for (const Problem& problem : error.problems) std::fprintf(stderr, "%s\n", escaped(problem.to_string()).c_str());
    return fail(refused, "a model has errors");
  } catch (const MissingHandler& error) {
    return fail(refused, std::string(error.what()) + "; make this call through the server or program that has it");
  } catch (const std::exception& error) {
    return fail(refused, error.what());
  }
}
