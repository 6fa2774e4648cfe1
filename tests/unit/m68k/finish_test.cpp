// The passes that work with real registers, each alone. Beside each rewrite stand the cases that must stay as they are.
#include <catch2/catch.hpp>

#include "tests/unit/m68k/routines.hpp"

using namespace poly8::m68k;
using poly8::test::afterRealPass;
using poly8::test::lines;
using poly8::test::Pass;
using poly8::test::stepsAfter;

namespace {

std::string combined(std::string_view steps, std::string_view live = "") {
    return stepsAfter(combineSteps, steps, live);
}
std::string reused(std::string_view steps, std::string_view live = "") { return stepsAfter(reuseValues, steps, live); }

void checkStays(Pass pass, const std::string& steps, std::string_view live = "") {
    CHECK(stepsAfter(pass, steps, live) == steps);
}

// A loop of one block, b1, between b0 and b2.
std::string loop(const std::string& before, const std::string& body, const std::string& exit = "rts") {
    return lines("b0:;" + before + "; bra -> b1; b1:;" + body + "; b2:;" + exit);
}

}  // namespace

TEST_CASE("combine removes dead steps, but not a device's read or a pointer's move") {
    CHECK(combined("move.w @x,d0; move.w volatile:@port,d1; move.w (a0)+,d2; move.w d3,d3", "a0.l/d3.w") ==
          "move.w volatile:@port,d1; move.w (a0)+,d2");
}

TEST_CASE("combine changes memory in place") {
    CHECK(combined("move.w @x,d0; add.w d1,d0; move.w d0,@x") == "add.w d1,@x");
    CHECK(combined("move.w @x,d0; add.w d0,d0; move.w d0,@x") == "lsl.w #1,@x");
    CHECK(combined("move.w @x,d0; sub.w @y,d0; move.w d0,@x") == "move.w @y,d0; sub.w d0,@x");

    checkStays(combineSteps, "move.w @x,d0; add.w d1,d0; move.w d0,@x", "d0.w");
    checkStays(combineSteps, "move.w @y,d0; sub.w @x,d0; move.w d0,@x");
    checkStays(combineSteps, "move.w @x,d0; mulu.w d1,d0; move.w d0,@x");
    checkStays(combineSteps, "move.w volatile:@x,d0; sub.w volatile:@y,d0; move.w d0,volatile:@x");
}

TEST_CASE("combine folds a move into its user") {
    CHECK(combined("move.w @x,d0; add.w d0,d1", "d1.w") == "add.w @x,d1");
    CHECK(combined("move.w @x,d0; cmp.w #5,d0; seq.b d1", "d1.b") == "cmp.w #5,@x; seq.b d1");

    checkStays(combineSteps, "move.w @x,d0; add.w d0,d1", "d0.w/d1.w");
    // The low word of x lies at x+2.
    checkStays(combineSteps, "move.l @x,d0; add.w d0,d1", "d1.w");
    // moveq and add.l take 12 cycles, and addi.l 16.
    checkStays(combineSteps, "move.l #100,d0; add.l d0,d1", "d1.l");
}

TEST_CASE("combine commutes a sum into the register that gets it") {
    CHECK(combined("add.w d1,d0; move.w d0,d1", "d1.w") == "add.w d0,d1");
    checkStays(combineSteps, "sub.w d1,d0; move.w d0,d1", "d1.w");
}

TEST_CASE("combine makes a lea") {
    CHECK(combined("move.l a0,a1; add.l #2,a1", "a1.l") == "lea.l 2(a0),a1");
    CHECK(combined("add.l #2,a1; adda.w d0,a1", "a1.l") == "lea.l 2(a1,d0.w),a1");
    // An index leaves only a byte for the displacement.
    checkStays(combineSteps, "add.l #200,a1; adda.w d0,a1", "a1.l");
}

TEST_CASE("combine merges a pointer's step with an access") {
    const std::string_view live = "d0.w/a0.l";
    CHECK(combined("move.w (a0),d0; add.w 6(a0),d0; add.l #2,a0", live) == "move.w (a0)+,d0; add.w 4(a0),d0");
    CHECK(combined("sub.l #2,a0; move.w (a0),d0", live) == "move.w -(a0),d0");
    CHECK(combined("add.l #2,a0; move.w -2(a0),d0", live) == "move.w (a0)+,d0");

    checkStays(combineSteps, "move.w (a0),d0; add.l #4,a0", live);
    checkStays(combineSteps, "move.w (a0),d0; move.l a0,@x; add.l #2,a0", live);
}

TEST_CASE("combine narrows a sum whose upper word is dead") {
    CHECK(combined("add.l d1,d0", "d0.w") == "add.w d1,d0");
    checkStays(combineSteps, "add.l d1,d0", "d0.l");
    checkStays(combineSteps, "lsr.l #1,d0", "d0.w");
}

