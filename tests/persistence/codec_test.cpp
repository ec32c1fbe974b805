#include <gtest/gtest.h>

#include <sluice/error.hpp>
#include <string>

#include "persistence/codec/state.hpp"

namespace sluice::test {
namespace {

using persistence::codec::decode_variables;

TEST(Codec, StoredVariablesKeepTheirFormatAndDamageIsNoticed) {
  const Variables values = {{"a", 1}, {"b", "xy"}, {"c", nullptr}};
  const std::string bytes = persistence::codec::encode(values);
  EXPECT_EQ(bytes, std::string("\x06\x02"
                               "a\x04\x06\x02\x02"
                               "b\x0a\x10\x00\x04xy\x02"
                               "c\x00",
                               17));
  EXPECT_EQ(decode_variables(bytes), values);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_variables(bytes.substr(0, size)), StorageError);
}

}  // namespace
}  // namespace sluice::test
