#include "runtime/jobs/crash_guard.hpp"

#include <fmt/core.h>

#include "engine/jobs.hpp"
#include "persistence/crash_marks.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {
namespace {

namespace marks = persistence::crash_marks;

thread_local CrashGuard* innermost = nullptr;

}  // namespace

CrashGuard::CrashGuard(Core& core, std::string work)
    : core_(core), work_(std::move(work)), outer_(std::exchange(innermost, this)) {}

CrashGuard::~CrashGuard() {
  innermost = outer_;
  try {
    if (is_marked_ || crashes_.value_or(0) > 0) marks::clear(core_.database, work_);
  } catch (const std::exception& error) {
    core_.log(LogLevel::warning, std::string("cannot note that a handler has returned: ") + error.what());
  }
}

bool CrashGuard::is_spent() {
  if (!crashes_) crashes_ = marks::count(core_.database, work_);
  return *crashes_ >= engine::jobs::most_crashes;
}

std::string CrashGuard::verdict() const {
  return fmt::format("the process that ran its handlers died, {} times in a row", crashes_.value_or(0));
}

void CrashGuard::keep_if_untried() {
  if (!is_marked_) crashes_.reset();
}

void CrashGuard::before_handler(const Core& core) {
  CrashGuard* guard = innermost;
  if (guard == nullptr || &guard->core_ != &core || guard->is_marked_) return;
  if (guard->is_spent()) throw HandlerFailed(guard->verdict());
  guard->is_marked_ = true;
  marks::set(guard->core_.database, guard->work_, *guard->crashes_ + 1);
}

}  // namespace sluice::runtime
