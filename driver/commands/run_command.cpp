// `poly8 run`: compiles a program in memory, or loads a .p8vm file, and runs it. Only the program's own output goes to
// stdout, and its exit status is poly8's, so that it can stand in a pipeline or a script like any other program.
#include <fmt/core.h>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/pipeline/protected_files.hpp"
#include "driver/reports/screenshot.hpp"
#include "support/host/files.hpp"
#include "support/host/folders.hpp"
#include "support/host/output_files.hpp"
#include "support/host/own_process.hpp"
#include "vm/format/file.hpp"

namespace poly8::driver {
namespace {

bool isBytecodeFile(const std::string& path) { return path.ends_with(".p8vm"); }

// Fills in only as much of the compilation as running it and describing a fault need.
bool loadBytecode(Compilation& compilation, const std::string& path) {
    const auto bytes = readBinary(path, {}, compilation.sources, compilation.diagnostics);
    if (!bytes) return false;

    std::string fault;
    compilation.bytecode = vm::deserialize(*bytes, fault);
    compilation.machine.cpu = Cpu::Vm;
    if (!compilation.bytecode)
        compilation.diagnostics.error({}, fmt::format("'{}' {}", path, bytes->empty() ? "is empty" : fault));
    return compilation.bytecode.has_value();
}

bool compileOrLoad(Compilation& compilation, const Options& options) {
    const std::string& path = options.paths[0];
    if (isBytecodeFile(path)) return loadBytecode(compilation, path);
    if (!compilation.loadFile(path) || !canExecute(compilation)) return false;

    // The simulators have no video.
    if (compilation.machine.cpu != Cpu::Vm && (options.frames != 0 || !options.screenshot.empty())) {
        compilation.diagnostics.error({}, "--screenshot and --frames need a virtual target");
        return false;
    }
    return compilation.advanceTo(Stage::Generated);
}

RunOptions runOptions(const Options& options) {
    // Frames take their real time only if a person seems to be watching, so that scripts and tests do not wait.
    const bool isWatched = outputIsTerminal() && options.frames == 0 && options.screenshot.empty();
    RunOptions run{.folder = options.programFolder,
                   .frameLimit = options.frames,
                   .realTime = isWatched,
                   .stepLimit = options.stepLimit};

    // The VM counts its steps only under a limit, so it gets one that it never reaches.
    if (options.cycles && run.stepLimit == 0) run.stepLimit = INT64_MAX;
    return run;
}

void saveScreenshot(Compilation& compilation, const Screen& screen, const std::string& path) {
    if (screen.pixels.empty())
        compilation.diagnostics.error({}, "there is no screenshot, because the program did not switch graphics on");
    else
        writeOutputs({{path, encodePng(screen)}}, protectedFiles(compilation), compilation.diagnostics);
}

int runProgram(Compilation& compilation, const Options& options) {
    if (!compileOrLoad(compilation, options)) return kFailure;

    // Warnings come before the program's output.
    report(compilation.diagnostics, compilation.sources, options.report);

    StandardConsole console;
    const Execution execution = execute(compilation, runOptions(options), console);
    console.flush();
    compilation.log.phaseEnded("run");

    const Outcome& outcome = execution.outcome;
    fmt::print(stderr, "{}", execution.fault);
    if (options.cycles) fmt::print(stderr, "{} {}\n", outcome.steps, costUnit(compilation.machine));
    if (!options.screenshot.empty()) saveScreenshot(compilation, outcome.screen, options.screenshot);
    return outcome.status;
}

// An emulator needs a file, so this is a build into a folder that is then removed. poly8 cannot see a check fail in
// there, so the program is built as for the real machine, without checks.
int runInEmulator(Options options) {
    const TemporaryFolder folder;
    options.command = Command::Build;
    options.outputFolder = folder.path;
    options.summary = false;
    options.compile.hosted = false;
    options.compile.settings.checks = false;
    options.compile.settings.asserts = false;
    return build(options);
}

}  // namespace

int run(const Options& options) {
    if (options.emulator && !isBytecodeFile(options.paths[0])) return runInEmulator(options);

    Compilation compilation(options.compile, Log(options.verbose));
    return reporting(compilation.diagnostics, compilation.sources, options.report,
                     [&] { return runProgram(compilation, options); });
}

}  // namespace poly8::driver
