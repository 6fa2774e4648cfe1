#include "backends/analysis/program/effects.hpp"

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kNoNumber = UINT32_MAX;

bool namesVariable(const Module& module, const Instruction& access) {
    return access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable;
}

bool overlap(int64_t first, int64_t firstSize, int64_t second, int64_t secondSize) {
    return first < second + secondSize && second < first + firstSize;
}

}  // namespace

uint32_t regionsOf(const Module& module, const Instruction& access) {
    if (access.symbol == SymbolId::None) return access.regions;
    const Symbol& symbol = module[access.symbol];
    if (symbol.kind == SymbolKind::Variable) return symbol.region;
    // A label may stand before variables, and be used to reach them.
    return symbol.kind == SymbolKind::Fixed ? kOutsideVariables : UINT32_MAX;
}

bool switchesBanks(const Module& module, const Function& function, const Instruction& access) {
    return access.op == Op::Store && !isPlain(access) && module.machine.is6502() && !namesVariable(module, access) &&
           isDirect(function, access);
}

bool mayAlias(const Module& module, const Function& function, const Instruction& first, const Instruction& second) {
    if (switchesBanks(module, function, first) || switchesBanks(module, function, second)) return true;
    const int64_t firstSize = module.sizeOf(accessType(function, first));
    const int64_t secondSize = module.sizeOf(accessType(function, second));
    if (first.symbol == second.symbol) {
        if (first.symbol != SymbolId::None &&
            ((first.flags | second.flags) & (LowLane | HighLane)) == (LowLane | HighLane))
            return false;
        if (first.operands[kBase] == second.operands[kBase] && first.operands[kIndex] == second.operands[kIndex])
            return overlap(0, firstSize, signedValue(module.pointerType(), second.immediate - first.immediate),
                           secondSize);
        return first.symbol != SymbolId::None || (first.regions & second.regions) != 0;
    }
    if (namesVariable(module, first) && namesVariable(module, second)) return false;
    const auto isKnown = [&](const Instruction& access) {
        return access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Fixed &&
               isDirect(function, access) && isPlain(access);
    };
    if ((isKnown(first) && namesVariable(module, second)) || (isKnown(second) && namesVariable(module, first)))
        return false;
    if (isKnown(first) && isKnown(second))
        return overlap(module[first.symbol].value + first.immediate, firstSize,
                       module[second.symbol].value + second.immediate, secondSize);
    return (regionsOf(module, first) & regionsOf(module, second)) != 0;
}

void Effects::Places::add(const Places& other) {
    variables.insertAll(other.variables);
    namedRegions |= other.namedRegions;
    pointedRegions |= other.pointedRegions;
    everything |= other.everything;
}

void Effects::Summary::add(const Summary& other) {
    reads.add(other.reads);
    writes.add(other.writes);
    removable &= other.removable;
}

Effects::Effects(const Module& module, const CallGraph& graph)
    : module(module),
      summaryNumbers(module.functions.size(), kNoNumber),
      variableNumbers(module.symbols.size(), kNoNumber),
      unknown{.reads = {.everything = true}, .writes = {.everything = true}, .removable = false} {
    uint32_t cycle = kNoNumber;
    for (const FunctionId id : graph.calleesFirst()) {
        if (graph.cycle(id) != cycle) summaries.emplace_back();
        cycle = graph.cycle(id);
        summaryNumbers[index(id)] = static_cast<uint32_t>(summaries.size() - 1);
        Summary& summary = summaries.back();
        summary.removable &= !graph.isRecursive(id);
        summarize(module[id], summary);
        for (const FunctionId callee : graph.callees(id))
            if (graph.cycle(callee) != cycle) summary.add(summaries[summaryNumbers[index(callee)]]);
    }
}

// Foreign code reaches what a pointer can: Exposed symbols, and those whose address is taken. On a 6502 it may
// switch banks.
void Effects::summarize(const Function& function, Summary& summary) {
    if (function.is(SwitchesTasks)) summary.add(unknown);
    bool foreign = function.kind != FunctionKind::Code;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            const Instruction& instruction = function[id];
            const Op op = instruction.op;
            if (isAccess(instruction)) addAccess(instruction, op == Op::Load ? summary.reads : summary.writes);
            if (isAccess(instruction) && switchesBanks(module, function, instruction)) summary.add(unknown);
            foreign |= op == Op::Asm || op == Op::CallIndirect || op == Op::Goto;
            if (has(op, WritesMemory | Ordered) || op == Op::Trap || op == Op::Unreachable ||
                (op == Op::Load && !isPlain(instruction)))
                summary.removable = false;
        }
    if (foreign && module.machine.is6502()) summary.add(unknown);
    if (foreign) summary.reads.pointedRegions = summary.writes.pointedRegions = UINT32_MAX;
    summary.removable = summary.removable && !foreign && !function.is(Pinned) && !hasCycle(function);
}

void Effects::addAccess(const Instruction& access, Places& places) {
    if (!namesVariable(module, access)) {
        places.pointedRegions |= regionsOf(module, access);
        return;
    }
    uint32_t& number = variableNumbers[index(access.symbol)];
    if (number == kNoNumber) number = variableCount++;
    places.variables.insert(number);
    places.namedRegions |= module[access.symbol].region;
}

const Effects::Summary& Effects::summaryOf(const Instruction& call) const {
    if (call.op != Op::Call) return unknown;
    const uint32_t callee = index(module[call.symbol].function);
    if (callee >= summaryNumbers.size() || summaryNumbers[callee] == kNoNumber) return unknown;
    return summaries[summaryNumbers[callee]];
}

bool Effects::touches(const Places& places, const Instruction& access) const {
    if (places.everything) return true;
    if (!namesVariable(module, access))
        return ((places.namedRegions | places.pointedRegions) & regionsOf(module, access)) != 0;
    if ((places.pointedRegions & module[access.symbol].region) != 0) return true;
    return index(access.symbol) < variableNumbers.size() &&
           places.variables.contains(variableNumbers[index(access.symbol)]);
}

bool Effects::mayWrite(const Instruction& call, const Instruction& access) const {
    return touches(summaryOf(call).writes, access);
}

bool Effects::mayRead(const Instruction& call, const Instruction& access) const {
    return touches(summaryOf(call).reads, access);
}

bool Effects::isRemovable(const Instruction& call) const { return summaryOf(call).removable; }

}  // namespace poly8::analysis
