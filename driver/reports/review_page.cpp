// Fills the template driver/resources/review.html, which has four parts: a picture of memory, a table of subs, a pane
// of source, and a pane of machine code or bytecode.
//
// All of the content is made here, and the page's script, review.js, only links and sorts it. It goes by two
// attributes. `data-sub` is a sub's name, on its bar, its row and its heading. `data-at` is the key of a source line,
// which that line shares with each instruction that came from it. Every text from the program passes `escapeHtml`.
#include "driver/reports/review_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "backends/bytecode/generate.hpp"
#include "backends/formats/listing.hpp"
#include "driver/pipeline/execution.hpp"
#include "driver/reports/markup.hpp"
#include "driver/reports/memory_map.hpp"
#include "driver/reports/resources.hpp"

namespace poly8::driver {
namespace {

using debug::CodeMap;
using debug::SourceLine;

// The classes that review.css gives a colour.
const char* classOf(Content content) {
    switch (content) {
        case Content::Code: return "code";
        case Content::Data: return "data";
        case Content::Variables: break;
    }
    return "variables";
}

std::string keyOf(SourceLine line) { return fmt::format("{}-{}", static_cast<uint32_t>(line.file), line.line); }

// The attribute for a list of keys, with the space before it. Nothing for none.
std::string keysAttribute(const std::string& keys) { return keys.empty() ? "" : fmt::format(R"( data-at="{}")", keys); }

// The cell for a cost in a profile, coloured by its share of the highest. A few lines usually take most of the time,
// so the square root keeps the others visible beside them.
std::string costCell(uint64_t cost, uint64_t highest) {
    if (cost == 0) return R"(<span class="cost"></span>)";
    return fmt::format(R"(<span class="cost" style="--heat:{:.2f}">{}</span>)", std::sqrt(1.0 * cost / highest), cost);
}

// A bar that spans `range`, between its two addresses, with a box for each piece. A box is labelled with the last part
// of its name, and has all of it in its tooltip.
std::string memoryBar(const MemoryArea& area, AddressRange range, const char* cssClass) {
    std::string html = fmt::format(R"(<code>${:04x}</code><div class="bar {}">)", range.first, cssClass);
    const double percentPerByte = 100 / (range.last - range.first + 1.0);
    for (const MemoryPiece& piece : area.pieces)
        html += fmt::format(R"(<i class="{0}" style="left:{1:.3f}%;width:{2:.3f}%" data-sub="{3}" )"
                            R"(title="{3}: {4} bytes at ${5:04x}"><b>{6}</b></i>)",
                            classOf(piece.content), (piece.start - range.first) * percentPerByte,
                            piece.size * percentPerByte, escapeHtml(piece.name), piece.size, piece.start,
                            escapeHtml(piece.name.substr(piece.name.rfind('.') + 1)));
    return html + fmt::format("</div><code>${:04x}</code>", range.last);
}

// Two bars: all of the memory, and the part that is used, enlarged, since that may be a sliver of a 68000's.
std::string memoryPicture(const MemoryArea& area) {
    uint32_t end = 0;
    for (const MemoryPiece& piece : area.pieces) end = std::max(end, piece.start + piece.size);

    return fmt::format(R"(<div class="area"><h3>{} <small>{} of {} bytes</small></h3>{}{}</div>)"
                       "\n",
                       escapeHtml(area.name), area.used(), area.range.last - area.range.first + uint64_t{1},
                       memoryBar(area, area.range, "whole"),
                       memoryBar(area, {area.pieces.front().start, end - 1}, "enlarged"));
}

std::string subRow(const char* cssClass, std::string_view name, std::string_view note, uint64_t size, uint64_t cost) {
    return fmt::format(R"(<tr class="{0}" data-sub="{1}"><td><span>{1}</span> <small>{2}</small>)"
                       R"(<td>{3}<td class="cost">{4}</tr>)",
                       cssClass, escapeHtml(name), escapeHtml(note), size, cost);
}

// What the code pane shows of an instruction. The VM's have a number for an address, no cycles, and no labels.
struct InstructionText {
    std::vector<std::string> labels;
    std::string address;
    std::string cycles;
    std::string operation;
};

class InstructionSpeller {
public:
    explicit InstructionSpeller(const Compilation& compilation) {
        if (compilation.bytecode) bytecode = bytecode::instructionTexts(*compilation.bytecode);
        if (compilation.assembled) lister.emplace(*compilation.assembled);
    }

