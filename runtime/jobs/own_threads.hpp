// An executor waits for its threads when it stops, so it must know when it is one of them that asks.
#pragma once

namespace sluice::runtime {

class Workers;

/// The workers of the engine that this thread runs jobs, chores or scans for; null on any other thread.
inline thread_local const Workers* employer = nullptr;

}  // namespace sluice::runtime
