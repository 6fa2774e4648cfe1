#include "driver/pipeline/code_map.hpp"

#include <map>

namespace poly8::driver {
namespace {

CodeMap mapBytecode(const vm::Program& program, const Sources& sources) {
    std::map<std::string_view, FileId> files;
    for (size_t file = 0; file < sources.size(); ++file) files.emplace(sources.file(FileId(file)).name, FileId(file));
    CodeMap map;
    for (size_t sub = 0; sub < program.subs.size(); ++sub) {
        const uint32_t first = program.subs[sub].first;
        const uint32_t end = sub + 1 < program.subs.size() ? program.subs[sub + 1].first : program.code.size();
        map.subs.push_back({program.subs[sub].name, end - first});
        for (uint32_t index = first; index < end; ++index) {
            std::vector<Frame>& frames = map.instructions.emplace_back(CodeMap::Instruction{index, sub}).frames;
            for (uint32_t at = program.code[index].location; at != vm::kNone; at = program.locations[at].caller) {
                const vm::Location& location = program.locations[at];
                if (const auto file = files.find(program.names[location.file]); file != files.end())
                    frames.push_back({program.names[location.sub], {file->second, location.line}, location.column});
            }
        }
    }
    return map;
}

std::string ownerOf(const assembler::Line& line, const assembler::Assembled& assembled) {
    const bool hasOwner = line.chunk != nullptr && line.chunk->owner != assembler::SymbolId::None;
    return hasOwner ? assembled.qualifiedName(line.chunk->owner) : "(start-up)";
}

CodeMap mapAssembled(const Compilation& compilation) {
    const assembler::InstructionSet& cpu = assembler::instructionSet(compilation.machine.cpu);
    CodeMap map;
    std::map<std::string, size_t> subs;
    for (const assembler::PlacedSegment& segment : compilation.assembled->segments)
        for (const assembler::Line& line : segment.lines) {
            if (line.kind != assembler::LineKind::Instruction || !segment.stored) continue;
            const auto [sub, isNew] = subs.emplace(ownerOf(line, *compilation.assembled), map.subs.size());
            if (isNew) map.subs.push_back({sub->first});
            map.subs[sub->second].size += line.size;
            const std::string_view bytes = std::string_view(segment.bytes).substr(line.offset, line.size);
            map.instructions.push_back({line.address, sub->second, framesOf(compilation, line), &line, bytes,
                                        cpu.timing(line.instruction, bytes, line.address)});
        }
    return map;
}

}  // namespace

std::vector<Frame> framesOf(const Compilation& compilation, const assembler::Line& line) {
    const ir::Module& module = compilation.lowered.module;
    std::vector<Frame> frames;
    const auto add = [&](std::string sub, Span span) {
        if (!span.valid()) return;
        const Position at = compilation.sources.position(span);
        frames.push_back({std::move(sub), {compilation.sources.original(span.file), at.line}, at.column});
    };
    Span span = line.span;
    const auto inlined = compilation.inlinedFiles.find(span.file);
    for (auto at = inlined == compilation.inlinedFiles.end() ? ir::InlineSiteId::None : inlined->second;
         at != ir::InlineSiteId::None;) {
        const ir::InlineSite& site = module.inlineSites[ir::index(at)];
        add(module[site.callee].name, span);
        span = site.call;
        at = site.parent;
    }
    add(ownerOf(line, *compilation.assembled), span);
    return frames;
}

CodeMap mapCode(const Compilation& compilation) {
    return compilation.bytecode ? mapBytecode(*compilation.bytecode, compilation.sources) : mapAssembled(compilation);
}

}  // namespace poly8::driver
