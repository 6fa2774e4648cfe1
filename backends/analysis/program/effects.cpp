// mayAlias() tries the exact tests first, by symbol and offset, and falls back on the regions that pointers may reach.
//
// Effects goes through the call graph from callees to callers. A function's summary is what its own instructions do,
// joined with its callees' summaries. Mutually recursive functions share one, so a single pass is enough.
//
// A summary lists what is read and what is written as Places: the `variables` that are accessed by name, those
// variables' regions (`namedRegions`), the regions that pointers reach (`pointedRegions`), or `everything`. It is
// `removable` if a call whose results are unused may be dropped.
//
// Terms. A Variable is placed by the compiler, and a Fixed symbol is memory at an address that the program states. A
// Plain access is known to reach only RAM that no device or interrupt handler shares: the opposite of C's volatile. A
// *region* is a group of variables that pointers do not tell apart, as one bit of a mask.
//
// The answers rest on two rules that programs must keep: an access that names a Variable stays inside it, and no Fixed
// symbol overlaps a Variable. Where a pointer may point is taken from address_flow.hpp, with its assumptions.
#include "backends/analysis/program/effects.hpp"

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kNoNumber = UINT32_MAX;
constexpr uint32_t kAllRegions = UINT32_MAX;

bool namesVariable(const Module& module, const Instruction& access) {
    return access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable;
}

// An access to ordinary RAM at a constant address, such as cx16.r0. No Variable is ever placed there.
bool isAtFixedAddress(const Module& module, const Function& function, const Instruction& access) {
    const bool namesFixed = access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Fixed;
    return namesFixed && isDirect(function, access) && isPlain(access);
}

// Whether two accesses share a byte, if the second starts `distance` bytes after the first.
bool overlap(const Module& module, const Function& function, const Instruction& first, const Instruction& second,
             int64_t distance) {
    const int64_t firstSize = module.sizeOf(accessType(function, first));
    const int64_t secondSize = module.sizeOf(accessType(function, second));
    return -secondSize < distance && distance < firstSize;
}

// For two accesses that name the same symbol, or that both name none.
bool mayAliasWithSameSymbol(const Module& module, const Function& function, const Instruction& first,
                            const Instruction& second) {
    // A split array of words has all its low bytes in one half, or lane, and all its high bytes in the other. Accesses
    // to different lanes cannot meet, whatever their indexes are.
    constexpr uint8_t kBothLanes = LowLane | HighLane;
    const bool isNamed = first.symbol != SymbolId::None;
    if (isNamed && ((first.flags | second.flags) & kBothLanes) == kBothLanes) return false;

    // p[i] and p[i + 2]: only the constant offsets differ. They wrap at the pointer's width.
    if (first.operands[kBase] == second.operands[kBase] && first.operands[kIndex] == second.operands[kIndex]) {
        const int64_t distance = signedValue(module.pointerType(), second.immediate - first.immediate);
        return overlap(module, function, first, second, distance);
    }

    // Two indexes into one symbol may be equal. Two pointers may be equal if they can reach a common region.
    return isNamed || (first.regions & second.regions) != 0;
}

// Whether it keeps a call of its function from being dropped. A load that is not Plain may read a device. Push and Pop
// are the Ordered operations.
bool hasEffect(const Instruction& instruction) {
    if (instruction.op == Op::Load) return !isPlain(instruction);
    const bool stopsProgram = instruction.op == Op::Trap || instruction.op == Op::Unreachable;
    return stopsProgram || has(instruction.op, WritesMemory | Ordered);
}

}  // namespace

uint32_t regionsOf(const Module& module, const Instruction& access) {
    if (access.symbol == SymbolId::None) return access.regions;

    const Symbol& symbol = module[access.symbol];
    if (symbol.kind == SymbolKind::Variable) return symbol.region;
    if (symbol.kind == SymbolKind::Fixed) return kOutsideVariables;
    return kAllRegions;  // a label may stand before variables, and be used to reach them
}

// Whether it may be a store to a bank register, such as `@($01) = 5`, after which the same addresses name other memory.
// Any store to a device at a constant address is taken for one. A store through a pointer or an index is assumed not to
// be, or every write to the screen would be a barrier.
bool switchesBanks(const Module& module, const Function& function, const Instruction& access) {
    if (access.op != Op::Store || isPlain(access) || !module.machine.is6502()) return false;

    // A Variable that is not Plain is shared with a handler, and is no device.
    return !namesVariable(module, access) && isDirect(function, access);
}

