#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "persistence/postgresql/session.hpp"

namespace sluice::persistence::postgresql {

/// Lets only so many in at once.
class Turnstile {
 public:
  explicit Turnstile(int most) : free_(most) {}

  class Pass {
   public:
    /// Throws Busy with this message after the timeout.
    Pass(Turnstile& turnstile, Duration timeout, const char* refusal);
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

   private:
    Turnstile& turnstile_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

/// A bounded pool of connections that read. A read within a read uses the same one, so a full pool cannot deadlock.
class Readers {
 public:
  Readers(Server& server, int most) : server_(server), turnstile_(most) {}

  /// Throws Busy if none is free within the lock timeout.
  void use(const std::function<void(Session&)>& work);

 private:
  Server& server_;
  Turnstile turnstile_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Session>> idle_;
  std::int64_t known_losses_ = 0;
  std::unordered_map<std::thread::id, Session*> in_use_;
};

}  // namespace sluice::persistence::postgresql
