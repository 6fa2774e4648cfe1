// Calls the stages in order, and stops after the first that records an error.
//
// There is one loop. Whether a program fits its machine is known only once it is assembled, and by then the optimizer
// has spent bytes on speed. So at -O2 a program that is too large is lowered again from the checked tree, and optimized
// for a smaller size: see `generateToFit`. -O1 goes the other way, from small to fast: see `generateWithinSavings`.
// And `runBackEnd` starts again if the program turns out to be unfit for the ROM's floats.
#include "driver/pipeline/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>
#include <utility>

#include "backends/bytecode/generate.hpp"
#include "backends/debug/inlining_chains.hpp"
#include "backends/evaluator/evaluator.hpp"
#include "backends/formats/image.hpp"
#include "backends/lower/rom_floats/obstacles.hpp"
#include "backends/m68k/generate.hpp"
#include "backends/mos6502/generate.hpp"
#include "backends/opt/optimize.hpp"
#include "driver/pipeline/outside_assembly.hpp"
#include "driver/pipeline/passes.hpp"
#include "driver/pipeline/saved_bytes.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "frontend/sema/conditions/outside_subs.hpp"
#include "frontend/syntax/loader.hpp"
#include "specializer/check_program.hpp"
#include "stdlib/names.hpp"
#include "support/host/files.hpp"
#include "support/internal_error.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

// Whether the module has more IR instructions than a 6502 has addresses. Nearly each takes a byte or more, so
// generating fast code for it would be time lost. If the guess is wrong, the program is only optimized for size.
bool isFarTooLarge(const ir::Module& module) {
    if (!module.machine.is6502()) return false;
    size_t instructions = 0;
    for (const ir::FunctionId id : module.functionIds())
        for (const ir::BlockId block : module[id].blockIds()) instructions += module[id][block].code.size();
    return instructions > UINT16_MAX;
}

// Lowering adds the library's sub for failures only when something calls it.
bool canFailCheck(const ir::Module& module) {
    return std::ranges::any_of(
        module.functionIds(), [&](ir::FunctionId id) { return module[module[id].symbol].name == library::kCheckFail; });
}

// A sub that has also run at compile time has had lowering's warnings already.
void dropRepeatedWarnings(Diagnostics& diagnostics) {
    std::set<std::tuple<FileId, uint32_t, std::string>> seen;
    std::deque<Diagnostic> kept;
    for (Diagnostic& each : diagnostics.all())
        if (each.severity == Severity::Error || seen.emplace(each.span.file, each.span.begin, each.message).second)
            kept.push_back(std::move(each));
    diagnostics.all() = std::move(kept);
}

// An imported module may be empty, but a main module or a description that is empty is a mistake.
std::optional<FileId> readNamedFile(const std::string& path, Sources& sources, Diagnostics& diagnostics) {
    const auto file = readSource(path, {}, sources, diagnostics);
    if (!file || !trim(sources.file(*file).text).empty()) return file;
    diagnostics.error({}, fmt::format("'{}' is empty", path));
    return std::nullopt;
}

// A machine's cartridge has a memory map and start-up code of its own, and so a description of its own.
std::optional<Machine> loadCartridge(const Machine& machine, OutputType format, Sources& sources,
                                     Diagnostics& diagnostics) {
    std::optional<Machine> cartridge;
    if (format != OutputType::Prg) cartridge = builtInMachine(machine.cartridge, sources, diagnostics);

    if (cartridge)
        cartridge->outputType = format;
    else
        diagnostics.error({}, fmt::format("the target {} has no such --format", machine.name));
    return cartridge;
}

}  // namespace

