// The routine's text form, its verifier, and the prices of steps.
#include <catch2/catch.hpp>

#include "backends/m68k/form/translate.hpp"
#include "support/internal_error.hpp"
#include "tests/unit/m68k/routines.hpp"

using namespace poly8;
using namespace poly8::m68k;
using Catch::Contains;
using test::lines;

namespace {

// What the verifier says of the text. Empty if it finds nothing wrong.
std::string faultOf(Stage stage, std::string_view text, void (*spoil)(Routine&) = nullptr) {
    assembler::Program symbols;
    Routine routine = read(lines(text), symbols);
    if (spoil != nullptr) spoil(routine);
    try {
        verify(routine, stage, {"f", symbols}, "68000-test");
    } catch (const InternalError& error) {
        return error.what();
    }
    return "";
}

// "cycles/bytes"
std::string priceOfStep(const std::string& step) {
    assembler::Program symbols;
    const std::optional<Price> price = priceOf(read("b0:\n" + step, symbols).blocks[0].steps[0]);
    return price ? std::to_string(price->cycles) + "/" + std::to_string(price->bytes) : "illegal";
}

}  // namespace

TEST_CASE("every part of the text form is read back") {
    const std::string text = R"(routine f pinned for-size laid-out
parameters v16.l @main.flag.b none.w
results @f.frame+2.w
receives d0.b/d1.w/a0.l/ccr
loop L0 header b2 preheader b0
loop L1 header b1 parent L0
b0:
    move.l #@main.table-2,v17
    move.b volatile:near:@main.table+1(v16),v18 keeps-upper
    add.w -4(v17,v18.w),-(a7)
    move.l (v17,v16.l),(a0)+
    movem.w {d2/a1},-(a7)
    move.w ccr,-32768
    scs.b v18
    jsr @g reads d0.w gives d0.l/ccr clobbers d0/a0 saves d2.w saves @f.frame.l reenters may-jump
    jsr clobbers all no-saving asm 3 asm 4 pasted
    jsr (v17)
    bra -> b2
b2: runs 2.5 in L0 label @main.again outside-entry
    dbra.w d1 -> b1 b3
b1: in L1
    jmp.w v18 -> b1 b1 b2
b3:
    bhi -> b4 b5
b4:
    jmp 4096 clobbers all
b5:
    rts reads d0.b
)";
    assembler::Program symbols;
    const Routine routine = read(text, symbols);
    CHECK(print(routine, {"f", symbols}) == text);

    // A printer and a reader could agree on the wrong fields, so some are looked at directly.
    CHECK(routine.registerCount == 19);
    CHECK(routine.order == std::vector<uint32_t>{0, 2, 1, 3, 4, 5});
    CHECK(routine.loops[1].depth == 2);
    CHECK(routine.blocks[0].steps[2].source == Place{.kind = Kind::Indexed, .base = 17, .index = 18, .value = -4});
    CHECK(routine.blocks[0].steps[2].target == kPush);
    CHECK(routine.transfers[0].gives == (lanesOf(0) | kFlags));
}

TEST_CASE("faulty text is refused") {
    assembler::Program symbols;
    CHECK_THROWS_WITH(read("rts", symbols), Contains("expected a block"));
    CHECK_THROWS_WITH(read("b0:\naddq.w #1,d0", symbols), Contains("another mnemonic than 'addq'"));
    CHECK_THROWS_WITH(read("b0:\nmove.w d0", symbols), Contains("expected ','"));
    CHECK_THROWS_WITH(read("b0:\nneg.w d8", symbols), Contains("a register from 0 to 7"));
    CHECK_THROWS_WITH(read("b0:\nrts now", symbols), Contains("the end of the line"));
}

TEST_CASE("the verifier names the pass and the place, and shows the routine") {
    CHECK(faultOf(Stage::Allocated, "b0:; move.w #1,d0; move.w v16,d1; rts") ==
          "bad 68000 code after 68000-test in b0, step 2: a virtual register is left after allocation\n"
          "routine f\nb0:\n    move.w #1,d0\n    move.w v16,d1\n    rts\n");
}

