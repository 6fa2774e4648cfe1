// Each pass of backends/opt/loops alone, on IR text.
#include <catch2/catch.hpp>

#include "backends/opt/loops/hoist_invariants.hpp"
#include "backends/opt/loops/promote_in_loops.hpp"
#include "backends/opt/loops/rotate_loops.hpp"
#include "backends/opt/loops/unroll.hpp"
#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::test;

TEST_CASE("a loop reads again what other code may change") {
    const auto hoists = [](const std::string& traits) {
        return Subject(counted("variable out size 50\nvariable table size 256" + traits, "i8:50",
                               "%v = load i8 [table, i16:0, %x] plain\nstore [out, i16:0, %i] %v plain"))
            .run(hoistInvariants);
    };
    CHECK(hoists(""));
    CHECK_FALSE(hoists(" exposed"));
}

TEST_CASE("unrolling spends no more than the budget") {
    const auto stores = [](int bytes) {
        Subject subject(counted("variable a size 8", "i8:8", "store [a, i16:0, %i] %x plain"));
        Budget budget{.bytes = bytes};
        unrollLoops(subject.context, {1}, budget, Unrolling::Full);
        return occurrences(subject.simplified(), "store");
    };
    CHECK(stores(100) == 8);
    CHECK(stores(0) == 1);
}

TEST_CASE("a loop whose first test is known to pass is tested only at the bottom") {
    Subject subject(straight("variable a size 50", R"(jump -> b1
b1:
%i = phi i8 b0 i8:0, b2 %next
%more = ult i8 %i, i8:50
branch %more -> b2, b3
b2:
store [a, i16:0, %i] %x plain
%next = add i8 %i, i8:1
jump -> b1
b3:
return %x)"));
    CHECK(subject.run(rotateLoops));
    const std::string text = subject.simplified();
    CHECK(occurrences(text, "branch") == 1);
    CHECK(comesBefore(text, "store", "branch"));
}

TEST_CASE("a variable is stored once after its loop, unless other code may see it") {
    const auto summing = [](const std::string& traits) {
        return counted("variable total size 1" + traits, "i8:50",
                       "%old = load i8 [total, i16:0, i8:0] plain\n%sum = add i8 %old, %i\n"
                       "store [total, i16:0, i8:0] %sum plain");
    };
    Subject subject(summing(""));
    CHECK(subject.run(promoteInLoops));
    const std::string text = subject.simplified();
    CHECK(comesBefore(text, "load", "phi"));
    CHECK(comesBefore(text, "branch", "store"));
    CHECK_FALSE(Subject(summing(" exposed")).run(promoteInLoops));
}