bool mayAlias(const Module& module, const Function& function, const Instruction& first, const Instruction& second) {
    if (switchesBanks(module, function, first) || switchesBanks(module, function, second)) return true;
    if (first.symbol == second.symbol) return mayAliasWithSameSymbol(module, function, first, second);

    // Fixed symbols may overlap each other, as cx16.r0 and cx16.r0H do, so their addresses decide.
    const bool firstIsFixed = isAtFixedAddress(module, function, first);
    const bool secondIsFixed = isAtFixedAddress(module, function, second);
    if (firstIsFixed && secondIsFixed) {
        const int64_t firstAddress = module[first.symbol].value + first.immediate;
        const int64_t secondAddress = module[second.symbol].value + second.immediate;
        return overlap(module, function, first, second, secondAddress - firstAddress);
    }

    // A Variable overlaps neither another one nor a Fixed symbol.
    const bool firstIsKnown = firstIsFixed || namesVariable(module, first);
    const bool secondIsKnown = secondIsFixed || namesVariable(module, second);
    if (firstIsKnown && secondIsKnown) return false;

    // At least one goes through a pointer or to a device, and only its regions are known.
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
        // The members of a cycle follow each other, and all add to the summary that the first one opens.
        if (graph.cycle(id) != cycle) summaries.emplace_back();
        cycle = graph.cycle(id);
        summaryNumbers[index(id)] = static_cast<uint32_t>(summaries.size() - 1);

        Summary& summary = summaries.back();
        if (graph.isRecursive(id)) summary.removable = false;  // it may never return

        // It changes the ROM's accumulators, on which a later call may rely, so it cannot be dropped.
        if (module[id].is(OnlyComputes)) {
            summary.removable = false;
            continue;
        }

        summarize(module[id], summary);
        for (const FunctionId callee : graph.callees(id))
            if (graph.cycle(callee) != cycle) summary.add(summaries[summaryNumbers[index(callee)]]);
    }
}

// Adds what the function does apart from its direct calls.
void Effects::summarize(const Function& function, Summary& summary) {
    // It yields to another coroutine, so any code in the program may run before it returns.
    if (function.is(SwitchesTasks)) summary.add(unknown);

    // Any kind but Code is an asmsub or a routine in ROM. A Goto is a jump out of the function.
    bool runsUnseenCode = function.kind != FunctionKind::Code;
    for (const Block& block : function.blocks) {
        for (const ValueId id : block.code) {
            const Instruction& instruction = function[id];
            const Op op = instruction.op;
            if (isAccess(instruction)) {
                addAccess(instruction, op == Op::Load ? summary.reads : summary.writes);
                if (switchesBanks(module, function, instruction)) summary.add(unknown);
            }
            if (op == Op::Asm || op == Op::CallIndirect || op == Op::Goto) runsUnseenCode = true;
            if (hasEffect(instruction)) summary.removable = false;
        }
    }

    // Code that the IR does not show reaches what any pointer can: the variables that are Exposed (@shared, or named by
    // assembly), or whose addresses are taken. On a 6502 it may also switch banks, and so change what any address
    // holds.
    if (runsUnseenCode) {
        summary.reads.pointedRegions = kAllRegions;
        summary.writes.pointedRegions = kAllRegions;
        summary.removable = false;
        if (module.machine.is6502()) summary.add(unknown);
    }

    // A loop may never end, or be there to pass time. A Pinned function is one whose insides assembly or other subs
    // depend on, and its blocks need not show all its control flow.
    if (summary.removable && (function.is(Pinned) || hasCycle(function))) summary.removable = false;
}

void Effects::addAccess(const Instruction& access, Places& places) {
    if (!namesVariable(module, access)) {
        places.pointedRegions |= regionsOf(module, access);
        return;
    }

    // The region is noted too, for questions about an access through a pointer.
    uint32_t& number = variableNumbers[index(access.symbol)];
    if (number == kNoNumber) number = variableCount++;
    places.variables.insert(number);
    places.namedRegions |= module[access.symbol].region;
}

const Effects::Summary& Effects::summaryOf(const Instruction& call) const {
    if (call.op != Op::Call) return unknown;

    const uint32_t callee = index(module[call.symbol].function);
    const bool isSummarized = callee < summaryNumbers.size() && summaryNumbers[callee] != kNoNumber;
    return isSummarized ? summaries[summaryNumbers[callee]] : unknown;
}

bool Effects::touches(const Places& places, const Instruction& access) const {
    if (places.everything) return true;

    // An access through a pointer may reach whatever the function does in its regions, by name or not.
    if (!namesVariable(module, access))
        return ((places.namedRegions | places.pointedRegions) & regionsOf(module, access)) != 0;

    // Between two names the test is exact, even if the variables share a region. No summary can name a variable that is
    // newer than the analysis.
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
