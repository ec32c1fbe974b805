// Runs other programs, for the benchmark and the tests.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

namespace sluice::tools {

/// A file in memory that takes a child's output. Unlike a pipe, it never makes the child wait.
class Capture {
 public:
  Capture() {
    if (fd_ < 0 || ::fcntl(fd_, F_SETFL, O_APPEND) != 0) throw std::system_error(errno, std::generic_category());
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { ::close(fd_); }

  int fd() const { return fd_; }
  std::string text() const {
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = ::pread(fd_, block.data(), block.size(), std::ssize(text))) > 0;) {
      text.append(block.data(), size);
    }
    return text;
  }

 private:
  int fd_ = ::memfd_create("output", MFD_CLOEXEC);
};

/// A running program. It is stopped when this object goes away.
class ChildProcess {
 public:
  /// The program is looked up in PATH. `environment` has "NAME=value" settings that override ours.
  explicit ChildProcess(std::vector<std::string> command, std::vector<std::string> environment = {})
      : program_(command.front()) {
    if (!environment.empty()) {
      command.insert(command.begin(), environment.begin(), environment.end());
      command.insert(command.begin(), "env");
    }
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, out_.fd(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, err_.fd(), STDERR_FILENO);
    const int error = ::posix_spawnp(&pid_, argv.front(), &actions, nullptr, argv.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + program_);
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  pid_t pid() const { return pid_; }
  std::string out() const { return out_.text(); }
  std::string err() const { return err_.text(); }

  bool running() { return !reap(WNOHANG); }
  /// The exit code, or 128 plus the signal that ended it.
  int wait() {
    while (!reap(0)) {
    }
    return exit_code_;
  }
  /// Sends the signal and waits. A program that ignores it is killed.
  int stop(int signal = SIGTERM) {
    if (running()) ::kill(pid_, signal);
    for (const auto deadline = Clock::now() + patience; running(); std::this_thread::sleep_for(pause)) {
      if (Clock::now() > deadline) ::kill(pid_, SIGKILL);
    }
    return exit_code_;
  }

  /// Waits for a line of its output that contains `marker`, and returns the rest of that line.
  std::string await_line(std::string_view marker) {
    for (const auto deadline = Clock::now() + patience;; std::this_thread::sleep_for(pause)) {
      const bool may_come = running() && Clock::now() < deadline;
      const std::string text = out();
      const std::size_t start = text.find(marker);
      if (const std::size_t end = text.find('\n', start); end != std::string::npos) {
        return text.substr(start + marker.size(), end - start - marker.size());
      }
      if (!may_come) throw std::runtime_error(program_ + " did not print '" + std::string(marker) + "': " + err());
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds patience{30};
  static constexpr std::chrono::microseconds pause{250};

  bool reap(int options) {
    if (int status = 0; exit_code_ < 0 && ::waitpid(pid_, &status, options) == pid_) {
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return exit_code_ >= 0;
  }

  std::string program_;
  Capture out_;
  Capture err_;
  pid_t pid_ = 0;
  int exit_code_ = -1;
};

}  // namespace sluice::tools