TEST_CASE("combine ends a count down with dbra, or by the carry") {
    const auto after = [](const std::string& body) { return afterRealPass(combineSteps, loop("", body)); };
    CHECK(after("add.w #-1,d0; cmp.w #-1,d0; bne -> b1 b2") == loop("", "dbra.w d0 -> b1 b2"));
    CHECK(after("add.w #-1,d0; cmp.w #-1,d0; beq -> b2 b1") == loop("", "dbra.w d0 -> b1 b2"));
    CHECK(after("add.b #-1,d0; cmp.b #-1,d0; bne -> b1 b2") == loop("", "sub.b #1,d0; bcc -> b1 b2"));

    for (const std::string body : {"add.w #-1,@x; cmp.w #-1,d0; bne -> b1 b2",
                                   "add.b #-1,volatile:@port; cmp.b #-1,volatile:@port; bne -> b1 b2",
                                   "add.b #-1,(a0)+; cmp.b #-1,(a0)+; bne -> b1 b2"})
        CHECK(after(body) == loop("", body));
}

TEST_CASE("combine branches on a call's flag directly") {
    const std::string bool0 = "jsr @g gives ccr; scs.b d0; neg.b d0; beq -> b1 b2";
    CHECK(afterRealPass(combineSteps, loop("", bool0)) == loop("", "jsr @g gives ccr; bcc -> b1 b2"));
    CHECK(afterRealPass(combineSteps, loop("", bool0, "rts reads d0.b")) == loop("", bool0, "rts reads d0.b"));
}

TEST_CASE("reuse reads a register in place of memory or a copy") {
    CHECK(reused("move.w d0,@x; move.w @x,d0", "d0.w") == "move.w d0,@x");
    CHECK(reused("move.w d0,@x; add.w @x,d1", "d1.w") == "move.w d0,@x; add.w d0,d1");
    CHECK(reused("move.w d0,d1; add.w d1,d2", "d2.w") == "move.w d0,d1; add.w d0,d2");

    checkStays(reuseValues, "move.w d0,@x; move.w d2,(a0); add.w @x,d1", "d1.w");
    checkStays(reuseValues, "move.w d0,@x; jsr @g; add.w @x,d1", "d1.w");
    checkStays(reuseValues, "move.w d0,volatile:@x; add.w volatile:@x,d1", "d1.w");
    checkStays(reuseValues, "move.w d0,@x; add.b @x,d1", "d1.b");
    checkStays(reuseValues, "move.l (a0),a0; move.l (a0),a0", "a0.l");
}

TEST_CASE("reuse drops an address that is made again") {
    CHECK(reused("movea.w d0,a0; move.b d1,@x(a0); movea.w d0,a0; move.b d2,@y(a0)") ==
          "movea.w d0,a0; move.b d1,@x(a0); move.b d2,@y(a0)");
    checkStays(reuseValues, "movea.w d0,a0; move.b @x(a0),d0; movea.w d0,a0; move.b d2,@y(a0)");
}

TEST_CASE("reuse drops a test whose flags are set") {
    CHECK(reused("sub.w d1,d0; cmp.w #0,d0; seq.b d2", "d2.b") == "sub.w d1,d0; seq.b d2");
    CHECK(reused("and.w d1,d0; cmp.w #0,d0; sgt.b d2", "d2.b") == "and.w d1,d0; sgt.b d2");

    // sgt reads V, which the subtraction may have set.
    checkStays(reuseValues, "sub.w d1,d0; cmp.w #0,d0; sgt.b d2", "d2.b");
    checkStays(reuseValues, "sub.w d1,d0; cmp.b #0,d0; seq.b d2", "d2.b");

    // The move has changed half of its own source.
    checkStays(reuseValues, "move.l (a0),2(a0); cmp.l #0,(a0); seq.b d2", "d2.b");
}

TEST_CASE("reuse follows zero bytes round a loop") {
    const std::string use = "move.b (a0)+,d0 keeps-upper; add.w d0,d1";
    const std::string before = "move.l #0,d0;" + use;
    const std::string exit = "rts reads d1.w";
    CHECK(afterRealPass(reuseValues, loop(before, before + "; dbra.w d2 -> b1 b2", exit)) ==
          loop(before, use + "; dbra.w d2 -> b1 b2", exit));

    const std::string spoiled = loop(before, before + "; not.w d0; dbra.w d2 -> b1 b2", exit);
    CHECK(afterRealPass(reuseValues, spoiled) == spoiled);
}

TEST_CASE("reuse forgets values where two ways meet") {
    const auto routine = [](const std::string& inBranch) {
        return lines("b0:; move.w d0,@x; beq -> b1 b2; b1:; add.w " + inBranch +
                     ",d1; bra -> b2; b2:; add.w @x,d1; rts reads d1.w");
    };
    CHECK(afterRealPass(reuseValues, routine("@x")) == routine("d0"));
}

