#include "configuration.hpp"

#include "toml_reader.hpp"

namespace sluice::tools {
namespace {

using namespace settings;

void read_retry(const toml::node& node, RetryPolicy& retry) {
  read_table(node, {
                       {"attempts", count(retry.attempts, 1'000'000)},
                       {"first_delay", duration(retry.first_delay, Duration::zero())},
                       {"factor", number(retry.factor, 1, 1000)},
                       {"max_delay", duration(retry.max_delay, Duration::zero())},
                       {"jitter", number(retry.jitter, 0, 1)},
                   });
}

void read_executor(const toml::node& node, ExecutorOptions& executor) {
  read_table(node, {
                       {"max_threads", count(executor.max_threads, 10'000)},
                       {"handler_concurrency", count(executor.handler_concurrency, 10'000)},
                       {"lease", duration(executor.lease, Duration(100))},
                       {"poll_interval", duration(executor.poll_interval)},
                       {"shutdown_grace", duration(executor.shutdown_grace, Duration::zero())},
                   });
}

}  // namespace

std::string checked_public_url(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  const bool has_scheme = url.starts_with("http://") || url.starts_with("https://");
  const auto is_misplaced = [](unsigned char c) { return c <= ' ' || c >= 0x7F || c == '?' || c == '#' || c == '@'; };
  if (!has_scheme || url.find(":///") != std::string::npos || std::ranges::any_of(url, is_misplaced)) {
    throw InvalidArgument("the public URL must be like https://flow.example or http://10.0.0.5:8080/sluice");
  }
  return url;
}

Configuration read_configuration(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    throw InvalidArgument("there is no configuration file " + file.string());
  }
  Configuration configuration;
  std::vector<Key> keys = configuration.outbound.keys();
  keys.push_back({"public_url", [&](const auto& node) {
                    text(configuration.public_url)(node);
                    configuration.public_url = checked_public_url(configuration.public_url);
                  }});
  keys.push_back({"retry", [&](const auto& node) { read_retry(node, configuration.retry); }});
  keys.push_back({"executor", [&](const auto& node) { read_executor(node, configuration.executor); }});
  try {
    read_table(toml::parse_file(file.string()), keys);
  } catch (const toml::parse_error& error) {
    throw Misconfigured(error.source(), error.description());
  }
  return configuration;
}

}  // namespace sluice::tools
