#include "outbound.hpp"

#include <filesystem>
#include <sluice/network_triggers.hpp>
#include <sluice/outbound_tasks.hpp>
#include <sluice/url_handler.hpp>

#include "toml_reader.hpp"

namespace sluice::tools {
namespace {

using namespace settings;

constexpr int most_concurrency = 10'000;

/// A URL or a topic.
struct Binding {
  ConfiguredHandler handler;
  UrlHandlerOptions call;
  std::string topic;
  toml::source_region place;
};

/// Calls `read(name, value)` for each entry of a table whose keys the user chooses.
template <class Read>
auto each(Read read) {
  return [read](const toml::node& node) {
    for (const auto& [key, value] : table_of(node)) {
      read_value(key, value, [&, name = std::string(key.str())](const toml::node& entry) { read(name, entry); });
    }
  };
}

/// A relative one starts at the configuration file's folder.
auto file_name(std::string& target) {
  return [&target](const toml::node& node) {
    text(target)(node);
    if (const auto& file = node.source().path) target = std::filesystem::path(*file).parent_path() / target;
  };
}

std::vector<Key> with_timeouts(CallLimits& limits, std::vector<Key> keys) {
  keys.push_back({"timeout", duration(limits.timeout)});
  keys.push_back({"connect_timeout", duration(limits.connect_timeout)});
  return keys;
}

Key reply_cap(CallLimits& limits) { return {"max_reply_bytes", count(limits.max_reply_bytes, Value::max_size)}; }

/// TOML reads `[handlers.com.acme.Call]` as tables within tables, so a handler's `url` turns up below its own table.
void refuse_unquoted_name(std::string_view name, const toml::table& table) {
  for (const auto& [key, value] : table) {
    const toml::table* inner = value.as_table();
    if (inner == nullptr || key == "request_headers") continue;
    const std::string dotted = fmt::format("{}.{}", name, key.str());
    refuse_unquoted_name(dotted, *inner);
    if (!inner->contains("url") && !inner->contains("topic")) continue;
    throw Misconfigured(key.source(),
                        fmt::format(R"(a handler's name with a dot needs quotes: write [handlers."{}"])", dotted));
  }
}

Binding read_handler(const std::string& name, const toml::node& node) {
  refuse_unquoted_name(name, table_of(node));
  Binding binding{.handler = {name}, .place = node.source()};
  UrlHandlerOptions& call = binding.call;
  const auto read_header = [&](const std::string& header, const toml::node& value) {
    text(call.headers[header])(value);
  };
  read_table(node, with_timeouts(call.limits,
                                 {
                                     {"url", text(call.url)},
                                     {"topic", text(binding.topic)},
                                     {"request_headers", each(read_header)},
                                     {"concurrency", count(binding.handler.options.concurrency, most_concurrency)},
                                     reply_cap(call.limits),
                                 }));
  if (name.empty() || (call.url.empty() && binding.topic.empty())) {
    throw InvalidArgument("a handler needs a name, and a 'url' or a 'topic'");
  }
  if (!binding.topic.empty()) {
    if (table_of(node).size() > 1) throw InvalidArgument("a handler with a 'topic' takes no other key");
    return binding;
  }
  call.check();
  // The call's own timeout comes first, since its error names the URL.
  binding.handler.options.timeout = call.limits.timeout + std::chrono::seconds(1);
  return binding;
}

void read_secret(const std::string& name, const toml::node& node, Secrets& secrets) {
  if (!node.is_table() || node.as_table()->size() != 1) {
    throw InvalidArgument(R"(must be { env = "VARIABLE" } or { file = "PATH" })");
  }
  std::string variable;
  std::string file;
  read_table(node, {{"env", text(variable)}, {"file", file_name(file)}});
  file.empty() ? secrets.add_from_environment(name, variable) : secrets.add_from_file(name, file);
}

void read_outbound(const toml::node& node, OutboundOptions& options) {
  NetworkOptions& network = options.network;
  read_table(node, {
                       {"allow_link_local", boolean(network.allow_link_local)},
                       {"ca_file", file_name(network.ca_file)},
                       {"proxy", text(network.proxy)},
                       {"no_proxy", text(network.no_proxy)},
                       {"task_concurrency", count(options.concurrency, most_concurrency)},
                   });
}

void read_mail(const toml::node& node, MailOptions& mail) {
  const auto read_security = [&](const toml::node& value) {
    using enum MailOptions::Security;
    const std::map<std::string, MailOptions::Security> named{{"starttls", starttls}, {"tls", tls}, {"none", none}};
    const auto found = named.find(value.value_or(std::string()));
    if (found == named.end()) throw InvalidArgument(R"(must be "starttls", "tls" or "none")");
    mail.security = found->second;
  };
  read_table(node, with_timeouts(mail.limits, {
                                                  {"host", text(mail.host)},
                                                  {"port", count(mail.port, 65'535)},
                                                  {"security", read_security},
                                                  {"user", text(mail.user)},
                                                  {"password", text(mail.password)},
                                                  {"allow_plain_password", boolean(mail.allow_plain_password)},
                                                  {"from", text(mail.from)},
                                              }));
  if (mail.host.empty()) throw InvalidArgument("needs a 'host'");
  mail.check();
}

/// Gives the place in the file to an InvalidArgument.
template <class Work>
void at(const toml::source_region& place, Work work) {
  try {
    work();
  } catch (const InvalidArgument& error) {
    throw Misconfigured(place, error.what());
  }
}

}  // namespace

struct Outbound::Details {
  OutboundOptions options;
  std::vector<Binding> bindings;
  std::map<std::string, toml::source_region> secret_places;
};

Outbound::Outbound() : details_(std::make_shared<Details>()) {}

std::vector<Key> Outbound::keys() {
  OutboundOptions& options = details_->options;
  const auto add_handler = [this](const std::string& name, const toml::node& node) {
    handlers.push_back(details_->bindings.emplace_back(read_handler(name, node)).handler);
  };
  const auto add_secret = [this](const std::string& name, const toml::node& node) {
    read_secret(name, node, details_->options.secrets);
    details_->secret_places[name] = node.source();
  };
  return {
      {"handlers", each(add_handler)},
      {"secrets", each(add_secret)},
      {"outbound", [&](const auto& node) { read_outbound(node, options); }},
      {"http_tasks",
       [&](const auto& node) { read_table(node, with_timeouts(options.http, {reply_cap(options.http)})); }},
      {"mail", [&](const auto& node) { read_mail(node, options.mail); }},
  };
}

void Outbound::bind(Handlers& target) const {
  const OutboundOptions& options = details_->options;
  for (const auto& secret : details_->secret_places) at(secret.second, [&] { options.secrets.get(secret.first); });
  enable_outbound_tasks(target, options);
  for (const Binding& binding : details_->bindings) {
    at(binding.place, [&] {
      if (!binding.topic.empty()) return target.add_topic(binding.handler.name, binding.topic);
      UrlHandlerOptions call = binding.call;
      call.network = options.network;
      call.secrets = options.secrets;
      target.add(binding.handler.name, url_handler(call), binding.handler.options);
    });
  }
}

void Outbound::bind(StartTriggers& target) const {
  add_network_triggers(target, details_->options.network);
  target.set_secrets(details_->options.secrets);
}

}  // namespace sluice::tools
