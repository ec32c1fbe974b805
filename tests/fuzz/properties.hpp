// RapidCheck with a fixed seed. RC_PARAMS="seed=N max_success=M" in the environment runs other cases.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <cstdlib>

namespace sluice::fuzz {

inline const int default_parameters = ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);

/// Both ends are included, however early the case is. It shrinks towards `low`.
inline std::int64_t pick(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(low, high + 1));
}

inline bool flip() { return pick(0, 1) == 1; }

template <class List>
auto one_of(const List& list) {
  return list[static_cast<std::size_t>(pick(0, std::ssize(list) - 1))];
}

}  // namespace sluice::fuzz
