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

template <class State>
std::string authenticate(int (*begin)(State*, const unsigned char*, std::size_t),
                         int (*add)(State*, const unsigned char*, unsigned long long),
                         int (*end)(State*, unsigned char*), std::size_t size, std::string_view key,
                         std::initializer_list<std::string_view> parts) {
  initialise();
  State state;
  begin(&state, reinterpret_cast<const unsigned char*>(key.data()), key.size());
  for (const std::string_view part : parts) {
    add(&state, reinterpret_cast<const unsigned char*>(part.data()), part.size());
  }
  std::string out(size, ' ');
  end(&state, reinterpret_cast<unsigned char*>(out.data()));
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

std::string hmac(Sha sha, std::string_view key, std::initializer_list<std::string_view> parts) {
  if (sha == Sha::sha256) {
    return authenticate(crypto_auth_hmacsha256_init, crypto_auth_hmacsha256_update, crypto_auth_hmacsha256_final,
                        crypto_auth_hmacsha256_BYTES, key, parts);
  }
  return authenticate(crypto_auth_hmacsha512_init, crypto_auth_hmacsha512_update, crypto_auth_hmacsha512_final,
                      crypto_auth_hmacsha512_BYTES, key, parts);
}

bool are_equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace sluice::runtime::crypto
