// Each pass on byte operations alone, from text to text. The expected texts are worked out from what the pass promises.
#include <catch2/catch.hpp>

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/forms/flow_graph.hpp"
#include "backends/mos6502/forms/verify.hpp"
#include "tests/unit/mos6502/read_forms.hpp"

using namespace poly8;
using namespace poly8::mos6502;
using enum RoutineStage;

namespace {

// With a line end in front, as the raw strings have.
std::string after(void (*pass)(Routine&), RoutineStage from, RoutineStage to, const std::string& text) {
    Routine routine = test::readRoutine(text);
    verify(test::someSymbols(), routine, from, "reading");
    pass(routine);
    verify(test::someSymbols(), routine, to, "the pass");
    return "\n" + print(test::someSymbols(), routine);
}

std::string simplified(const std::string& text) { return after(simplify, Unscheduled, Unscheduled, text); }
std::string rematerialized(const std::string& text) { return after(rematerialize, Unscheduled, Unscheduled, text); }
std::string scheduled(const std::string& text) { return after(schedule, Unscheduled, Scheduled, text); }
std::string outOfSsa(const std::string& text) { return after(leaveSsa, Scheduled, OutOfSsa, text); }
std::string fused(const std::string& text) { return after(fuseInPlace, OutOfSsa, OutOfSsa, text); }

}  // namespace

TEST_CASE("a routine's text reads back as it is printed") {
    const std::string text = R"(
parameters %0, %1
pointer %2, %3
b0: root
    %2, c0 = add %0, #<table, clc
    %3 = add %1, #>table, c0
    jump #0 -> b1
b1(%4): trips=8
    %5 = copy [(%2,%3),%4]
    [$d020]! = copy %5
    call chrout A=%5 clobbers=AXY
    %6{1..8} = add %4, #1, clc leaves=clear
    compare %6, #8 -> b2, b3, b2
b2:
    jump %6 -> b1
b3:
    return
)";
    CHECK(after([](Routine&) {}, Unscheduled, Unscheduled, text) == text);
}

