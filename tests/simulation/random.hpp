#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace sluice::test::simulation {

/// Gives the same numbers with every standard library, which the standard's distributions do not. For a seed to mean
/// the same with every compiler too, no two draws may stand in one expression whose order is unspecified.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  int below(std::int64_t count) { return static_cast<int>(engine_() % static_cast<std::uint64_t>(count)); }
  bool one_in(int count) { return below(count) == 0; }

  /// `items` must not be empty.
  auto& among(auto& items) { return *std::next(std::begin(items), below(std::ssize(items))); }
  template <class Item>
  Item of(std::initializer_list<Item> items) {
    return among(items);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace sluice::test::simulation
