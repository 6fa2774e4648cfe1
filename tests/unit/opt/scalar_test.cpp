// Each pass of backends/opt/scalar alone, on IR text.
#include <catch2/catch.hpp>

#include "backends/opt/scalar/convert_branches.hpp"
#include "backends/opt/scalar/dead_stores.hpp"
#include "backends/opt/scalar/forward_loads.hpp"
#include "backends/opt/scalar/hoist_common.hpp"
#include "backends/opt/scalar/hoist_stores.hpp"
#include "backends/opt/scalar/sink.hpp"
#include "backends/opt/scalar/tail_recursion.hpp"
#include "backends/opt/scalar/thread_jumps.hpp"
#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::test;
using Catch::Contains;

TEST_CASE("a load takes the stored value unless something may have changed the place") {
    const auto forwardsPast = [](const std::string& declarations, const std::string& between) {
        return Subject(straight(declarations, "store [cell, i16:0, i8:0] %x plain\n" + between +
                                                  "\n%v = load i8 [cell, i16:0, i8:0] plain\nreturn %v"))
            .run(forwardLoads);
    };
    const std::string throughPointer = "store [-, %p, i8:0] i8:0";
    CHECK(forwardsPast("variable cell size 1", throughPointer));
    CHECK_FALSE(forwardsPast("variable cell size 1 exposed", throughPointer));
    CHECK_FALSE(
        forwardsPast("variable cell size 1\nfixed bank size 1 at 1 volatile", "store [bank, i16:0, i8:0] i8:5"));
}

TEST_CASE("an overwritten store goes, unless other code may see it") {
    const auto dropsFirst = [](const std::string& declaration, const std::string& flags) {
        return Subject(straight(declaration, "store [cell, i16:0, i8:0] i8:1" + flags +
                                                 "\nstore [cell, i16:0, i8:0] %x" + flags + "\nreturn %x"))
            .run(removeDeadStores);
    };
    CHECK(dropsFirst("variable cell size 1", " plain"));
    CHECK_FALSE(dropsFirst("variable cell size 1 exposed", " plain"));
    CHECK_FALSE(dropsFirst("fixed cell size 1 at 53280 volatile", ""));
}

TEST_CASE("a list's item is stored before a later item's call, unless that can tell") {
    const auto hoists = [](const std::string& callee, const std::string& flags) {
        Subject subject(
            straight("variable cell size 1\nvariable other size 1\nfunction g() -> (i8) {\nb0:\n" + callee + "\n}",
                     "%c = call g\n%y = result i8 0 %c\nstore [cell, i16:0, i8:0] %x" + flags + "\nreturn %y"));
        const Effects effects(subject.module, analysis::CallGraph(subject.module));
        subject.context.effects = &effects;
        return subject.run(hoistStores) && comesBefore(subject.text(), "store", "call");
    };
    const std::string readsOther = "%v = load i8 [other, i16:0, i8:0] plain\nreturn %v";
    CHECK(hoists(readsOther, " plain fromlist"));
    CHECK_FALSE(hoists(readsOther, " plain"));
    CHECK_FALSE(hoists(readsOther, " fromlist"));
    CHECK_FALSE(hoists("%v = load i8 [cell, i16:0, i8:0] plain\nreturn %v", " plain fromlist"));
    CHECK_FALSE(hoists("store [cell, i16:0, i8:0] i8:1 plain\nreturn i8:0", " plain fromlist"));
}

TEST_CASE("only on the 68000 is a list's item stored before a later item's arithmetic") {
    for (const Cpu cpu : {Cpu::M68000, Cpu::Mos6502}) {
        Subject subject(straight("variable cell size 1",
                                 "%y = add i8 %x, %x\nstore [cell, i16:0, i8:0] %x plain fromlist\nreturn %y"));
        subject.module.machine.cpu = cpu;
        CHECK(subject.run(hoistStores) == (cpu == Cpu::M68000));
        CHECK(comesBefore(subject.text(), "store", "add") == (cpu == Cpu::M68000));
    }
}

TEST_CASE("a branch on a bool that earlier branches made goes") {
    Subject subject(straight("", R"(branch %x -> b1, b2
b1:
jump -> b3
b2:
jump -> b3
b3:
%flag = phi i8 b1 i8:0, b2 i8:1
branch %flag -> b4, b5
b4:
return i8:4
b5:
return i8:5)"));
    CHECK(subject.run(threadJumps));
    const std::string text = subject.simplified();
    CHECK(occurrences(text, "branch") == 1);
    CHECK_THAT(text, Contains("-> b1, b2\nb1:\n    return i8:5"));
}

TEST_CASE("a choice between 1 and 0 becomes the comparison itself") {
    const auto choosing = [](const std::string& ifBelow) {
        return straight("", "%below = ult i8 %x, i8:9\nbranch %below -> b1, b2\nb1:\njump -> b2\nb2:\n%r = phi i8 b1 " +
                                ifBelow + ", b0 i8:0\nreturn %r");
    };
    Subject subject(choosing("i8:1"));
    CHECK(subject.run(convertBranches));
    CHECK_THAT(subject.simplified(), Contains("ult") && !Contains("branch"));
    CHECK_FALSE(Subject(choosing("i8:2")).run(convertBranches));
}

TEST_CASE("what both arms begin with is computed before the branch") {
    const auto withFactor = [](const std::string& factor) {
        return straight("", "branch %x -> b1, b2\nb1:\n%a = mul i8 %x, i8:5\nreturn %a\nb2:\n%b = mul i8 %x, " +
                                factor + "\nreturn %b");
    };
    Subject subject(withFactor("i8:5"));
    CHECK(subject.run(hoistCommonCode));
    CHECK(occurrences(subject.text(), "mul") == 1);
    CHECK(comesBefore(subject.text(), "mul", "branch"));
    CHECK_FALSE(Subject(withFactor("i8:7")).run(hoistCommonCode));
}

TEST_CASE("a load sinks to the arm that uses it, but not past a store to its place") {
    const auto storingTo = [](const std::string& variable) {
        return straight("variable cell size 1\nvariable other size 1",
                        "%v = load i8 [cell, i16:0, i8:0] plain\nstore [" + variable +
                            ", i16:0, i8:0] %x plain\nbranch %x -> b1, b2\nb1:\nreturn %v\nb2:\nreturn %x");
    };
    Subject subject(storingTo("other"));
    CHECK(subject.run(sinkInstructions));
    CHECK(comesBefore(subject.text(), "branch", "load"));
    CHECK_FALSE(Subject(storingTo("cell")).run(sinkInstructions));
}

TEST_CASE("a function's call of itself becomes a loop only if its result is returned as it is") {
    const auto returning = [](const std::string& ending) {
        return straight("",
                        "branch %x -> b1, b2\nb1:\n%less = add i8 %x, i8:255\n%c = call f %less, %p\n"
                        "%r = result i8 0 %c\n" +
                            ending + "\nb2:\nreturn %x");
    };
    Subject subject(returning("return %r"));
    CHECK(subject.run(removeTailRecursion));
    CHECK_THAT(subject.text(), Contains("phi") && !Contains("call"));
    CHECK_FALSE(Subject(returning("%more = add i8 %r, i8:1\nreturn %more")).run(removeTailRecursion));
}
