// The survey is one pass over all data and code. It is much cheaper than the points-to analysis, and coarser: a
// variable is hidden as soon as its address is mentioned, wherever that goes.
#include "backends/analysis/program/variables.hpp"

#include "backends/analysis/program/effects.hpp"

namespace poly8::analysis {
namespace {

void noteInstruction(const Function& function, FunctionId user, const Instruction& instruction,
                     std::vector<VariableUse>& uses) {
    for (const ValueId operand : instruction.operands)
        if (function[operand].op == Op::Address) uses[index(function[operand].symbol)].hidden = true;
    if (!isAccess(instruction) || instruction.symbol == SymbolId::None) return;

    VariableUse& use = uses[index(instruction.symbol)];
    use.shared |= use.user != FunctionId::None && use.user != user;
    use.user = user;
    use.indexed |= !isDirect(function, instruction);
    use.loaded |= instruction.op == Op::Load;
    use.stored |= instruction.op == Op::Store;
}

}  // namespace

std::vector<VariableUse> surveyVariables(const Module& module) {
    std::vector<VariableUse> uses(module.symbols.size());
    size_t number = 0;
    for (const Symbol& symbol : module.symbols) {
        // Exposed is @shared or named by assembly, Volatile is shared with a handler or a device, and Keep is emitted
        // although nothing names it, so that something else may find it.
        uses[number++].hidden |= symbol.kind != SymbolKind::Variable || symbol.is(Exposed | Volatile | Keep);

        // An address in initial data is a pointer like any other.
        if (symbol.removed) continue;
        for (const Relocation& relocation : symbol.relocations) uses[index(relocation.symbol)].hidden = true;
    }

    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) noteInstruction(function, id, function[value], uses);
    }
    return uses;
}

uint64_t initialBits(const Module& module, const Symbol& variable, int64_t offset, int64_t size) {
    if (variable.initial.empty()) return 0;

    // From the most significant byte down.
    uint64_t bits = 0;
    for (int64_t at = 0; at < size; ++at) {
        const int64_t position = module.machine.bigEndian() ? at : size - 1 - at;
        bits = bits << 8 | variable.initial[offset + position];
    }
    return bits;
}

ValueId initialValue(const Module& module, Function& function, SymbolId variable, int64_t offset, Type type) {
    const Symbol& symbol = module[variable];
    const int64_t size = module.sizeOf(type);
    if (offset < 0 || offset + size > symbol.size) return ValueId::None;

    // A relocation is an address in initial data, whose bytes are not known until the program is laid out. They have a
    // value in the IR only if the Load takes just one whole address.
    for (const Relocation& relocation : symbol.relocations) {
        const bool isWhole = relocation.part == AddressPart::Whole;
        if (isWhole && relocation.offset == offset && type == module.pointerType())
            return function.address(type, relocation.symbol, relocation.addend);

        const int64_t end = relocation.offset + (isWhole ? module.machine.pointerSize : 1);
        if (relocation.offset < offset + size && offset < end) return ValueId::None;
    }
    return function.constant(type, initialBits(module, symbol, offset, size));
}

}  // namespace poly8::analysis
