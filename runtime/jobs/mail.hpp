#pragma once

#include "engine/state/key.hpp"

namespace sluice::runtime {

class Core;

/// Does the second looks, retries and expiries of waiting messages that are due, unless another node is at it.
void attend_to_mail(Core& core);

/// A delivery is no job. So that a stopping executor can reach its handlers, it has a claim under this key.
constexpr engine::Key mail_claim = 0;

}  // namespace sluice::runtime