TEST_CASE("a loop runs its trip count, and is left as often as it is entered") {
    const FlowGraph flow(test::readRoutine(R"(
parameters %0
b0: root
    jump -> b1
b1: trips=10
    sign %0 -> b2, b3
b2:
    jump -> b1
b3:
    return
)"));
    CHECK(flow[1].frequency == 10);
    CHECK(flow[2].frequency == 9);
    CHECK(flow[3].frequency == 1);
    CHECK(flow[2].loop == 1);
    CHECK(flow[3].loop == kNoBlock);
}

TEST_CASE("simplify drops an unused high byte with its carry, but not a device's read") {
    CHECK(simplified(R"(
b0: root
    %0 = copy [p]
    %1 = copy [p+1]
    %2 = copy [$d019]!
    %3, c0 = add %0, #5, clc
    %4 = add %1, #0, c0
    return A=%3
)") == R"(
b0: root
    %0 = copy [p]
    copy [$d019]!
    %1 = add %0, #5, clc
    return A=%1
)");
}

TEST_CASE("simplify makes a sum of which only the carry is used a comparison") {
    // x + 200 carries just when x >= 56.
    CHECK(simplified(R"(
parameters %0
b0: root
    %1, c0 = add %0, #200, clc
    %2 = rol #0, c0
    return A=%2
)") == R"(
parameters %0
b0: root
    c0 = sub %0, #56, sec
    %1 = rol #0, c0
    return A=%1
)");
}

TEST_CASE("simplify removes a parameter that always gets the same byte, and the block that passed it") {
    CHECK(simplified(R"(
parameters %0
b0: root
    jump %0 -> b1
b1(%1):
    %2 = copy [$d012]!
    compare %2, %1 -> b2, b3, b2
b2:
    jump %1 -> b1
b3:
    return
)") == R"(
parameters %0
b0: root
    jump -> b1
b1:
    %1 = copy [$d012]!
    compare %1, %0 -> b1, b3, b1
b3:
    return
)");
}

TEST_CASE("simplify branches on the carry, and not on a negated bool of it") {
    // %3 is not 0 where the carry is clear.
    CHECK(simplified(R"(
parameters %0, %1
b0: root
    c0 = sub %0, %1, sec
    %2{0..1} = rol #0, c0
    %3 = xor %2, #1
    compare %3, #0 -> b1, b2, b1
b1:
    return A=#1
b2:
    return A=#2
)") == R"(
parameters %0, %1
b0: root
    c0 = sub %0, %1, sec
    carry c0 -> b1, b2
b1:
    return A=#1
b2:
    return A=#2
)");
}

TEST_CASE("simplify loads a comparison's second byte only where the first has not decided") {
    CHECK(simplified(R"(
b0: root
    %0 = copy [p]
    %1 = copy [p+1]
    compare %0, #7 -> b2, b1, b2
b1: continues
    compare %1, #9 -> b2, b3, b2
b2:
    return A=#0
b3:
    return A=#1
)") == R"(
b0: root
    %0 = copy [p]
    compare %0, #7 -> b2, b1, b2
b1: continues
    %1 = copy [p+1]
    compare %1, #9 -> b2, b3, b2
b2:
    return A=#0
b3:
    return A=#1
)");
}

TEST_CASE("rematerialize loads an element where it is used, unless a store may have changed it") {
    const auto routine = [](const std::string& entry, const std::string& arm) {
        return "\nparameters %0, %1\nb0: root\n" + entry + "    sign %1 -> b1, b2\nb1:\n" + arm +
               "    return A=%2, X=%0\nb2:\n    return\n";
    };
    const std::string load = "    %2 = copy [table,%0]\n";
    CHECK(rematerialized(routine(load, "")) == routine("", load));

    const std::string withStore = routine(load + "    [table,%1] = copy #0\n", "");
    CHECK(rematerialized(withStore) == withStore);
}

TEST_CASE("rematerialize counts on from the last step") {
    CHECK(rematerialized(R"(
parameters %0
b0: root
    %1 = add %0, #1, clc
    [table,%1] = copy #0
    %2 = add %0, #3, clc
    return A=%2
)") == R"(
parameters %0
b0: root
    %1 = add %0, #1, clc
    [table,%1] = copy #0
    %2 = add %1, #2, clc
    return A=%2
)");
}

TEST_CASE("schedule does a word's sum a byte at a time, with the loads folded") {
    CHECK(scheduled(R"(
b0: root
    %0 = copy [p]
    %1 = copy [p+1]
    %2 = copy [q]
    %3 = copy [q+1]
    %4, c0 = add %0, %2, clc
    %5 = add %1, %3, c0
    [r] = copy %4
    [r+1] = copy %5
    return
)") == R"(
b0: root
    %0, c0 = add [p], [q], clc
    [r] = copy %0
    %1 = add [p+1], [q+1], c0
    [r+1] = copy %1
    return
)");
}

TEST_CASE("schedule does not fold a load across a store to its byte") {
    CHECK(scheduled(R"(
b0: root
    %0 = copy [p]
    [p] = copy #0
    return A=%0
)") == R"(
b0: root
    %0 = copy [p]
    [p] = copy #0
    return A=%0
)");
}

TEST_CASE("schedule changes memory in place, but a device only by a single step") {
    const auto adding = [](const std::string& place, const std::string& addend) {
        return scheduled("b0: root\n%0 = copy " + place + "\n%1 = add %0, " + addend + ", clc\n" + place +
                         " = copy %1\nreturn");
    };
    CHECK(adding("[p]", "#2") == "\nb0: root\n    [p] = add [p], #2, clc\n    return\n");
    CHECK(adding("[$d020]!", "#1") == "\nb0: root\n    [$d020]! = add [$d020]!, #1, clc\n    return\n");
    CHECK(adding("[$d020]!", "#2") ==
          "\nb0: root\n    %0 = add [$d020]!, #2, clc\n    [$d020]! = copy %0\n    return\n");
}

TEST_CASE("schedule makes a call's carry last, even from the carry of the call before") {
    CHECK(scheduled(R"(
b0: root
    call chrout gives C=c0 clobbers=A
    %0 = rol #0, c0
    %1 = copy [p]
    %2 = add %1, #3, clc
    [p] = copy %2
    c1 = sub %0, #1, sec
    call chrout C=c1 clobbers=A
    return
)") == R"(
b0: root
    call chrout gives C=c0 clobbers=A
    %0 = rol #0, c0
    [p] = add [p], #3, clc
    c1 = sub %0, #1, sec
    call chrout C=c1 clobbers=A
    return
)");
}

TEST_CASE("schedule steps a counter after its other uses, right before the branch") {
    CHECK(scheduled(R"(
parameters %0
b0: root
    %1 = add %0, #255, clc
    [table,%0] = copy #0
    compare %1, #0 -> b1, b2, b1
b1:
    return
b2:
    return
)") == R"(
parameters %0
b0: root
    [table,%0] = copy #0
    %1 = add %0, #255, clc
    compare %1, #0 -> b1, b2, b1
b1:
    return
b2:
    return
)");
}

TEST_CASE("leaving SSA form keeps two parameters apart that change places") {
    CHECK(outOfSsa(R"(
b0: root
    jump #1, #2 -> b1
b1(%0, %1):
    jump %1, %0 -> b1
)") == R"(
b0: root
    %0 = copy #1
    %1 = copy #2
    jump -> b1
b1:
    %2 = copy %0
    %3 = copy %1
    %0 = copy %3
    %1 = copy %2
    jump -> b1
)");
}

TEST_CASE("leaving SSA form saves just what lives across a recursive call") {
    CHECK(outOfSsa(R"(
parameters %0, %1
b0: root
    call chrout [p]=%1 gives A=%2 clobbers=AXY reenters
    return A=%2, X=%0
)") == R"(
parameters %0, %1
b0: root
    push %0
    %2@p = copy %1
    call chrout [p]=%2@p gives A=%3 clobbers=AXY reenters
    %0 = pop
    return A=%3, X=%0
)");
}

TEST_CASE("a word that is stepped in its own memory becomes one operation") {
    CHECK(fused(R"(
b0: root
    %0@p, c0 = add [p], #1, clc
    flush %0@p
    %1@p+1 = add [p+1], #0, c0
    flush %1@p+1
    return
)") == R"(
b0: root
    %0@p = athome
    %1@p+1 = athome
    incw %0@p, %1@p+1
    flush %0@p
    flush %1@p+1
    return
)");
}
