#include "runtime/requests/crypto.hpp"

#include <sodium.h>

#include <array>
#include <sluice/error.hpp>

namespace sluice::runtime::crypto {
namespace {

std::string hash(std::string_view bytes, std::string_view key) {
  initialise();
  std::string out(16, ' ');
  crypto_generichash(reinterpret_cast<unsigned char*>(out.data()), out.size(),
                     reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                     reinterpret_cast<const unsigned char*>(key.data()), key.size());
  return out;
}

}  // namespace

void initialise() {
  static const bool is_ready = sodium_init() >= 0;
  if (!is_ready) throw Error("libsodium cannot start");
}

std::string hex(std::string_view bytes) {
  std::string digits((bytes.size() * 2) + 1, ' ');
  sodium_bin2hex(digits.data(), digits.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  digits.pop_back();
  return digits;
}

std::string random_bytes(std::size_t count) {
  initialise();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

std::int64_t random_number() {
  // Each wait needs one, and each refill is a system call.
  thread_local std::array<std::uint64_t, 32> pool;
  thread_local std::size_t left = 0;
  if (left == 0) {
    initialise();
    randombytes_buf(pool.data(), sizeof pool);
    left = pool.size();
  }
  return static_cast<std::int64_t>((pool.at(--left) >> 2U) + 1);
}

std::string digest(std::string_view bytes) { return hash(bytes, {}); }

std::string sign(std::string_view text, const std::string& key) { return hex(hash(text, key)); }

bool are_equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace sluice::runtime::crypto
