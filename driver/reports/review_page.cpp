// Fills driver/resources/review.html. All of the content is made here, and the page's script only links and sorts it.
// A source line and each instruction that came from it share one `data-at` key.
#include "driver/reports/review_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "backends/bytecode/generate.hpp"
#include "backends/formats/listing.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/reports/memory_map.hpp"
#include "driver/reports/report.hpp"
#include "driver/reports/resources.hpp"

namespace poly8::driver {
namespace {

constexpr const char* kContentNames[] = {"code", "data", "variables"};

std::string key(debug::SourceLine line) { return fmt::format("{}-{}", static_cast<uint32_t>(line.file), line.line); }

// Two bars: all of the memory, and the part that is used, enlarged.
std::string memoryPicture(const MemoryArea& area) {
    uint32_t end = 0;
    for (const MemoryPiece& piece : area.pieces) end = std::max(end, piece.start + piece.size);
    const auto bar = [&](AddressRange range, const char* kind) {
        std::string html = fmt::format(R"(<code>${:04x}</code><div class="bar {}">)", range.first, kind);
        const double percent = 100 / (range.last - range.first + 1.0);
        for (const MemoryPiece& piece : area.pieces)
            html += fmt::format(
                R"(<i class="{}" style="left:{:.3f}%;width:{:.3f}%" data-sub="{}" title="{}: {} bytes at ${:04x}"><b>{}</b></i>)",
                kContentNames[static_cast<size_t>(piece.content)], (piece.start - range.first) * percent,
                piece.size * percent, escapeMarkup(piece.name), escapeMarkup(piece.name), piece.size, piece.start,
                escapeMarkup(piece.name.substr(piece.name.rfind('.') + 1)));
        return html + fmt::format("</div><code>${:04x}</code>", range.last);
    };
    return fmt::format(R"(<div class="area"><h3>{} <small>{} of {} bytes</small></h3>{}{}</div>)"
                       "\n",
                       escapeMarkup(area.name), area.used(), area.range.last - area.range.first + uint64_t{1},
                       bar(area.range, "whole"), bar({area.pieces.front().start, end - 1}, "enlarged"));
}

class Page {
public:
    Page(const Compilation& compilation, std::span<const uint64_t> counts)
        : compilation(compilation), counts(counts), map(mapCode(compilation)), subCosts(map.subs.size()) {
        for (const debug::CodeMap::Instruction& instruction : map.instructions) {
            const uint64_t cost = costOf(instruction);
            subCosts[instruction.sub] += cost;
            hottestInstruction = std::max(hottestInstruction, cost);
            for (const debug::Frame& frame : instruction.frames) lineCosts.try_emplace(frame.source);
            if (!instruction.frames.empty())
                hottestLine = std::max(hottestLine, lineCosts[instruction.frames[0].source] += cost);
        }
    }

    std::string html(const std::string& name) const {
        std::string memory;
        for (const MemoryArea& area : mapMemory(compilation)) memory += memoryPicture(area);
        return filledIn(resource("review.html"), {{"NAME", escapeMarkup(name)},
                                                  {"SUMMARY", summary()},
                                                  {"MEMORY", memory},
                                                  {"SIZE_UNIT", sizeUnit()},
                                                  {"COST_UNIT", costUnit(compilation.machine)},
                                                  {"PROFILED", counts.empty() ? "unprofiled" : "profiled"},
                                                  {"SUBS", subTable()},
                                                  {"SOURCE", sourcePane()},
                                                  {"CODE", codePane()},
                                                  {"STYLE", std::string(resource("review.css"))},
                                                  {"SCRIPT", std::string(resource("review.js"))}});
    }

private:
    const char* sizeUnit() const { return compilation.bytecode ? "instructions" : "bytes"; }
    uint64_t costOf(const debug::CodeMap::Instruction& instruction) const {
        return instruction.address < counts.size() ? counts[instruction.address] : 0;
    }

    // The square root keeps lukewarm lines visible beside the hottest.
    static std::string heat(uint64_t cost, uint64_t hottest) {
        if (cost == 0) return R"(<span class="cost"></span>)";
        return fmt::format(R"(<span class="cost" style="--heat:{:.2f}">{}</span>)", std::sqrt(1.0 * cost / hottest),
                           cost);
    }

    std::string summary() const {
        constexpr const char* kLevels[] = {"-O0", "-O2", "-Os"};
        uint64_t size = 0;
        for (const debug::CodeMap::Sub& sub : map.subs) size += sub.size;
        std::string text =
            fmt::format("{} &middot; {} &middot; {} {} of code", escapeMarkup(compilation.machine.name),
                        kLevels[static_cast<size_t>(compilation.settings.optimization)], size, sizeUnit());
        if (!counts.empty())
            text += fmt::format(" &middot; {} {}", std::accumulate(counts.begin(), counts.end(), uint64_t{0}),
                                costUnit(compilation.machine));
        return text;
    }

