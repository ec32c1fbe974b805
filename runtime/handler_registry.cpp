#include "runtime/handler_registry.hpp"

#include <fmt/core.h>

#include <mutex>
#include <ranges>

#include "persistence/queue.hpp"

namespace sluice::runtime {

void HandlerRegistry::add(const std::string& name, Entry entry) {
  if (name.empty() || !persistence::needs_handler(name) || !entry.handler) {
    throw InvalidArgument("a handler needs a callable, and a name that does not start with : or @");
  }
  const Duration timeout = entry.options.timeout.value_or(Duration(1));
  if (entry.options.concurrency.value_or(1) < 1 || timeout <= Duration() || timeout > std::chrono::years(100)) {
    throw InvalidArgument(
        fmt::format("handler '{}': its concurrency must be positive, and its timeout from 1 ms to 100 years", name));
  }
  const std::lock_guard lock(mutex_);
  if (!entry.topic.empty()) has_topics_ = true;
  if (!entries_.emplace(name, std::move(entry)).second) {
    throw Conflict(fmt::format("there is already a handler named '{}'", name));
  }
}

const HandlerRegistry::Entry* HandlerRegistry::find(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  auto found = entries_.find(name);
  if (found == entries_.end()) found = entries_.find(name.substr(0, name.rfind('.')));
  return found != entries_.end() ? &found->second : nullptr;
}

bool HandlerRegistry::has(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  return entries_.contains(name);
}

std::vector<std::string> HandlerRegistry::names() const {
  const std::shared_lock lock(mutex_);
  return entries_ | std::views::keys | std::ranges::to<std::vector>();
}

}  // namespace sluice::runtime
