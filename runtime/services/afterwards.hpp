// For what a call does after its commit. A plain StorageError would then tell the caller that nothing has changed.
#pragma once

#include <fmt/core.h>

#include "runtime/core.hpp"

namespace sluice::runtime {

/// For reads that only bring an answer up to date. If they fail, it stays as it was at the commit.
template <class Answer, class Read>
void refresh(Core& core, Answer& answer, Read read) {
  try {
    answer = read();
  } catch (const StorageError& error) {
    core.log(LogLevel::warning, fmt::format("a call is stored, and answered as of its commit: {}", error.what()));
  }
}

/// For what the call cannot be answered without. `done` says what has been stored.
template <class Rest>
auto having_stored(std::string_view done, Rest rest) {
  try {
    return rest();
  } catch (const StorageError& error) {
    throw OutcomeUnknown(fmt::format("{}, but the call could not be finished: {}", done, error.what()));
  }
}

}  // namespace sluice::runtime
