// The passes from virtual registers to real ones, each alone.
#include <catch2/catch.hpp>

#include "tests/unit/m68k/routines.hpp"

using namespace poly8::m68k;
using poly8::test::afterVirtualPass;
using poly8::test::lines;
using poly8::test::Subject;

namespace {

std::string allocated(std::string_view text) {
    Subject subject(text, Stage::Virtual);
    allocateRegisters(subject.routine, subject.frame());
    return subject.text(Stage::Allocated);
}

std::string withSaves(std::string_view text) {
    Subject subject(text, Stage::Allocated);
    saveAroundCalls(subject.routine, subject.frame());
    return subject.text(Stage::Saved);
}

// No value can stay in a register across this, nor be pushed around it.
const std::string kEvictingCall = "jsr @g clobbers all no-saving;";

}  // namespace

TEST_CASE("steps go whose register only feeds itself") {
    CHECK(afterVirtualPass(removeUnusedSteps, R"(
        results v18.w
        b0:
            move.w #0,v16; add.w #1,v16
            move.w @x,v17; move.w v17,v18
            move.w volatile:@port,v19
            move.w (a7)+,v20
            rts)") ==
          lines("results v18.w; b0:; move.w @x,v17; move.w v17,v18; move.w volatile:@port,v19; move.w (a7)+,v20; rts"));
}

