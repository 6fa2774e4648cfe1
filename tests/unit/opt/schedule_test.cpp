// What the schedule reports to `--emit`.
#include <catch2/catch.hpp>

#include "backends/mos6502/prepare/prepare.hpp"
#include "backends/opt/optimize.hpp"
#include "tests/unit/opt/subject.hpp"

using namespace poly8;
using namespace poly8::opt;
using namespace poly8::test;
using Catch::Contains;

namespace {

// What is printed after each run of the pass, for a program that has a call and a loop.
std::string printedAfter(std::string_view pass, const std::string& machine, Optimization level) {
    Module module = readIr(R"(external out(i8) at 65490
function fill(i8) {
b0:
    %x = param i8 0
    jump -> b1
b1:
    %i = phi i8 b0 i8:0, b1 %next
    %c = call out %i
    %next = add i8 %i, i8:1
    %more = ne i8 %next, %x
    branch %more -> b1, b2
b2:
    return
}
function start() entry {
b0:
    %c = call fill i8:200
    return
})",
                           machine);
    module.settings.optimization = level;
    module.settings.verify = true;

    std::string text;
    const CpuPasses& cpu = module.machine.is6502() ? mos6502::preparePasses() : noCpuPasses();
    optimize(module, cpu, Growth::Budgeted, PassPrinter(pass, text));
    return text;
}

}  // namespace

TEST_CASE("every pass that is listed is reported under its name, at some level and for some CPU") {
    std::vector<PassName> passes(passNames().begin(), passNames().end());
    for (const PassName& pass : mos6502::preparePasses().names()) passes.push_back(pass);

    for (const PassName& pass : passes) {
        // It needs the library's routines, and has its tests in unit/floats.
        if (pass.name == "6502-rom-floats") continue;

        const std::string text = printedAfter(pass.name, "c64", Optimization::Speed) +
                                 printedAfter(pass.name, "virtual", Optimization::Size);
        CHECK_THAT(text, Catch::StartsWith("; after " + std::string(pass.name) + ", in "));
    }
}

TEST_CASE("the heading names what the pass worked on") {
    CHECK_THAT(printedAfter("sink", "c64", Optimization::Speed), Contains("; after sink, in start\nfunction start("));
    CHECK_THAT(printedAfter("prune", "c64", Optimization::None), Contains("; after prune, in the whole program\n"));
}

TEST_CASE("a pass that does not run prints nothing") {
    CHECK(printedAfter("sink", "c64", Optimization::None).empty());
    CHECK(printedAfter("6502-index-by-bytes", "virtual", Optimization::Speed).empty());
}
