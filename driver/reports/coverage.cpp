// The lines that count are those on which a statement starts. They come from the syntax tree, because a sub that no
// test reaches, or a generic that none specializes, leaves no code to be counted. The hits come from a profile, through
// the code map, so the program needs no instrumentation.
#include "driver/reports/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "driver/pipeline/nested_statements.hpp"

namespace poly8::driver {
namespace {

using debug::SourceLine;
using Kind = ast::StatementKind;

// For each sub, the lines on which its own statements start, without those of the subs inside it.
using LinesBySub = std::vector<std::set<SourceLine>>;

// Whether anything happens when control reaches the statement. A declaration does something only if it gives a
// variable its value.
bool isExecutable(const ast::Statement& statement) {
    switch (statement.kind) {
        case Kind::Variables: {
            const auto& variables = statement.as<ast::Variables>();
            return variables.storage == ast::Storage::Variable && !variables.values.empty();
        }
        case Kind::Sub:
        case Kind::Label:
        case Kind::Directive:
        case Kind::Conditional:
        case Kind::Alias:
        case Kind::Enum:
        case Kind::Struct:
        case Kind::DistinctType: return false;
        default: return true;
    }
}

// The arms of `%if`s that each sub which has decided them leaves out, by the position of their first statement.
class UntakenArms {
public:
    explicit UntakenArms(const sema::Program& program) {
        for (const auto& [place, holds] : program.conditions) {
            note(place.second->body, holds);
            note(place.second->otherwise, !holds);
        }
    }

    bool contains(const ast::Statements& body) const {
        if (body.empty()) return false;
        const auto found = isTaken.find({body[0]->span.file, body[0]->span.begin});
        return found != isTaken.end() && !found->second;
    }

private:
    void note(const ast::Statements& arm, bool taken) {
        if (!arm.empty()) isTaken[{arm[0]->span.file, arm[0]->span.begin}] |= taken;
    }

    std::map<std::pair<FileId, uint32_t>, bool> isTaken;
};

// `sub` is the index of the one that the statements stand in. Those outside any sub are not counted.
void collect(const ast::Statements& statements, std::optional<size_t> sub, const Sources& sources,
             const UntakenArms& untaken, LinesBySub& subs) {
    if (untaken.contains(statements)) return;
    for (const ast::Statement* statement : statements) {
        if (sub && isExecutable(*statement))
            subs[*sub].insert({statement->span.file, sources.position(statement->span).line});

        std::optional<size_t> inner = sub;
        if (statement->kind == Kind::Sub) {
            inner = subs.size();
            subs.emplace_back();
        }
        forEachBody(*statement, [&](const ast::Statements& body) { collect(body, inner, sources, untaken, subs); });
    }
}

// How often each line that has code ran, which is as often as its busiest instruction.
std::map<SourceLine, uint64_t> hitsByLine(const Compilation& compilation, std::span<const uint64_t> counts) {
    std::map<SourceLine, uint64_t> hits;
    for (const debug::CodeMap::Instruction& instruction : mapCode(compilation).instructions) {
        // A simulator counts cycles, not runs. Where an instruction's time varies, dividing by the longest gives too
        // few runs, so the quotient is rounded up: a line that ran never shows as missed.
        const uint64_t cost = instruction.address < counts.size() ? counts[instruction.address] : 0;
        const uint64_t costOfOneRun = std::max(instruction.timing.most, 1U);
        const uint64_t runs = (cost + costOfOneRun - 1) / costOfOneRun;

        // An inlined call has no instruction of its own, and runs when those of its callee do.
        for (const debug::Frame& frame : instruction.frames) hits[frame.source] = std::max(hits[frame.source], runs);
    }
    return hits;
}

}  // namespace

void Coverage::add(const Compilation& compilation, std::span<const uint64_t> counts) {
    const Sources& sources = compilation.sources;
    const std::map<SourceLine, uint64_t> hits = hitsByLine(compilation, counts);
    const auto hasCode = [&](SourceLine line) { return hits.contains(line); };
    const UntakenArms untaken(*compilation.checked);

    for (const ast::Module* module : compilation.syntax.modules) {
        if (module->isLibrary) continue;
        LinesBySub subs;
        collect(module->items, std::nullopt, sources, untaken, subs);

        // What earlier compilations found is kept, since each test module reaches other parts of a shared one.
        Lines& lines = files[std::filesystem::weakly_canonical(sources.file(module->file).name).string()];
        for (const std::set<SourceLine>& starts : subs) {
            const bool subHasCode = std::ranges::any_of(starts, hasCode);
            for (const SourceLine start : starts) {
                Line& line = lines[start.line];
                line.subHasCode |= subHasCode;
                if (!hasCode(start)) continue;
                line.hasCode = true;
                line.hits += hits.at(start);
            }
        }
    }
}

Coverage::Totals Coverage::totalsOf(const Lines& lines) {
    Totals totals;
    for (const auto& [number, line] : lines) {
        if (line.isReported()) ++totals.found;
        if (line.hits != 0) ++totals.hit;
    }
    return totals;
}

// A record has the test's name (TN), the source file (SF), each line's hits (DA), and the lines found and hit (LF, LH).
std::string Coverage::lcov() const {
    std::string text;
    for (const auto& [path, lines] : files) {
        text += fmt::format("TN:\nSF:{}\n", path);
        for (const auto& [number, line] : lines)
            if (line.isReported()) text += fmt::format("DA:{},{}\n", number, line.hits);

        const Totals totals = totalsOf(lines);
        text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", totals.found, totals.hit);
    }
    return text;
}

std::string Coverage::summary() const {
    Totals all;
    for (const auto& [path, lines] : files) {
        const Totals totals = totalsOf(lines);
        all.found += totals.found;
        all.hit += totals.hit;
    }
    return fmt::format("{} of {} lines covered", all.hit, all.found);
}

}  // namespace poly8::driver
