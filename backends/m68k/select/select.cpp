// Blocks and the edges between them. A phi is two copies, one on the edge and one in its block, which coalescing
// then removes. Every edge that needs code, or leaves a loop, gets a block of its own.
#include <algorithm>
#include <utility>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"
#include "backends/m68k/select/extension.hpp"
#include "backends/m68k/select/selector.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

constexpr Costs kForSpeed{.cycle = 1, .byte = 0.25};
constexpr Costs kForSize{.cycle = 0.004, .byte = 1};
constexpr size_t kLongestChain = 4;  // of comparisons; more cases are halved, or go through a table

uint32_t numberOf(analysis::LoopId loop) { return loop == analysis::LoopId::None ? kNone : ir::index(loop); }

}  // namespace

Selector::Selector(Linkage& shared, ir::FunctionId which)
    : linkage(shared),
      module(shared.module),
      self(which),
      function(module[which]),
      dominators(function),
      loops(function, dominators),
      ranges(module, function, dominators, loops),
      frequencies(analysis::blockFrequencies(function, dominators, loops)),
      useCounts(analysis::useCounts(function)),
      registers(function.values.size(), kNoRegister),
      phiInputs(registers),
      deferred(function.values.size()),
      pointers(function.values.size()) {
    routine.pinned = function.is(ir::Pinned);
    routine.costs = module.settings.optimization == Optimization::Size ? kForSize : kForSpeed;
    if (routine.costs.favourSize())
        for (const ir::BlockId block : function.blockIds()) frequencies[index(block)] = 1 + loops.depth(block) / 16.0;
    extensions = findExtensions(module, function, ranges, frequencies);
}

Routine Selector::run() {
    addBlocks();
    findPointers();
    for (const ir::BlockId block : function.blockIds()) selectBlock(block);
    if (!routine.pinned) findPreheaders();
    return std::move(routine);
}

void Selector::addBlocks() {
    for (const analysis::Loop& loop : loops.all())
        routine.loops.push_back({.header = index(loop.header), .parent = numberOf(loop.parent), .depth = loop.depth});
    routine.blocks.resize(function.blocks.size());
    for (const ir::BlockId id : function.blockIds()) {
        Block& block = routine.blocks[index(id)];
        block.frequency = frequencies[index(id)];
        block.loop = numberOf(loops.loopOf(id));
        if (function[id].label != ir::SymbolId::None) block.label = linkage.builder.symbol(function[id].label);
        block.anchored = function[id].label != ir::SymbolId::None;
        for (const ValueId value : function[id].code) {
            block.anchored |= function[value].op == Op::Asm;
            if (function[value].op == Op::Phi) phiInputs[index(value)] = routine.newRegister();
        }
    }
}

void Selector::findPreheaders() {
    const auto predecessors = routine.predecessors();
    for (uint32_t number = 0; number < routine.loops.size(); ++number) {
        std::vector<uint32_t> entries = predecessors[routine.loops[number].header];
        std::erase_if(entries, [&](uint32_t block) { return routine.contains(number, block); });
        if (entries.size() == 1 && routine.blocks[entries[0]].steps.back().mnemonic == Bra)
            routine.loops[number].preheader = entries[0];
    }
}

uint32_t Selector::addBlock(double frequency, uint32_t loop) {
    routine.blocks.push_back({.frequency = frequency, .loop = loop});
    return static_cast<uint32_t>(routine.blocks.size() - 1);
}

void Selector::selectBlock(ir::BlockId block) {
    source = block;
    current = index(block);
    edges.clear();
    widened.clear();
    computed.clear();
    divisions.clear();
    deferOperands(block);
    const std::vector<ValueId>& code = function[block].code;
    if (block == ir::BlockId::Entry) receiveParameters(code);
    for (size_t at = 0; at < code.size(); ++at) {
        if (function[code[at]].span.valid()) span = function[code[at]].span;
        if (has(function[code[at]].op, ir::Calls))
            selectCall(std::span(code).subspan(at));
        else if (!deferred[index(code[at])])
            select(code[at]);
    }
}

void Selector::select(ValueId id) {
    const ir::Instruction& instruction = function[id];
    const std::vector<ir::BlockId>& successors = function[source].successors;
    switch (instruction.op) {
        case Op::Param:
        case Op::Result:
        case Op::Flag: return;
        case Op::Phi: emit(Move, heldSize(id), in(phiInputs[index(id)]), in(registerOf(id))); return;
        case Op::Store: {
            const Place target = addressOf(instruction);
            const ValueId stored = instruction.operands[ir::kStored];
            emit(Move, size(stored), operand(stored), target);
            return;
        }
        case Op::Push: emit(Move, size(instruction.operands[0]), operand(instruction.operands[0]), kPush); return;
        case Op::Jump: copyToPhis(successors[0]); return end(Bra, {index(successors[0])});
        case Op::Branch: {
            const Condition condition = test(instruction.operands[0]);
            if (successors[0] == successors[1]) return end(Bra, {edgeTo(successors[0])});
            return end(Bcc, {edgeTo(successors[0]), edgeTo(successors[1])}, condition);
        }
        case Op::Switch: return selectSwitch(instruction);
        case Op::Return: return selectReturn(instruction);
        case Op::Goto: {
            const ir::Instruction& target = function[instruction.operands[0]];
            transfer(Jmp,
                     has(target.op, ir::Floating) ? linkage.address(target.symbol, target.immediate)
                                                  : at(inRegister(instruction.operands[0])),
                     {.clobbers = kAllRegisters});
            return;
        }
        case Op::Trap:
        case Op::Unreachable: return end(Nop, {});
        default: return selectValue(id);
    }
}

