// The splitter's walk over the function: its blocks and edges, and the table from IR values to bytes.
//
// Each IR block begins the byte block of the same number, and its phis become that block's parameters. One IR operation
// may add further blocks, as a comparison of words or a shift by a variable does.
//
// A Value names one byte. The Values 0 to 255 are those literals, and a Variable is a virtual register. A byte's
// *bounds* are its least and greatest value, and a mask of the bits that it may have. A *pinned* function is one that
// has assembly, or labels that other code may jump to.
//
// The builder appends operations to its current byte block, which enter() sets; `current` is the IR block. A Range has
// unsigned limits, and the bits that are known to be 1 (`ones`) or may be 1. There are no ranges at -O0. `available`
// has the sums, pointers and divisions that may be reused. It is cleared at each block of a pinned or recursive
// function (`keepsLiveRangesShort`): control may enter the one with nothing computed, and the other must push whatever
// lives across a call.
#include "backends/mos6502/split/split.hpp"

#include "backends/ir/edit.hpp"
#include "backends/mos6502/split/splitter.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// Heuristic thresholds, in estimated runs of a block. At -O2 a hot block is worth a few more bytes for speed, such as a
// jump table or a branch for each byte of a comparison. A very hot one is worth hundreds, such as tables of squares.
constexpr float kHotRuns = 40;
constexpr float kVeryHotRuns = 300;

// The two tables of quarter squares at their largest, and a helper that reads them.
constexpr int kSquareTablesBytes = 1100;

// Of one byte of a number in the range.
Bounds boundsOf(const analysis::Range& range, size_t byte) {
    const size_t shift = 8 * byte;
    const auto mask = static_cast<uint8_t>(range.possibleOnes() >> shift);

    // By its bits alone, the byte is at least those that are known to be 1, and at most those that may be.
    Bounds bounds{static_cast<uint8_t>(range.ones >> shift), mask, mask};

    // The limits say something only if the bytes above are the same at both ends. Otherwise this byte wraps round.
    if (range.min >> shift >> 8 != range.max >> shift >> 8) return bounds;
    bounds.least = std::max(bounds.least, static_cast<uint8_t>(range.min >> shift));
    bounds.most = std::min(bounds.most, static_cast<uint8_t>(range.max >> shift));

    // Limits that contradict the bits describe a value that never occurs. Nothing is claimed of it then.
    return bounds.least <= bounds.most ? bounds : Bounds{};
}

TableForm tableFormFor(const Context& context, const ir::Function& function) {
    if (context.module.machine.cpu == Cpu::Wdc65C02) return TableForm::Indexed;

    // Code that modifies itself must lie in RAM, and nothing may run it again between the store and the jump. That
    // could happen in an interrupt, in a function whose callers are not all known (Isolated or Pinned), and anywhere in
    // a program that is built as a library, whose entries may interrupt each other. Such a program is known by a guard
    // that has `interruptsOnlyItself`.
    const bool hasReentrantLibrary = std::ranges::any_of(context.module.guards, &ir::Guard::interruptsOnlyItself);
    const bool mayBeReentered = hasReentrantLibrary || function.is(ir::InInterrupt | ir::Isolated | ir::Pinned);
    const bool mayPatch = !context.module.settings.romable && !mayBeReentered;

    // The patched jump is faster, but its table is aligned, which wastes bytes.
    return context.forSpeed && mayPatch ? TableForm::Patched : TableForm::Stack;
}

}  // namespace

Splitter::Splitter(Context& shared, ir::FunctionId which)
    : context(shared),
      module(shared.module),
      functionId(which),
      function(module[which]),
      dominators(function),
      loops(function, dominators),
      frequencies(analysis::blockFrequencies(function, dominators, loops)),
      keepsLiveRangesShort(function.is(ir::Pinned) || shared.graph.isRecursive(which)),
      builder(routine),
      values(function.values.size()) {
    if (context.optimizes) ranges.emplace(module, function, dominators, loops);

    // A cycle in this routine is spent once for each call. At -Os that is left out, so that time only ever breaks ties.
    const auto calls = static_cast<float>(context.callsOf(which));
    routine.weights = {context.weights.cycle * (context.forSpeed ? calls : 1), context.weights.byte};
    routine.tableForm = tableFormFor(context, function);
    routine.isPinned = function.is(ir::Pinned);
    routine.is65C02 = module.machine.cpu == Cpu::Wdc65C02;
}

