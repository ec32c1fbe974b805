#include "configuration.hpp"

#include <fmt/format.h>

#include <limits>
#include <sluice/server.hpp>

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

/// Without its trailing slash.
std::string checked_public_url(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  const bool has_scheme = url.starts_with("http://") || url.starts_with("https://");
  const auto is_misplaced = [](unsigned char c) { return c <= ' ' || c >= 0x7F || c == '?' || c == '#' || c == '@'; };
  if (!has_scheme || url.contains(":///") || std::ranges::any_of(url, is_misplaced)) {
    throw InvalidArgument("the public URL must be like https://flow.example or http://10.0.0.5:8080/sluice");
  }
  return url;
}

/// `names` are in the order of the enumeration.
template <class Enum, class Target>
auto one_name_of(Target& target, std::vector<std::string_view> names) {
  return [&target, names = std::move(names)](const toml::node& node) {
    const auto found = std::ranges::find(names, node.value_or(std::string_view()));
    if (found == names.end()) throw InvalidArgument(fmt::format(R"(must be "{}")", fmt::join(names, R"(" or ")")));
    target = static_cast<Enum>(found - names.begin());
  };
}

void read_tls(const toml::node& node, const std::filesystem::path& folder, rest::TlsFiles& tls) {
  std::string certificate;
  std::string key;
  read_table(node, {{"certificate", text(certificate)}, {"key", text(key)}});
  if (certificate.empty() || key.empty()) throw InvalidArgument("needs a 'certificate' and a 'key'");
  tls = {folder / certificate, folder / key};
}

void read_limits(const toml::node& node, rest::Limits& limits) {
  constexpr int megabyte = 1 << 20;
  read_table(node, {
                       {"head_bytes", count(limits.head_bytes, megabyte)},
                       {"body_bytes", count(limits.body_bytes, 1024 * megabyte)},
                       {"callback_body_bytes", count(limits.callback_body_bytes, 1024 * megabyte)},
                       {"total_body_bytes", count(limits.total_body_bytes, std::numeric_limits<int>::max())},
                       {"connections", count(limits.connections, 100'000)},
                       {"requests", count(limits.requests, 100'000)},
                       {"long_polls", count(limits.long_polls, 100'000)},
                       {"transfer_timeout", duration(limits.transfer_timeout)},
                       {"idle_timeout", duration(limits.idle_timeout)},
                   });
}

void read_log(const toml::node& node, LogSettings& log) {
  read_table(node, {
                       {"format", one_name_of<LogFormat>(log.format, {"text", "json"})},
                       {"level", one_name_of<LogLevel>(log.level, {"info", "warning", "error"})},
                       {"requests", boolean(log.requests)},
                   });
}

/// Unlike other durations, it may well be longer than a year.
Duration history_age(const toml::node& node) {
  const auto text = node.value_exact<std::string>();
  const Duration age = text ? parse_duration(*text) : Duration();
  if (age <= Duration() || age > std::chrono::years(100)) {
    throw InvalidArgument(R"(must be a duration such as "P90D", of up to 100 years)");
  }
  return age;
}

void read_retention(const toml::node& node, Configuration& into) {
  read_table(node, {
                       {"idempotency_keys", duration(into.idempotency_retention)},
                       {"expired_messages", duration(into.expired_message_retention, Duration::zero())},
                       {"history", [&](const toml::node& age) { into.history_retention = history_age(age); }},
                   });
}

std::vector<Key> top_level_keys(Configuration& into, const std::filesystem::path& folder) {
  const auto read_public_url = [&](const toml::node& node) {
    text(into.public_url)(node);
    into.public_url = checked_public_url(into.public_url);
  };
  return {
      {"public_url", read_public_url},
      {"behind_proxy", boolean(into.behind_proxy)},
      {"stop_delay", duration(into.stop_delay, Duration::zero())},
      {"connections", count(into.connections, 1000)},
      {"tls", [&into, folder](const auto& node) { read_tls(node, folder, into.tls); }},
      {"limits", [&](const auto& node) { read_limits(node, into.limits); }},
      {"log", [&](const auto& node) { read_log(node, into.log); }},
      {"retention", [&](const auto& node) { read_retention(node, into); }},
      {"retry", [&](const auto& node) { read_retry(node, into.retry); }},
      {"executor", [&](const auto& node) { read_executor(node, into.executor); }},
  };
}

}  // namespace

Configuration read_configuration(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    throw InvalidArgument("there is no configuration file " + file.string());
  }
  Configuration configuration;
  std::vector<Key> keys = configuration.outbound.keys();
  std::ranges::move(top_level_keys(configuration, file.parent_path()), std::back_inserter(keys));
  try {
    read_table(toml::parse_file(file.string()), keys);
  } catch (const toml::parse_error& error) {
    throw Misconfigured(error.source(), error.description());
  }
  return configuration;
}

Configuration configuration_of(const ServeOptions& options) {
  Configuration configuration = options.config.empty() ? Configuration() : read_configuration(options.config);
  if (!options.public_url.empty()) configuration.public_url = checked_public_url(options.public_url);
  if (!options.tls_certificate.empty()) configuration.tls.certificate = options.tls_certificate;
  if (!options.tls_key.empty()) configuration.tls.key = options.tls_key;
  configuration.behind_proxy |= options.behind_proxy;
  if (configuration.tls.empty() && !configuration.behind_proxy &&
      rest::reach_of(options.host) != rest::Reach::loopback) {
    throw InvalidArgument(fmt::format(
        "plain HTTP on {} would send passwords over the network in the clear; give --tls-cert and --tls-key, or "
        "--behind-proxy if only a proxy that does the TLS can reach this port",
        options.host));
  }
  return configuration;
}

std::string callback_base(const Configuration& configuration, const std::string& host, const std::string& origin) {
  const bool is_given = !configuration.public_url.empty();
  if (!is_given && rest::reach_of(host) == rest::Reach::everywhere) return {};
  return fmt::format("{}{}callbacks/", is_given ? configuration.public_url : origin, rest::main_base);
}

}  // namespace sluice::tools
