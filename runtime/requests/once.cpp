#include "runtime/requests/once.hpp"

#include <fmt/core.h>

#include <sluice/detail/batch_keys.hpp>

#include "runtime/requests/crypto.hpp"

namespace sluice::runtime {

void Once::begin(const std::string& user, const std::string& key, const std::string& arguments) {
  detail::check_key_length(key);
  request_ = {.key = encoded(user, key), .digest = crypto::digest(arguments)};
  lock_.emplace(core_.database.locks().acquire_named("request", request_.key));
  auto first = core_.receipts.request(request_.key, core_.now());
  if (!first) return;
  if (first->digest != request_.digest) {
    throw KeyReused(fmt::format("the idempotency key '{}' was used for a different request",
                                printable(key, detail::longest_idempotency_key)));
  }
  request_ = std::move(*first);
  is_repeat_ = true;
}

std::string Once::cause() const {
  if (!lock_) return {};
  // Once a key has expired, the same request is new work, and falls in a later period.
  const auto period = core_.now().time_since_epoch() / std::max(core_.options.idempotency_retention, Duration(1));
  return core_.tickets.local_name(encoded(request_.key, request_.digest, period));
}

persistence::Work Once::keeping(std::string answer) {
  request_.answer = std::move(answer);
  return [this, now = core_.now()](persistence::Connection& connection) {
    persistence::Receipts::keep_request(connection, request_, now, now + core_.options.idempotency_retention);
  };
}

void Once::amend_encoded(std::string answer) {
  if (answer == request_.answer) return;
  try {
    core_.database.write(keeping(std::move(answer)));
  } catch (const StorageError& error) {
    // The call has happened, and the stored answer was true when it did.
    core_.log(LogLevel::warning, fmt::format("cannot update a request's stored answer: {}", error.what()));
  }
}

}  // namespace sluice::runtime
