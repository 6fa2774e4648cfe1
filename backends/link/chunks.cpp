// Makes the assembler's chunks of a module's subs, variables and blocks.
//
// A chunk is the unit of layout: the assembler may leave a gap before one, to go around reserved memory, unless it is
// marked to stay adjacent. Prog8 programs may rely on the order of things in a block, for example to build a table from
// labels and arrays, so a block's chunks keep the order of its source.
//
// Terms. A "unit" is a Prog8 block. An "asmsub" is a sub whose body is assembly, and an `External` function lies
// outside the program. A `Pinned` sub is compiled, but holds assembly or a label that can be entered from elsewhere. A
// sub `Escapes` if its address is taken. A `Keep` variable is emitted even if nothing names it. `isGivenOut` marks what
// has a chunk already, so that callers may ask for anything twice.
#include "backends/link/chunks.hpp"

#include <algorithm>
#include <tuple>

#include "support/internal_error.hpp"

namespace poly8::link {
namespace {

using assembler::Align;
using assembler::Chunk;
using assembler::Label;
using assembler::SymbolId;

// In bytes. On a 68000 larger variables go last, so that many small ones stay within reach of short addresses.
constexpr uint32_t kSmallVariable = 64;

bool hasData(const ir::Symbol& symbol) { return !symbol.initial.empty() || !symbol.relocations.empty(); }

}  // namespace

void keepAdjacent(Chunks& chunks, size_t first) {
    for (size_t at = first; at < chunks.size(); ++at) chunks[at].staysAdjacent = true;
}

ChunkMaker::ChunkMaker(Builder& builder, const Frame& frame)
    : builder(builder),
      frame(frame),
      module(builder.module()),
      machine(module.machine),
      isGivenOut(module.symbols.size()) {
    findCallersOfSpecializations();
}

// ---- Blocks

void ChunkMaker::addBlock(const ir::Unit& unit, Chunks& chunks) {
    const SymbolId block = builder.scope(unit.scope);
    const size_t first = chunks.size();

    // Subs and variables have chunks of their own. The loose items between two of them share one, which is the block's.
    std::optional<size_t> looseChunk;
    const auto addLoose = [&](assembler::Item item) {
        const bool isStillLast = looseChunk && *looseChunk + 1 == chunks.size();
        if (!isStillLast) chunks.push_back({block});
        looseChunk = chunks.size() - 1;
        chunks.back().items.push_back(std::move(item));
    };

    for (size_t at = 0; at < unit.items.size(); ++at) {
        // A 68000's code must be at an even address, and the data before it may have an odd length.
        if (machine.wordAlignment() > 1 && beginsCode(unit, at)) addLoose({Align{machine.wordAlignment()}});

        const ir::Item& item = unit.items[at];
        switch (item.kind) {
            case ir::Item::Kind::Assembly: addLoose(builder.assembly(item.assembly)); break;
            case ir::Item::Kind::Bytes:
                addLoose({assembler::Bytes{{item.bytes.begin(), item.bytes.end()}}, item.span});
                break;
            case ir::Item::Kind::Align: addLoose({Align{item.alignment}, item.span}); break;
            case ir::Item::Kind::Jump: addLoose({frame.jump(builder.symbol(item.symbol)), item.span}); break;
            case ir::Item::Kind::Symbol: {
                const ir::Symbol& symbol = module[item.symbol];
                if (symbol.removed) break;
                if (symbol.kind == ir::SymbolKind::Function) addFunction(item.symbol, chunks);
                if (symbol.kind == ir::SymbolKind::Label) addLoose({Label{builder.symbol(item.symbol)}, item.span});
                if (needsPlace(item.symbol)) addDataOfBlock(unit, item.symbol, chunks);
            }
        }
    }

    // A gap may still come before the block as a whole.
    if (!mayHaveGaps(unit)) keepAdjacent(chunks, first + 1);
}

// Whether the item may be code, or is a label before such an item: the padding must come before the labels. A sub is
// not counted, since it aligns itself.
bool ChunkMaker::beginsCode(const ir::Unit& unit, size_t at) const {
    for (; at < unit.items.size(); ++at) {
        const ir::Item& item = unit.items[at];
        if (item.kind != ir::Item::Kind::Symbol) return item.kind != ir::Item::Kind::Bytes;
        if (module[item.symbol].kind != ir::SymbolKind::Label) return false;
    }
    return false;
}

// Only a block of nothing but variables and wholly compiled subs may be split. Assembly may run into what follows it or
// reach it by a short branch, and labels are used to measure what lies between them.
bool ChunkMaker::mayHaveGaps(const ir::Unit& unit) const {
    return std::ranges::all_of(unit.items, [&](const ir::Item& item) {
        if (item.kind != ir::Item::Kind::Symbol) return false;

        const ir::Symbol& symbol = module[item.symbol];
        if (symbol.removed || symbol.kind == ir::SymbolKind::Variable) return true;
        if (symbol.kind != ir::SymbolKind::Function) return false;

        const ir::Function& function = module[symbol.function];
        return function.kind == ir::FunctionKind::Code && !function.is(ir::Pinned);
    });
}

// A variable without initial values gets nothing here, and lies among the other variables.
void ChunkMaker::addDataOfBlock(const ir::Unit& unit, ir::SymbolId variable, Chunks& chunks) {
    const ir::Symbol& symbol = module[variable];
    if (livesInImage(symbol)) {
        chunks.push_back(withValues(variable));
        return;
    }

    // In a ROM, the name of writable data stands for a copy in RAM. But hardware or a label may reach the data by its
    // place in the block, so its initial values lie there as well, without the name.
    const bool isReachedByPlace = symbol.staysInPlace || (unit.address && symbol.is(ir::Keep));
    if (!hasData(symbol) || !isReachedByPlace) return;

    Chunk& chunk = chunks.emplace_back(Chunk{builder.scope(unit.scope)});
    if (symbol.alignment > 1) chunk.items.emplace_back(Align{symbol.alignment}, symbol.span);
    appendValues(symbol, chunk);
}

// ---- Subs

void ChunkMaker::addFunction(ir::SymbolId id, Chunks& chunks) {
    // An inline asmsub is pasted at its calls, and needs a copy of its own only if its address is taken.
    const ir::Function& function = module[module[id].function];
    const bool isInline = function.kind == ir::FunctionKind::InlineAssembly;
    const bool hasNoCode = function.kind == ir::FunctionKind::External || (isInline && !function.is(ir::Escapes));
    if (isGivenOut[index(id)] || function.removed || hasNoCode) return;
    isGivenOut[index(id)] = true;

    // The generator gives no code for an asmsub, whose body is just its text. An inline one has no return of its own.
    const SymbolId owner = builder.symbol(id);
    if (builder.codeOf(owner) == nullptr) {
        ensure(function.kind != ir::FunctionKind::Code, "a sub was given no code", module[id].span);
        assembler::Code code;
        for (const ir::AssemblyId piece : function.assembly) code.push_back(builder.assembly(piece));
        if (isInline) code.emplace_back(assembler::InlineAssembly{" rts"});
        builder.setCode(owner, std::move(code));
    }

    addCode(owner, chunks);
    if (!module[id].description.empty()) addHeading(id, chunks.back());
}

void ChunkMaker::addCode(SymbolId owner, Chunks& chunks) {
    Chunk& chunk = chunks.emplace_back(std::move(*builder.codeOf(owner)));
    const assembler::Item label{Label{owner}, builder.program()[owner].span};
    chunk.items.insert(chunk.items.begin(), label);

    const assembler::Item alignment{Align{machine.wordAlignment()}};
    if (machine.wordAlignment() > 1) chunk.items.insert(chunk.items.begin(), alignment);
}

// A specialization of a generic sub is not in the source, so the listing says what it is and who caused it:
//
//   T = ubyte
//   called by main.draw, main.start
void ChunkMaker::addHeading(ir::SymbolId function, Chunk& chunk) {
    std::string calledBy;
    for (const std::string& name : callers[function]) calledBy += (calledBy.empty() ? "called by " : ", ") + name;
    if (!calledBy.empty()) chunk.heading.insert(chunk.heading.begin(), calledBy);
    chunk.heading.insert(chunk.heading.begin(), module[function].description);
}

void ChunkMaker::findCallersOfSpecializations() {
    for (const ir::Function& function : module.functions) {
        if (function.removed) continue;
        for (const ir::Instruction& call : function.values) {
            const bool isLiveCall = call.op == ir::Op::Call && call.block != ir::BlockId::None;
            if (!isLiveCall || module[call.symbol].description.empty()) continue;

            // The caller is the sub whose source has the call, even if that was inlined into another.
            ir::SymbolId caller = function.symbol;
            if (call.inlinedAt != ir::InlineSiteId::None) caller = module.inlineSites[ir::index(call.inlinedAt)].callee;
            callers[call.symbol].insert(module[caller].name);
        }
    }
}

// ---- Variables

// The 6502's generator has given those in zero page their addresses.
bool ChunkMaker::needsPlace(ir::SymbolId id) const {
    const ir::Symbol& symbol = module[id];
    return symbol.kind == ir::SymbolKind::Variable && !symbol.removed && !symbol.zeroPageAddress &&
           !isGivenOut[index(id)];
}

// A program that is loaded into RAM can change its data in place. A ROM holds only what is never written.
bool ChunkMaker::livesInImage(const ir::Symbol& variable) const {
    return hasData(variable) && (!module.settings.romable || variable.is(ir::ReadOnly));
}

std::vector<ir::SymbolId> ChunkMaker::remainingVariables(const std::function<bool(const ir::Symbol&)>& isWanted) const {
    std::vector<ir::SymbolId> ids;
    for (size_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<ir::SymbolId>(at);
        if (needsPlace(id) && isWanted(module[id])) ids.push_back(id);
    }

    // First those that ask for more alignment than a word's, the greatest first, so that the padding between them does
    // not depend on where they start. Then the small before the large, and in each group words before bytes.
    std::ranges::stable_sort(ids, {}, [&](ir::SymbolId id) {
        const ir::Symbol& symbol = module[id];
        const int64_t alignment = symbol.alignment;
        const int64_t specialAlignment = symbol.alignment > machine.wordAlignment() ? alignment : 0;
        const bool isLarge = !machine.is6502() && symbol.size > kSmallVariable;
        return std::tuple(-specialAlignment, isLarge, -alignment);
    });
    return ids;
}

Chunk ChunkMaker::withLabel(ir::SymbolId variable) {
    isGivenOut[index(variable)] = true;

    const ir::Symbol& symbol = module[variable];
    Chunk chunk{builder.symbol(variable)};
    if (symbol.alignment > 1) chunk.items.emplace_back(Align{symbol.alignment}, symbol.span);
    chunk.items.emplace_back(Label{chunk.owner}, symbol.span);
    return chunk;
}

Chunk ChunkMaker::withValues(ir::SymbolId variable) {
    Chunk chunk = withLabel(variable);
    appendValues(module[variable], chunk);
    return chunk;
}

Chunk ChunkMaker::withRoom(ir::SymbolId variable) {
    Chunk chunk = withLabel(variable);
    chunk.items.emplace_back(assembler::Reserve{module[variable].size}, module[variable].span);
    return chunk;
}

// Plain bytes, which are interrupted by an expression wherever the data holds an address.
void ChunkMaker::appendValues(const ir::Symbol& variable, Chunk& chunk) {
    // Data that has only addresses and zeros comes without bytes.
    std::string bytes(variable.initial.begin(), variable.initial.end());
    bytes.resize(variable.size);

    uint32_t done = 0;
    const auto appendBytesUpTo = [&](uint32_t end) {
        if (end > done) chunk.items.push_back({assembler::Bytes{bytes.substr(done, end - done)}, variable.span});
    };

    std::vector<ir::Relocation> relocations = variable.relocations;
    std::ranges::sort(relocations, {}, &ir::Relocation::offset);
    for (const ir::Relocation& each : relocations) {
        appendBytesUpTo(each.offset);

        // The two enums for the part of an address have the same values.
        const auto size = static_cast<uint8_t>(each.part == ir::AddressPart::Whole ? machine.pointerSize : 1);
        const assembler::Expression value{builder.symbol(each.symbol), each.addend,
                                          static_cast<assembler::Part>(each.part)};
        chunk.items.push_back({assembler::Datum{value, size}, variable.span});
        done = each.offset + size;
    }
    appendBytesUpTo(variable.size);
}

}  // namespace poly8::link
