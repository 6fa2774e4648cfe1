// `poly8 test`: runs every sub named test_* in the given modules, and in those of the given folders.
//
// Each module is compiled once, with its tests as the roots, and each test runs from freshly initialized memory. A test
// passes if it ends with status 0. A module that does not compile counts as one failure, and the others still run.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/pipeline/protected_files.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "driver/reports/coverage.hpp"
#include "driver/reports/junit.hpp"
#include "frontend/syntax/parser.hpp"
#include "support/host/files.hpp"
#include "support/host/folders.hpp"
#include "support/host/output_files.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;
using Verdict = TestResult::Verdict;

constexpr std::string_view kTestPrefix = "test_";

// In bytes. Of a test's output, at least this much of the end is kept, which is the part that shows what went wrong.
constexpr size_t kOutputKept = 4000;

// Gives a test no input, and keeps only the end of its output, so that one that prints for ever does not fill the
// memory before it reaches the step limit.
class TailConsole final : public Console {
public:
    void write(std::string_view text) override {
        // Cutting only at twice the size keeps the copying in proportion to the output.
        output += text;
        if (output.size() > 2 * kOutputKept) output.replace(0, output.size() - kOutputKept, "...");
    }
    void writeError(std::string_view text) override { write(text); }
    int read() override { return -1; }

    std::string output;
};

std::string indented(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        result += fmt::format("    {}\n", line);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return result;
}

// A folder may hold programs for other machines too, which would not compile, so its files are only parsed at first.
// One that cannot be read or parsed may be hiding a test, and compiling it will say what is wrong.
bool mayHaveTests(const fs::path& path) {
    Sources sources;
    Diagnostics unreported;
    const auto file = readSource(path.string(), {}, sources, unreported);
    if (!file) return true;
    if (sources.file(*file).text.find(kTestPrefix) == std::string::npos) return false;

    const auto isTest = [](const ast::Statement* member) {
        return member->kind == ast::StatementKind::Sub && member->as<ast::Sub>().name.text.starts_with(kTestPrefix);
    };
    Arena arena;
    for (const ast::Statement* item : syntax::parseModule(*file, sources, arena, unreported))
        if (item->kind == ast::StatementKind::Block && std::ranges::any_of(item->as<ast::Block>().body, isTest))
            return true;
    return unreported.hasErrors();
}

// A path that is no folder is taken for a module, whatever it holds.
std::vector<std::string> findModules(const std::vector<std::string>& paths) {
    std::vector<std::string> modules;
    for (const std::string& path : paths) {
        if (const auto files = filesUnder(path, ".p8"))
            std::ranges::copy_if(*files, std::back_inserter(modules), mayHaveTests);
        else
            modules.push_back(path);
    }
    return modules;
}

TestResult resultOf(const ir::TestEntry& test, const Execution& execution, const Sources& sources) {
    TestResult result{
        .name = test.name, .file = sources.file(test.span.file).name, .line = sources.position(test.span).line};
    const Outcome& outcome = execution.outcome;
    if (!outcome.message.empty()) {
        result.verdict = Verdict::Failed;
        result.problem = outcome.message;
        result.details = execution.fault;
    } else if (outcome.status != 0) {
        result.verdict = Verdict::Failed;
        result.problem = fmt::format("it exited with status {}", outcome.status);
        result.details = result.problem;
    }
    return result;
}

class TestRun {
public:
    explicit TestRun(Options chosen) : options(std::move(chosen)), measuresCoverage(!options.coverage.empty()) {
        // The optimizer merges and removes lines' code, after which their counts would mean little.
        if (measuresCoverage) options.compile.settings.optimization = Optimization::None;
    }

    int run() {
        int status = kSuccess;
        for (const std::string& path : findModules(options.paths)) status = std::max(status, testModule(path));

        Diagnostics diagnostics;
        return std::max(status, reporting(diagnostics, {}, options.report, [&] { return finish(diagnostics); }));
    }

private:
    // The status says whether the module could be compiled and run. How its tests did is in `results`.
    int testModule(const std::string& path) {
        Compilation compilation(options.compile, Log(options.verbose));
        const int status = reporting(compilation.diagnostics, compilation.sources, options.report,
                                     [&] { return compileAndRun(compilation, path); });

        // After an error the syntax tree may be incomplete, and only the files that were read are known.
        const bool hasRun = status == kSuccess;
        std::ranges::copy(hasRun ? protectedFiles(compilation) : compilation.sources.inputs(),
                          std::back_inserter(inputs));
        if (!hasRun)
            results.push_back({.name = path,
                               .file = path,
                               .verdict = Verdict::NotCompiled,
                               .problem = "it could not be compiled and run"});
        return status;
    }

