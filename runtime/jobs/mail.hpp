#pragma once

namespace sluice::runtime {

class Core;

/// Does the second looks, retries and expiries of waiting messages that are due, unless another node is at it.
void attend_to_mail(Core& core);

}  // namespace sluice::runtime