analysis::Range Splitter::rangeOf(ir::ValueId id) const {
    if (function.isConstant(id)) return analysis::Range::exactly(function[id].type, function.constantOf(id));
    return ranges ? ranges->at(id, current) : analysis::Range::full(function[id].type);
}

Bytes Splitter::bytesOf(ir::ValueId id) {
    const ir::Instruction& value = function[id];
    if (value.op == ir::Op::Const) return literalBytes(function.constantOf(id), sizeOf(id));
    if (value.op == ir::Op::Address) return builder.addressBytes({value.symbol, static_cast<int16_t>(value.immediate)});
    ensure(!values[ir::index(id)].empty(), "a value is used before it is defined", builder.span);
    return values[ir::index(id)];
}

// The branches on the way here may have narrowed the value: under `if n < 200`, the high byte of the word n is 0. A
// value of one byte is not asked about, since all that could be learnt is that it is wholly constant, and then the
// optimizer has mostly replaced it. If it has not, the byte is read from its variable, which is right too.
Bytes Splitter::refinedBytesOf(ir::ValueId id) {
    Bytes bytes = bytesOf(id);
    if (bytes.size() == 1 || !ranges || !ir::isInteger(function[id].type)) return bytes;

    const analysis::Range range = rangeOf(id);
    for (size_t i = 0; i < bytes.size(); ++i)
        if (const Bounds bounds = boundsOf(range, i); bounds.least == bounds.most) bytes[i] = bounds.least;
    return bytes;
}

// The bytes of all operands from the given one on, in a row.
Bytes Splitter::operandBytes(const ir::Instruction& instruction, size_t firstOperand) {
    Bytes all;
    for (const ir::ValueId operand : std::span(instruction.operands).subspan(firstOperand))
        for (const Value byte : bytesOf(operand)) all.push_back(byte);
    return all;
}

float Splitter::estimatedRuns() const {
    return static_cast<float>(context.callsOf(functionId) * frequencies[ir::index(current)]);
}

// The dearer a byte is, the more often code must run to be worth one.
bool Splitter::isHot() const { return context.forSpeed && estimatedRuns() >= kHotRuns * priceOfBytes(); }
bool Splitter::isVeryHot() const { return context.forSpeed && estimatedRuns() >= kVeryHotRuns * priceOfBytes(); }
bool Splitter::mayAddSquares() const { return isVeryHot() && context.affords(kSquareTablesBytes); }

// Records the bytes of an IR value, and narrows their bounds by its range. Only the Values from `firstNew` on were made
// for this IR value. An older one, such as the operand's own byte in `x as uword`, may be used elsewhere too, where
// this range does not hold. The range that holds everywhere is asked, and not the current block's, since the bounds
// stay with the Value.
void Splitter::define(ir::ValueId id, Bytes bytes, Value firstNew) {
    if (ranges && ir::isInteger(function[id].type)) {
        const analysis::Range range = ranges->of(id);
        for (size_t i = 0; i < bytes.size(); ++i) {
            const Bounds known = boundsOf(range, i);
            if (known.least == known.most) bytes[i] = known.least;
            if (bytes[i] < firstNew || !routine.isVariable(bytes[i])) continue;

            Bounds& own = routine.values[bytes[i]].bounds;
            const Bounds both{std::max(own.least, known.least), std::min(own.most, known.most),
                              static_cast<uint8_t>(own.mask & known.mask)};

            // Bounds that contradict each other belong to code that never runs.
            if (both.least <= both.most) own = both;
        }
    }
    values[ir::index(id)] = std::move(bytes);
}

