// Each pass alone, on IR text.
#include <catch2/catch.hpp>
#include <random>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/ir/evaluate.hpp"
#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "backends/mos6502/prepare/index_by_bytes.hpp"
#include "backends/mos6502/prepare/reduce_strength.hpp"
#include "backends/mos6502/prepare/reverse_loops.hpp"
#include "backends/opt/interrupts/interrupts.hpp"
#include "backends/opt/loops/hoist_invariants.hpp"
#include "backends/opt/loops/replace_exit_tests.hpp"
#include "backends/opt/loops/unroll.hpp"
#include "backends/opt/program/fold_functions.hpp"
#include "backends/opt/program/provenance.hpp"
#include "backends/opt/rewrite/renumber.hpp"
#include "backends/opt/scalar/dead_stores.hpp"
#include "backends/opt/scalar/forward_loads.hpp"
#include "backends/opt/scalar/thread_jumps.hpp"
#include "backends/opt/simplify/simplify_function.hpp"
#include "tests/support/machines.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::mos6502::prepare;
using Catch::Contains;

namespace {

// A module for the C64, whose last function is the one under test.
struct Subject {
    explicit Subject(const std::string& text) : module(test::readIr(text, "c64")), policy(module, Growth::Budgeted) {
        recordProvenance(module, AddressFlow(module, CallGraph(module)));
    }

    bool run(bool (*pass)(const Context&, Function&)) { return checked(pass(context, function)); }
    bool run(bool (*pass)(const Context&, Function&, const CanonicalLoops&)) {
        return checked(pass(context, function, CanonicalLoops(module, function)));
    }
    bool checked(bool changed) const {
        verify(module, "the pass");
        return changed;
    }
    std::string text(Effort effort = Effort::Quick) {
        simplifyFunction(context, function, effort);
        renumber(function);
        verify(module, "tidying");
        return print(module, function);
    }
    const Symbol& symbol(std::string_view name) const {
        return *std::ranges::find(module.symbols, name, &Symbol::name);
    }

    Module module;
    Policy policy;
    Context context{module, policy};
    Function& function = module.functions.back();
};

std::string straight(const std::string& declarations, const std::string& body) {
    return declarations + "\nfunction f(i8, i16) -> (i8) entry {\nb0:\n%x = param i8 0\n%p = param i16 1\n" + body +
           "\n}";
}

// Runs the body with %i from 0 up to `limit`.
std::string counted(const std::string& declarations, const std::string& limit, const std::string& body) {
    const std::string type = limit.substr(0, limit.find(':'));
    return straight(declarations, "jump -> b1\nb1:\n%i = phi " + type + " b0 " + type + ":0, b1 %next\n" + body +
                                      "\n%next = add " + type + " %i, " + type + ":1\n%more = ne i8 %next, " + limit +
                                      "\nbranch %more -> b1, b2\nb2:\nreturn %x");
}

size_t occurrences(const std::string& text, const std::string& word) {
    size_t count = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
    return count;
}

bool holds(const Range& range, uint64_t bits) {
    const auto value = static_cast<int64_t>(bits);
    const int64_t asSigned = signedValue(range.type, bits);
    return range.min <= value && value <= range.max && range.signedMin <= asSigned && asSigned <= range.signedMax &&
           (bits & range.zeros) == 0 && (bits & range.ones) == range.ones;
}

}  // namespace