    int compileAndRun(Compilation& compilation, const std::string& path) {
        // Lowering finds the tests. With none, there would be no code to generate.
        if (!compilation.loadFile(path) || !canExecute(compilation) || !compilation.advanceTo(Stage::Lowered))
            return kFailure;
        const size_t testCount = compilation.lowered.module.tests.size();
        if (testCount == 0) return kSuccess;
        if (!compilation.advanceTo(Stage::Generated)) return kFailure;
        report(compilation.diagnostics, compilation.sources, options.report);

        // On a real CPU every test runs between the start-up and the exit code. A run with no test measures those.
        if (compilation.assembled) {
            TailConsole console;
            const Execution empty =
                execute(compilation, {.stepLimit = options.stepLimit, .profile = true}, console, testCount);
            startUpCycles = cyclesOutsideSelector(*compilation.assembled, empty.outcome.counts);
        }

        std::vector<uint64_t> counts;
        for (size_t number = 0; number < testCount; ++number)
            if (claim(compilation, number)) runTest(compilation, number, counts);
        if (measuresCoverage) coverage.add(compilation, counts);
        compilation.log.phaseEnded("run");
        return kSuccess;
    }

    // Whether to run the test now. A module's tests include those of its imports, which must run only once.
    bool claim(const Compilation& compilation, size_t number) {
        const ir::TestEntry& test = compilation.lowered.module.tests[number];
        if (test.name.find(options.filter) == std::string::npos) return false;
        return claimed.emplace(fs::weakly_canonical(compilation.sources.file(test.span.file).name), test.name).second;
    }

    // With coverage, the test's profile is added to `counts`.
    void runTest(Compilation& compilation, size_t number, std::vector<uint64_t>& counts) {
        // On a real CPU the profile is also what tells the test's own cycles from the selector's.
        const RunOptions run{.folder = options.programFolder,
                             .stepLimit = options.stepLimit,
                             .profile = measuresCoverage || compilation.assembled};
        TailConsole console;
        const Execution execution = execute(compilation, run, console, number);
        const Outcome& outcome = execution.outcome;
        if (measuresCoverage) {
            counts.resize(std::max(counts.size(), outcome.counts.size()));
            std::ranges::transform(outcome.counts, counts, counts.begin(), std::plus());
        }

        TestResult& result =
            results.emplace_back(resultOf(compilation.lowered.module.tests[number], execution, compilation.sources));
        result.output = std::move(console.output);

        // A passing test is silent, unless its cost is asked for or is in a real CPU's cycles.
        if (result.verdict != Verdict::Passed) {
            fmt::print("FAILED {} ({}:{})\n{}", result.name, result.file, result.line, indented(result.details));
            if (!result.output.empty()) fmt::print("  output:\n{}", indented(result.output));
        } else if ((options.cycles || compilation.assembled) && !options.report.quiet) {
            fmt::print("ok     {}, {} {}\n", result.name, costOf(compilation, outcome), costUnit(compilation.machine));
        }
    }

    uint64_t costOf(const Compilation& compilation, const Outcome& outcome) const {
        if (!compilation.assembled) return outcome.steps;

        // A test that exits by itself may take a shorter way out than the empty run did.
        const uint64_t cycles = cyclesOutsideSelector(*compilation.assembled, outcome.counts);
        return cycles - std::min(cycles, startUpCycles);
    }

    int finish(Diagnostics& diagnostics) {
        std::vector<Output> outputs;
        if (!options.junit.empty()) outputs.push_back({options.junit, junitXml(results)});
        if (measuresCoverage) {
            outputs.push_back({options.coverage, coverage.lcov()});
            fmt::print("{}\n", coverage.summary());
        }
        writeOutputs(outputs, inputs, diagnostics);

        const size_t passed = std::ranges::count(results, Verdict::Passed, &TestResult::verdict);
        fmt::print("{} passed, {} failed\n", passed, results.size() - passed);

        // A mistyped path or filter must not pass for success.
        if (results.empty())
            diagnostics.error({}, options.filter.empty()
                                      ? "found no test: a test is a sub named test_*, with no parameters"
                                      : fmt::format("no test has '{}' in its name", options.filter));
        return passed == results.size() ? kSuccess : kFailure;
    }

    Options options;
    bool measuresCoverage;
    std::vector<TestResult> results;
    std::set<std::pair<fs::path, std::string>> claimed;  // each test's file and name
    std::vector<std::string> inputs;                     // of all modules; no report may replace one
    Coverage coverage;
    uint64_t startUpCycles = 0;  // what the module at hand takes to start and to end, with no test between
};

}  // namespace

int test(const Options& options) { return TestRun(options).run(); }

}  // namespace poly8::driver