// Null unless the same computation was done in a block that dominates the current one.
const Bytes* Splitter::findAvailable(Computation computation, const Bytes& operands) const {
    const auto found = available.find({computation, operands});
    if (found == available.end() || !dominators.dominates(found->second.from, current)) return nullptr;
    return &found->second.bytes;
}

void Splitter::makeAvailable(Computation computation, const Bytes& operands, const Bytes& bytes, ir::BlockId from) {
    available[{computation, operands}] = {bytes, from};
}

Bytes Splitter::addParameters(BlockId block, size_t count) {
    Bytes bytes;
    for (size_t i = 0; i < count; ++i)
        bytes.push_back(routine.blocks[block].parameters.emplace_back(builder.variable()));
    return bytes;
}

// An if-else that gives a value. `branch` ends the current block with a choice between the two arms that it is given.
// `first` and `second` build those arms. The builder is left in the block where they join.
Bytes Splitter::buildDiamond(const std::function<void(BlockId, BlockId)>& branch, const std::function<Bytes()>& first,
                             const std::function<Bytes()>& second) {
    const BlockId firstArm = builder.addBlock();
    const BlockId secondArm = builder.addBlock();
    const BlockId join = builder.addBlock();
    branch(firstArm, secondArm);

    builder.enter(firstArm);
    builder.jump(join, first());
    builder.enter(secondArm);
    builder.jump(join, second());

    const size_t count = routine.blocks[builder.block()].arguments.size();
    builder.enter(join);
    return addParameters(join, count);
}

// All blocks and their parameters are made first, since a branch or a phi may name them before they are visited.
void Splitter::addBlocks() {
    for (builder.sourceOrder = 0; builder.sourceOrder < function.blocks.size(); ++builder.sourceOrder)
        builder.addBlock();

    for (const ir::BlockId id : dominators.order()) {
        Block& block = routine.blocks[ir::index(id)];
        block.label = function[id].label;

        // A root is a block at which control may arrive from outside, so that nothing is known of the registers there.
        // Assembly may define labels, and other assembly may jump there.
        const bool hasAssembly = std::ranges::any_of(
            function[id].code, [&](ir::ValueId value) { return function[value].op == ir::Op::Asm; });
        block.isRoot = id == ir::BlockId::Entry || block.label != ir::SymbolId::None || hasAssembly;

        // A trip count of 0 means that it is not known.
        if (loops.isHeader(id)) block.tripCount = static_cast<float>(loops[loops.loopOf(id)].tripCount.value_or(0));

        // `definedIn` tells hoisting which block defines each Value. It is first filled up with no block, so that the
        // second call gives this block just its parameters.
        attributeNewValuesTo(ir::BlockId::None);
        for (const ir::ValueId phi : std::span(function[id].code).first(ir::phiCount(function, id)))
            define(phi, addParameters(ir::index(id), sizeOf(phi)), kFirstNonLiteral);
        attributeNewValuesTo(id);
    }
}

// `following` is the rest of the block, where a call finds its Result and Flag instructions.
void Splitter::splitInstruction(ir::ValueId id, std::span<const ir::ValueId> following) {
    const ir::Instruction& instruction = function[id];
    builder.span = instruction.span;
    switch (instruction.op) {
        // These have got their bytes with the function's entry, their block or their call.
        case ir::Op::Param:
        case ir::Op::Phi:
        case ir::Op::Result:
        case ir::Op::Flag: return;

        case ir::Op::Call:
        case ir::Op::CallIndirect:
        case ir::Op::Asm: return splitCall(id, following);

        case ir::Op::Push:
            // The low byte goes first.
            for (const Value byte : bytesOf(instruction.operands[0])) builder.append({.code = Code::Push, .a = byte});
            return;

        case ir::Op::Store: {
            const Bytes stored = bytesOf(instruction.operands[ir::kStored]);
            const std::vector<Access> accesses = accessesOf(id, stored.size());
            for (size_t i = 0; i < stored.size(); ++i) builder.store(accesses[i], stored[i]);
            return;
        }

        default: {
            const Value firstNew = nextValue();
            define(id, compute(id), firstNew);
        }
    }
}

