#include "support/hash.hpp"

#include <catch2/catch.hpp>

using namespace poly8;

// These are among FNV's published test vectors. Stored .p8vm files depend on them.
TEST_CASE("bytes hash as FNV-1a") {
    CHECK(hashBytes("") == 0x811c9dc5);
    CHECK(hashBytes("a") == 0xe40c292c);
    CHECK(hashBytes("foobar") == 0xbf9cf968);
}
