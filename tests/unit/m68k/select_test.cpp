// The passes that start from the IR: those that prepare it, selection, and the schedule that runs them all.
#include <catch2/catch.hpp>
#include <cctype>
#include <map>

#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "backends/m68k/generate.hpp"
#include "tests/support/machines.hpp"
#include "tests/unit/m68k/routines.hpp"

using namespace poly8;
using namespace poly8::m68k;
using Catch::Contains;
using test::lines;

namespace {

// The function f takes %a and %b, and gives a value, all of one type.
ir::Module moduleWith(const std::string& type, const std::string& body, Optimization level = Optimization::Speed) {
    ir::Module module =
        test::readIr(lines("variable x size 2; variable table size 200; function f(" + type + ", " + type + ") -> (" +
                           type + ") {; b0:; %a = param " + type + " 0; %b = param " + type + " 1;" + body + "; }"),
                     "qemu68k");
    module.settings.optimization = level;
    return module;
}

// What lies between f's parameters, which are %0 and %1, and its closing brace.
std::string bodyOf(const ir::Module& module) {
    ir::verify(module, "the pass");
    const std::string text = lines(ir::print(module, module.functions.back()));
    const size_t first = text.find('\n', text.find("%1 = param")) + 1;
    return text.substr(first, text.rfind('}') - first);
}

std::string expanded(const std::string& type, const std::string& body, Optimization level = Optimization::Speed) {
    ir::Module module = moduleWith(type, body, level);
    expandOperations(module, module.functions.back());
    return bodyOf(module);
}

// Calls the virtual registers t1, t2 and so on, in the order in which they first appear.
std::string renumbered(const std::string& text) {
    std::map<std::string, size_t> numbers;
    std::string result;
    for (size_t at = 0; at < text.size();) {
        if (text[at] != 'v' || std::isdigit(static_cast<unsigned char>(text[at + 1])) == 0) {
            result += text[at++];
            continue;
        }
        const size_t end = text.find_first_not_of("0123456789", at + 1);
        const size_t next = numbers.size() + 1;
        result += "t" + std::to_string(numbers.try_emplace(text.substr(at, end - at), next).first->second);
        at = end;
    }
    return result;
}

enum class Copies : uint8_t { Kept, Coalesced };

// The steps from b0 on. The parameters are t1 and t2.
std::string selected(ir::Module module, Copies copies = Copies::Coalesced) {
    link::Builder builder(module);
    Linkage linkage(module, builder);
    Routine routine = selectSteps(linkage, module.functionIds().back());
    const Names names{"f", builder.program()};
    verify(routine, Stage::Virtual, names, "selection");

    if (copies == Copies::Coalesced) {
        removeUnusedSteps(routine);
        coalesceCopies(routine);
    }
    const std::string text = renumbered(lines(print(routine, names)));
    return text.substr(text.find("b0:\n") + 4);
}

}  // namespace

TEST_CASE("a product with a constant becomes shifts and sums where those are cheaper") {
    CHECK(expanded("i16", "%c = mul i16 %a, i16:10; return %c") ==
          lines("%2 = shl i16 %0, i8:2; %3 = add i16 %2, %0; %4 = shl i16 %3, i8:1; return %4"));
    CHECK(expanded("i16", "%c = mul i16 i16:65529, %a; return %c") ==
          lines("%2 = shl i16 %0, i8:3; %3 = sub i16 %2, %0; %4 = sub i16 i16:0, %3; return %4"));

    // $5555 would take seven shifts and seven sums, and mulu #10 is shorter than its three instructions.
    CHECK(expanded("i16", "%c = mul i16 %a, i16:21845; return %c") == lines("%2 = mul i16 %0, i16:21845; return %2"));
    CHECK(expanded("i16", "%c = mul i16 %a, i16:10; return %c", Optimization::Size) ==
          lines("%2 = mul i16 %0, i16:10; return %2"));
}

