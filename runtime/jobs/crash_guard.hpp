#pragma once

#include <optional>
#include <string>

namespace sluice::runtime {

class Core;

/// A waiting message and a start trigger's event are tried again by themselves, as a job is, but have no claim by which
/// a crash could be counted. This leaves a mark in the database while a synchronous handler may be running for one.
///
/// It covers all that its thread does while it exists, since a handler may be reached in any tree that the step leads
/// to. Work that calls none costs no write.
class CrashGuard {
 public:
  /// `work` names it, in the same way on each try.
  CrashGuard(Core& core, std::string work);
  /// The process has survived, so the count starts again.
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;

  /// True if it has been tried too often, so that it may call no handler.
  bool is_spent();
  std::string verdict() const;
  /// The work stays, so its count must too unless a handler has now survived it.
  void keep_if_untried();

  /// Leaves the mark for this thread's guard, if there is one. Throws HandlerFailed if that is spent.
  static void before_handler(const Core& core);

 private:
  Core& core_;
  std::string work_;
  CrashGuard* outer_;
  /// Those before this try, once they have been read.
  std::optional<int> crashes_;
  bool is_marked_ = false;
};

}  // namespace sluice::runtime
