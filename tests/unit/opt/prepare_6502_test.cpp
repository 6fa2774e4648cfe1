// The 6502's own passes on the IR, each alone, on IR text.
#include <catch2/catch.hpp>

#include "backends/mos6502/prepare/align_arrays.hpp"
#include "backends/mos6502/prepare/index_by_bytes.hpp"
#include "backends/mos6502/prepare/jam_loops.hpp"
#include "backends/mos6502/prepare/rebase_indexes.hpp"
#include "backends/mos6502/prepare/reduce_strength.hpp"
#include "backends/mos6502/prepare/reverse_loops.hpp"
#include "backends/opt/loops/replace_exit_tests.hpp"
#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::mos6502::prepare;
using namespace poly8::test;
using Catch::Contains;

TEST_CASE("a loop runs backwards only if its trips are independent") {
    const auto reverses = [](const std::string& source) {
        return Subject(counted("variable a size 60\nvariable b size 60", "i8:50",
                               "%v = load i8 [" + source + ", i16:0, %i] plain\nstore [a, i16:0, %i] %v plain"))
            .run(reverseLoops);
    };
    CHECK(reverses("b+1"));
    CHECK(reverses("a"));
    CHECK_FALSE(reverses("a+1"));
}

TEST_CASE("a long walk through memory steps a byte inside and its pointer by pages") {
    Subject subject(counted("", "i16:1000", "store [-, %p, %i] %x"));
    subject.simplified();
    CHECK(subject.run(indexByBytes));
    subject.context.addressingIsChosen = true;
    CHECK_THAT(subject.simplified(),
               Contains("i16:256") && Contains("i8:24") && Contains("i8:252") && !Contains("i16:1000"));
}

TEST_CASE("a product of a counter becomes a counter") {
    Subject subject(counted("", "i16:100", "%m = mul i16 %i, i16:40\nstore [-, %p, i8:0] %m"));
    CHECK(subject.run(reduceStrength));
    subject.simplified();
    CHECK(subject.run(replaceExitTests));
    CHECK_THAT(subject.simplified(),
               !Contains("mul") && Contains("i16:40") && Contains("i8:100") && Contains("i8:255"));
}

TEST_CASE("a long fill is cut into sections that fit a page") {
    Subject subject(counted("variable a size 1000", "i16:1000", "store [a, %i, i8:0] %x plain"));
    Budget budget{.bytes = 100};
    CHECK(jamLoops(subject.context, subject.function, budget, 1));
    const std::string text = subject.simplified(Effort::WithRanges);
    CHECK(occurrences(text, "store") == 4);
    CHECK_THAT(text, Contains("[a+250,") && Contains("[a+500,") && Contains("[a+750,"));
}

TEST_CASE("an access after a counter's step uses the new value, unless the step may wrap") {
    const auto indexing = [](const std::string& size) {
        return straight("variable a size " + size, R"(jump -> b1
b1:
%i = phi i8 b0 %x, b2 %next
%next = add i8 %i, i8:1
jump -> b2
b2:
store [a, i16:0, %i] %x plain
branch %next -> b1, b3
b3:
return %x)");
    };
    Subject subject(indexing("255"));
    CHECK(subject.run(rebaseIndexes));
    CHECK_THAT(subject.text(), Contains("[a+-1,"));
    CHECK_FALSE(Subject(indexing("256")).run(rebaseIndexes));
}

TEST_CASE("only an array that is read often is kept within a page") {
    const auto alignmentAfter = [](double calls) {
        Subject subject(counted("variable a size 100", "i8:100", "%v = load i8 [a, i16:0, %i] plain"));
        subject.module.settings.variables = Placement::AfterProgram;
        alignArrays(subject.module, {calls});
        return subject.symbol("a").alignment;
    };
    CHECK(alignmentAfter(1000) == 128);
    CHECK(alignmentAfter(1) == 1);
}
