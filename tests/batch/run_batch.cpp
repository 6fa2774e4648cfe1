// Compiles and runs many programs in one process, and can interrupt them, which poly8's command line cannot.
// tools/random_programs/batch.py speaks to it.
//
// A request is three lines: the file, the target, and `LEVEL CHECKS VERIFY CYCLE_LIMIT SEED IRQ_GAP NMI_GAP`,
// after which any number of `NAME=VALUE` stand for -D.
// The answer is the line `STATUS INTERRUPTS CYCLES OUTPUT_BYTES MESSAGE_BYTES`, the output, and the messages.
#include <unistd.h>

#include <iostream>
#include <iterator>
#include <sstream>
#include <string>

#include "driver/pipeline/execution.hpp"
#include "tests/batch/mega_drive.hpp"

namespace {

using namespace poly8;

constexpr unsigned kTimeoutSeconds = 120;  // ends the process, so that a compiler that hangs fails a test
constexpr int kRefusedStatus = 1;

// The fault of a program that is refused is its errors.
driver::Execution compileAndRun(const std::string& file, const driver::CompileOptions& options, const RunOptions& run,
                                Console& console) {
    driver::Compilation compilation(options);
    if (compilation.loadFile(file) && compilation.advanceTo(driver::Stage::Generated)) {
        if (compilation.machine.outputType == OutputType::MegaDrive)
            return batch::runOnMegaDrive(*compilation.assembled, run, console);
        if (driver::canExecute(compilation)) return driver::execute(compilation, run, console);
    }

    driver::Execution refusal{.outcome = {.status = kRefusedStatus}};
    for (const Diagnostic& diagnostic : compilation.diagnostics.all())
        if (diagnostic.severity == Severity::Error) refusal.fault += render(diagnostic, compilation.sources);
    return refusal;
}

bool readRequest(std::string& file, driver::CompileOptions& options, RunOptions& run) {
    std::string level;
    std::getline(std::cin >> std::ws, file);
    std::getline(std::cin, options.target);
    options.hosted = options.target != "megadrive";  // whose failed checks print themselves, as on the console
    std::cin >> level >> options.settings.checks >> options.settings.verify >> run.stepLimit;
    std::cin >> run.interrupts.seed >> run.interrupts.longestIrqGap >> run.interrupts.longestNmiGap;

    std::string rest;
    std::getline(std::cin, rest);
    std::istringstream definitions(rest);
    options.definitions.assign(std::istream_iterator<std::string>(definitions), {});

    options.settings.optimization = Optimization::Speed;
    if (level == "O0") options.settings.optimization = Optimization::None;
    if (level == "O1") options.settings.optimization = Optimization::Thrifty;
    if (level == "Os") options.settings.optimization = Optimization::Size;
    return !std::cin.fail();
}

}  // namespace

int main() {
    std::string file;
    driver::CompileOptions options{.settings = {.asserts = true}};
    RunOptions run;
    while (readRequest(file, options, run)) {
        StringConsole console;
        alarm(kTimeoutSeconds);
        const auto [outcome, fault] = compileAndRun(file, options, run, console);
        alarm(0);

        std::cout << outcome.status << ' ' << outcome.interrupts << ' ' << outcome.steps << ' ';
        std::cout << console.output.size() << ' ' << fault.size() << '\n' << console.output << fault << std::flush;
    }
}
