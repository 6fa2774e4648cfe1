// `poly8 build`, `poly8 check`, and Prog8's command line, which may name several programs. Each is compiled, its files
// are written, a summary is printed, and an emulator is started if one is asked for. `check` stops before writing.
#include <fmt/core.h>

#include <algorithm>

#include "backends/formats/memory_reports.hpp"
#include "driver/commands/build_files.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/emit.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/pipeline/protected_files.hpp"
#include "support/host/folders.hpp"
#include "support/host/process.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;

void printVariables(const Compilation& compilation) {
    if (compilation.assembled) {
        fmt::print("{}{}", formats::variableReport(*compilation.assembled),
                   formats::copyReport(*compilation.assembled, compilation.sources));
    } else {
        for (const vm::Variable& variable : compilation.bytecode->variables)
            fmt::print("${:04x} {:6}  {}\n", variable.address, variable.size, variable.name);
    }

    // A user who looks for a global in a debugger should learn why it is not there. That a sub's locals live in
    // registers surprises nobody, so only the names of the form `block.name` are listed.
    for (const ir::Symbol& symbol : compilation.lowered.module.symbols) {
        if (symbol.kind != ir::SymbolKind::Variable || !symbol.removed) continue;
        const bool isGlobal = std::ranges::count(symbol.name, '.') == 1;
        if (isGlobal && compilation.sources.isUsers(symbol.span))
            fmt::print("    - {:6}  {} has no address; @shared gives it one\n", symbol.size, symbol.name);
    }
}

void printSummary(const Compilation& compilation, const Options& options, const Output& image) {
    // Under `-emu` the VM runs the program on this same stream, which should hold only the program's output.
    const bool sharesOutput = options.emulator && compilation.bytecode;
    if (!options.summary || options.report.quiet || sharesOutput) return;

    fmt::print("{}: {} bytes\n", image.path.string(), image.content.size());
    if (compilation.assembled)
        fmt::print("{}{}", formats::usageReport(*compilation.assembled), stack::describe(compilation.stackUsage));
}

// The description's text is split before the paths are filled in, so a path with spaces stays one argument.
std::vector<std::string> emulatorCommand(std::string_view pattern, const fs::path& image) {
    std::vector<std::string> command;
    for (const std::string_view word : split(pattern, ' ')) {
        if (word == "{image}")
            command.push_back(image.string());
        else if (word == "{labels}")
            command.push_back(fs::path(image).replace_extension(".vice-mon-list").string());
        else
            command.emplace_back(word);
    }
    return command;
}

// Starts the first of the machine's emulators that is installed, trying them from number `first` on and round.
int startEmulator(Compilation& compilation, size_t first, const fs::path& image) {
    const Machine& machine = compilation.machine;

    // These machines have no more than a console, so poly8's own model of them is complete.
    if (compilation.bytecode || machine.board == Board::Virt) {
        StandardConsole console;
        const Execution execution = execute(compilation, {.realTime = true}, console);
        fmt::print(stderr, "{}", execution.fault);
        return execution.outcome.status;
    }

    std::string tried;
    const size_t count = machine.emulators.size();
    for (size_t number = first; number < first + count; ++number) {
        const std::vector<std::string> command = emulatorCommand(machine.emulators[number % count], image);
        if (const std::optional<int> status = runProcess(command)) return *status;
        tried += (tried.empty() ? "" : " or ") + command[0];
    }

    compilation.diagnostics.error(
        {}, count == 0 ? fmt::format("the description of {} has no key 'emulators'", machine.name)
                       : fmt::format("no emulator for {} was found; install {}", machine.name, tried));
    return kFailure;
}

int buildOne(Compilation& compilation, const std::string& path, const Options& options) {
    if (!compilation.loadFile(path)) return kFailure;
    if (options.traceImports)
        for (const ast::Module* module : compilation.syntax.modules)
            fmt::print("{:<24} {}\n", module->name, compilation.sources.file(module->file).name);
    if (options.emit != Emit::Files) return emit(compilation, options.emit);

    // The command line's reader cannot tell this, since the target may be a file.
    if (options.ca65 && !compilation.machine.is6502()) {
        compilation.diagnostics.error({}, "--syntax ca65 needs a 6502 target");
        return kWrongCommandLine;
    }

    // `check` goes all the way too, since some errors, such as a full memory, are found only by assembling. A check of
    // the whole library needs no main.start, and so has nothing to generate.
    if (!compilation.advanceTo(options.compile.wholeLibrary ? Stage::Checked : Stage::Generated)) return kFailure;
    if (options.command == Command::Check) return kSuccess;

    const std::vector<Output> outputs = buildFiles(compilation, path, options);
    if (!writeOutputs(outputs, protectedFiles(compilation), compilation.diagnostics)) return kFailure;
    compilation.log.phaseEnded("write");

    // Warnings are printed now, and not after an emulator that may run for hours.
    report(compilation.diagnostics, compilation.sources, options.report);
    if (options.listVariables) printVariables(compilation);
    printSummary(compilation, options, outputs[0]);
    return options.emulator ? startEmulator(compilation, *options.emulator, outputs[0].path) : kSuccess;
}

}  // namespace

int build(const Options& options) {
    if (options.emit == Emit::PassList) return listPasses(options);

    // Under `--watch` this repeats until the process is stopped.
    while (true) {
        // The time is taken first, so that a file which is saved during the build causes another.
        const auto start = fs::file_time_type::clock::now();

        // A main module that could not be read is watched too, so that the build runs once it is there.
        std::vector<std::string> inputs = options.paths;
        int status = kSuccess;
        for (const std::string& path : options.paths) {
            Compilation compilation(options.compile, Log(options.verbose));
            status = std::max(status, reporting(compilation.diagnostics, compilation.sources, options.report,
                                                [&] { return buildOne(compilation, path, options); }));
            std::ranges::copy(compilation.sources.inputs(), std::back_inserter(inputs));
        }
        if (!options.watch) return status;

        fmt::print("Waiting for a change; Ctrl-C stops.\n");
        std::fflush(stdout);
        waitForChange(inputs, start);
    }
}

}  // namespace poly8::driver