    InstructionText spell(const CodeMap::Instruction& instruction) const {
        if (!lister)
            return {.address = std::to_string(instruction.address), .operation = bytecode[instruction.address]};
        return {.labels = lister->labelsBefore(*instruction.line),
                .address = fmt::format("{:04x}", instruction.address),
                .cycles = formats::cyclesText(instruction.timing),
                .operation = lister->instruction(*instruction.line, instruction.bytes)};
    }

private:
    std::vector<std::string> bytecode;
    std::optional<formats::Lister> lister;
};

class Page {
public:
    Page(const Compilation& compilation, std::span<const uint64_t> counts)
        : compilation(compilation), counts(counts), map(mapCode(compilation)), subCosts(map.subs.size()) {
        for (const CodeMap::Instruction& instruction : map.instructions) {
            const uint64_t cost = costOf(instruction);
            subCosts[instruction.sub] += cost;
            highestInstructionCost = std::max(highestInstructionCost, cost);
            if (instruction.frames.empty()) continue;

            // The line of an inlined call is linked to the callee's code, but the cost goes only to the line where
            // that was written, so that the lines add up to the total.
            for (const debug::Frame& frame : instruction.frames) lineCosts.try_emplace(frame.source);
            uint64_t& lineCost = lineCosts[instruction.frames[0].source];
            lineCost += cost;
            highestLineCost = std::max(highestLineCost, lineCost);
        }
    }

