#pragma once

#include <atomic>
#include <map>
#include <shared_mutex>
#include <sluice/handlers.hpp>
#include <string>
#include <vector>

#include "engine/state/token.hpp"

namespace sluice::runtime {

class HandlerRegistry {
 public:
  struct Entry {
    Handler handler;
    HandlerOptions options;
    /// If set, external workers do its tasks.
    std::string topic;
  };

  void add(const std::string& name, Entry entry);
  /// The handler of this name or, failing that, of the part before its last dot: "bean" serves "bean.method". It lives
  /// as long as the registry.
  const Entry* find(std::string_view name) const;
  bool has(std::string_view name) const;
  /// True also for the empty name, which a job has if it needs no handler.
  bool can_run(std::string_view name) const { return name.empty() || find(name) != nullptr; }
  bool can_run(const engine::Job& job) const {
    return job.topic.empty() && can_run(job.handler) && can_run(job.lacked);
  }
  bool has_topics() const { return has_topics_; }
  std::string topic_of(std::string_view name) const {
    const Entry* entry = has_topics_ ? find(name) : nullptr;
    return entry != nullptr ? entry->topic : "";
  }
  std::vector<std::string> names() const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::atomic<bool> has_topics_ = false;
};

}  // namespace sluice::runtime