TEST_CASE("a division by a constant becomes a shift or a product") {
    CHECK(expanded("i16", "%c = urem i16 %a, i16:8; return %c") == lines("%2 = and i16 %0, i16:7; return %2"));
    CHECK(
        expanded("i16", "%c = sdiv i16 %a, i16:8; return %c") ==
        lines(
            "%2 = ashr i16 %0, i8:15; %3 = and i16 %2, i16:7; %4 = add i16 %0, %3; %5 = ashr i16 %4, i8:3; return %5"));

    // 52429 * 10 is 2^19 + 2, and 2 * 65535 is below 2^19. With 2^18 the excess is 6, which is too much.
    CHECK(expanded("i16", "%c = udiv i16 %a, i16:10; return %c") ==
          lines("%2 = zext i32 %0; %3 = mul i32 %2, i32:52429; %4 = high i16 %3; %5 = lshr i16 %4, i8:3; return %5"));
    CHECK(expanded("i16", "%c = sdiv i16 %a, i16:10; return %c") == lines("%2 = sdiv i16 %0, i16:10; return %2"));
}

TEST_CASE("the operand that dies goes on the left, and an increment below its old value's uses") {
    const auto ordered = [](const std::string& body) {
        ir::Module module = moduleWith("i8", body);
        orderOperands(module.functions.back());
        return bodyOf(module);
    };
    CHECK(ordered("%c = add i8 %a, %b; %d = sub i8 %c, %a; return %d") ==
          lines("%2 = add i8 %1, %0; %3 = sub i8 %2, %0; return %3"));
    CHECK(ordered("%next = add i8 %a, i8:1; store [table, i32:0, %a] %b plain; return %next") ==
          lines("store [table, i32:0, %0] %1 plain; %2 = add i8 %0, i8:1; return %2"));
}