TEST_CASE("the range of a result holds the result") {
    std::mt19937_64 random(1);
    // A number, often near a power of two, in a range that it shares with one more.
    const auto pick = [&](Type type) {
        const auto number = [&] {
            return ((random() % 2 << random() % 33) + (random() >> (31 + random() % 33)) - 2) & maskOf(type);
        };
        const uint64_t value = number();
        return std::pair(value, either(Range::exactly(type, value), Range::exactly(type, number())));
    };
    std::vector<Op> operations;
    for (size_t at = 0; at < std::size(kOps); ++at)
        if (isIntegerOperation(static_cast<Op>(at))) operations.push_back(static_cast<Op>(at));

    for (int round = 0; round < 200000; ++round) {
        const Op op = operations[random() % operations.size()];
        const bool widens = op == Op::ZExt || op == Op::SExt || op == Op::Concat;
        const bool narrows = op == Op::Trunc || op == Op::High;
        const auto type = static_cast<Type>((narrows ? 2 : 1) + random() % (widens || narrows ? 2 : 3));
        const Type result =
            has(op, Compares) ? Type::I8 : static_cast<Type>(index(type) + (widens ? 1 : 0) - (narrows ? 1 : 0));
        const auto [left, leftRange] = pick(type);
        const auto [right, rightRange] = pick(has(op, Shifts) ? Type::I8 : type);
        const std::optional<uint64_t> value = evaluate(op, result, type, left, right);
        if (value && !holds(apply(op, result, leftRange, rightRange), *value))
            FAIL(kOps[index(op)].text << " " << left << " " << right);
    }
    SUCCEED();
}

TEST_CASE("a word that stays small becomes a byte") {
    Subject sum(counted("variable table size 200", "i16:200", "store [table, %i, i8:0] %x plain"));
    CHECK_THAT(sum.text(Effort::WithRanges),
               Contains("phi i8") && !Contains("phi i16") && Contains("[table, i16:0, %"));
}

TEST_CASE("a check that cannot fail goes, and one that can stays") {
    const auto checkedBelow = [](const std::string& limit) {
        return Subject(straight("", "%low = and i8 %x, i8:15\n%fits = ult i8 %low, " + limit +
                                        "\nbranch %fits -> b1, b2\nb1:\nreturn %low\nb2:\nunreachable"))
            .text(Effort::WithRanges);
    };
    CHECK_THAT(checkedBelow("i8:16"), !Contains("unreachable"));
    CHECK_THAT(checkedBelow("i8:15"), Contains("unreachable"));
}

TEST_CASE("an index's offset moves into the address only if the sum cannot wrap") {
    const auto indexed = [](const std::string& size, const std::string& step) {
        return Subject(straight("variable table exposed size " + size,
                                "%at = add i8 %x, " + step + "\n%v = load i8 [table, i16:0, %at] plain\nreturn %v"))
            .text();
    };
    CHECK_THAT(indexed("100", "i8:255"), !Contains("add"));
    CHECK_THAT(indexed("256", "i8:255"), Contains("add"));
    CHECK_THAT(indexed("100", "i8:1"), Contains("add"));
}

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
    const std::string text = subject.text();
    CHECK(occurrences(text, "branch") == 1);
    CHECK_THAT(text, Contains("-> b1, b2\nb1:\n    return i8:5"));
}

TEST_CASE("a loop reads again what other code may change") {
    const auto hoists = [](const std::string& traits) {
        return Subject(counted("variable out size 50\nvariable table size 256" + traits, "i8:50",
                               "%v = load i8 [table, i16:0, %x] plain\nstore [out, i16:0, %i] %v plain"))
            .run(hoistInvariants);
    };
    CHECK(hoists(""));
    CHECK_FALSE(hoists(" exposed"));
}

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
    subject.text();
    CHECK(subject.run(indexByBytes));
    subject.context.addressingIsChosen = true;
    CHECK_THAT(subject.text(), Contains("i16:256") && Contains("i8:24") && Contains("i8:252") && !Contains("i16:1000"));
}

TEST_CASE("a product of a counter becomes a counter") {
    Subject subject(counted("", "i16:100", "%m = mul i16 %i, i16:40\nstore [-, %p, i8:0] %m"));
    CHECK(subject.run(reduceStrength));
    subject.text();
    CHECK(subject.run(replaceExitTests));
    CHECK_THAT(subject.text(), !Contains("mul") && Contains("i16:40") && Contains("i8:100") && Contains("i8:255"));
}

TEST_CASE("unrolling spends no more than the budget") {
    const auto stores = [](int bytes) {
        Subject subject(counted("variable a size 8", "i8:8", "store [a, i16:0, %i] %x plain"));
        Budget budget{.bytes = bytes};
        unrollLoops(subject.context, {1}, budget, Unrolling::Full);
        return occurrences(subject.text(), "store");
    };
    CHECK(stores(100) == 8);
    CHECK(stores(0) == 1);
}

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
