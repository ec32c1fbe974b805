// Reads TOML tables whose unknown keys are errors.
#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <sluice/error.hpp>
#include <sluice/time.hpp>

namespace sluice::tools::settings {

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

inline const toml::table& table_of(const toml::node& node) {
  if (const auto* table = node.as_table()) return *table;
  throw InvalidArgument("must be a table");
}

inline void read_value(const toml::key& key, const toml::node& value,
                       const std::function<void(const toml::node&)>& read) {
  try {
    read(value);
  } catch (const Misconfigured&) {
    throw;
  } catch (const InvalidArgument& error) {
    throw Misconfigured(key.source(), fmt::format("'{}': {}", key.str(), error.what()));
  }
}

inline void read_table(const toml::node& node, const std::vector<Key>& keys) {
  for (const auto& [key, value] : table_of(node)) {
    const auto known = std::ranges::find(keys, key.str(), &Key::name);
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

inline auto number(double& target, double least, double most) {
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

inline auto boolean(bool& target) {
  return [&target](const toml::node& node) {
    const auto value = node.value_exact<bool>();
    if (!value) throw InvalidArgument("must be true or false");
    target = *value;
  };
}

inline auto text(std::string& target) {
  return [&target](const toml::node& node) {
    const auto value = node.value_exact<std::string>();
    if (!value) throw InvalidArgument("must be a string");
    target = *value;
  };
}

}  // namespace sluice::tools::settings
