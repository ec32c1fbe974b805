// Requests that hold many calls of one kind.
#pragma once

#include <functional>
#include <vector>

#include "rest/api/call.hpp"

namespace sluice::rest {

/// Visits each call in the body's array `member`, with its idempotency key. One that `read` refuses is named by its
/// place, and refuses the whole batch.
void read_batch(const Call& call, std::string_view member,
                const std::function<void(const Body& item, std::string idempotency_key)>& read);

/// A 200 that lists `count` replies. `reply_to` gives or throws what each call would have got alone.
Response batch_reply(std::size_t count, const std::function<Response(std::size_t place)>& reply_to);

}  // namespace sluice::rest