    // One <tbody> for each plain sub, and one for each generic with all its specializations.
    std::string subTable() const {
        std::map<std::string, const sema::Sub*> specializations;
        for (const sema::Sub* sub : compilation.checked->specializations)
            if (sub->generic != nullptr) specializations.emplace(sema::qualifiedName(*sub), sub);
        std::map<std::string, std::vector<size_t>> groups;
        for (size_t sub = 0; sub < map.subs.size(); ++sub) {
            const auto found = specializations.find(map.subs[sub].name);
            groups[found == specializations.end() ? map.subs[sub].name : sema::qualifiedName(*found->second->generic)]
                .push_back(sub);
        }
        const auto row = [](const char* kind, const std::string& name, const std::string& note, uint64_t size,
                            uint64_t cost) {
            return fmt::format(
                R"(<tr class="{0}" data-sub="{1}"><td><span>{1}</span> <small>{2}</small><td>{3}<td class="cost">{4}</tr>)",
                kind, escapeMarkup(name), escapeMarkup(note), size, cost);
        };
        std::string html;
        for (const auto& [name, members] : groups) {
            uint64_t size = 0;
            uint64_t cost = 0;
            std::string rows;
            for (const size_t sub : members) {
                size += map.subs[sub].size;
                cost += subCosts[sub];
                if (const auto found = specializations.find(map.subs[sub].name); found != specializations.end())
                    rows +=
                        row("specialization", found->first, found->second->bindings, map.subs[sub].size, subCosts[sub]);
            }
            html +=
                fmt::format("<tbody>{}{}</tbody>\n", row("sub", name, rows.empty() ? "" : "generic", size, cost), rows);
        }
        return html;
    }

    std::string sourceRow(debug::SourceLine at) const {
        const auto cost = lineCosts.find(at);
        const bool hasCode = cost != lineCosts.end();
        return fmt::format(R"(<p{}>{}<span class="number">{}</span><span class="text">{}</span></p>)"
                           "\n",
                           hasCode ? fmt::format(R"( data-at="{}")", key(at)) : "",
                           heat(hasCode ? cost->second : 0, hottestLine), at.line,
                           escapeMarkup(compilation.sources.line(at.file, at.line)));
    }

    // The program's own files whole, and then those lines of the library that made code.
    std::string sourcePane() const {
        std::string own;
        std::string library;
        for (size_t number = 0; number < compilation.sources.size(); ++number) {
            const auto id = FileId(number);
            const SourceFile& file = compilation.sources.file(id);
            auto used = lineCosts.lower_bound({id, 0});
            if (used == lineCosts.end() || used->first.file != id) continue;
            std::string& html = file.isLibrary ? library : own;
            html += fmt::format("<section><h3>{}</h3>\n", escapeMarkup(file.name));
            if (file.isLibrary)
                for (; used != lineCosts.end() && used->first.file == id; ++used) html += sourceRow(used->first);
            else
                for (uint32_t line = 1; line <= file.lineStarts.size() - (file.text.ends_with('\n') ? 1 : 0); ++line)
                    html += sourceRow({id, line});
            html += "</section>\n";
        }
        return own + library;
    }

    std::string codePane() const {
        const std::vector<std::string> bytecode =
            compilation.bytecode ? bytecode::instructionTexts(*compilation.bytecode) : std::vector<std::string>();
        std::optional<formats::Lister> lister;
        if (compilation.assembled) lister.emplace(*compilation.assembled);
        std::string html;
        std::optional<size_t> sub;
        for (const debug::CodeMap::Instruction& instruction : map.instructions) {
            if (sub != instruction.sub)
                html += fmt::format(R"({0}<section><h3 data-sub="{1}">{1}</h3>)"
                                    "\n",
                                    sub ? "</section>" : "", escapeMarkup(map.subs[instruction.sub].name));
            sub = instruction.sub;
            if (lister)
                for (const std::string& label : lister->labelsBefore(*instruction.line))
                    html += fmt::format(R"(<p class="label">{}:</p>)", escapeMarkup(label));
            std::string keys;
            for (const debug::Frame& frame : instruction.frames) keys += (keys.empty() ? "" : " ") + key(frame.source);
            html += fmt::format(
                R"(<p{}>{}<span class="number">{}</span><span class="cycles">{}</span><span class="text">{}</span></p>)"
                "\n",
                keys.empty() ? "" : fmt::format(R"( data-at="{}")", keys),
                heat(costOf(instruction), hottestInstruction),
                lister ? fmt::format("{:04x}", instruction.address) : std::to_string(instruction.address),
                lister ? formats::cyclesText(instruction.timing) : "",
                escapeMarkup(lister ? lister->instruction(*instruction.line, instruction.bytes)
                                    : bytecode[instruction.address]));
        }
        return sub ? html + "</section>" : html;
    }

    const Compilation& compilation;
    std::span<const uint64_t> counts;
    debug::CodeMap map;
    std::vector<uint64_t> subCosts;
    std::map<debug::SourceLine, uint64_t> lineCosts;  // has every line that made code
    uint64_t hottestLine = 0;
    uint64_t hottestInstruction = 0;
};

}  // namespace

std::string reviewPage(const Compilation& compilation, const std::string& name, std::span<const uint64_t> counts) {
    return Page(compilation, counts).html(name);
}

}  // namespace poly8::driver