TEST_CASE("the verifier checks the shapes of blocks and steps") {
    const auto fault = [](std::string_view text) { return faultOf(Stage::Virtual, text); };
    CHECK(fault("b0:; cmp.w #0,@x; bne -> b1 b2; b1:; rts; b2:; nop").empty());

    CHECK_THAT(fault("b1:; rts"), Contains("there is no entry block"));
    CHECK_THAT(fault("b0:; move.w #1,v16"), Contains("does not end in a terminator"));
    CHECK_THAT(fault("b0:; rts; rts"), Contains("a terminator is not last"));
    CHECK_THAT(fault("b0:; bra -> b1; b2:; rts"), Contains("a successor does not exist"));
    CHECK_THAT(fault("b0:; bra"), Contains("successors do not suit"));
    CHECK_THAT(fault("b0:; cmp.w #0,@x; bne -> b1 b1; b1:; rts"), Contains("successors do not suit"));
    CHECK_THAT(fault("b0:; move.w @x,#1; rts"), Contains("the target is a constant"));
    CHECK_THAT(fault("b0:; move #1,@x; rts"), Contains("has no size"));
    CHECK_THAT(fault("b0:; add.w none,@x; rts"), Contains("operands do not suit"));
    CHECK_THAT(fault("b0:; add.w #1,@x keeps-upper; rts"), Contains("only a move"));
    CHECK_THAT(fault("b0: outside-entry; rts"), Contains("only a pinned routine"));
    CHECK_THAT(fault("b0:; jsr @g saves @x.w no-saving; rts"), Contains("a call that uses the stack"));
    CHECK_THAT(fault("routine f laid-out; b1:; rts; b0:; bra -> b1"), Contains("does not start with the entry"));
}

TEST_CASE("the verifier finds what no text can say") {
    const auto fault = [](void (*spoil)(Routine&)) {
        return faultOf(Stage::Virtual, "routine f laid-out; b0:; move.w #1,v16; bra -> b1; b1:; rts", spoil);
    };
    CHECK(fault(nullptr).empty());

    CHECK_THAT(fault([](Routine& each) { each.blocks[0].steps[0].mnemonic = Mnemonic::Moveq; }),
               Contains("no step may have this mnemonic"));
    CHECK_THAT(fault([](Routine& each) { each.blocks[0].steps[0].target.index = 3; }),
               Contains("do not suit its mode"));
    CHECK_THAT(fault([](Routine& each) { each.registerCount = kFirstVirtual; }), Contains("register does not exist"));
    CHECK_THAT(fault([](Routine& each) { each.transfers.clear(); }), Contains("the transfer does not exist"));
    CHECK_THAT(fault([](Routine& each) { each.blocks[1].steps[0].transfer = kNone; }), Contains("has no transfer"));
    CHECK_THAT(fault([](Routine& each) { each.order.pop_back(); }), Contains("must list the block once"));
}

