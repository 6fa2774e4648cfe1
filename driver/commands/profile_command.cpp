// `poly8 profile`. The program's own output goes to stderr, so that stdout holds only the tables.
// The program's inlined code counts for the sub that it was written in, and the library's for its caller.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/reports/report.hpp"
#include "driver/reports/review_page.hpp"
#include "support/host/output_files.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

constexpr size_t kRows = 20;

class ErrorConsole final : public Console {
public:
    void write(std::string_view text) override { standard.writeError(text); }
    void writeError(std::string_view text) override { standard.writeError(text); }
    int read() override { return standard.read(); }

private:
    StandardConsole standard;
};

template <typename Key, typename Describe>
void printTable(const char* title, const char* unit, const std::map<Key, uint64_t>& costs, uint64_t total,
                Describe describe) {
    std::vector<std::pair<Key, uint64_t>> rows(costs.begin(), costs.end());
    std::ranges::sort(rows, [](const auto& left, const auto& right) {
        return std::tie(right.second, left.first) < std::tie(left.second, right.first);
    });
    fmt::print("\n{:>12} {:>6}  {}\n", unit, "share", title);
    rows.resize(std::min(rows.size(), kRows));
    for (const auto& [key, cost] : rows)
        fmt::print("{:>12} {:>5.1f}%  {}\n", cost, 100.0 * cost / total, describe(key));
}

void printProfile(const Compilation& compilation, const Outcome& outcome) {
    const debug::CodeMap map = mapCode(compilation);
    std::map<std::string, uint64_t> bySub;
    std::map<debug::SourceLine, uint64_t> byLine;
    for (const debug::CodeMap::Instruction& instruction : map.instructions) {
        const uint64_t cost = outcome.counts[instruction.address];
        if (cost == 0) continue;
        bySub[instruction.frames.empty() ? map.subs[instruction.sub].name : instruction.frames[0].sub] += cost;
        if (!instruction.frames.empty()) byLine[instruction.frames[0].source] += cost;
    }
    const char* unit = costUnit(compilation.machine);
    const Sources& sources = compilation.sources;
    fmt::print("{} {}\n", outcome.steps, unit);
    printTable("sub", unit, bySub, outcome.steps, std::identity());
    printTable("line", unit, byLine, outcome.steps, [&](debug::SourceLine at) {
        return fmt::format("{}:{}  {}", sources.file(at.file).name, at.line, trim(sources.line(at.file, at.line)));
    });
}

int profileProgram(Compilation& compilation, const Options& options) {
    if (!compilation.loadFile(options.paths[0]) || !canExecute(compilation) || !compilation.advanceTo(Stage::Generated))
        return kFailure;
    report(compilation.diagnostics, compilation.sources, options.report);
    ErrorConsole console;
    const Execution execution = execute(compilation,
                                        {.folder = options.programFolder,
                                         .frameLimit = options.frames,
                                         .stepLimit = options.stepLimit,
                                         .profile = true},
                                        console);
    // A limit is the usual way to profile a program that never ends.
    const bool reachedLimit = execution.outcome.ending == Ending::StepLimit;
    if (!reachedLimit) fmt::print(stderr, "{}", execution.fault);
    printProfile(compilation, execution.outcome);
    if (options.html) {
        const std::string name = std::filesystem::path(options.paths[0]).stem().string();
        writeOutputs({{std::filesystem::path(options.outputFolder) / (name + ".html"),
                       reviewPage(compilation, name, execution.outcome.counts)}},
                     compilation.sources.inputs(), compilation.diagnostics);
    }
    return reachedLimit ? kSuccess : execution.outcome.status;
}

}  // namespace

int profile(const Options& options) {
    Compilation compilation(options.compile, Log(options.verbose));
    return reporting(compilation.diagnostics, compilation.sources, options.report,
                     [&] { return profileProgram(compilation, options); });
}

}  // namespace poly8::driver
