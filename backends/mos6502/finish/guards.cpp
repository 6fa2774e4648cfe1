#include "backends/mos6502/finish/guards.hpp"

#include <set>

#include "backends/link/guard_writer.hpp"

namespace poly8::mos6502 {
namespace {

// Helpers are newer than `code`, and their assembly names their cells.
void addCells(const Context& context, const std::vector<Lines>& code, ir::SymbolId symbol,
              std::set<ir::SymbolId>& cells) {
    const ir::Module& module = context.module;
    if (context.frames.numberOf({symbol})) cells.insert(symbol);
    if (module[symbol].kind != ir::SymbolKind::Function || ir::index(module[symbol].function) < code.size()) return;
    for (const ir::AssemblyId piece : module[module[symbol].function].assembly)
        for (const ir::SymbolId named : module[piece].references) addCells(context, code, named, cells);
}

}  // namespace

void finishGuards(Context& context, const std::vector<Lines>& code) {
    ir::Module& module = context.module;
    for (ir::Guard& guard : module.guards) {
        std::set<ir::SymbolId> shared;
        std::set<ir::SymbolId> own;
        for (const ir::FunctionId id : guard.functions)
            for (const Line& line : code[ir::index(id)])
                if (line.role == Role::Instruction && line.address.symbol != ir::SymbolId::None)
                    addCells(context, code, line.address.symbol, module[id].is(ir::Overlaps) ? shared : own);

        for (const ir::SymbolId cell : shared) guard.add({cell, 0, module[cell].size}, true);
        for (const ir::SymbolId cell : own)
            if (!shared.contains(cell)) guard.add({cell, 0, module[cell].size}, false);
        link::writeGuard(module, guard);
    }
}

}  // namespace poly8::mos6502
