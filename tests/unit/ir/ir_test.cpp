#include <catch2/catch.hpp>

#include "backends/ir/edit.hpp"
#include "backends/ir/evaluate.hpp"
#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "tests/support/machines.hpp"

using namespace poly8;
using namespace poly8::ir;
using Catch::Contains;

namespace {

constexpr std::string_view kLoop = R"(variable table size 4 exposed relocate 2 whole table+1 = 01 02 00 00
fixed border size 1 at 53280 volatile

external chrout(i8@A) at 65490

function sum(i8) -> (i16) entry {
b0:
    %0 = param i8 0
    jump -> b1
b1:
    %1 = phi i16 b0 i16:0, b1 %4
    %2 = load i8 [table+1, i16:0, %0] plain
    %3 = zext i16 %2
    %4 = add i16 %1, %3
    %5 = call chrout %2
    store [-, &table+2, i8:0] i8:7
    %6 = ult i8 %4, i16:1000
    branch %6 -> b1, b2
b2:
    return %4
}
)";

Module readBody(const std::string& body) { return test::readIr("function f(i8) -> (i8) {\nb0:\n" + body + "}", "c64"); }

}  // namespace

TEST_CASE("the text form reads back as it prints") { CHECK(print(test::readIr(kLoop, "c64")) == kLoop); }

TEST_CASE("the verifier finds each kind of fault") {
    CHECK_THROWS_WITH(readBody("%a = add i8 i8:1, i16:1\nreturn %a\n"), Contains("wrong types"));
    CHECK_THROWS_WITH(readBody("return i16:1\n"), Contains("wrong types"));
    CHECK_THROWS_WITH(readBody("%a = add i8 i8:1, i8:1\n"), Contains("missing terminator"));
    CHECK_THROWS_WITH(readBody("%a = add i8 %b, i8:1\n%b = add i8 i8:1, i8:1\nreturn %a\n"),
                      Contains("before its definition"));
    CHECK_THROWS_WITH(
        readBody("%p = param i8 0\nbranch %p -> b1, b2\nb1:\n%a = add i8 %p, %p\njump -> b2\nb2:\nreturn %a\n"),
        Contains("does not dominate"));
    CHECK_THROWS_WITH(readBody("%c = call f i8:1\npush i8:1\n%r = result i8 0 %c\nreturn %r\n"),
                      Contains("follow its call"));
}

TEST_CASE("edits keep phis in step with edges") {
    Module module = test::readIr(kLoop, "c64");
    Function& function = module[module.entry];
    const BlockId loop{1};
    const ValueId phi = function[loop].code[0];
    const ValueId sum = incoming(function, phi, loop);

    const BlockId rest = splitBlock(function, loop, 3);
    const BlockId latch = splitEdge(function, rest, loop);
    verify(module, "splitting");
    CHECK(incoming(function, phi, latch) == sum);

    makeJump(function, rest, BlockId{2});
    CHECK(removeUnreachableBlocks(function));
    verify(module, "cutting the loop");
    CHECK(function[phi].operands == std::vector{function.constant(Type::I16, 0)});
}

TEST_CASE("folding follows the language at the edges") {
    CHECK(evaluate(Op::SDiv, Type::I8, Type::I8, 0xf9, 2) == 0xfd);
    CHECK(evaluate(Op::SDiv, Type::I32, Type::I32, 0x80000000, 0xffffffff) == 0x80000000);
    CHECK(evaluate(Op::SRem, Type::I8, Type::I8, 0xf9, 2) == 0xff);
    CHECK(evaluate(Op::UDiv, Type::I16, Type::I16, 5, 0) == 0xffff);
    CHECK_FALSE(evaluate(Op::URem, Type::I16, Type::I16, 5, 0));
    CHECK(evaluate(Op::Shl, Type::I32, Type::I32, 1, 64) == 0);
    CHECK(evaluate(Op::AShr, Type::I16, Type::I16, 0x8000, 200) == 0xffff);
    CHECK(evaluate(Op::Concat, Type::I16, Type::I8, 0x34, 0x12) == 0x1234);
}
