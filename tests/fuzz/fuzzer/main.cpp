// libFuzzer's entry points. SLUICE_FUZZ_TARGET names the target; tools/fuzz passes the rest.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <random>
#include <string>

#include "targets/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

using Random = std::minstd_rand;

/// Slower inputs are run but not bred from, or those that build a value of 64 MiB would take all the time.
constexpr std::clock_t slow = CLOCKS_PER_SEC / 20;

const sluice::fuzz::Target* target = nullptr;

std::string_view view(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t put(std::string_view text, std::uint8_t* into, std::size_t max_size) {
  return text.copy(reinterpret_cast<char*>(into), max_size);
}

/// A random stretch of `text` between two of `marks`, with the second if that ends a line.
std::string_view piece_of(std::string_view text, std::string_view marks, Random& random) {
  const std::size_t start = text.find_last_of(marks, random() % (text.size() + 1)) + 1;
  const std::size_t end = std::min(text.find_first_of(marks, start), text.size());
  return text.substr(start, end - start + (marks == "\n" ? 1 : 0));
}

std::string replaced(std::string_view text, std::string_view piece, std::string_view with) {
  return std::string(text).replace(static_cast<std::size_t>(piece.data() - text.data()), piece.size(), with);
}

std::string mutated(std::string_view piece) {
  std::string bytes(piece);
  bytes.resize(piece.size() + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), piece.size(), bytes.size()));
  return bytes;
}

/// Most changes to single bytes only break the outer syntax. These keep it, since the seeds have an element or a header
/// on each line: they drop or copy a line, or change or copy what stands in quotes or between tags.
std::string reshaped(std::string_view text, std::string_view donor, Random& random) {
  constexpr std::string_view delimiters = "\"<>\r\n";
  const std::string_view line = piece_of(text, "\n", random);
  const std::string_view word = piece_of(text, delimiters, random);
  switch (random() % 5) {
    case 0:
      return replaced(text, line, {});
    case 1:
      return replaced(text, line.substr(0, 0), piece_of(donor, "\n", random));
    case 2:
      return replaced(text, word, piece_of(donor, delimiters, random));
    default:
      return replaced(text, word, mutated(word));
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("SLUICE_FUZZ_TARGET");
  for (const auto& each : sluice::fuzz::targets) {
    if (name != nullptr && each.name == name) target = &each;
  }
  if (target != nullptr) return 0;
  std::cerr << "Set SLUICE_FUZZ_TARGET to one of:";
  for (const auto& each : sluice::fuzz::targets) std::cerr << ' ' << each.name;
  std::cerr << '\n';
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::clock_t start = std::clock();
  target->run(view(data, size));
  return std::clock() - start > slow ? -1 : 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  Random random(seed);
  const std::string_view text = view(data, size);
  const bool has_lines = std::ranges::count(text, '\n') > 2;
  if (!has_lines || random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return put(reshaped(text, text, random), data, max_size);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t max_size, unsigned seed) {
  Random random(seed);
  return put(reshaped(view(first, first_size), view(second, second_size), random), out, max_size);
}
