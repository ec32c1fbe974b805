#include "outbound.hpp"

#include <sluice/url_handler.hpp>

#include "toml_reader.hpp"

namespace sluice::tools {
namespace {

using namespace settings;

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

}  // namespace

std::vector<Key> Outbound::keys() {
  const auto read_handlers = [this](const toml::node& node) {
    for (const auto& [key, value] : table_of(node)) {
      read_value(key, value,
                 [&, name = key.str()](const auto& table) { handlers.push_back(read_handler(name, table)); });
    }
  };
  return {{"handlers", read_handlers}};
}

void Outbound::bind(Handlers& target) const {
  for (const auto& [name, handler, options] : handlers) target.add(name, handler, options);
}

}  // namespace sluice::tools