void Selector::end(Mnemonic mnemonic, std::vector<uint32_t> successors, Condition condition) {
    emit(mnemonic, Size::None, {}, {}).condition = condition;
    routine.blocks[current].successors = std::move(successors);
}

void Selector::copyToPhis(ir::BlockId target) {
    const size_t count = ir::phiCount(function, target);
    const size_t way = count == 0 ? 0 : ir::predecessorIndex(function, target, source);
    for (size_t at = 0; at < count; ++at) {
        const ValueId phi = function[target].code[at];
        copy(function[phi].operands[way], phiInputs[index(phi)], heldSize(phi));
    }
}

uint32_t Selector::edgeTo(ir::BlockId target) {
    const auto [entry, isNew] = edges.try_emplace(target, index(target));
    const bool hasPhis = function[function[target].code.front()].op == Op::Phi;
    if (!isNew || (!hasPhis && (routine.pinned || function[target].predecessors.size() == 1))) return entry->second;
    uint32_t loop = routine.blocks[index(source)].loop;
    while (loop != kNone && !routine.contains(loop, index(target))) loop = routine.loops[loop].parent;
    const double share = loops.isHeader(target) && loop == numberOf(loops.loopOf(target))
                             ? 0.9
                             : 1.0 / static_cast<double>(function[source].successors.size());
    const uint32_t from = std::exchange(
        current, addBlock(std::min(frequencies[index(source)] * share, frequencies[index(target)]), loop));
    copyToPhis(target);
    end(Bra, {index(target)});
    return entry->second = std::exchange(current, from);
}

// Goes on in a new block.
void Selector::branchOff(Condition condition, uint32_t target) {
    const uint32_t next = addBlock(routine.blocks[current].frequency * 0.8, routine.blocks[current].loop);
    end(Bcc, {target, next}, condition);
    current = next;
}

void Selector::selectSwitch(const ir::Instruction& instruction) {
    const std::vector<ir::BlockId>& successors = function[source].successors;
    std::vector<Case> cases;
    for (size_t at = 1; at < instruction.operands.size(); ++at)
        if (successors[at] != successors[0])
            cases.emplace_back(function.constantOf(instruction.operands[at]), edgeTo(successors[at]));
    std::ranges::stable_sort(cases, {}, &Case::first);
    selectCases(instruction.operands[0], cases, edgeTo(successors[0]));
}

void Selector::selectCases(ValueId value, std::span<const Case> cases, uint32_t otherwise) {
    if (cases.size() > kLongestChain && selectTable(value, cases, otherwise)) return;
    const Place subject = in(inRegister(value));
    if (cases.size() > kLongestChain && !routine.costs.favourSize()) {
        const size_t half = cases.size() / 2;
        const uint32_t upper = addBlock(routine.blocks[current].frequency / 2, routine.blocks[current].loop);
        emit(Cmp, size(value), number(cases[half].first), subject);
        branchOff(Condition::Cc, upper);
        selectCases(value, cases.first(half), otherwise);
        current = upper;
        return selectCases(value, cases.subspan(half), otherwise);
    }
    // Counting a copy down from case to case is quicker and shorter than comparing, if the gaps are small.
    constexpr uint32_t kQuickest = 8;
    const bool countsDown = cases.size() > 2 && cases.back().first - cases.front().first <= kQuickest + cases.size();
    const Place rest = countsDown ? in(temporary(Move, size(value), subject)) : subject;
    uint32_t taken = 0;
    for (const auto& [choice, target] : cases) {
        if (countsDown && choice != taken) emit(Sub, size(value), number(choice - std::exchange(taken, choice)), rest);
        emit(Cmp, size(value), number(choice - taken), rest);
        branchOff(Condition::Eq, target);
    }
    end(Bra, {otherwise});
}

bool Selector::selectTable(ValueId value, std::span<const Case> cases, uint32_t otherwise) {
    constexpr uint32_t kMostEntries = 4096;
    const uint32_t first = cases.front().first <= 2 ? 0 : cases.front().first;
    const uint32_t last = cases.back().first - first;
    if (last >= kMostEntries ||
        (routine.costs.favourSize() ? 2 * last + 20 > 4 * cases.size() : last > 4 * cases.size()))
        return false;
    const Size wide = std::max(size(value), Size::Word);
    const Register position = routine.newRegister();
    copy(value, position, wide);
    if (first != 0) emit(Sub, wide, number(first), in(position));
    if (const analysis::Range range = rangeOf(value); range.min < first || range.max > cases.back().first) {
        emit(Cmp, wide, number(last), in(position));
        branchOff(Condition::Hi, otherwise);
    }
    std::vector<uint32_t> targets(last + 1, otherwise);
    for (auto each = cases.rbegin(); each != cases.rend(); ++each) targets[each->first - first] = each->second;
    emit(Jmp, Size::Word, position);
    routine.blocks[current].successors = std::move(targets);
    return true;
}

Routine selectSteps(Linkage& linkage, ir::FunctionId function) { return Selector(linkage, function).run(); }

}  // namespace poly8::m68k
