// The passes on the whole program, on IR text.
#include <catch2/catch.hpp>

#include "backends/opt/interrupts/interrupts.hpp"
#include "backends/opt/program/fold_functions.hpp"
#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::test;
using Catch::Contains;

TEST_CASE("data is read-only unless a store or unknown code can reach it") {
    const Subject subject(R"(variable shown size 2 = 01 02
variable changed size 2 = 01 02
variable handed size 2 = 01 02
variable slot size 2
external outside(i16@AY) at 65490
function f() -> (i8) entry {
b0:
    store [slot, i16:0, i8:0] &changed plain
    %p = load i16 [slot, i16:0, i8:0] plain
    store [-, %p, i8:0] i8:0
    %c = call outside &handed
    %v = load i8 [-, &shown, i8:1]
    return %v
})");
    CHECK(subject.symbol("shown").is(ReadOnly));
    CHECK_FALSE(subject.symbol("changed").is(ReadOnly));
    CHECK_FALSE(subject.symbol("handed").is(ReadOnly));
}

TEST_CASE("only a function whose address leaves the program is an interrupt handler") {
    const auto program = [](const std::string& use) {
        return R"(variable ticks size 1
signature ()
external install(i16@AY) at 65490
function helper() {
b0:
    return
}
function handler() escapes {
b0:
    store [ticks, i16:0, i8:0] i8:1 plain
    %c = call helper
    return
}
function f() -> (i8) entry {
b0:
    %c = call helper
    %u = )" + use +
               "\n%v = load i8 [ticks, i16:0, i8:0] plain\nreturn %v\n}";
    };
    Subject installed(program("call install &handler"));
    Interrupts(installed.context).separate();
    CHECK(installed.symbol("ticks").is(Volatile));
    CHECK_THAT(print(installed.module), Contains("call helper__interrupt1") && !Contains("plain"));
    Subject called(program("callind 0 &handler"));
    Interrupts(called.context).separate();
    CHECK_FALSE(called.symbol("ticks").is(Volatile));
}

TEST_CASE("functions that differ only in name become one") {
    const auto folds = [](const std::string& amount) {
        const auto adder = [](const std::string& name, const std::string& constant) {
            return "function " + name + "(i8) -> (i8) {\nb0:\n%x = param i8 0\n%y = add i8 %x, " + constant +
                   "\nreturn %y\n}\n";
        };
        Subject subject(straight(adder("g", "i8:1") + adder("h", amount), "%c = call g %x\n%d = call h %x\nreturn %x"));
        return foldIdenticalFunctions(subject.module, CallGraph(subject.module));
    };
    CHECK(folds("i8:1"));
    CHECK_FALSE(folds("i8:2"));
}
