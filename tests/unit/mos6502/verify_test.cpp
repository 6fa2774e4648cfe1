// The verifiers refuse each kind of broken form, and say which it is.
#include "backends/mos6502/forms/verify.hpp"

#include <catch2/catch.hpp>

#include "tests/unit/mos6502/read_forms.hpp"

using namespace poly8;
using namespace poly8::mos6502;
using Catch::Contains;

namespace {

void verifyRoutine(const std::string& body, RoutineStage stage = RoutineStage::Unscheduled) {
    verify(test::someSymbols(), test::readRoutine("parameters %0\nb0: root\n" + body), stage, "a pass");
}

void verifyLines(const std::string& text, LinesStage stage = LinesStage::HomesChosen) {
    verify(test::someSymbols(), Routine(), test::readLines(text), stage, "a pass");
}

}  // namespace

TEST_CASE("the verifier refuses a broken routine") {
    const auto [body, fault] = GENERATE(table<const char*, const char*>({
        {"%1 = copy %0", "terminator"},
        {"return\nreturn", "terminator"},
        {"removed\nreturn", "removed operation"},
        {"jump -> b1\nb2:\nreturn", "removed block"},
        {"jump -> b7", "no block"},
        {"sign %0 -> b1\nb1:\nreturn", "number of targets"},
        {"jump -> b1\nb1(%1):\nreturn", "do not match"},
        {"%1 = and %0\nreturn", "number of operands"},
        {"%1 = add %0, #1\nreturn", "wrong carry in"},
        {"%1, c0 = and %0, #1\nreturn", "wrong carry out"},
        {"flush %0\nreturn", "does not belong"},
        {"%1 = copy #1\n%1 = copy #2\nreturn", "defined twice"},
        {"%1 = and %0, [p]\nreturn", "before scheduling"},
        {"%1 = copy #0\n%2 = copy [(%0,%1),#0]\nreturn", "no pair"},
        // A carry is clobbered, is used twice, and crosses an edge.
        {"c0 = rol %0, clc\n%1 = add %0, #1, clc\n%2 = rol %0, c0\nreturn", "flag does not hold"},
        {"c0 = rol %0, clc\n%1 = rol %0, c0\n%2 = rol %0, c0\nreturn", "flag does not hold"},
        {"c0 = rol %0, clc\njump -> b1\nb1:\n%1 = rol %0, c0\nreturn", "flag does not hold"},
        // A definition does not dominate its use.
        {"sign %0 -> b1, b2\nb1:\n%1 = copy #1\njump -> b2\nb2:\nreturn A=%1", "before it is defined"},
    }));
    CHECK_THROWS_WITH(verifyRoutine(body), Contains("after a pass") && Contains(fault));
}

TEST_CASE("what a routine may have depends on its stage") {
    CHECK_NOTHROW(verifyRoutine("%1 = and %0, [p]\nreturn", RoutineStage::Scheduled));
    CHECK_THROWS_WITH(verifyRoutine("[q] = rol [p], clc\nreturn", RoutineStage::Scheduled), Contains("not in place"));

    CHECK_NOTHROW(verifyRoutine("%1 = copy #1\n%1 = copy #2\nflush %1\nreturn", RoutineStage::OutOfSsa));
    CHECK_THROWS_WITH(verifyRoutine("jump %0 -> b1\nb1(%1):\nreturn", RoutineStage::OutOfSsa),
                      Contains("parameters are left"));
}

TEST_CASE("the verifier refuses broken lines") {
    CHECK_THROWS_WITH(verifyLines("ldx table,x"), Contains("no such instruction"));
    CHECK_THROWS_WITH(verifyLines("stz p"), Contains("no such instruction"));  // the C64 has no 65C02
    CHECK_THROWS_WITH(verifyLines("lda #256"), Contains("no byte"));
    CHECK_THROWS_WITH(verifyLines("bne L1"), Contains("not defined just once"));
    CHECK_THROWS_WITH(verifyLines("L1:\nL1:\nrts"), Contains("not defined just once"));
    CHECK_THROWS_WITH(verifyLines("bne p"), Contains("no label"));

    CHECK_NOTHROW(verifyLines("lda (p),y"));
    CHECK_THROWS_WITH(verifyLines("lda (p),y", LinesStage::Final), Contains("not in zero page"));
}

TEST_CASE("a Variable may stand for its home only until homes are chosen") {
    Routine routine;
    const Lines lines{{.mnemonic = Mnemonic::Lda, .mode = Mode::Absolute, .variable = routine.addValue()}};
    CHECK_NOTHROW(verify(test::someSymbols(), routine, lines, LinesStage::LaidOut, "a pass"));
    CHECK_THROWS_WITH(verify(test::someSymbols(), routine, lines, LinesStage::HomesChosen, "a pass"),
                      Contains("has no home") && Contains("lda %0"));
}

TEST_CASE("the verifier refuses broken selected blocks") {
    const auto verifyBlock = [](const SelectedBlock& block) {
        verify(test::someSymbols(), Routine(), {block}, "a pass");
    };
    const Line skip{.mnemonic = Mnemonic::Bne, .mode = Mode::Relative, .skips = 1};
    CHECK_THROWS_WITH(verifyBlock({.lines = {skip}, .exit = {.code = Code::Return}}), Contains("inside its block"));
    CHECK_THROWS_WITH(verifyBlock({.exit = {.code = Code::Jump}}), Contains("does not match"));
    CHECK_THROWS_WITH(verifyBlock({.exit = {.code = Code::Jump}, .targets = {0}}), Contains("one edge"));
}
