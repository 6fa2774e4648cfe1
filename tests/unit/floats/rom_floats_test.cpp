// Programs whose floats are the BASIC ROM's, run with a model of that ROM.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "driver/pipeline/execution.hpp"
#include "simulator/simulator.hpp"
#include "support/host/files.hpp"
#include "support/text.hpp"
#include "tests/unit/floats/basic_model.hpp"

namespace poly8::test {
namespace {

namespace fs = std::filesystem;
using Calls = std::vector<std::string>;

constexpr uint64_t kCycleLimit = 10'000'000;

struct Outcome {
    std::string output;
    Calls calls;
};

Outcome run(driver::Compilation& compilation) {
    REQUIRE(compilation.advanceTo(driver::Stage::Generated));
    simulator::Cpu6502 cpu(compilation.machine.cpu);
    for (const assembler::PlacedSegment& segment : compilation.assembled->segments)
        std::ranges::copy(segment.bytes, &cpu.memory[segment.storedAt]);

    BasicModel basic(cpu, compilation.machine.name);
    simulator::SimulatorOptions options = driver::simulatorOptions(compilation);
    options.cycleLimit = kCycleLimit;
    options.beforeStep = [&](simulator::Cpu6502&) {
        basic.step();
        return true;
    };
    StringConsole console;
    const std::string fault = simulator::simulate(cpu, options, console).message;
    INFO(fault);
    REQUIRE(fault.empty());
    return {lowercase(trim(console.output)), basic.calls};
}

driver::CompileOptions withRom(const std::string& target, Optimization level = Optimization::Size) {
    return {.target = target, .settings = {.optimization = level, .verify = true, .floats = FloatChoice::Rom}};
}

// `statements` may use the floats a, b and c, which are 1, 3 and 7, and r.
Outcome runStatements(const std::string& target, const std::string& statements) {
    driver::Compilation compilation(withRom(target));
    REQUIRE(
        compilation.loadText("test.p8", fmt::format("%import textio\n%import floats\n%zeropage basicsafe\nmain {{\n"
                                                    "float @shared a = 1\nfloat @shared b = 3\nfloat @shared c = 7\n"
                                                    "float @shared r\nsub start() {{\n{}\n}}\n}}\n",
                                                    statements)));
    return run(compilation);
}

void checkProgram(const fs::path& source, const std::string& target, const fs::path& expected) {
    for (const auto level : {Optimization::None, Optimization::Speed, Optimization::Size}) {
        INFO(source.stem().string() << " on " << target << " at " << driver::optionFor(level));
        driver::Compilation compilation(withRom(target, level));
        REQUIRE(compilation.loadFile(source));
        const Outcome outcome = run(compilation);
        const std::optional<FileId> file = readSource(expected, {}, compilation.sources, compilation.diagnostics);
        REQUIRE(file);
        CHECK(outcome.output == lowercase(trim(compilation.sources.file(file.value_or(FileId{})).text)));
        CHECK(!outcome.calls.empty());
    }
}

const fs::path kHere = fs::path(__FILE__).parent_path();

TEST_CASE("the cases for floats print the same through the ROM") {
    const std::string target = GENERATE("c64", "cx16", "pet32");
    for (const char* name : {"language/float_arithmetic", "language/float_conversions", "language/float_storage",
                             "library/floats_functions", "manual/float_results", "floats/values_that_wait",
                             "games_details/struct_columns", "games_details/ulong_floats"}) {
        const fs::path source = kHere / "../../cases" / (std::string(name) + ".p8");
        checkProgram(source, target, fs::path(source).replace_extension(".out"));
    }
}

TEST_CASE("an operand keeps its rounding byte where it does under Prog8") {
    checkProgram(kHere / "programs/rounding_byte.p8", "c64", kHere / "programs/rounding_byte.c64.out");
    checkProgram(kHere / "programs/rounding_byte.p8", "cx16", kHere / "programs/rounding_byte.cx16.out");
}

TEST_CASE("assembly finds floats in the ROM's accumulators") {
    checkProgram(kHere / "programs/assembly.p8", GENERATE("c64", "cx16", "pet32"), kHere / "programs/assembly.out");
}

TEST_CASE("the X16's parse reads what its VAL reads") {
    const fs::path cases = kHere / "../../cases/floats";
    checkProgram(cases / "parse_hex.p8", "cx16", cases / "parse_hex.out");
    checkProgram(cases / "parse_with_spaces.p8", "cx16", cases / "parse_with_spaces.out");
}

TEST_CASE("an operation is one call of the ROM, and results stay in FAC1") {
    CHECK(runStatements("cx16", "r = a + b").calls == Calls{"MOVFM", "FADD", "MOVMF"});
    CHECK(runStatements("cx16", "r = sqrt(c)").calls == Calls{"MOVFM", "SQR", "MOVMF"});
    CHECK(runStatements("cx16", "r = floats.pow(c, b)").calls == Calls{"MOVFM", "CONUPK", "FPWRT", "MOVMF"});
    CHECK(runStatements("c64", "r = c - floats.ln(floats.sin(a) * b)").calls ==
          Calls{"MOVFM", "SIN", "FMULT", "LOG", "FSUB", "MOVMF"});
    CHECK(runStatements("c64", "r = a / b\nc = r * c").calls ==
          Calls{"MOVFM", "FDIV", "MOVMF", "MOVFM", "FMULT", "MOVMF"});
    CHECK(runStatements("c64", "r = a / b\nb = r * c").calls == Calls{"MOVFM", "FDIV", "MOVMF", "FMULT", "MOVMF"});
    CHECK(runStatements("c64", "r = a").calls.empty());
}

TEST_CASE("constants are regrouped and cut short as Prog8 does it") {
    CHECK(runStatements("c64", "float k = 4\nr = a * 3 / k * 2").calls == Calls{"MOVFM", "FMULT", "MOVMF"});
    CHECK(runStatements("c64", "r = a * b + a").calls == Calls{"MOVFM", "FADD", "FMULT", "MOVMF"});

    // The mantissa of 0.1 is cccccccc.cc... in hexadecimal.
    CHECK(runStatements("c64", "r = 0.1\ntxt.print_ubhex(@(&r + 4), false)").output == "cc");
}

}  // namespace
}  // namespace poly8::test
