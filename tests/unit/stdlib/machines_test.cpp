// Runs each of programs/NAME.p8 on the machines that its `; targets:` comment names, with models of their hardware,
// and compares what it prints with NAME.out. The last line there stands for the PCM sound, if it made any.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "driver/pipeline/execution.hpp"
#include "simulator/simulator.hpp"
#include "tests/unit/stdlib/drive_model.hpp"
#include "tests/unit/stdlib/editor_model.hpp"
#include "tests/unit/stdlib/x16_model.hpp"

namespace poly8::test {
namespace {

constexpr uint64_t kCycleLimit = 400'000'000;

std::string contents(const std::filesystem::path& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::string run(const std::filesystem::path& source, const std::string& target, const Settings& settings) {
    driver::Compilation compilation({.target = target, .settings = settings});
    REQUIRE((compilation.loadFile(source) && compilation.advanceTo(driver::Stage::Generated)));
    simulator::Cpu6502 cpu(compilation.machine.cpu);
    for (const assembler::PlacedSegment& segment : compilation.assembled->segments)
        std::ranges::copy(segment.bytes, &cpu.memory[segment.storedAt]);

    DriveModel drive(target);
    std::optional<X16Model> x16;
    if (target == "cx16") x16.emplace(cpu);
    simulator::SimulatorOptions options = driver::simulatorOptions(compilation);
    options.cycleLimit = kCycleLimit;
    options.beforeStep = [&](simulator::Cpu6502&) {
        drive.step(cpu);
        if (x16) x16->step();
        if (x16) editor::stepX16(cpu);
        if (target == "pet32") editor::stepPet(cpu);
        return true;
    };
    StringConsole console;
    REQUIRE(simulator::simulate(cpu, options, console).message.empty());
    if (x16) CHECK(!editor::isLockedOnX16(cpu));
    if (x16 && !x16->audio.empty()) {
        const auto hash = [](uint32_t sum, uint8_t byte) { return sum * 31 + byte; };
        console.output += fmt::format("{} bytes of sound, hash {}\n", x16->audio.size(),
                                      std::accumulate(x16->audio.begin(), x16->audio.end(), 0U, hash));
    }
    return console.output;
}

TEST_CASE("the machines' modules drive their hardware") {
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::path(__FILE__).parent_path() / "programs")) {
        if (entry.path().extension() != ".p8") continue;
        const std::string text = contents(entry.path());
        const size_t start = text.find("; targets:") + 10;
        std::istringstream targets(text.substr(start, text.find('\n', start) - start));
        for (std::string target; targets >> target;) {
            for (const auto level : {Optimization::None, Optimization::Speed}) {
                DYNAMIC_SECTION(entry.path().stem().string() << " on " << target << " at level " << int(level)) {
                    CHECK(run(entry.path(), target, {.optimization = level}) ==
                          contents(std::filesystem::path(entry.path()).replace_extension(".out")));
                }
            }
        }
    }
}

TEST_CASE("an X16 program starts in the RAM bank of its variables") {
    const auto source = std::filesystem::path(__FILE__).parent_path() / "banked.p8";
    Settings variables;
    CHECK(run(source, "cx16", variables) == "1");

    variables.highRamBank = 3;
    Settings slabs = variables;
    variables.variables = Placement::HighRam;
    slabs.slabs = Placement::HighRam;
    CHECK(run(source, "cx16", variables).starts_with("3 variables"));
    CHECK(run(source, "cx16", slabs) == "3 slabs");
}

}  // namespace
}  // namespace poly8::test
