#include "driver/pipeline/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "backends/bytecode/generate.hpp"
#include "backends/debug/inlining_chains.hpp"
#include "backends/formats/image.hpp"
#include "backends/m68k/generate.hpp"
#include "backends/mos6502/generate.hpp"
#include "backends/mos6502/prepare/prepare.hpp"
#include "backends/opt/optimize.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "frontend/syntax/loader.hpp"
#include "specializer/check_program.hpp"
#include "support/host/files.hpp"
#include "support/internal_error.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;

// For `.include` and `.binary`: beside the file that names it, or else from the working folder.
assembler::FileReader fileReader(Sources& sources, Diagnostics& diagnostics) {
    const auto find = [&sources](std::string_view path, FileId from) -> std::optional<std::string> {
        std::error_code ignored;
        const fs::path folder = from == FileId::None ? "" : fs::path(sources.file(from).name).parent_path();
        for (const fs::path& candidate : {folder / path, fs::path(path)})
            if (fs::is_regular_file(candidate, ignored)) return candidate.string();
        return std::nullopt;
    };
    const auto reader = [&, find](auto read) {
        return [&sources, &diagnostics, find, read](std::string_view path, FileId from) {
            const auto found = find(path, from);
            return found ? read(*found, {}, sources, diagnostics) : std::nullopt;
        };
    };
    return {reader(readSource), reader(readBinary)};
}

// Assembly from the command line gets a source of its own, for its errors to point into.
assembler::Item commandLineAssembly(std::string text, Sources& sources) {
    const Span span{sources.add("<command line>", text), 0, static_cast<uint32_t>(text.size())};
    return {assembler::InlineAssembly{std::move(text)}, span};
}

void addCommandLineAssembly(assembler::Program& program, const CompileOptions& options, Sources& sources) {
    for (const std::string& definition : options.definitions) {
        auto& chunks =
            std::ranges::find_if(program.segments, [](const auto& segment) { return !segment.chunks.empty(); })->chunks;
        chunks.insert(chunks.begin(), {.items = {commandLineAssembly(definition, sources)}});
    }
    if (options.breakInstruction.empty()) return;
    const assembler::Item stop = commandLineAssembly("  " + options.breakInstruction, sources);
    for (assembler::Segment& segment : program.segments)
        for (assembler::Chunk& chunk : segment.chunks)
            for (auto item = chunk.items.begin(); item != chunk.items.end(); ++item) {
                const auto* label = std::get_if<assembler::Label>(&item->content);
                if (label != nullptr && std::ranges::count(program.breakpoints, label->symbol) != 0)
                    item = chunk.items.insert(item + 1, stop);
            }
}

// So does a machine's launcher, named after its description, beside which the files that it includes are sought.
void giveLauncherASource(assembler::Program& program, const std::string& description, Sources& sources) {
    const std::string& code = program.machine.customLauncherCode;
    if (code.empty()) return;
    const FileId file = sources.add(description + " (custom_launcher_code)", code, true);
    for (assembler::Segment& segment : program.segments)
        for (assembler::Chunk& chunk : segment.chunks)
            for (assembler::Item& item : chunk.items) {
                const auto* assembly = std::get_if<assembler::InlineAssembly>(&item.content);
                if (assembly != nullptr && !item.span.valid() && assembly->text == code)
                    item.span = {file, 0, static_cast<uint32_t>(code.size())};
            }
}

// Whether it has more operations than a 6502 has addresses, so that generating quick code for it would be time lost.
bool isFarTooLarge(const ir::Module& module) {
    size_t operations = 0;
    for (const ir::FunctionId id : module.functionIds())
        for (const ir::BlockId block : module[id].blockIds()) operations += module[id][block].code.size();
    return module.machine.is6502() && operations > UINT16_MAX;
}

const opt::CpuPasses& cpuPassesFor(const Machine& machine) {
    return machine.is6502() ? mos6502::preparePasses() : opt::noCpuPasses();
}

bool canFailCheck(const ir::Module& module) {
    return std::ranges::any_of(module.functionIds(),
                               [&](ir::FunctionId id) { return module[module[id].symbol].name == "prog8_check.fail"; });
}

// A module may be empty, but a file that the command line names is then a mistake.
std::optional<FileId> readNamedFile(const std::string& path, Sources& sources, Diagnostics& diagnostics) {
    const auto file = readSource(path, {}, sources, diagnostics);
    if (!file || !trim(sources.file(*file).text).empty()) return file;
    diagnostics.error({}, fmt::format("'{}' is empty", path));
    return std::nullopt;
}

}  // namespace

std::optional<Machine> loadMachine(const std::string& target, Sources& sources, Diagnostics& diagnostics) {
    if (auto builtIn = builtInMachine(target, sources, diagnostics); builtIn || diagnostics.hasErrors()) return builtIn;
    const auto file = readNamedFile(target, sources, diagnostics);
    return file ? readMachine(fs::path(target).stem().string(), *file, sources, diagnostics) : std::nullopt;
}

Compilation::Compilation(CompileOptions options, Log log) : options(std::move(options)), log(std::move(log)) {}

bool Compilation::loadFile(const std::string& path) {
    if (path.ends_with(".p8ir")) {
        diagnostics.error({}, "a .p8ir file is for Prog8's own VM; give poly8 the .p8 source");
        return false;
    }
    const auto file = readNamedFile(path, sources, diagnostics);
    return file && parse(*file);
}

bool Compilation::loadText(std::string name, std::string_view text) {
    return parse(sources.add(std::move(name), normalizeText(text)));
}