std::optional<Machine> loadMachine(const std::string& target, Sources& sources, Diagnostics& diagnostics) {
    std::optional<Machine> builtIn = builtInMachine(target, sources, diagnostics);
    if (builtIn || diagnostics.hasErrors()) return builtIn;

    const auto file = readNamedFile(target, sources, diagnostics);
    if (!file) return std::nullopt;
    return readMachine(std::filesystem::path(target).stem().string(), *file, sources, diagnostics);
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
    std::optional<Machine> loaded = loadMachine(options.target, sources, diagnostics);
    if (loaded && options.format && options.format != loaded->outputType)
        loaded = loadCartridge(*loaded, *options.format, sources, diagnostics);
    if (!loaded) return false;
    machine = std::move(*loaded);

    // The checker then overrides the machine's choices with the program's directives.
    const Settings defaults = defaultSettings(machine);
    settings = options.settings;
    settings.outputType = defaults.outputType;
    settings.launcher = defaults.launcher;
    settings.loadAddress = defaults.loadAddress;
    settings.memtop = defaults.memtop;
    settings.romable = defaults.romable;

    // On the 6502, -O1 first has to find out what there is to spend. The other CPUs are not short of addresses.
    if (settings.optimization == Optimization::Thrifty)
        settings.optimization = spendsOnlySavings() ? Optimization::Size : Optimization::Speed;
    return true;
}

bool Compilation::parse(FileId main) {
    // The machine comes first, since it decides which modules an import finds.
    if (!chooseMachine()) return false;

    // The VM has an instruction for a failed check. A real CPU calls the library.
    syntax::ImportOptions imports{.sourceFolders = options.sourceFolders};
    if ((settings.asserts || settings.checks) && machine.cpu != Cpu::Vm)
        imports.implicitModules.emplace_back(options.hosted ? library::kHostedCheckModule : library::kCheckModule);

    // A `%if` outside a sub needs only the definitions, and is decided while the modules are still being loaded.
    syntax.definitions = options.definitions;
    imports.decide = [&](const ast::Expression& condition) {
        return sema::decideOutsideSubs(condition, {syntax, sources, machine, settings, arena, diagnostics});
    };
    syntax = syntax::loadProgram(main, imports, machine, sources, arena, diagnostics);
    syntax.definitions = options.definitions;
    stage = Stage::Parsed;
    log.phaseEnded("parse");
    return !diagnostics.hasErrors();
}

bool Compilation::advanceTo(Stage goal) {
    while (stage < goal && !diagnostics.hasErrors()) {
        stage = static_cast<Stage>(static_cast<int>(stage) + 1);
        runStage(stage);
    }

    // A crash from here on has nothing to do with the last piece of source that a stage worked on.
    noteProgress({});
    return !diagnostics.hasErrors();
}

void Compilation::runStage(Stage next) {
    switch (next) {
        case Stage::Started:
        case Stage::Parsed: internalError("a compilation was advanced before it was loaded");
        case Stage::Checked: return check();
        case Stage::Lowered: chooseFloats(); [[fallthrough]];
        case Stage::Optimized:
        case Stage::Generated: return runBackEnd(next);
    }
}

void Compilation::chooseFloats() {
    if (settings.floats == FloatChoice::Own) return;

    const std::string obstacle = options.hosted ? "poly8 simulates no BASIC ROM; start an emulator with 'run --emu'"
                                                : lower::whyNoRomFloats(*checked, machine, settings);
    settings.romFloats = obstacle.empty() && checked->findBlock(library::kRomMathBlock) != nullptr;
    if (!obstacle.empty() && settings.floats == FloatChoice::Rom) lower::refuseRomFloats(diagnostics, {}, obstacle);

    // A library cannot know which ROM its caller has selected, so it relies on one only if it must.
    if (settings.outputType == OutputType::Library && settings.floats == FloatChoice::RomIfPossible)
        hasRomFloatsInReserve = std::exchange(settings.romFloats, false);
}

