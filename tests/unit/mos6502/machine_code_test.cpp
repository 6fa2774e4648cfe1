// The passes that make and improve instructions, each alone, and the passes that need a module, by what `--emit`
// prints. The expected code is the shortest that a 6502 programmer would write for the input.
#include <catch2/catch.hpp>

#include "backends/mos6502/finish/layout.hpp"
#include "backends/mos6502/finish/peephole.hpp"
#include "backends/mos6502/forms/verify.hpp"
#include "backends/mos6502/generate.hpp"
#include "backends/mos6502/select/pbqp.hpp"
#include "backends/mos6502/select/select.hpp"
#include "tests/support/machines.hpp"
#include "tests/unit/mos6502/read_forms.hpp"

using namespace poly8;
using namespace poly8::mos6502;
using Catch::Contains;

namespace {

// The texts have a line end in front, as the raw strings do.
struct Selected {
    explicit Selected(const std::string& text) : routine(test::readRoutine(text)) {
        verify(module, routine, RoutineStage::OutOfSsa, "reading");
        const FlowGraph flow(routine);
        blocks = select(routine, flow, Liveness(routine, flow), Effort::Thorough).blocks;
        verify(module, routine, blocks, "selecting");
    }

    std::string text() const { return "\n" + print(module, routine, blocks); }
    std::string laidOut() const {
        const Lines lines = layOut(routine, blocks);
        verify(module, routine, lines, LinesStage::LaidOut, "layout");
        return "\n" + print(module, routine, lines);
    }

    const ir::Module& module = test::someSymbols();
    Routine routine;
    std::vector<SelectedBlock> blocks;
};

std::string afterPeephole(const std::string& text) {
    const Routine routine;
    Lines lines = test::readLines(text);
    runPeephole(test::someSymbols(), routine, lines);
    verify(test::someSymbols(), routine, lines, LinesStage::HomesChosen, "the peephole pass");
    return "\n" + print(test::someSymbols(), lines);
}

// Compiles IR text for the C64, with every pass verified.
std::string emitted(std::string_view pass, const std::string& irText, Optimization level = Optimization::Speed) {
    ir::Module module = test::readIr(irText, "c64");
    module.settings.optimization = level;
    Diagnostics diagnostics;
    std::string text = "\n";
    generate(module, diagnostics, PassPrinter(pass, text));
    REQUIRE_FALSE(diagnostics.hasErrors());
    return text;
}

std::string entryWith(const std::string& body) {
    return "variable w size 2\nvariable v size 2\nfunction f() entry {\nb0:\n" + body + "\nreturn\n}";
}

}  // namespace

TEST_CASE("the PBQP solver gives up a node's cheapest option for the sake of its edges") {
    // A triangle in which differing costs 10. All at option 0 cost 0 + 3 + 3, and all at option 1 cost 4 + 0 + 0.
    PbqpSolver solver;
    for (const std::vector<float>& costs : {std::vector<float>{0, 4}, {3, 0}, {3, 0}}) solver.addNode(costs);
    for (size_t node = 0; node < 3; ++node) solver.addEdge(node, (node + 1) % 3, {0, 10, 10, 0});
    CHECK(solver.solve() == std::vector<size_t>{1, 1, 1});
}

TEST_CASE("select keeps a sum in A, and stores no temporary") {
    CHECK(Selected(R"(
b0: root
    %0, c0 = add [p], [q], clc
    [r] = copy %0
    %1 = add [p+1], [q+1], c0
    [r+1] = copy %1
    return
)")
              .text() == R"(
b0:
    lda p
    clc
    adc q
    sta r
    lda p+1
    adc q+1
    sta r+1
    rts
)");
}

TEST_CASE("select steps a byte in its memory where nothing needs it in a register") {
    CHECK(Selected("b0: root\n[p] = add [p], #255, clc\nreturn").text() == "\nb0:\n    dec p\n    rts\n");
}

TEST_CASE("a loop's counter stays in X, and layout branches on its step") {
    // A shift of an element can only be indexed by X.
    CHECK(Selected(R"(
b0: root
    %0 = copy #99
    jump -> b1
b1:
    [table,%0] = ror [table,%0], clc
    %0 = add %0, #255, clc
    sign %0 -> b1, b2
b2:
    return
)")
              .laidOut() == R"(
L0:
    ldx #99
L1:
    lsr table,x
    dex
    bpl L1
L2:
    rts
)");
}