bool Compilation::chooseMachine() {
    auto loaded = loadMachine(options.target, sources, diagnostics);
    if (loaded && options.format && options.format != loaded->outputType) {
        // A machine's cartridge has a memory map and start-up code of its own, and so a description of its own.
        const std::string name = loaded->name;
        loaded = options.format == OutputType::Prg
                     ? std::nullopt
                     : builtInMachine(std::string(loaded->cartridge), sources, diagnostics);
        if (loaded)
            loaded->outputType = *options.format;
        else
            diagnostics.error({}, fmt::format("the target {} has no such --format", name));
    }
    if (!loaded) return false;
    machine = std::move(*loaded);
    const Settings defaults = defaultSettings(machine);
    settings = options.settings;
    settings.outputType = defaults.outputType;
    settings.launcher = defaults.launcher;
    settings.loadAddress = defaults.loadAddress;
    settings.memtop = defaults.memtop;
    settings.romable = defaults.romable;
    return true;
}

bool Compilation::parse(FileId main) {
    if (!chooseMachine()) return false;
    syntax::ImportOptions imports{.sourceFolders = options.sourceFolders};
    if ((settings.asserts || settings.checks) && machine.cpu != Cpu::Vm)
        imports.implicitModules.emplace_back(options.hosted ? "prog8_hosted_check" : "prog8_check");
    syntax = syntax::loadProgram(main, imports, machine, sources, arena, diagnostics);
    stage = Stage::Parsed;
    log.phaseEnded("parse");
    return !diagnostics.hasErrors();
}

bool Compilation::advanceTo(Stage goal) {
    while (stage < goal && !diagnostics.hasErrors()) {
        stage = static_cast<Stage>(static_cast<int>(stage) + 1);
        if (stage == Stage::Checked) check();
        if (stage == Stage::Lowered) lower(diagnostics);
        if (stage == Stage::Optimized) {
            opt::optimize(lowered.module, cpuPassesFor(machine));
            log.phaseEnded("optimize");
        }
        if (stage == Stage::Generated) generateToFit();
    }
    noteProgress({});
    return !diagnostics.hasErrors();
}

void Compilation::check() {
    checked = specializer::checkProgram(
        syntax, sources, machine, settings, arena, diagnostics,
        {.needsStart = !options.tests && !options.wholeLibrary, .wholeLibrary = options.wholeLibrary});
    log.phaseEnded("check");
}

void Compilation::lower(Diagnostics& into) {
    lowered = lower::lowerProgram(*checked, sources, machine, settings, into,
                                  options.tests ? lower::Roots::Tests : lower::Roots::Start);
    if (into.hasErrors() || diagnostics.hasErrors()) return;
    // With nothing that can fail, the code is that of the image, and so are its cycles.
    if (!settings.checks && machine.cpu != Cpu::Vm && !canFailCheck(lowered.module))
        lowered.module.settings.asserts = false;
    log.phaseEnded("lower");
}

// False if it failed in a way that a smaller program might not.
bool Compilation::generate(Diagnostics& into) {
    // A trace wants every call.
    if (!lowered.module.settings.asserts) debug::attributeLibraryCodeToCallers(lowered.module, sources);
    if (machine.cpu == Cpu::Vm) {
        bytecode = bytecode::generate(lowered.module, sources, into);
        log.phaseEnded("generate");
        return bytecode.has_value();
    }
    if (options.tests) addTestSelector(lowered.module);
    debug::attachChainsToSpans(lowered.module);
    assembler::Program program =
        machine.is6502() ? mos6502::generate(lowered.module, into) : m68k::generate(lowered.module, into);
    log.phaseEnded("generate");
    if (into.hasErrors()) return false;
    giveLauncherASource(program, options.target, sources);
    addCommandLineAssembly(program, options, sources);
    bool misplaced = false;
    noteProgress({});
    const auto assemble = [&](assembler::Program given, Diagnostics& found) {
        return assembler::assemble(std::move(given), sources, found, fileReader(sources, found), &misplaced);
    };
    assembled = stack::assembleWithinStack(std::move(program), lowered.module, assemble, sources, into, stackUsage);
    if (assembled) formats::completeHeader(*assembled);
    log.phaseEnded("assemble");
    return !misplaced;
}

// -O2 backs off rather than overflow the machine: first it spends fewer bytes, and then it becomes -Os.
void Compilation::generateToFit() {
    Diagnostics attempt;
    const bool needsSize = settings.optimization == Optimization::Speed && isFarTooLarge(lowered.module);
    bool fits = !needsSize && generate(attempt);
    for (const Optimization level : {Optimization::Speed, Optimization::Size}) {
        if (fits || settings.optimization != Optimization::Speed) break;
        if (needsSize && level == Optimization::Speed) continue;
        settings.optimization = level;
        Diagnostics repeated;
        lower(repeated);
        opt::optimize(lowered.module, cpuPassesFor(machine), opt::Growth::None);
        attempt = {};
        fits = generate(attempt);
    }
    for (Diagnostic& each : attempt.all())
        (each.severity == Severity::Error ? diagnostics.error({}, {}) : diagnostics.warning({}, {})) = std::move(each);
}

debug::CodeMap mapCode(const Compilation& compilation) {
    if (compilation.bytecode) return debug::mapCode(*compilation.bytecode, compilation.sources);
    return debug::mapCode(*compilation.assembled, compilation.lowered.module, compilation.sources);
}

}  // namespace poly8::driver