// The block to which a branch must go to take the IR edge from the current block to `target`. Only a Jump can pass
// arguments to phis, and code that is hoisted out of a loop needs a preheader. So those edges get a block that holds
// just a Jump, or, if the IR block ends in a Jump itself, that Jump is written here.
BlockId Splitter::edgeTo(ir::BlockId target) {
    const auto [entry, isNew] = edgeTargets.try_emplace(target, ir::index(target));
    const bool needsJump = ir::phiCount(function, target) != 0 || loops.isHeader(target);

    // A Switch may name one target many times, and all those cases share one block.
    if (!isNew || !needsJump) return entry->second;

    const BlockId here = builder.block();
    if (function[function.terminator(current)].op != ir::Op::Jump) builder.enter(builder.addBlock());
    edges.push_back({builder.block(), current, target});
    builder.jump(ir::index(target));

    // The edge is a preheader if it is the only one into the loop from outside.
    if (loops.isHeader(target)) {
        const analysis::Loop& loop = loops[loops.loopOf(target)];
        const bool hasOneEntry = function[target].predecessors.size() == loop.latches.size() + 1;
        if (hasOneEntry && !loops.contains(loop, current)) preheaders[target] = edges.back();
    }

    entry->second = builder.block();
    builder.enter(here);
    return entry->second;
}

void Splitter::splitTerminator(ir::ValueId id) {
    const ir::Instruction& instruction = function[id];
    builder.span = instruction.span;

    edgeTargets.clear();
    std::vector<BlockId> targets;
    for (const ir::BlockId successor : function[current].successors) targets.push_back(edgeTo(successor));

    switch (instruction.op) {
        case ir::Op::Jump: {
            // edgeTo() lists an edge just if it has written the Jump, and only this block's edges have it as `from`.
            const bool edgeWroteJump = !edges.empty() && edges.back().from == current;
            if (!edgeWroteJump) builder.jump(targets[0]);
            return;
        }
        case ir::Op::Branch: return branch(instruction.operands[0], targets[0], targets[1]);
        case ir::Op::Switch: return splitSwitch(instruction, targets);
        case ir::Op::Return: return splitReturn(instruction);

        // A jump to another sub or to any address, which never comes back.
        case ir::Op::Goto: {
            Call call{.source = id};
            setTarget(instruction.operands[0], call);
            return builder.terminate({.code = Code::JumpOut, .call = routine.addCall(std::move(call))});
        }
        case ir::Op::Unreachable: return builder.terminate({.code = Code::Unreachable});
        default: internalError("the 6502 has no code for this way out of a block", instruction.span);
    }
}

void Splitter::splitBlock(ir::BlockId id) {
    current = id;
    builder.enter(ir::index(id));
    builder.sourceOrder = ir::index(id);
    if (keepsLiveRangesShort) available.clear();
    if (id == ir::BlockId::Entry) takeParameters();

    // `definedIn` is brought up to date before each instruction, which may want to hoist part of an address.
    const std::span code(function[id].code);
    for (size_t at = 0; at + 1 < code.size(); ++at) {
        attributeNewValuesTo(id);
        splitInstruction(code[at], code.subspan(at + 1));
    }
    attributeNewValuesTo(id);
    splitTerminator(code.back());
    attributeNewValuesTo(id);
}

// Last of all, because the operand on a back edge is defined after the phi.
void Splitter::passPhiOperands() {
    for (const Edge& edge : edges) {
        const size_t number = ir::predecessorIndex(function, edge.to, edge.from);
        for (const ir::ValueId phi : std::span(function[edge.to].code).first(ir::phiCount(function, edge.to)))
            for (const Value byte : bytesOf(function[phi].operands[number]))
                routine.blocks[edge.block].arguments.push_back(byte);
    }
}

Routine Splitter::run() {
    addBlocks();
    findOffsetSpans();
    for (const ir::BlockId id : dominators.order()) splitBlock(id);
    passPhiOperands();
    return std::move(routine);
}

Routine split(Context& context, ir::FunctionId function) { return Splitter(context, function).run(); }

}  // namespace poly8::mos6502
