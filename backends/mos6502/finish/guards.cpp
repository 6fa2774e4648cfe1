// The optimizer has listed the variables that each guard must save. Frame cells exist only now, and are found by
// reading the finished code of every function that can run under the guard.
//
// A *guard* saves the working storage that an interrupt handler shares with the code that it interrupts. A frame *cell*
// is a static byte for temporaries, which routines share: see frames.hpp. A *helper* is a multiplication or division
// routine, whose assembly lists the cells and the inner helper that it names.
#include "backends/mos6502/finish/guards.hpp"

#include <set>

#include "backends/link/guard_writer.hpp"

namespace poly8::mos6502 {
namespace {

// Adds the cells that an instruction uses by naming the symbol: the symbol itself if it is a cell, or all those of a
// helper that it calls.
void addCells(const Context& context, const std::vector<Lines>& code, ir::SymbolId symbol,
              std::set<ir::SymbolId>& cells) {
    const ir::Module& module = context.module;
    if (context.frames.numberOf({symbol})) cells.insert(symbol);

    // The helpers are the functions that were added after `code` was sized. Guard::functions lists all other callees.
    const bool isHelper =
        module[symbol].kind == ir::SymbolKind::Function && ir::index(module[symbol].function) >= code.size();
    if (!isHelper) return;
    for (const ir::AssemblyId piece : module[module[symbol].function].assembly)
        for (const ir::SymbolId named : module[piece].references) addCells(context, code, named, cells);
}

// In an `%output library`, zero page is so short that pointers also go through the machine's scratch words.
void addScratchWords(const ZeroPage& page, const std::vector<Lines>& code, ir::Guard& guard) {
    for (const uint32_t word : {page.scratchW1, page.scratchW2, page.scratchPtr}) {
        const auto usesWord = [&](const Line& line) {
            const bool namesMemory = line.role == Role::Instruction && line.mode != Mode::Immediate;
            return namesMemory && line.address.symbol == ir::SymbolId::None && line.address.offset - word < 2;
        };
        const auto isWord = [&](const ir::Guard::Bytes& bytes) {
            return bytes.symbol == ir::SymbolId::None && bytes.offset == word;
        };
        const bool isUsed = std::ranges::any_of(
            guard.functions, [&](ir::FunctionId id) { return std::ranges::any_of(code[ir::index(id)], usesWord); });
        if (isUsed && std::ranges::none_of(guard.savedIfNested, isWord))
            guard.add({.offset = word, .size = 2}, /*isShared=*/true);
    }
}

}  // namespace

void finishGuards(Context& context, const std::vector<Lines>& code) {
    ir::Module& module = context.module;
    for (ir::Guard& guard : module.guards) {
        // The cells of a function that the interrupted code may be in the middle of, which has the trait Overlaps, must
        // always be saved. The others are the handler's own, and matter only if it can interrupt itself.
        std::set<ir::SymbolId> shared;
        std::set<ir::SymbolId> own;
        for (const ir::FunctionId id : guard.functions)
            for (const Line& line : code[ir::index(id)])
                if (line.role == Role::Instruction && line.address.symbol != ir::SymbolId::None)
                    addCells(context, code, line.address.symbol, module[id].is(ir::Overlaps) ? shared : own);

        for (const ir::SymbolId cell : shared) guard.add({cell, 0, module[cell].size}, /*isShared=*/true);
        for (const ir::SymbolId cell : own)
            if (!shared.contains(cell)) guard.add({cell, 0, module[cell].size}, /*isShared=*/false);
        if (guard.interruptsOnlyItself) addScratchWords(module.machine.zeroPage, code, guard);

        link::writeGuard(module, guard);
    }
}

}  // namespace poly8::mos6502
