#pragma once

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
  };

  void add(const std::string& name, Entry entry);
  /// The handler of this name or, failing that, of the part before its last dot: "bean" serves "bean.method". It lives
  /// as long as the registry.
  const Entry* find(std::string_view name) const;
  /// True also for the empty name, which a job has if it needs no handler.
  bool can_run(std::string_view name) const { return name.empty() || find(name) != nullptr; }
  bool can_run(const engine::Job& job) const { return can_run(job.handler) && can_run(job.lacked); }
  std::vector<std::string> names() const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace sluice::runtime
