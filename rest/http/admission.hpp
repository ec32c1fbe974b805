// What the requests of one server share, and what each holds of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rest/http/long_polls.hpp"
#include "rest/http/message.hpp"
#include "rest/http/quota.hpp"

namespace sluice::rest::http {

struct Capacity {
  explicit Capacity(const Limits& given) : limits(given) {}

  const Limits limits;
  Quota requests{limits.requests};
  Quota bodies{limits.total_body_bytes};
  /// Apart, so that strangers cannot crowd out those who have logged in.
  Quota anonymous_bodies{limits.total_body_bytes / 4};
  LongPolls long_polls{limits.long_polls};
  /// Connections and requests that were refused before the application saw them.
  std::atomic<std::int64_t> turned_away = 0;
};

/// One request's part of the capacity. Each method that takes more throws a Refusal with 503 if there is none.
class Admission {
 public:
  explicit Admission(Capacity& capacity) : capacity_(capacity), work_(capacity.requests) {}

  void begin_work(Caller caller);
  /// A body may be slow to come, and is no work until it has.
  void pause_work() { work_.release(); }
  void resume_work();
  std::stop_token begin_long_poll(int socket);

  std::size_t body_limit() const;
  /// Counts the next piece of the body. False if there is no room for it.
  [[nodiscard]] bool take_body(std::string_view bytes, bool is_json);

 private:
  Capacity& capacity_;
  std::optional<Caller> caller_;
  Quota::Share work_;
  std::optional<Quota::Share> body_;
  std::size_t body_weight_ = 0;
  std::optional<LongPolls::Entry> long_poll_;
};

}  // namespace sluice::rest::http
