#include "command_line.hpp"

#include <algorithm>
#include <sluice/databases.hpp>

namespace sluice::cli {
namespace {

/// The end of a word from where a password may come, and what to show instead, which is no longer.
std::pair<std::string, std::string> secret_end_of(const std::string& word) {
  if (const std::size_t url = word.find("://"); url != std::string::npos) {
    const std::string end = word.substr(url);
    return {end, without_password(end).substr(0, end.size())};
  }
  if (const std::size_t key = word.find("password="); key != std::string::npos) return {word.substr(key), "password="};
  return {};
}

}  // namespace

CommandLine::CommandLine(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string& word = words_.emplace_back(argv[i]);
    auto [secret, shown] = secret_end_of(word);
    shown.resize(secret.size());
    std::ranges::copy(shown, argv[i] + word.size() - secret.size());
  }
}

std::string CommandLine::without_passwords(std::string message) const {
  for (const std::string& word : words_) {
    const auto [secret, shown] = secret_end_of(word);
    if (secret == shown) continue;
    for (std::size_t at = 0; (at = message.find(secret, at)) != std::string::npos; at += shown.size()) {
      message.replace(at, secret.size(), shown);
    }
  }
  return message;
}

}  // namespace sluice::cli
