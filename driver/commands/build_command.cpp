// `poly8 build`, `poly8 check`, and Prog8's command line.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "backends/bytecode/generate.hpp"
#include "backends/formats/assembly_text.hpp"
#include "backends/formats/image.hpp"
#include "backends/formats/label_files.hpp"
#include "backends/formats/listing.hpp"
#include "backends/formats/memory_reports.hpp"
#include "backends/ir/text.hpp"
#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/reports/make_rules.hpp"
#include "driver/reports/report.hpp"
#include "driver/reports/review_page.hpp"
#include "driver/reports/symbol_dump.hpp"
#include "support/host/output_files.hpp"
#include "support/host/process.hpp"
#include "support/text.hpp"
#include "vm/format/file.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;
using formats::OutputFile;

constexpr std::chrono::milliseconds kWatchInterval{200};

// So that a bytecode file does not depend on how paths were typed. No two modules of a program have the same name.
vm::Program withoutFolders(vm::Program program) {
    for (const vm::Location& location : program.locations) {
        std::string& file = program.names[location.file];
        if (!file.starts_with("library:")) file = fs::path(file).filename().string();
    }
    return program;
}

// The image comes first.
std::vector<OutputFile> makeFiles(const Compilation& compilation, const std::string& name, const Options& options) {
    std::vector<OutputFile> files;
    const auto add = [&](std::vector<OutputFile> more) { std::ranges::move(more, std::back_inserter(files)); };
    if (const auto& program = compilation.bytecode) {
        files.push_back({".p8vm", vm::serialize(withoutFolders(*program))});
        files.push_back(
            {".asm", bytecode::assemblyText(*program, compilation.sources, {.sourceLines = options.sourceLines})});
        if (options.listing)
            files.push_back({".list", bytecode::assemblyText(*program, compilation.sources, {.numbered = true})});
    } else {
        const assembler::Assembled& assembled = *compilation.assembled;
        files.push_back(formats::imageFile(assembled));
        add(formats::assemblyFiles(assembled, compilation.sources,
                                   {.ca65 = options.ca65, .sourceLines = options.sourceLines, .name = name}));
        add(formats::labelFiles(assembled));
        if (options.listing) files.push_back(formats::listingFile(assembled, compilation.sources));
    }
    if (options.html) files.push_back({".html", reviewPage(compilation, name)});
    const std::vector<lower::BankedCall>& calls = compilation.lowered.bankedCalls;
    if (!calls.empty())
        files.push_back({".bankedcalls", "ID   Address  Name  BankSelector\n" + std::string(50, '-') + "\n"});
    for (size_t id = 0; id < calls.size(); ++id)
        files.back().content +=
            fmt::format("{:<4} ${:04x}    {}  {}\n", id, calls[id].address, calls[id].name, calls[id].selector);
    return files;
}

// The variables of the program's own blocks that the optimizer has taken out of memory.
void printRemovedVariables(const Compilation& compilation) {
    const ir::Module& module = compilation.lowered.module;
    for (const ir::Symbol& symbol : module.symbols) {
        const bool isInBlock = std::ranges::count(symbol.name, '.') == 1;
        if (symbol.kind != ir::SymbolKind::Variable || !symbol.removed || !isInBlock) continue;
        if (symbol.span.valid() && !compilation.sources.file(symbol.span.file).isLibrary)
            fmt::print("    - {:6}  {} has no address; @shared gives it one\n", symbol.size, symbol.name);
    }
}

void printSummary(const Compilation& compilation, const Options& options, const Output& image) {
    if (options.listVariables && compilation.assembled)
        fmt::print("{}{}", formats::variableReport(*compilation.assembled),
                   formats::copyReport(*compilation.assembled, compilation.sources));
    if (options.listVariables && compilation.bytecode)
        for (const vm::Variable& variable : compilation.bytecode->variables)
            fmt::print("${:04x} {:6}  {}\n", variable.address, variable.size, variable.name);
    if (options.listVariables) printRemovedVariables(compilation);
    if (!options.summary || options.report.quiet || (options.emulator && compilation.bytecode)) return;
    fmt::print("{}: {} bytes\n", image.path.string(), image.content.size());
    if (compilation.assembled)
        fmt::print("{}{}", formats::usageReport(*compilation.assembled), stack::describe(compilation.stackUsage));
}