    std::string html(const std::string& name) const {
        std::string memory;
        for (const MemoryArea& area : mapMemory(compilation)) memory += memoryPicture(area);
        return filledIn(resource("review.html"), {{"NAME", escapeHtml(name)},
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

    uint64_t costOf(const CodeMap::Instruction& instruction) const {
        return instruction.address < counts.size() ? counts[instruction.address] : 0;
    }

    std::string summary() const {
        uint64_t size = 0;
        for (const CodeMap::Sub& sub : map.subs) size += sub.size;

        std::string text = fmt::format("{} &middot; {} &middot; {} {} of code", escapeHtml(compilation.machine.name),
                                       optionFor(compilation.settings.optimization), size, sizeUnit());
        if (!counts.empty())
            text += fmt::format(" &middot; {} {}", std::accumulate(counts.begin(), counts.end(), uint64_t{0}),
                                costUnit(compilation.machine));
        return text;
    }

    // One <tbody> for each plain sub, and one for each generic, with its total and then a row for each specialization.
    // The script sorts whole <tbody> elements, which keeps those together.
    std::string subTable() const {
        // The finished program knows a sub only by its name. The checked tree knows which generic it came from.
        std::map<std::string, const sema::Sub*> specializations;
        for (const sema::Sub* sub : compilation.checked->specializations)
            if (sub->generic != nullptr) specializations.emplace(sema::qualifiedName(*sub), sub);

        struct Group {
            uint64_t size = 0;
            uint64_t cost = 0;
            std::string specializationRows;
        };
        std::map<std::string, Group> groups;
        for (size_t index = 0; index < map.subs.size(); ++index) {
            const CodeMap::Sub& sub = map.subs[index];
            const auto found = specializations.find(sub.name);
            const sema::Sub* special = found == specializations.end() ? nullptr : found->second;

            Group& group = groups[special != nullptr ? sema::qualifiedName(*special->generic) : sub.name];
            group.size += sub.size;
            group.cost += subCosts[index];
            if (special != nullptr)
                group.specializationRows +=
                    subRow("specialization", sub.name, special->bindings, sub.size, subCosts[index]);
        }

        std::string html;
        for (const auto& [name, group] : groups) {
            const char* note = group.specializationRows.empty() ? "" : "generic";
            html += fmt::format("<tbody>{}{}</tbody>\n", subRow("sub", name, note, group.size, group.cost),
                                group.specializationRows);
        }
        return html;
    }

    // Only a line that made code has a key, and can be clicked.
    std::string sourceRow(SourceLine at) const {
        const auto cost = lineCosts.find(at);
        const bool hasCode = cost != lineCosts.end();
        return fmt::format(R"(<p{}>{}<span class="number">{}</span><span class="text">{}</span></p>)"
                           "\n",
                           keysAttribute(hasCode ? keyOf(at) : ""),
                           costCell(hasCode ? cost->second : 0, highestLineCost), at.line,
                           escapeHtml(compilation.sources.line(at.file, at.line)));
    }

    // Nothing for a file that made no code. The library's files are long and mostly unused, so of those only the lines
    // that made code are shown.
    std::string sourceSection(const SourceFile& file) const {
        const auto first = lineCosts.lower_bound({file.id, 0});
        const auto end = lineCosts.upper_bound({file.id, UINT32_MAX});
        if (first == end) return "";

        std::string html = fmt::format("<section><h3>{}</h3>\n", escapeHtml(file.name));
        if (file.isLibrary) {
            for (auto used = first; used != end; ++used) html += sourceRow(used->first);
        } else {
            // What follows the last line end is not a line.
            const size_t lines = file.lineStarts.size() - (file.text.ends_with('\n') ? 1 : 0);
            for (uint32_t line = 1; line <= lines; ++line) html += sourceRow({file.id, line});
        }
        return html + "</section>\n";
    }

    // The user's own files come first.
    std::string sourcePane() const {
        std::string own;
        std::string library;
        for (size_t id = 0; id < compilation.sources.size(); ++id) {
            const SourceFile& file = compilation.sources.file(FileId(id));
            std::string& html = file.isLibrary ? library : own;
            html += sourceSection(file);
        }
        return own + library;
    }

    // An instruction has the keys of its own line, and then of each call that it was inlined at.
    std::string codeRow(const CodeMap::Instruction& instruction, const InstructionText& text) const {
        std::string html;
        for (const std::string& label : text.labels)
            html += fmt::format(R"(<p class="label">{}:</p>)", escapeHtml(label));

        std::string keys;
        for (const debug::Frame& frame : instruction.frames) keys += (keys.empty() ? "" : " ") + keyOf(frame.source);
        return html + fmt::format(R"(<p{}>{}<span class="number">{}</span><span class="cycles">{}</span>)"
                                  R"(<span class="text">{}</span></p>)"
                                  "\n",
                                  keysAttribute(keys), costCell(costOf(instruction), highestInstructionCost),
                                  text.address, text.cycles, escapeHtml(text.operation));
    }

    // A section for each run of instructions that belong to one sub.
    std::string codePane() const {
        const InstructionSpeller speller(compilation);
        std::string html;
        std::optional<size_t> openSub;
        for (const CodeMap::Instruction& instruction : map.instructions) {
            if (openSub != instruction.sub) {
                if (openSub) html += "</section>";
                html +=
                    fmt::format("<section><h3 data-sub=\"{0}\">{0}</h3>\n", escapeHtml(map.subs[instruction.sub].name));
                openSub = instruction.sub;
            }
            html += codeRow(instruction, speller.spell(instruction));
        }
        if (openSub) html += "</section>";
        return html;
    }

    const Compilation& compilation;
    std::span<const uint64_t> counts;
    CodeMap map;
    std::vector<uint64_t> subCosts;
    std::map<SourceLine, uint64_t> lineCosts;  // has every line that made code
    uint64_t highestLineCost = 0;
    uint64_t highestInstructionCost = 0;
};

}  // namespace

std::string reviewPage(const Compilation& compilation, const std::string& name, std::span<const uint64_t> counts) {
    return Page(compilation, counts).html(name);
}

}  // namespace poly8::driver
