// The lines that count are those on which a statement starts. They come from the AST, because a sub that no test
// reaches, or a generic that none specializes, leaves no code to be counted.
#include "driver/reports/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace poly8::driver {
namespace {

using Kind = ast::StatementKind;

// For each sub, where its statements start.
using SubStatements = std::vector<std::vector<Span>>;

void collect(const ast::Statements& statements, std::optional<size_t> sub, SubStatements& subs) {
    for (const ast::Statement* statement : statements) {
        const auto within = [&](const ast::Statements& inner) { collect(inner, sub, subs); };
        bool runs = true;
        switch (statement->kind) {
            case Kind::Block: within(statement->as<ast::Block>().body); break;
            case Kind::Sub:
                subs.emplace_back();
                collect(statement->as<ast::Sub>().body, subs.size() - 1, subs);
                runs = false;
                break;
            case Kind::If:
                within(statement->as<ast::If>().body);
                within(statement->as<ast::If>().otherwise);
                break;
            case Kind::When:
                for (const ast::When::Choice& choice : statement->as<ast::When>().choices) within(choice.body);
                break;
            case Kind::While: within(statement->as<ast::While>().body); break;
            case Kind::DoUntil: within(statement->as<ast::DoUntil>().body); break;
            case Kind::Repeat: within(statement->as<ast::Repeat>().body); break;
            case Kind::Unroll: within(statement->as<ast::Unroll>().body); break;
            case Kind::For: within(statement->as<ast::For>().body); break;
            case Kind::On: within(statement->as<ast::On>().otherwise); break;
            case Kind::Defer: within(statement->as<ast::Defer>().body); break;
            case Kind::Group: within(statement->as<ast::Group>().body); break;
            case Kind::Variables:
                runs = statement->as<ast::Variables>().storage == ast::Storage::Variable &&
                       !statement->as<ast::Variables>().values.empty();
                break;
            case Kind::Label:
            case Kind::Directive:
            case Kind::Alias:
            case Kind::Enum:
            case Kind::Struct:
            case Kind::DistinctType: runs = false; break;
            default: break;
        }
        if (runs && sub) subs[*sub].push_back(statement->span);
    }
}

// How often each line ran: as often as its busiest instruction. The simulator counts cycles, so those are divided out.
std::map<debug::SourceLine, uint64_t> hitsByLine(const Compilation& compilation, std::span<const uint64_t> counts) {
    std::map<debug::SourceLine, uint64_t> hits;
    for (const debug::CodeMap::Instruction& instruction : mapCode(compilation).instructions) {
        const uint64_t cost = instruction.address < counts.size() ? counts[instruction.address] : 0;
        const uint64_t each = std::max(instruction.timing.most, 1U);
        for (const debug::Frame& frame : instruction.frames)
            hits[frame.source] = std::max(hits[frame.source], (cost + each - 1) / each);
    }
    return hits;
}

}  // namespace

void Coverage::add(const Compilation& compilation, std::span<const uint64_t> counts) {
    const Sources& sources = compilation.sources;
    const std::map<debug::SourceLine, uint64_t> hits = hitsByLine(compilation, counts);
    for (const ast::Module* module : compilation.syntax.modules) {
        if (module->isLibrary) continue;
        SubStatements subs;
        collect(module->items, std::nullopt, subs);
        auto& lines = files[std::filesystem::weakly_canonical(sources.file(module->file).name).string()];
        for (const std::vector<Span>& statements : subs) {
            std::set<debug::SourceLine> starts;
            for (const Span statement : statements) starts.insert({statement.file, sources.position(statement).line});
            const bool subHasCode =
                std::ranges::any_of(starts, [&](debug::SourceLine start) { return hits.contains(start); });
            for (const debug::SourceLine start : starts) {
                Line& line = lines[start.line];
                line.subHasCode |= subHasCode;
                if (!hits.contains(start)) continue;
                line.hasCode = true;
                line.hits += hits.at(start);
            }
        }
    }
}

std::string Coverage::lcov() const {
    std::string text;
    for (const auto& [path, lines] : files) {
        size_t found = 0;
        size_t hit = 0;
        text += fmt::format("TN:\nSF:{}\n", path);
        for (const auto& [number, line] : lines) {
            if (!line.counts()) continue;
            text += fmt::format("DA:{},{}\n", number, line.hits);
            ++found;
            if (line.hits != 0) ++hit;
        }
        text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", found, hit);
    }
    return text;
}

std::string Coverage::summary() const {
    size_t found = 0;
    size_t hit = 0;
    for (const auto& [path, lines] : files) {
        found += std::ranges::count_if(lines, [](const auto& entry) { return entry.second.counts(); });
        hit += std::ranges::count_if(lines, [](const auto& entry) { return entry.second.hits != 0; });
    }
    return fmt::format("{} of {} lines covered", hit, found);
}

}  // namespace poly8::driver
