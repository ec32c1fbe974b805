#include "configuration.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <sluice/url_handler.hpp>

namespace sluice::tools {
namespace {

constexpr Duration longest = std::chrono::days(365);

/// A key of a table, and what reads its value. A reader throws InvalidArgument with what the value must be.
struct Key {
  std::string_view name;
  std::function<void(const toml::node&)> read;
};

/// An error that already names its place.
struct Misconfigured : InvalidArgument {
  Misconfigured(const toml::source_region& place, std::string_view message)
      : InvalidArgument(fmt::format("{}:{}: {}", place.path ? *place.path : "", place.begin.line, message)) {}
};

const toml::table& table_of(const toml::node& node) {
  if (const auto* table = node.as_table()) return *table;
  throw InvalidArgument("must be a table");
}

void read_value(const toml::key& key, const toml::node& value, const std::function<void(const toml::node&)>& read) {
  try {
    read(value);
  } catch (const Misconfigured&) {
    throw;
  } catch (const InvalidArgument& error) {
    throw Misconfigured(key.source(), fmt::format("'{}': {}", key.str(), error.what()));
  }
}

void read_table(const toml::node& node, std::initializer_list<Key> keys) {
  for (const auto& [key, value] : table_of(node)) {
    const auto* known = std::ranges::find(keys, key.str(), &Key::name);
    if (known == keys.end()) {
      std::string names;
      for (const Key& one : keys) names.append(names.empty() ? "" : ", ").append(one.name);
      throw Misconfigured(key.source(), fmt::format("unknown key '{}'; this table has {}", key.str(), names));
    }
    read_value(key, value, known->read);
  }
}

template <class Target>
auto count(Target& target, int most) {
  return [&target, most](const toml::node& node) {
    const auto number = node.value_exact<std::int64_t>();
    if (!number || *number < 1 || *number > most) {
      throw InvalidArgument(fmt::format("must be a whole number from 1 to {}", most));
    }
    target = static_cast<int>(*number);
  };
}

auto number(double& target, double least, double most) {
  return [&target, least, most](const toml::node& node) {
    const auto value = node.value<double>();
    if (!value || !(*value >= least && *value <= most)) {
      throw InvalidArgument(fmt::format("must be a number from {} to {}", least, most));
    }
    target = *value;
  };
}

/// Seconds, or ISO 8601 text.
template <class Target>
auto duration(Target& target, Duration least = Duration(1)) {
  return [&target, least](const toml::node& node) {
    using Seconds = std::chrono::duration<double>;
    const auto text = node.value_exact<std::string>();
    const Seconds given = text ? parse_duration(*text) : Seconds(node.value_or(-1.0));
    if (!(given.count() >= Seconds(least).count() && given <= longest)) {
      throw InvalidArgument(fmt::format(
          R"(must be a number of seconds or a duration such as "PT30S", from {} s to a year)", Seconds(least).count()));
    }
    target = std::chrono::round<Duration>(given);
  };
}

auto text(std::string& target) {
  return [&target](const toml::node& node) {
    const auto value = node.value_exact<std::string>();
    if (!value) throw InvalidArgument("must be a string");
    target = *value;
  };
}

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

/// TOML reads `[handlers.com.acme.Call]` as tables within tables, so a handler's `url` turns up below its own table.
void refuse_unquoted_name(std::string_view name, const toml::table& table) {
  for (const auto& [key, value] : table) {
    const toml::table* inner = value.as_table();
    if (inner == nullptr) continue;
    const std::string dotted = fmt::format("{}.{}", name, key.str());
    refuse_unquoted_name(dotted, *inner);
    if (!inner->contains("url")) continue;
    throw Misconfigured(key.source(),
                        fmt::format(R"(a handler's name with a dot needs quotes: write [handlers."{}"])", dotted));
  }
}

ConfiguredHandler read_handler(std::string_view name, const toml::node& node) {
  refuse_unquoted_name(name, table_of(node));
  UrlHandlerOptions call;
  HandlerOptions options;
  read_table(node, {
                       {"url", text(call.url)},
                       {"timeout", duration(call.timeout)},
                       {"connect_timeout", duration(call.connect_timeout)},
                       {"concurrency", count(options.concurrency, 10'000)},
                   });
  if (name.empty() || call.url.empty()) throw InvalidArgument("a handler needs a name and a 'url'");
  // The call's own timeout comes first, since its error names the URL.
  options.timeout = call.timeout + std::chrono::seconds(1);
  return {std::string(name), url_handler(call), options};
}

void read_handlers(const toml::node& node, std::vector<ConfiguredHandler>& handlers) {
  for (const auto& [key, value] : table_of(node)) {
    read_value(key, value, [&, name = key.str()](const auto& table) { handlers.push_back(read_handler(name, table)); });
  }
}

}  // namespace

Configuration read_configuration(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    throw InvalidArgument("there is no configuration file " + file.string());
  }
  Configuration configuration;
  try {
    read_table(toml::parse_file(file.string()),
               {
                   {"handlers", [&](const auto& node) { read_handlers(node, configuration.handlers); }},
                   {"retry", [&](const auto& node) { read_retry(node, configuration.retry); }},
                   {"executor", [&](const auto& node) { read_executor(node, configuration.executor); }},
               });
  } catch (const toml::parse_error& error) {
    throw Misconfigured(error.source(), error.description());
  }
  return configuration;
}

}  // namespace sluice::tools
