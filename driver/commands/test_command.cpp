// `poly8 test`. Each file is compiled once, and each of its tests runs from freshly initialized memory.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "driver/reports/coverage.hpp"
#include "driver/reports/report.hpp"
#include "frontend/syntax/parser.hpp"
#include "support/host/files.hpp"
#include "support/host/output_files.hpp"

namespace poly8::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxOutputKept = 4000;  // bytes, of the end of a test's output

struct Result {
    std::string name;
    std::string file;
    uint32_t line = 0;
    std::string problem;  // empty if it passed
    std::string details;
    std::string output;
    bool compiled = true;
};

// A test that prints for ever must not fill the memory before it reaches the step limit.
class TailConsole final : public Console {
public:
    void write(std::string_view text) override {
        output += text;
        if (output.size() > 2 * kMaxOutputKept) output.replace(0, output.size() - kMaxOutputKept, "...");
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

// A folder may hold programs for other machines too, so a file is compiled only if it declares a test.
bool declaresTest(const fs::path& path) {
    Sources sources;
    Diagnostics unreadable;
    const auto file = readSource(path.string(), {}, sources, unreadable);
    if (!file) return true;  // compiling it says what is wrong
    if (sources.file(*file).text.find("test_") == std::string::npos) return false;
    const auto isTest = [](const ast::Statement* member) {
        return member->kind == ast::StatementKind::Sub && member->as<ast::Sub>().name.text.starts_with("test_");
    };
    Arena arena;
    for (const ast::Statement* item : syntax::parseModule(*file, sources, arena, unreadable))
        if (item->kind == ast::StatementKind::Block && std::ranges::any_of(item->as<ast::Block>().body, isTest))
            return true;
    return unreadable.hasErrors();
}

std::vector<std::string> findModules(const std::vector<std::string>& paths) {
    std::vector<std::string> modules;
    for (const std::string& path : paths) {
        std::error_code error;
        std::set<fs::path> found;
        fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
        if (error) modules.push_back(path);
        for (; !error && entry != fs::end(entry); entry.increment(error))
            if (entry->path().extension() == ".p8" && declaresTest(entry->path()))
                found.insert(entry->path().lexically_normal());
        modules.insert(modules.end(), found.begin(), found.end());
    }
    return modules;
}

std::string junit(const std::vector<Result>& results) {
    const auto errors = std::ranges::count(results, false, &Result::compiled);
    const auto failures =
        std::ranges::count_if(results, [](const Result& result) { return !result.problem.empty(); }) - errors;
    std::string text = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"poly8\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
        results.size(), failures, errors);
    for (const Result& result : results) {
        text +=
            fmt::format(R"(  <testcase name="{}" classname="{}" file="{}" line="{}">)", escapeMarkup(result.name),
                        escapeMarkup(fs::path(result.file).stem().string()), escapeMarkup(result.file), result.line);
        if (!result.problem.empty())
            text += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", result.compiled ? "failure" : "error",
                                escapeMarkup(result.problem), escapeMarkup(result.details));
        if (!result.output.empty()) text += fmt::format("<system-out>{}</system-out>", escapeMarkup(result.output));
        text += "</testcase>\n";
    }
    return text + "</testsuite>\n</testsuites>\n";
}

class TestRun {
public:
    explicit TestRun(Options chosen) : options(std::move(chosen)), measuresCoverage(!options.coverage.empty()) {
        if (measuresCoverage) options.compile.settings.optimization = Optimization::None;
    }