// Starts the first of the machine's emulators that is installed, from number `first` on.
int startEmulator(Compilation& compilation, size_t first, const fs::path& image) {
    if (compilation.bytecode || compilation.machine.board == Board::Virt) {
        StandardConsole console;
        const Execution execution = execute(compilation, {.realTime = true}, console);
        fmt::print(stderr, "{}", execution.fault);
        return execution.outcome.status;
    }
    const std::vector<std::string>& emulators = compilation.machine.emulators;
    std::string tried;
    for (size_t number = 0; number < emulators.size(); ++number) {
        std::vector<std::string> command;
        for (const std::string_view word : split(emulators[(first + number) % emulators.size()], ' '))
            command.push_back(word == "{image}"    ? image.string()
                              : word == "{labels}" ? fs::path(image).replace_extension(".vice-mon-list").string()
                                                   : std::string(word));
        if (const ProcessEnd end = runProcess(command); end.started) return end.status;
        tried += (tried.empty() ? "" : " or ") + command[0];
    }
    compilation.diagnostics.error(
        {}, tried.empty() ? fmt::format("the description of {} has no key 'emulators'", compilation.machine.name)
                          : fmt::format("no emulator for {} was found; install {}", compilation.machine.name, tried));
    return kFailure;
}

int emit(Compilation& compilation, Emit what) {
    if (what == Emit::Symbols) {
        fmt::print("{}", dumpSymbols(compilation.syntax, compilation.sources));
        return kSuccess;
    }
    if (!compilation.advanceTo(what == Emit::Ir ? Stage::Optimized : Stage::Checked)) return kFailure;
    fmt::print("{}", what == Emit::Ir ? ir::print(compilation.lowered.module)
                                      : sema::print(*compilation.checked, compilation.sources));
    return kSuccess;
}

int buildOne(Compilation& compilation, const std::string& path, const Options& options) {
    if (!compilation.loadFile(path)) return kFailure;
    if (options.traceImports)
        for (const ast::Module* module : compilation.syntax.modules)
            fmt::print("{:<24} {}\n", module->name, compilation.sources.file(module->file).name);
    if (options.emit != Emit::Files) return emit(compilation, options.emit);
    if (options.ca65 && !compilation.machine.is6502()) {
        compilation.diagnostics.error({}, "--syntax ca65 needs a 6502 target");
        return kWrongCommandLine;
    }
    if (!compilation.advanceTo(options.compile.wholeLibrary ? Stage::Checked : Stage::Generated)) return kFailure;
    if (options.command == Command::Check) return kSuccess;

    const fs::path stem = options.outputFolder / fs::path(path).stem();
    std::vector<Output> outputs;
    for (OutputFile& file : makeFiles(compilation, stem.filename().string(), options))
        outputs.push_back({stem.string() + file.suffix, std::move(file.content)});
    if (!options.depfile.empty())
        outputs.push_back({options.depfile, makeRules(outputs[0].path.string(), compilation.sources.inputs())});
    if (!writeOutputs(outputs, protectedFiles(compilation.sources), compilation.diagnostics)) return kFailure;
    compilation.log.phaseEnded("write");
    report(compilation.diagnostics, compilation.sources, options.report);
    printSummary(compilation, options, outputs[0]);
    return options.emulator ? startEmulator(compilation, *options.emulator, outputs[0].path) : kSuccess;
}

void waitForChange(const std::vector<std::string>& paths, fs::file_time_type since) {
    const auto times = [&] {
        std::vector<fs::file_time_type> result;
        std::error_code ignored;
        for (const std::string& path : paths) result.push_back(fs::last_write_time(path, ignored));
        return result;
    };
    const auto before = times();
    const auto duringBuild = [&, now = fs::file_time_type::clock::now()](auto time) {
        return time > since && time <= now;
    };
    if (std::ranges::any_of(before, duringBuild)) return;
    while (times() == before) std::this_thread::sleep_for(kWatchInterval);
}

}  // namespace

int build(const Options& options) {
    while (true) {
        const auto start = fs::file_time_type::clock::now();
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