TEST_CASE("layout jumps through a table of addresses less one") {
    const std::string text = Selected(R"(
b0: root
    enter gives X=%0
    table %0 -> b1, b2
b1:
    return A=#1
b2:
    return A=#2
)")
                                 .laidOut();
    CHECK_THAT(text, Contains("L0:\n    lda L3,x\n    pha\n    lda L4,x\n    pha\n    rts  ; computed\n"));
    CHECK_THAT(text, Catch::EndsWith("L3:\n    .byte >L1-1\n    .byte >L2-1\nL4:\n    .byte <L1-1\n    .byte <L2-1\n"));
}

TEST_CASE("the peephole pass drops a load of what A holds, and makes a transfer of another") {
    CHECK(afterPeephole("lda p\nsta q\nlda q\nldy p\nrts ; passes=AY") ==
          "\n    lda p\n    sta q\n    tay\n    rts  ; passes=AY\n");
}

TEST_CASE("the peephole pass keeps a load after a store that may hit its byte, and a device's") {
    const std::string text = R"(
    lda p
    sta q
    stx $2
    lda q
    ldx $d019  ; volatile
    rts  ; passes=A
)";
    CHECK(afterPeephole(text) == text);
}

TEST_CASE("the peephole pass knows that X is 0 after a loop that counts it down") {
    CHECK(afterPeephole("L0:\ndex\nbne L0\nldx #0\nstx p\nrts") == "\nL0:\n    dex\n    bne L0\n    stx p\n    rts\n");
}

TEST_CASE("the peephole pass makes a tail call only where that is allowed") {
    CHECK(afterPeephole("jsr chrout ; passes=A clobbers=AXY tail\nrts") == "\n    jmp chrout  ; passes=A\n");
    CHECK(afterPeephole("jsr chrout ; passes=A clobbers=AXY\nrts") ==
          "\n    jsr chrout  ; passes=A clobbers=AXY\n    rts\n");
}

TEST_CASE("the peephole pass turns a branch over a jump round, and a jump on a known flag into a branch") {
    CHECK(afterPeephole("L0:\ninc p\nbcs L1\njmp L0\nL1:\ninc q\njmp L0") ==
          "\nL0:\n    inc p\n    bcc L0\n    inc q\n    bcs L0  ; always\n");
}

TEST_CASE("split joins a word's bytes by a carry, and knows a widened byte's top") {
    const std::string body = R"(
%w = load i16 [w, i16:0, i8:0] plain
%b = load i8 [v, i16:0, i8:0] plain
%wide = zext i16 %b
%sum = add i16 %w, %wide
store [w, i16:0, i8:0] %sum plain)";
    CHECK(emitted("6502-split", entryWith(body), Optimization::None) == R"(
routine f
b0: root
    %0 = copy [w]
    %1 = copy [w+1]
    %2 = copy [v]
    %3, c0 = add %0, %2, clc
    %4 = add %1, #0, c0
    [w] = copy %3
    [w+1] = copy %4
    return

)");
}

TEST_CASE("split shifts by seven the other way round") {
    const std::string body = R"(
%b = load i8 [v, i16:0, i8:0] plain
%top = lshr i8 %b, i8:7
store [w, i16:0, i8:0] %top plain)";
    CHECK_THAT(emitted("6502-simplify", entryWith(body)), Contains("    c0 = rol %0, clc\n    %1{0..1} = rol #0, c0"));
}

TEST_CASE("coalesce gives a value the variable that it is stored to as its home") {
    const std::string body = R"(
%b = load i8 [v, i16:0, i8:0] plain
%flipped = xor i8 %b, i8:5
store [w, i16:0, i8:0] %flipped plain)";
    CHECK(emitted("6502-coalesce", entryWith(body)) ==
          "\nroutine f\nb0: root\n    %0@w = xor [v], #5\n    flush %0@w\n    return\n\n");
}

TEST_CASE("every pass prints under its name, and a word's step ends as inc, bne, inc") {
    const std::string program = entryWith(R"(
%w = load i16 [w, i16:0, i8:0] plain
%next = add i16 %w, i16:1
store [w, i16:0, i8:0] %next plain)");
    for (const PassName& pass : passNames())
        CHECK_THAT(emitted(pass.name, program), Catch::StartsWith("\nroutine f\n"));
    CHECK(emitted("6502-share", program) == "\nroutine f\n    inc w\n    bne L1\n    inc w+1\nL1:\n    rts\n\n");
}