// Any stage may find that the program cannot have the ROM's floats: it switches that ROM off, say, or does not fit
// below it. If they were not demanded, the stages so far are then run again with the library's own. An `%output
// library` that is too large with those goes the other way.
void Compilation::runBackEnd(Stage next) {
    const bool mayLeaveRom = settings.romFloats && settings.floats == FloatChoice::RomIfPossible;
    const bool mayTakeRom = hasRomFloatsInReserve && next == Stage::Generated;
    if (!mayLeaveRom && !mayTakeRom) return runStageInto(next, diagnostics);

    const Settings before = settings;
    Diagnostics found;
    runStageInto(next, found);
    if (found.hasErrors() && !diagnostics.hasErrors()) {
        settings = before;
        settings.romFloats = mayTakeRom;
        passOutput.clear();

        // The warnings of the earlier stages were recorded the first time.
        Diagnostics second;
        for (const Stage again : {Stage::Lowered, Stage::Optimized, Stage::Generated}) {
            second = {};
            runStageInto(again, second);
            if (again == next || second.hasErrors() || diagnostics.hasErrors()) break;
        }

        // If both fail, what counts is why the library's own floats do.
        if (mayLeaveRom || !second.hasErrors()) found = std::move(second);
        if (mayTakeRom && !found.hasErrors())
            found.warning({}, "this library fits only with the floats of the BASIC ROM, which its caller must select")
                .note({}, "say so with '--floats rom'");
    }
    for (Diagnostic& each : found.all()) diagnostics.add(std::move(each));
}

void Compilation::runStageInto(Stage next, Diagnostics& into) {
    if (next == Stage::Lowered) return lower(into);
    if (next == Stage::Generated) return spendsOnlySavings() ? generateWithinSavings(into) : generateToFit(into);

    opt::optimize(lowered.module, cpuPassesFor(machine), opt::Growth::Budgeted, printer());
    lower::refuseRomFloatsInHandlers(lowered.module, into);
    log.phaseEnded("optimize");
}

PassPrinter Compilation::printer() {
    return options.printedPass.empty() ? PassPrinter() : PassPrinter(options.printedPass, passOutput);
}

void Compilation::check() {
    evaluator = evaluator::makeEvaluator(sources, machine, settings);
    checked = specializer::checkProgram(syntax, sources, machine, settings, arena, diagnostics,
                                        {.needsStart = !options.tests && !options.wholeLibrary,
                                         .wholeLibrary = options.wholeLibrary,
                                         .evaluator = evaluator.get()});
    log.phaseEnded("check");
}

void Compilation::lower(Diagnostics& into) {
    lowered = lower::lowerProgram(*checked, sources, machine, settings, into,
                                  options.tests ? lower::Roots::Tests : lower::Roots::Start);
    dropRepeatedWarnings(into);

    // Lowering has each library sub checked when it first reaches it, and the checker reports to `diagnostics`.
    if (into.hasErrors() || diagnostics.hasErrors()) return;

    // With `asserts`, later stages keep what a call trace needs, at a cost in cycles. If nothing can fail there will
    // be no trace, so `run --no-checks` gets the very code that `build` makes, and counts its true cycles.
    if (!settings.checks && machine.cpu != Cpu::Vm && !canFailCheck(lowered.module))
        lowered.module.settings.asserts = false;
    if (spendsOnlySavings() && stage == Stage::Lowered) plainBytes = plainSize(lowered.module);
    log.phaseEnded("lower");
}

// Only the last attempt's errors and printed passes are the program's.
Compilation::Attempt Compilation::tryAgain(Optimization level, opt::Growth growth, Diagnostics& into) {
    settings.optimization = level;
    into = {};
    passOutput.clear();

    // The optimizer has changed the module in place. Lowering's warnings were recorded the first time.
    Diagnostics repeated;
    lower(repeated);
    opt::optimize(lowered.module, cpuPassesFor(machine), growth, printer());
    return generate(into);
}

