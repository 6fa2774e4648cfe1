#include "backends/analysis/program/variables.hpp"

#include "backends/analysis/program/effects.hpp"

namespace poly8::analysis {

std::vector<VariableUse> surveyVariables(const Module& module) {
    std::vector<VariableUse> uses(module.symbols.size());
    size_t number = 0;
    for (const Symbol& symbol : module.symbols) {
        uses[number++].hidden |= symbol.kind != SymbolKind::Variable || symbol.is(Exposed | Volatile | Keep);
        if (symbol.removed) continue;
        for (const Relocation& relocation : symbol.relocations) uses[index(relocation.symbol)].hidden = true;
    }
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& instruction = function[value];
                for (const ValueId operand : instruction.operands)
                    if (function[operand].op == Op::Address) uses[index(function[operand].symbol)].hidden = true;
                if (!isAccess(instruction) || instruction.symbol == SymbolId::None) continue;
                VariableUse& use = uses[index(instruction.symbol)];
                use.shared |= use.user != FunctionId::None && use.user != id;
                use.user = id;
                use.indexed |= !isDirect(function, instruction);
                (instruction.op == Op::Load ? use.loaded : use.stored) = true;
            }
    }
    return uses;
}

uint64_t initialBits(const Module& module, const Symbol& variable, int64_t offset, int64_t size) {
    uint64_t bits = 0;
    for (int64_t at = 0; at < size && !variable.initial.empty(); ++at)
        bits = bits << 8 | variable.initial[offset + (module.machine.bigEndian() ? at : size - 1 - at)];
    return bits;
}

ValueId initialValue(const Module& module, Function& function, SymbolId variable, int64_t offset, Type type) {
    const Symbol& symbol = module[variable];
    const int64_t size = module.sizeOf(type);
    if (offset < 0 || offset + size > symbol.size) return ValueId::None;
    for (const Relocation& relocation : symbol.relocations) {
        const bool whole = relocation.part == AddressPart::Whole;
        if (whole && relocation.offset == offset && type == module.pointerType())
            return function.address(type, relocation.symbol, relocation.addend);
        if (relocation.offset < offset + size && offset < relocation.offset + (whole ? module.machine.pointerSize : 1))
            return ValueId::None;
    }
    return function.constant(type, initialBits(module, symbol, offset, size));
}

}  // namespace poly8::analysis
