// A stage's result is printed once the compilation has reached it. A pass's is collected while the compilation runs to
// its end, since most passes run many times, and since at -O2 only the end tells whether this attempt is the last.
#include "driver/commands/emit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/ir/text.hpp"
#include "driver/pipeline/passes.hpp"
#include "driver/reports/symbol_dump.hpp"
#include "support/edit_distance.hpp"
#include "support/internal_error.hpp"

namespace poly8::driver {
namespace {

struct Word {
    std::string_view name;
    Emit what;
};

constexpr Word kWords[] = {
    {"ast", Emit::Ast}, {"lower", Emit::LoweredIr}, {"ir", Emit::OptimizedIr}, {"passes", Emit::PassList}};

std::vector<std::string_view> passNamesFor(const Machine& machine) {
    std::vector<std::string_view> names;
    for (const PassGroup& group : passesFor(machine))
        for (const PassName& pass : group.passes) names.push_back(pass.name);
    return names;
}

// False, with an error recorded, if the machine has no pass of the name that is asked for.
bool checkPassName(Compilation& compilation) {
    const std::string& wanted = compilation.options.printedPass;
    std::vector<std::string_view> names = passNamesFor(compilation.machine);
    if (std::ranges::count(names, wanted) != 0) return true;

    for (const Word& word : kWords) names.push_back(word.name);
    const std::string_view meant = nearestWord(wanted, names);
    std::string message =
        fmt::format("--emit takes ast, lower, ir, passes or a pass's name, and the target {} has no pass '{}'",
                    compilation.machine.name, wanted);
    if (!meant.empty()) message += fmt::format("; did you mean '{}'?", meant);
    compilation.diagnostics.error({}, std::move(message)).note({}, "'--emit passes' lists a target's passes");
    return false;
}

int emitAfterPass(Compilation& compilation) {
    if (!checkPassName(compilation)) return kWrongCommandLine;

    // What came before a failure is just what is needed to understand it. `--verify` fails by throwing.
    bool isCompiled = false;
    try {
        isCompiled = compilation.advanceTo(Stage::Generated);
    } catch (...) {
        fmt::print("{}", compilation.passOutput);
        throw;
    }
    fmt::print("{}", compilation.passOutput);
    if (!isCompiled) return kFailure;

    if (compilation.passOutput.empty())
        compilation.diagnostics.warning(
            {}, fmt::format("the pass '{}' did not run for this program at {}", compilation.options.printedPass,
                            optionFor(compilation.settings.optimization)));
    return kSuccess;
}

int emitIr(Compilation& compilation, Stage stage) {
    if (!compilation.advanceTo(stage)) return kFailure;
    fmt::print("{}", ir::print(compilation.lowered.module));
    return kSuccess;
}

// A heading for each group, and an indented line for each pass. The shells' completions read the names from this.
void printPasses(const Machine& machine) {
    size_t width = 0;
    for (const std::string_view name : passNamesFor(machine)) width = std::max(width, name.size());

    for (const PassGroup& group : passesFor(machine)) {
        fmt::print("{}:\n", group.title);
        for (const PassName& pass : group.passes) fmt::print("  {:<{}}  {}\n", pass.name, width, pass.job);
    }
}

}  // namespace

void chooseEmit(const std::string& word, Options& options) {
    const Word* found = std::ranges::find(kWords, word, &Word::name);
    const bool isPass = found == std::end(kWords);
    options.emit = isPass ? Emit::AfterPass : found->what;
    options.compile.printedPass = isPass ? word : "";
}

int listPasses(const Options& options) {
    Sources sources;
    Diagnostics diagnostics;
    return reporting(diagnostics, sources, options.report, [&] {
        const std::optional<Machine> machine = loadMachine(options.compile.target, sources, diagnostics);
        if (!machine) return kFailure;
        printPasses(*machine);
        return kSuccess;
    });
}

int emit(Compilation& compilation, Emit what) {
    switch (what) {
        case Emit::Symbols: fmt::print("{}", dumpSymbols(compilation.syntax, compilation.sources)); return kSuccess;
        case Emit::Ast:
            if (!compilation.advanceTo(Stage::Checked)) return kFailure;
            fmt::print("{}", sema::print(*compilation.checked, compilation.sources));
            return kSuccess;
        case Emit::LoweredIr: return emitIr(compilation, Stage::Lowered);
        case Emit::OptimizedIr: return emitIr(compilation, Stage::Optimized);
        case Emit::AfterPass: return emitAfterPass(compilation);
        case Emit::Files:
        case Emit::PassList: break;
    }
    internalError("--emit was asked for what is not a form of the program");
}

}  // namespace poly8::driver