// At -O2 there are up to three attempts: as optimized; for speed, but with no pass that makes code larger; and as -Os.
void Compilation::generateToFit(Diagnostics& into) {
    const bool mayRetry = settings.optimization == Optimization::Speed;
    const bool isHopeless = mayRetry && isFarTooLarge(lowered.module);

    Diagnostics latest;
    Attempt attempt = isHopeless ? Attempt::TooLarge : generate(latest);
    if (attempt == Attempt::TooLarge && mayRetry && !isHopeless)
        attempt = tryAgain(Optimization::Speed, opt::Growth::None, latest);
    if (attempt == Attempt::TooLarge && mayRetry) tryAgain(Optimization::Size, opt::Growth::None, latest);

    for (Diagnostic& each : latest.all()) into.add(std::move(each));
}

// At -O1 the first attempt is as -Os. The others are for speed, and the first that the savings pay for is the result.
void Compilation::generateWithinSavings(Diagnostics& into) {
    const double share = usersShare(lowered.module, sources);
    Diagnostics ofSmallest;
    generate(ofSmallest);

    Diagnostics ofFaster;
    bool isFaster = false;
    if (assembled && !ofSmallest.hasErrors()) {
        const Footprint smallest(*assembled);
        const int saved = savedBytes(plainBytes, share, *assembled);

        std::tuple kept(settings, std::exchange(lowered, {}), std::exchange(assembled, {}),
                        std::exchange(stackUsage, {}), std::exchange(passOutput, {}));
        isFaster = std::ranges::any_of(allowancesFor(saved), [&](const Allowance& allowance) {
            settings.allowance = allowance;
            assembled.reset();
            tryAgain(Optimization::Speed, opt::Growth::Budgeted, ofFaster);
            return assembled && !ofFaster.hasErrors() && !Footprint(*assembled).exceeds(smallest, saved);
        });
        if (!isFaster) std::tie(settings, lowered, assembled, stackUsage, passOutput) = std::move(kept);
    }

    for (Diagnostic& each : (isFaster ? ofFaster : ofSmallest).all()) into.add(std::move(each));
}

// A code generator fails only for lack of room, such as a full zero page.
Compilation::Attempt Compilation::generate(Diagnostics& into) {
    ir::Module& module = lowered.module;

    // The trace of a failed check should show every call, those inside the library too.
    if (!module.settings.asserts) debug::attributeLibraryCodeToCallers(module, sources);

    if (machine.cpu == Cpu::Vm) {
        bytecode = bytecode::generate(module, sources, into);
        log.phaseEnded("generate");
        return bytecode ? Attempt::Final : Attempt::TooLarge;
    }

    if (options.tests) addTestSelector(module);
    debug::attachChainsToSpans(module);
    assembler::Program program =
        machine.is6502() ? mos6502::generate(module, into, printer()) : m68k::generate(module, into, printer());
    log.phaseEnded("generate");
    if (into.hasErrors()) return Attempt::TooLarge;

    return assemble(std::move(program), into);
}

// A mistake in the user's inline assembly is Final, since it would be there at every level.
Compilation::Attempt Compilation::assemble(assembler::Program program, Diagnostics& into) {
    addOutsideAssembly(program, options, sources);
    noteProgress({});

    // The stack is measured in the assembled code. If it needs guards, they are added and the program assembled again.
    bool isMisplaced = false;
    const auto assembleOnce = [&](assembler::Program given, Diagnostics& found) {
        return assembler::assemble(std::move(given), sources, found, includedFileReader(sources, found), &isMisplaced);
    };
    assembled = stack::assembleWithinStack(std::move(program), lowered.module, assembleOnce, sources, into, stackUsage);
    if (assembled) formats::completeHeader(*assembled);

    log.phaseEnded("assemble");
    return isMisplaced ? Attempt::TooLarge : Attempt::Final;
}

debug::CodeMap mapCode(const Compilation& compilation) {
    if (compilation.bytecode) return debug::mapCode(*compilation.bytecode, compilation.sources);
    return debug::mapCode(*compilation.assembled, compilation.lowered.module, compilation.sources);
}

}  // namespace poly8::driver
