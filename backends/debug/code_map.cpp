// Bytecode carries its own table of locations, because a .p8vm file must report faults without its sources. A line of
// assembled code has only a span, whose inlining chain is looked up in the IR module.
#include "backends/debug/code_map.hpp"

#include <algorithm>
#include <map>

namespace poly8::debug {
namespace {

using assembler::Assembled;
using assembler::Line;

// The name of the sub that holds the line in the finished program.
std::string ownerOf(const Line& line, const Assembled& assembled) {
    const bool hasOwner = line.chunk != nullptr && line.chunk->owner != assembler::SymbolId::None;
    return hasOwner ? assembled.qualifiedName(line.chunk->owner) : "(start-up)";
}

// If `start` inlined `draw`, which inlined `plot`, a line of `plot` has the frames: that line in `plot`, the call of
// `plot` in `draw`, and the call of `draw` in `start`.
std::vector<Frame> framesOf(const Line& line, const Assembled& assembled, const ir::Module& module,
                            const Sources& sources) {
    std::vector<Frame> frames;
    const auto add = [&](std::string sub, Span span) {
        if (!span.valid()) return;
        const Position at = sources.position(span);
        frames.push_back({std::move(sub), {span.file, at.line}, at.column});
    };

    Span span = line.span;
    for (InlineSiteId at = line.span.inlinedAt; at != InlineSiteId::None;) {
        const ir::InlineSite& site = module.inlineSites[ir::index(at)];
        add(module[site.callee].name, span);
        span = site.call;
        at = site.parent;
    }
    add(ownerOf(line, assembled), span);
    return frames;
}

// Finds the line that covers an address.
class AddressMap {
public:
    explicit AddressMap(const Assembled& assembled) {
        for (const assembler::PlacedSegment& segment : assembled.segments)
            for (const Line& line : segment.lines)
                if (line.size != 0) lines.push_back(&line);
        std::ranges::stable_sort(lines, {}, &Line::address);
    }

    const Line* find(uint32_t address) const {
        const auto after = std::ranges::upper_bound(lines, address, {}, &Line::address);
        if (after == lines.begin()) return nullptr;
        const Line* line = *std::prev(after);
        return address - line->address < line->size ? line : nullptr;
    }

private:
    std::vector<const Line*> lines;  // by address
};

}  // namespace

CodeMap mapCode(const vm::Program& program, const Sources& sources) {
    // Bytecode knows its files by name.
    std::map<std::string_view, FileId> files;
    for (size_t file = 0; file < sources.size(); ++file) files.emplace(sources.file(FileId(file)).name, FileId(file));

    const auto framesFrom = [&](uint32_t innermost) {
        std::vector<Frame> frames;
        for (uint32_t at = innermost; at != vm::kNone; at = program.locations[at].caller) {
            const vm::Location& location = program.locations[at];
            if (const auto file = files.find(program.names[location.file]); file != files.end())
                frames.push_back({program.names[location.sub], {file->second, location.line}, location.column});
        }
        return frames;
    };

    CodeMap map;
    for (size_t sub = 0; sub < program.subs.size(); ++sub) {
        const uint32_t first = program.subs[sub].first;
        const uint32_t end = sub + 1 < program.subs.size() ? program.subs[sub + 1].first : program.code.size();
        map.subs.push_back({program.subs[sub].name, end - first});
        for (uint32_t index = first; index < end; ++index)
            map.instructions.push_back({index, sub, framesFrom(program.code[index].location)});
    }
    return map;
}

CodeMap mapCode(const Assembled& assembled, const ir::Module& module, const Sources& sources) {
    const assembler::InstructionSet& cpu = assembler::instructionSet(assembled.program.machine.cpu);
    CodeMap map;
    std::map<std::string, size_t> subByName;
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        if (!segment.stored) continue;
        for (const Line& line : segment.lines) {
            if (line.kind != assembler::LineKind::Instruction) continue;

            // One sub may be in several chunks, as the start-up code is.
            const auto [named, isNew] = subByName.emplace(ownerOf(line, assembled), map.subs.size());
            const size_t sub = named->second;
            if (isNew) map.subs.push_back({named->first});
            map.subs[sub].size += line.size;

            const std::string_view bytes = std::string_view(segment.bytes).substr(line.offset, line.size);
            map.instructions.push_back({line.address, sub, framesOf(line, assembled, module, sources), &line, bytes,
                                        cpu.timing(line.instruction, bytes, line.address)});
        }
    }
    return map;
}

std::vector<Frame> framesAt(const std::vector<uint32_t>& addresses, const Assembled& assembled,
                            const ir::Module& module, const Sources& sources) {
    const AddressMap map(assembled);
    std::vector<Frame> frames;
    for (const uint32_t address : addresses)
        if (const Line* line = map.find(address))
            std::ranges::move(framesOf(*line, assembled, module, sources), std::back_inserter(frames));
    return frames;
}

}  // namespace poly8::debug
