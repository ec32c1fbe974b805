#pragma once

#include <sluice/repairs.hpp>

#include "rest/api/call.hpp"

namespace sluice::rest {

/// The audit trail names the caller's account.
inline Repairs repairs_for(const Call& call) { return call.engine.repairs().as(call.user); }

/// One call of a bulk retry or deletion. Its route must come before that of a single dead letter.
Response change_dead_letters(const Call& call);

}  // namespace sluice::rest