TEST_CASE("the verifier checks what the allocator assumes") {
    const auto fault = [](std::string_view text) { return faultOf(Stage::Virtual, text); };

    // v16 is written on one of the two ways to its use.
    const std::string diamond =
        "b0:; cmp.w #0,@x; beq -> b1 b2; b1:; move.w #1,v16; bra -> b2; b2:; move.w v16,@x; rts";
    CHECK_THAT(fault(diamond), Contains("v16 is read before it is written"));
    CHECK(fault("parameters v16.w;" + diamond).empty());
    CHECK_THAT(fault("results v16.w; b0:; rts"), Contains("v16 is read before it is written"));

    CHECK_THAT(fault("b0:; move.w #1,d0; bra -> b1; b1:; move.w d0,@x; rts"), Contains("d0 is read, but is not set"));
    CHECK_THAT(fault("b0:; move.w #1,d0; jsr @g; jsr @h reads d0.w; rts"), Contains("d0 is read, but is not set"));
    CHECK(fault("receives d1.w; b0:; move.w d1,d0; jsr @g reads d0.w gives d0.w; rts reads d0.w").empty());

    CHECK_THAT(fault("b0:; cmp.w #0,@x; move.w #1,v16; beq -> b1 b2; b1:; rts; b2:; rts"),
               Contains("does not follow its comparison"));

    const std::string loop = "b1:; bra -> b2; b2: in L0; cmp.w #0,@x; bne -> b2 b3; b3:; rts";
    CHECK(fault("loop L0 header b2 preheader b1; b0:; bra -> b1;" + loop).empty());
    CHECK_THAT(fault("loop L0 header b2 preheader b1; b0:; cmp.w #0,@x; beq -> b1 b2;" + loop),
               Contains("not its loop's only way in"));
    CHECK_THAT(fault("loop L0 header b2 preheader b1; b0:; cmp.w #0,@x; beq -> b1 b3;" + loop),
               Contains("also reached from outside the loop"));
    CHECK_THAT(fault("loop L0 header b1; b0:; bra -> b1;" + loop), Contains("lacks its header"));
}

TEST_CASE("the verifier checks real registers") {
    // The allocator is what makes such a step legal.
    CHECK(faultOf(Stage::Virtual, "b0:; add.w @x,@y; rts").empty());
    CHECK_THAT(faultOf(Stage::Allocated, "b0:; add.w @x,@y; rts"), Contains("no such instruction"));

    CHECK_THAT(faultOf(Stage::Allocated, "b0:; move.w d3,@x; rts"), Contains("d3 is read before it is written"));
    CHECK(faultOf(Stage::Allocated, "parameters d3.w; b0:; move.w d3,@x; rts").empty());
    // Undefined bytes above a value may be moved along with it.
    CHECK(faultOf(Stage::Allocated, "b0:; move.b @x,d0; move.w d0,a0; rts reads a0.w").empty());

    const std::string unsaved = "b0:; move.w #1,d2; jsr @g clobbers d2 saves d2.w; rts reads d2.w";
    CHECK(faultOf(Stage::Allocated, unsaved).empty());
    CHECK_THAT(faultOf(Stage::Saved, unsaved), Contains("d2 is live across a call that clobbers it"));
    CHECK(faultOf(Stage::Saved, "b0:; jsr @g gives d2.w clobbers d2; rts reads d2.w").empty());
}

// Each figure is the 68000's time for the operation plus that for its addressing modes, and then its length.
TEST_CASE("a step has the price of its shortest instruction") {
    CHECK(priceOfStep("move.l #5,d0") == "4/2");      // moveq
    CHECK(priceOfStep("move.l #500,d0") == "12/6");   // move.l
    CHECK(priceOfStep("move.l #500,a0") == "8/4");    // movea.w
    CHECK(priceOfStep("add.w #65535,d0") == "4/2");   // subq
    CHECK(priceOfStep("add.l #100,a0") == "8/4");     // lea
    CHECK(priceOfStep("cmp.w #0,d0") == "4/2");       // tst
    CHECK(priceOfStep("move.w @x,d0") == "12/4");     // a short address
    CHECK(priceOfStep("move.w 65536,d0") == "16/6");  // a long one

    // clr would read the device first.
    CHECK(priceOfStep("move.w #0,(a0)") == "12/2");
    CHECK(priceOfStep("move.w #0,volatile:(a0)") == "12/4");

    CHECK(priceOfStep("and.w d0,a0") == "illegal");
    CHECK(priceOfStep("cmp.w d0,a0") == "illegal");
    CHECK(priceOfStep("move.w (d0),d1") == "illegal");
    CHECK(priceOfStep("move.w 128(a0,d0.w),d1") == "illegal");
    CHECK(priceOfStep("lsl.w #9,d0") == "illegal");
}