TEST_CASE("a loop's constants and addresses are loaded in its preheader") {
    // addq needs no register, and the test against -1 is kept for dbra.
    CHECK(afterVirtualPass(hoistConstants, R"(
        parameters v16.l v17.w
        loop L0 header b1 preheader b0
        b0:; bra -> b1
        b1: runs 8 in L0
            add.l #1000,v16; move.l v16,@total; add.w #-1,v17; cmp.w #-1,v17; bne -> b1 b2
        b2:; add.l #1000,v16; rts)") == lines(R"(
        parameters v16.l v17.w
        loop L0 header b1 preheader b0
        b0:; move.l #@total,v19; move.l #1000,v18; bra -> b1
        b1: runs 8 in L0
            add.l v18,v16; move.l v16,(v19); add.w #-1,v17; cmp.w #-1,v17; bne -> b1 b2
        b2:; add.l #1000,v16; rts)"));
}

TEST_CASE("for size, what is used twice is loaded before its first use") {
    CHECK(afterVirtualPass(hoistConstants, R"(
        routine f for-size
        parameters v16.w
        b0:; move.w v16,@once; add.w v16,@twice; add.w v16,@twice; rts)") == lines(R"(
        parameters v16.w
        b0:; move.w v16,@once; move.l #@twice,v17; add.w v16,(v17); add.w v16,(v17); rts)"));
}

TEST_CASE("a copy is coalesced if its source dies") {
    const std::string steps = "parameters v16.w; b0:; move.w v16,v17; add.w #1,v17; move.w v17,@x;";
    CHECK(afterVirtualPass(coalesceCopies, steps + "rts") ==
          lines("parameters v16.w; b0:; add.w #1,v16; move.w v16,@x; rts"));
    CHECK(afterVirtualPass(coalesceCopies, steps + "move.w v16,@y; rts") == lines(steps + "move.w v16,@y; rts"));
}

TEST_CASE("a copy stays between a data and an address register") {
    // In one register, either the mask would need two moves or each access one.
    const std::string text =
        lines("parameters v16.l; b0:; and.l #-2,v16; move.l v16,v17; move.w #1,(v17); move.w #2,2(v17); rts");
    CHECK(afterVirtualPass(coalesceCopies, text) == text);
}

TEST_CASE("each value gets the class of register that its steps need") {
    // v18 has the most to gain, and so chooses first.
    CHECK(allocated("parameters v16.l v17.w v19.w; results v18.w; b0:; move.w (v16),v18; and.w v17,v18; rts") ==
          lines("parameters a0.l d1.w none.w; results d0.w; b0:; move.w (a0),d0; and.w d1,d0; rts"));
}

TEST_CASE("an argument is computed in the register that passes it") {
    CHECK(allocated("b0:; move.w @x,v16; not.w v16; move.w v16,d5; jsr @g reads d5.w; rts") ==
          lines("b0:; move.w @x,d5; not.w d5; jsr @g reads d5.w; rts"));
}

TEST_CASE("a value that crosses a call avoids its clobbers, is saved, or is spilled") {
    const auto routine = [](const std::string& place, const std::string& call) {
        return lines("parameters " + place + ".w; results " + place + ".w; b0:; and.w #1," + place + ";" + call +
                     "rts");
    };
    const auto after = [&](const std::string& call) { return allocated(routine("v16", call)); };

    CHECK(after("jsr @g clobbers d0/d1;") == routine("d2", "jsr @g clobbers d0/d1;"));
    CHECK(after("jsr @g clobbers all;") == routine("d0", "jsr @g clobbers all saves d0.w;"));
    CHECK(after("jsr @g gives d0.w clobbers all;") == routine("d1", "jsr @g gives d0.w clobbers all saves d1.w;"));
    CHECK(after(kEvictingCall) == routine("@frame", kEvictingCall));

    // A recursive call overwrites the frame.
    CHECK(after(kEvictingCall + "jsr @f clobbers all reenters;") ==
          routine("@frame", kEvictingCall + "jsr @f clobbers all saves @frame.w reenters;"));
}

TEST_CASE("a spilled constant is rematerialized") {
    CHECK(allocated("b0:; move.l #1000,v16; move.l #@table,v17;" + kEvictingCall + "move.l v16,4(v17); rts") ==
          lines("b0:;" + kEvictingCall + "move.l #1000,@table+4; rts"));
}

TEST_CASE("a spilled value is used in memory, or through a temporary") {
    // The low byte of a long is its last.
    CHECK(allocated("parameters v16.l; b0:;" + kEvictingCall + "move.b v16,(v16); add.l v16,@x; rts") ==
          lines("parameters @frame.l; b0:;" + kEvictingCall +
                "move.l @frame,a0; move.b @frame+3,(a0); move.l @frame,d0; add.l d0,@x; rts"));
}

TEST_CASE("a spilled value gets a register inside a loop") {
    CHECK(allocated("parameters v16.w; results v16.w; loop L0 header b1 preheader b0; b0:;" + kEvictingCall + R"(
            bra -> b1
        b1: runs 8 in L0
            lsr.w #1,v16; cmp.w #5,v16; bhi -> b1 b2
        b2:; rts)") == lines("parameters @frame.w; results @frame.w; b0:;" + kEvictingCall + R"(
            move.w @frame,d0; bra -> b1
        b1: runs 8
            lsr.w #1,d0; cmp.w #5,d0; bhi -> b1 b2
        b2:; move.w d0,@frame; rts)"));
}

TEST_CASE("of sixteen values that are live together, the least used one is spilled") {
    // Each is loaded and then stored three times, but v31 only once. Either class of register can do that.
    std::string loads;
    std::string stores;
    for (int number = 16; number < 32; ++number) {
        const std::string name = "v" + std::to_string(number);
        loads += "move.w @x," + name + ";";
        for (int use = 0; use < (number == 31 ? 1 : 3); ++use) stores += "move.w " + name + ",@y;";
    }

    const std::string text = allocated("b0:;" + loads + stores + "rts");
    CHECK_THAT(text, Catch::Contains("move.w @x,@frame\nmove.w "));
    CHECK_THAT(text, Catch::EndsWith("move.w @frame,@y\nrts\n"));
    CHECK_THAT(text, !Catch::Contains("@frame+"));
}

TEST_CASE("saved values are pushed before their call, and popped in reverse") {
    const std::string call = "jsr @g clobbers all saves d2.w saves a1.l saves @x.w saves d2.l;";
    CHECK(withSaves("b0:;" + call + "rts reads d2.l/a1.l") ==
          lines("b0:; move.w @x,-(a7); move.l d2,-(a7); move.l a1,-(a7);" + call +
                "move.l (a7)+,a1; move.l (a7)+,d2; move.w (a7)+,@x; rts reads d2.l/a1.l"));
}

TEST_CASE("for size, three registers are saved by movem") {
    const std::string call = "jsr @g clobbers all saves d2.w saves d3.w saves a1.l;";
    CHECK(withSaves("routine f for-size; b0:;" + call + "rts") ==
          lines("b0:; movem.l {d2/d3/a1},-(a7);" + call + "movem.l (a7)+,{d2/d3/a1}; rts"));
}

TEST_CASE("saving leaves a call's flags alone") {
    const std::string inRegister = "jsr @g gives ccr clobbers all saves d2.w;";
    CHECK(withSaves("b0:;" + inRegister + "rts") ==
          lines("b0:; movem.w {d2},-(a7);" + inRegister + "movem.w (a7)+,{d2}; rts"));

    const std::string inMemory = "jsr @g reads ccr gives ccr saves @x.w;";
    CHECK(withSaves("b0:;" + inMemory + "rts") ==
          lines("b0:; move.w ccr,@frame; move.w @x,-(a7); move.w @frame,ccr;" + inMemory +
                "move.w ccr,@frame; move.w (a7)+,@x; move.w @frame,ccr; rts"));
}
