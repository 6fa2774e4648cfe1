// `poly8 profile`: runs a program, and prints the subs and the lines that took the most cycles or VM steps.
//
// The counts are exact, not sampled: whatever runs the program adds each instruction's cost to that instruction, and
// the code map leads from there to the source. The user's inlined code counts for the sub that it was written in, and
// the library's for its caller. The program's own output goes to stderr, so that stdout holds only the tables.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/pipeline/protected_files.hpp"
#include "driver/reports/review_page.hpp"
#include "support/host/output_files.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

using debug::SourceLine;

// Of each table; the cheaper rows are left out. The page of `--html` has them all.
constexpr size_t kRows = 20;

// Sends all of a program's output to stderr.
class ErrorConsole final : public Console {
public:
    void write(std::string_view text) override { standard.writeError(text); }
    void writeError(std::string_view text) override { standard.writeError(text); }
    int read() override { return standard.read(); }

private:
    StandardConsole standard;
};

// `describe` gives the text for a key.
template <typename Key, typename Describe>
void printTable(const char* title, const char* unit, const std::map<Key, uint64_t>& costs, uint64_t total,
                Describe describe) {
    struct Row {
        Key key;
        uint64_t cost = 0;
    };
    std::vector<Row> rows;
    for (const auto& [key, cost] : costs) rows.push_back({key, cost});

    // Rows of equal cost stay in the order of their keys, so that the table is the same on every run.
    std::ranges::stable_sort(rows, std::greater(), &Row::cost);
    rows.resize(std::min(rows.size(), kRows));

    fmt::print("\n{:>12} {:>6}  {}\n", unit, "share", title);
    for (const Row& row : rows)
        fmt::print("{:>12} {:>5.1f}%  {}\n", row.cost, 100.0 * row.cost / total, describe(row.key));
}

void printProfile(const Compilation& compilation, const Outcome& outcome) {
    const debug::CodeMap map = mapCode(compilation);
    std::map<std::string, uint64_t> bySub;
    std::map<SourceLine, uint64_t> byLine;
    for (const debug::CodeMap::Instruction& instruction : map.instructions) {
        const uint64_t cost = outcome.counts[instruction.address];
        if (cost == 0) continue;

        // Start-up code and the code generator's helpers have a name, but no source.
        if (instruction.frames.empty()) {
            bySub[map.subs[instruction.sub].name] += cost;
        } else {
            bySub[instruction.frames[0].sub] += cost;
            byLine[instruction.frames[0].source] += cost;
        }
    }

    const char* unit = costUnit(compilation.machine);
    const Sources& sources = compilation.sources;
    fmt::print("{} {}\n", outcome.steps, unit);
    printTable("sub", unit, bySub, outcome.steps, std::identity());
    printTable("line", unit, byLine, outcome.steps, [&](SourceLine at) {
        return fmt::format("{}:{}  {}", sources.file(at.file).name, at.line, trim(sources.line(at.file, at.line)));
    });
}

void writePage(Compilation& compilation, const Outcome& outcome, const Options& options) {
    const std::string name = std::filesystem::path(options.paths[0]).stem().string();
    const Output page{std::filesystem::path(options.outputFolder) / (name + ".html"),
                      reviewPage(compilation, name, outcome.counts)};
    writeOutputs({page}, protectedFiles(compilation), compilation.diagnostics);
}

int profileProgram(Compilation& compilation, const Options& options) {
    if (!compilation.loadFile(options.paths[0]) || !canExecute(compilation) || !compilation.advanceTo(Stage::Generated))
        return kFailure;
    report(compilation.diagnostics, compilation.sources, options.report);

    ErrorConsole console;
    const RunOptions run{
        .folder = options.programFolder, .frameLimit = options.frames, .stepLimit = options.stepLimit, .profile = true};
    const Execution execution = execute(compilation, run, console);

    // A limit is the usual way to profile a program that never ends, so reaching it is no fault here.
    const bool reachedLimit = execution.outcome.ending == Ending::StepLimit;
    if (!reachedLimit) fmt::print(stderr, "{}", execution.fault);

    printProfile(compilation, execution.outcome);
    if (options.html) writePage(compilation, execution.outcome, options);
    return reachedLimit ? kSuccess : execution.outcome.status;
}

}  // namespace

int profile(const Options& options) {
    Compilation compilation(options.compile, Log(options.verbose));
    return reporting(compilation.diagnostics, compilation.sources, options.report,
                     [&] { return profileProgram(compilation, options); });
}

}  // namespace poly8::driver
