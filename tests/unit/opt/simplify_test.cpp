// The simplifier, on IR text.
#include <catch2/catch.hpp>

#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::test;
using Catch::Contains;

TEST_CASE("a word that stays small becomes a byte") {
    Subject sum(counted("variable table size 200", "i16:200", "store [table, %i, i8:0] %x plain"));
    CHECK_THAT(sum.simplified(Effort::WithRanges),
               Contains("phi i8") && !Contains("phi i16") && Contains("[table, i16:0, %"));
}

TEST_CASE("a check that cannot fail goes, and one that can stays") {
    const auto checkedBelow = [](const std::string& limit) {
        return Subject(straight("", "%low = and i8 %x, i8:15\n%fits = ult i8 %low, " + limit +
                                        "\nbranch %fits -> b1, b2\nb1:\nreturn %low\nb2:\nunreachable"))
            .simplified(Effort::WithRanges);
    };
    CHECK_THAT(checkedBelow("i8:16"), !Contains("unreachable"));
    CHECK_THAT(checkedBelow("i8:15"), Contains("unreachable"));
}

TEST_CASE("an index's offset moves into the address only if the sum cannot wrap") {
    const auto indexed = [](const std::string& size, const std::string& step) {
        return Subject(straight("variable table exposed size " + size,
                                "%at = add i8 %x, " + step + "\n%v = load i8 [table, i16:0, %at] plain\nreturn %v"))
            .simplified();
    };
    CHECK_THAT(indexed("100", "i8:255"), !Contains("add"));
    CHECK_THAT(indexed("256", "i8:255"), Contains("add"));
    CHECK_THAT(indexed("100", "i8:1"), Contains("add"));
}