TEST_CASE("a word that may be at an odd address goes by bytes") {
    const auto split = [](const std::string& flags) {
        ir::Module module = moduleWith("i32", "store [-, %a, i8:0] i16:4660 " + flags + "; return %b");
        splitOddAccesses(module, module.functions.back());
        return bodyOf(module);
    };

    // 4660 is $1234.
    CHECK(split("plain") == lines("store [-, %0, i8:0] i8:18 plain; store [-+1, %0, i8:0] i8:52 plain; return %1"));
    CHECK(split("aligned") == lines("store [-, %0, i8:0] i16:4660 aligned; return %1"));

    // It may be a device's, so it stays whole where it can.
    CHECK(split("") == lines(R"(
            %2 = trunc i8 %0; %3 = and i8 %2, i8:1; %4 = ne i8 %3, i8:0; branch %4 -> b1, b2
        b1:; store [-, %0, i8:0] i8:18; store [-+1, %0, i8:0] i8:52; jump -> b3
        b2:; store [-, %0, i8:0] i16:4660 aligned; jump -> b3
        b3:; return %1)"));
}

TEST_CASE("a counted loop gets a pointer, and counts down") {
    const auto rewritten = [](const std::string& index) {
        ir::Module module = moduleWith("i8", R"(
                jump -> b1
            b1:
                %i = phi i8 b0 i8:0, b1 %next
                %j = add i8 %i, )" + index + R"(
                store [table, i32:0, %j] %b plain
                %next = add i8 %i, i8:1; %more = ne i8 %next, i8:100; branch %more -> b1, b2
            b2:; return %a)");
        rewriteLoops(module, module.functions.back());
        return bodyOf(module);
    };

    CHECK(rewritten("i8:3") == lines(R"(
            jump -> b1
        b1:
            %2 = phi i16 b0 i16:99, b1 %5
            %3 = phi i32 b0 &table+3, b1 %4
            store [-, %3, i8:0] %1 plain
            %4 = add i32 %3, i32:1
            %5 = add i16 %2, i16:65535; %6 = ne i8 %5, i16:65535; branch %6 -> b1, b2
        b2:; return %0)"));

    // i + a may wrap to the start of the table, which a pointer would not.
    CHECK_THAT(rewritten("%a"), Contains("store [table, i32:0, %"));
}

TEST_CASE("selection copies freely, and changes the copy of the left operand") {
    // t3 is the result. Each parameter arrives in a temporary, and goes on to its own register.
    CHECK(
        selected(moduleWith("i16", "%c = sub i16 %a, %b; return %c"), Copies::Kept) ==
        lines("move.w t1,t4; move.w t2,t5; move.w t4,t6; move.w t5,t7; move.w t6,t8; sub.w t7,t8; move.w t8,t3; rts"));
}

TEST_CASE("a load is folded into its user, unless a store comes between") {
    // qemu68k has free low RAM, so x is near.
    const std::string load = "%v = load i16 [x, i32:0, i8:0] plain;";
    const std::string use = "%c = sub i16 %a, %v; return %c";
    CHECK(selected(moduleWith("i16", load + use)) == lines("sub.w near:@x,t1; rts"));
    CHECK(selected(moduleWith("i16", load + "store [x, i32:0, i8:0] %b plain;" + use)) ==
          lines("move.w near:@x,t3; move.w t2,near:@x; sub.w t3,t1; rts"));
}

TEST_CASE("a long shift becomes a rotation or a swap") {
    const std::string topBit = "%c = lshr i16 %a, i8:15; return %c";
    CHECK(selected(moduleWith("i16", topBit)) == lines("rol.w #1,t1; and.w #1,t1; rts"));
    CHECK(selected(moduleWith("i16", topBit, Optimization::Size)) == lines("move.b #15,t3; lsr.w t3,t1; rts"));
    CHECK(selected(moduleWith("i32", "%c = shl i32 %a, i8:17; return %c")) ==
          lines("add.w t1,t1; swap.l t1; move.w #0,t1 keeps-upper; rts"));
}

TEST_CASE("a branch tests in the flags") {
    const auto testFor = [](const std::string& condition) {
        const std::string text =
            selected(moduleWith("i16", condition + "; branch %c -> b1, b2; b1:; return %a; b2:; return %a"));
        return text.substr(0, text.find(" -> b1 b2"));
    };
    CHECK(testFor("%c = ult i8 %a, %b") == "cmp.w t2,t1\nbcs");
    CHECK(testFor("%c = ult i8 i16:5, %a") == "cmp.w #5,t1\nbhi");
    CHECK(testFor("%c = slt i8 %a, i16:1") == "cmp.w #0,t1\nble");
    CHECK(testFor("%c = sle i8 %a, i16:65535") == "cmp.w #0,t1\nbmi");
    CHECK(testFor("%m = and i16 %a, i16:4; %c = eq i8 %m, i16:0") == "btst.b #2,t1\nbeq");
    CHECK(testFor("%m = and i16 %a, i16:128; %c = ne i8 %m, i16:0") == "cmp.b #0,t1\nbmi");
}

TEST_CASE("a switch is a chain if its cases are few, and a table if they are dense") {
    const std::string targets = "; b1:; return %a; b2:; return %a";
    CHECK_THAT(selected(moduleWith("i16", "switch %b, i16:10, i16:500 -> b1, b2, b2" + targets)),
               Catch::StartsWith("cmp.w #10,t2\nbeq -> b2 b3\n") && Contains("cmp.w #500,t2\nbeq -> b2 b4\n"));
    CHECK_THAT(
        selected(
            moduleWith("i16", "switch %b, i16:10, i16:11, i16:12, i16:14, i16:15 -> b1, b2, b2, b2, b2, b2" + targets)),
        Catch::StartsWith("sub.w #10,t2\ncmp.w #5,t2\nbhi -> b1 b3\n") && Contains("jmp.w t2 -> b2 b2 b2 b1 b2 b2\n"));
}

TEST_CASE("only a divisor that may be zero needs a helper") {
    CHECK_THAT(selected(moduleWith("i16", "%c = udiv i16 %a, %b; return %c")),
               Contains("divide_unsigned_16 reads d0.l/d1.w"));
    CHECK(selected(moduleWith("i16", "%d = or i16 %b, i16:1; %c = urem i16 %a, %d; return %c")) ==
          lines("or.w #1,t2; move.l #0,t3; move.w t1,t3 keeps-upper; divu.w t2,t3; swap.l t3; rts"));
}

TEST_CASE("every listed pass reports to the printer") {
    const auto printedAfter = [](std::string_view pass, Optimization level) {
        ir::Module module = test::readIr(lines("function f() entry {; b0:; return; }"), "qemu68k");
        module.settings.optimization = level;
        module.settings.verify = true;

        Diagnostics diagnostics;
        std::string text;
        generate(module, diagnostics, PassPrinter(pass, text));
        return text;
    };

    for (const PassName& pass : passNames()) {
        CAPTURE(pass.name);
        const Optimization level = pass.name == "68000-merge-tails" ? Optimization::Size : Optimization::Speed;
        CHECK_THAT(printedAfter(pass.name, level), Catch::StartsWith("function f(") || Catch::StartsWith("routine f"));
    }
    CHECK(printedAfter("68000-layout", Optimization::None) == "routine f laid-out\nb0:\n    rts\n\n");
    CHECK(printedAfter("68000-combine", Optimization::None).empty());
}