    int run() {
        int status = kSuccess;
        for (const std::string& path : findModules(options.paths)) {
            Compilation compilation(options.compile, Log(options.verbose));
            const int built = reporting(compilation.diagnostics, compilation.sources, options.report,
                                        [&] { return runModule(compilation, path); });
            if (built != kSuccess)
                results.push_back(
                    {.name = path, .file = path, .problem = "it could not be compiled and run", .compiled = false});
            status = std::max(status, built);
            std::ranges::copy(compilation.sources.inputs(), std::back_inserter(inputs));
        }
        Diagnostics diagnostics;
        return std::max(status, reporting(diagnostics, {}, options.report, [&] { return finish(diagnostics); }));
    }

private:
    int runModule(Compilation& compilation, const std::string& path) {
        if (!compilation.loadFile(path) || !canExecute(compilation) || !compilation.advanceTo(Stage::Lowered))
            return kFailure;
        if (compilation.lowered.module.tests.empty()) return kSuccess;
        if (!compilation.advanceTo(Stage::Generated)) return kFailure;
        report(compilation.diagnostics, compilation.sources, options.report);
        std::vector<uint64_t> counts;
        if (compilation.assembled) {
            TailConsole console;
            const Outcome noTest = execute(compilation, {.stepLimit = options.stepLimit, .profile = true}, console,
                                           compilation.lowered.module.tests.size())
                                       .outcome;
            startUpCycles = cyclesOutsideSelector(*compilation.assembled, noTest.counts);
        }
        for (size_t test = 0; test < compilation.lowered.module.tests.size(); ++test)
            runTest(compilation, test, counts);
        if (measuresCoverage) coverage.add(compilation, counts);
        compilation.log.phaseEnded("run");
        return kSuccess;
    }

    void runTest(Compilation& compilation, size_t number, std::vector<uint64_t>& counts) {
        const ir::TestEntry& test = compilation.lowered.module.tests[number];
        const std::string& file = compilation.sources.file(test.span.file).name;
        if (test.name.find(options.filter) == std::string::npos) return;
        if (!seen.emplace(fs::weakly_canonical(file), test.name).second) return;  // another module has imported it too
        TailConsole console;
        const Execution execution = execute(compilation,
                                            {.folder = options.programFolder,
                                             .stepLimit = options.stepLimit,
                                             .profile = measuresCoverage || compilation.assembled},
                                            console, number);
        const Outcome& outcome = execution.outcome;
        if (measuresCoverage) {
            counts.resize(std::max(counts.size(), outcome.counts.size()));
            std::ranges::transform(outcome.counts, counts, counts.begin(), std::plus());
        }

        Result& result = results.emplace_back(Result{test.name, file, compilation.sources.position(test.span).line,
                                                     outcome.message, execution.fault, std::move(console.output)});
        if (result.problem.empty() && outcome.status != 0)
            result.details = result.problem = fmt::format("it exited with status {}", outcome.status);
        if (result.problem.empty()) {
            if ((options.cycles || compilation.assembled) && !options.report.quiet)
                fmt::print("ok     {}, {} {}\n", result.name, costOf(compilation, outcome),
                           costUnit(compilation.machine));
            return;
        }
        fmt::print("FAILED {} ({}:{})\n{}", result.name, result.file, result.line, indented(result.details));
        if (!result.output.empty()) fmt::print("  output:\n{}", indented(result.output));
    }

    uint64_t costOf(const Compilation& compilation, const Outcome& outcome) const {
        if (!compilation.assembled) return outcome.steps;
        const uint64_t cycles = cyclesOutsideSelector(*compilation.assembled, outcome.counts);
        return cycles - std::min(cycles, startUpCycles);
    }

    int finish(Diagnostics& diagnostics) {
        const size_t passed =
            std::ranges::count_if(results, [](const Result& result) { return result.problem.empty(); });
        std::vector<Output> outputs;
        if (!options.junit.empty()) outputs.push_back({options.junit, junit(results)});
        if (measuresCoverage) {
            outputs.push_back({options.coverage, coverage.lcov()});
            fmt::print("{}\n", coverage.summary());
        }
        writeOutputs(outputs, inputs, diagnostics);
        fmt::print("{} passed, {} failed\n", passed, results.size() - passed);
        if (results.empty())
            diagnostics.error({}, options.filter.empty()
                                      ? "found no test: a test is a sub named test_*, with no parameters"
                                      : fmt::format("no test has '{}' in its name", options.filter));
        return passed == results.size() ? kSuccess : kFailure;
    }

    Options options;
    bool measuresCoverage;
    std::vector<Result> results;
    std::set<std::pair<fs::path, std::string>> seen;
    std::vector<std::string> inputs;
    Coverage coverage;
    uint64_t startUpCycles = 0;  // what the module at hand takes to start and to end, with no test between
};

}  // namespace

int test(const Options& options) { return TestRun(options).run(); }

}  // namespace poly8::driver