TEST_CASE("a clear leaves a small loop if only bytes are written after it") {
    const std::string use = "move.b (a0)+,d0 keeps-upper; add.w d0,d1;";
    const std::string end = "dbra.w d2 -> b1 b2";
    CHECK(afterRealPass(speedUpSmallLoops, loop("", "move.l #0,d0;" + use + end)) == loop("move.l #0,d0", use + end));

    const std::string spoiled = loop("", "move.l #0,d0;" + use + "not.w d0;" + end);
    CHECK(afterRealPass(speedUpSmallLoops, spoiled) == spoiled);
}

TEST_CASE("a clear stays in a small loop if its flags are read") {
    const std::string tested = loop("", "add.w d2,d1; move.l #0,d0; bne -> b1 b2");
    CHECK(afterRealPass(speedUpSmallLoops, tested) == tested);
}

TEST_CASE("a small loop with a constant count is unrolled") {
    const std::string end = "dbra.w d2 -> b1 b2";
    const auto after = [&](const std::string& start, const std::string& body) {
        return afterRealPass(speedUpSmallLoops, loop(start, body + end));
    };

    const std::string clear = "move.w #0,(a0)+;";
    CHECK(after("move.l #2,d2", clear) == loop("move.l #65535,d2", clear + clear + clear + "bra -> b2"));

    // This body has 24 bytes, so four copies fit. Of 11 trips, 4 a round would leave 3 over, and 3 a round 2. So it is
    // five rounds of 2, and 1 trip before them.
    const std::string body = "add.l #100000,4(a0); add.l #100000,8(a0); add.l #100000,12(a0);";
    CHECK(after("move.l #10,d2", body) == loop("move.l #4,d2;" + body, body + body + end));

    CHECK(after("move.w @count,d2", clear) == loop("move.w @count,d2", clear + end));
    CHECK(after("move.l #2,d2", "move.w d2,(a0)+;") == loop("move.l #2,d2", "move.w d2,(a0)+;" + end));
}

TEST_CASE("jumps are threaded, and blocks joined") {
    const std::string blocks = R"(
        b0:; beq -> b1 b2
        b1:; bra -> b3
        b2:; bra -> b3
        b3:; move.w d0,@x; rts
        b4:; move.w d0,@y; rts)";
    CHECK(afterRealPass(simplifyBranches, blocks) == lines("b0:; move.w d0,@x; rts"));
    CHECK(afterRealPass(simplifyBranches, "routine f pinned" + blocks) ==
          lines("b0:; bra -> b3; b3:; move.w d0,@x; rts"));
}

TEST_CASE("an endless loop and a labelled block survive the branch pass") {
    const std::string blocks = lines("b0:; bra -> b1; b1:; bra -> b1; b2: label @again outside-entry; rts");
    CHECK(afterRealPass(simplifyBranches, "routine f pinned;" + blocks) == blocks);
}

TEST_CASE("blocks share a tail that is longer than a jump") {
    CHECK(afterRealPass(mergeTails, R"(
        b0:; beq -> b1 b2
        b1:; move.l #1,d0; move.w d0,@x; rts
        b2:; move.l #2,d0; move.w d0,@x; rts)") == lines(R"(
        b0:; beq -> b1 b2
        b1:; move.l #1,d0; bra -> b3
        b2:; move.l #2,d0; bra -> b3
        b3:; move.w d0,@x; rts)"));

    const std::string onlyReturns = lines("b0:; beq -> b1 b2; b1:; move.w d0,@x; rts; b2:; move.w d0,@y; rts");
    CHECK(afterRealPass(mergeTails, onlyReturns) == onlyReturns);
}

TEST_CASE("the layout lets the frequent way fall through") {
    // The calls keep b3 from being copied.
    CHECK(afterRealPass(layOutBlocks, R"(
        b0:; beq -> b1 b2
        b1: runs 0.1; jsr @rare; bra -> b3
        b2: runs 0.9; jsr @usual; bra -> b3
        b3:; jsr @g; rts)") == lines(R"(
        b0:; beq -> b1 b2
        b2: runs 0.9; jsr @usual; bra -> b3
        b3:; jsr @g; rts
        b1: runs 0.1; jsr @rare; bra -> b3)"));
}

TEST_CASE("the layout copies a return in place of the jump to it") {
    // b1 gets the copy. b3 then has one way in, and joins b2.
    CHECK(afterRealPass(layOutBlocks, R"(
        b0:; beq -> b1 b2
        b1: runs 0.1; move.w d0,@x; bra -> b3
        b2: runs 0.9; move.w d0,@y; bra -> b3
        b3:; rts)") == lines(R"(
        b0:; beq -> b1 b2
        b2: runs 0.9; move.w d0,@y; rts
        b1: runs 0.1; move.w d0,@x; rts)"));
}
