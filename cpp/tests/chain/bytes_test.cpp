#include "dimmix/chain/bytes.hpp"

#include <gtest/gtest.h>

#include "dimmix/core/types.hpp"

namespace dimmix {
namespace {

Fields some_fields() {
  return {{"reals", std::vector<double>{0.1, -kInfinity, 5e-324}},
          {"long", std::vector<std::int64_t>{-1, std::int64_t{1} << 62}},
          {"short", std::vector<std::int32_t>{7, -8, 9}},
          {"", std::vector<std::int32_t>{}}};
}

TEST(Bytes, GiveBackEveryKindOfField) {
  EXPECT_EQ(from_bytes(to_bytes(some_fields())), some_fields());
  EXPECT_TRUE(from_bytes(to_bytes({})).empty());
}

TEST(Bytes, AreRefusedIfCutOrChangedAnywhere) {
  const std::string bytes = to_bytes(some_fields());
  EXPECT_THROW(from_bytes(bytes + '\0'), InvalidInput);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_THROW(from_bytes(bytes.substr(0, at)), InvalidInput) << at;
    std::string changed = bytes;
    changed[at] ^= 0x10;
    EXPECT_THROW(from_bytes(changed), InvalidInput) << at;
  }
}

}  // namespace
}  // namespace dimmix
