// Blocks, values and plain arithmetic. A byte that the ranges show to be constant is a literal, and costs nothing.
#include "backends/ir/edit.hpp"
#include "backends/mos6502/passes.hpp"
#include "backends/mos6502/split/splitter.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// Estimated runs of a block from which -O2 spends a few bytes on it, and from which it spends hundreds.
constexpr float kHot = 40;
constexpr float kVeryHot = 300;

Bounds boundsOf(const analysis::Range& range, size_t byte) {
    const size_t shift = 8 * byte;
    const auto mask = static_cast<uint8_t>(range.possibleOnes() >> shift);
    Bounds bounds{static_cast<uint8_t>(range.ones >> shift), mask, mask};
    if (range.min >> shift >> 8 != range.max >> shift >> 8) return bounds;
    bounds.least = std::max(bounds.least, static_cast<uint8_t>(range.min >> shift));
    bounds.most = std::min(bounds.most, static_cast<uint8_t>(range.max >> shift));
    return bounds.least <= bounds.most ? bounds : Bounds{};
}

TableForm tableFormFor(const Context& context, const ir::Function& function) {
    if (context.module.machine.cpu == Cpu::Wdc65C02) return TableForm::Indexed;
    const bool mayRestart = std::ranges::any_of(context.module.guards, &ir::Guard::interruptsOnlyItself);
    const bool mayPatch =
        !context.module.settings.romable && !mayRestart && !function.is(ir::InInterrupt | ir::Isolated | ir::Pinned);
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
      keepsValuesShort(function.is(ir::Pinned) || shared.graph.isRecursive(which)),
      builder(routine),
      values(function.values.size()) {
    if (context.optimizes) ranges.emplace(module, function, dominators, loops);
    const auto calls = static_cast<float>(std::max(context.callFrequencies[ir::index(which)], 1.0));
    routine.weights = {context.weights.cycle * (context.forSpeed ? calls : 1), context.weights.byte};
    routine.tableForm = tableFormFor(context, function);
    routine.pinned = function.is(ir::Pinned);
    routine.cmos = module.machine.cpu == Cpu::Wdc65C02;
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

Bytes Splitter::sharpBytesOf(ir::ValueId id) {
    Bytes bytes = bytesOf(id);
    if (bytes.size() == 1 || !ranges || !ir::isInteger(function[id].type)) return bytes;
    const analysis::Range range = rangeOf(id);
    for (size_t i = 0; i < bytes.size(); ++i)
        if (const Bounds bounds = boundsOf(range, i); bounds.least == bounds.most) bytes[i] = bounds.least;
    return bytes;
}

float Splitter::runs() const {
    return static_cast<float>(std::max(context.callFrequencies[ir::index(functionId)], 1.0) *
                              frequencies[ir::index(current)]);
}

bool Splitter::isHot() const { return context.forSpeed && runs() >= kHot; }
bool Splitter::isVeryHot() const { return context.forSpeed && runs() >= kVeryHot; }

// Values from `firstNew` on were made for this one, so its range holds wherever they are used.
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
            if (both.least <= both.most) own = both;
        }
    }
    values[ir::index(id)] = std::move(bytes);
}

Bytes Splitter::addParameters(BlockId block, size_t count) {
    Bytes bytes;
    for (size_t i = 0; i < count; ++i)
        bytes.push_back(routine.blocks[block].parameters.emplace_back(builder.variable()));
    return bytes;
}

// A block has the number of the IR block that it begins.
void Splitter::addBlocks() {
    for (builder.place = 0; builder.place < function.blocks.size(); ++builder.place) builder.addBlock();
    for (const ir::BlockId id : dominators.order()) {
        Block& block = routine.blocks[ir::index(id)];
        const auto isAssembly = [&](ir::ValueId value) { return function[value].op == ir::Op::Asm; };
        block.label = function[id].label;
        block.isRoot = id == ir::BlockId::Entry || block.label != ir::SymbolId::None ||
                       std::ranges::any_of(function[id].code, isAssembly);
        if (loops.isHeader(id)) block.trips = static_cast<float>(loops[loops.loopOf(id)].tripCount.value_or(0));
        definedIn.resize(routine.values.size(), ir::BlockId::None);
        for (const ir::ValueId phi : std::span(function[id].code).first(ir::phiCount(function, id)))
            define(phi, addParameters(ir::index(id), sizeOf(phi)), kNone);
        definedIn.resize(routine.values.size(), id);
    }
}

void Splitter::passPhis() {
    for (const Edge& edge : edges) {
        const size_t number = ir::predecessorIndex(function, edge.to, edge.from);
        for (const ir::ValueId phi : std::span(function[edge.to].code).first(ir::phiCount(function, edge.to)))
            for (const Value byte : bytesOf(function[phi].operands[number]))
                routine.blocks[edge.block].arguments.push_back(byte);
    }
}

const Bytes* Splitter::recall(Topic topic, const Bytes& key) const {
    const auto found = remembered.find({topic, key});
    return found != remembered.end() && dominators.dominates(found->second.scope, current) ? &found->second.bytes
                                                                                           : nullptr;
}

Bytes Splitter::remember(Topic topic, const Bytes& key, Bytes bytes, ir::BlockId scope) {
    remembered[{topic, key}] = {bytes, scope};
    return bytes;
}

// `branch` ends the block with a choice between its two arguments, where `first` and `second` then build.
Bytes Splitter::choose(const std::function<void(BlockId, BlockId)>& branch, const std::function<Bytes()>& first,
                       const std::function<Bytes()>& second) {
    const std::array arms{builder.addBlock(), builder.addBlock()};
    const BlockId join = builder.addBlock();
    branch(arms[0], arms[1]);
    for (const BlockId arm : arms) {
        builder.enter(arm);
        builder.jump(join, arm == arms[0] ? first() : second());
    }
    const size_t count = routine.blocks[builder.block()].arguments.size();
    builder.enter(join);
    return addParameters(join, count);
}

Bytes Splitter::shiftInLoop(ir::Op op, const Bytes& bytes, Value count) {
    constexpr float kUsualCount = 4;
    const auto repeated = [&] {
        const BlockId loop = builder.addBlock();
        const BlockId again = builder.addBlock();
        const BlockId done = builder.addBlock();
        Bytes passed = bytes;
        passed.push_back(count);
        builder.jump(loop, passed);
        builder.enter(loop);
        routine.blocks[loop].trips = kUsualCount;
        const Bytes before = addParameters(loop, bytes.size());
        const Bytes after =
            op == ir::Op::Shl ? builder.shiftLeft(before, 1) : builder.shiftRight(before, 1, op == ir::Op::AShr);
        passed = after;
        passed.push_back(builder.subtract(addParameters(loop, 1), {1})[0]);
        builder.branchCompare(passed.back(), 0, again, done, again);
        builder.enter(again);
        builder.jump(loop, passed);
        builder.enter(done);
        return after;
    };
    return choose([&](BlockId none, BlockId some) { builder.branchCompare(count, 0, some, none, some); },
                  [&] { return bytes; }, repeated);
}

Bytes Splitter::shift(const ir::Instruction& instruction) {
    Bytes bytes = sharpBytesOf(instruction.operands[0]);
    const size_t size = bytes.size();
    const Value count = bytesOf(instruction.operands[1])[0];
    const bool isSigned = instruction.op == ir::Op::AShr && !rangeOf(instruction.operands[0]).isNonNegative();
    if (isLiteral(count))
        return instruction.op == ir::Op::Shl ? builder.shiftLeft(bytes, count)
                                             : builder.shiftRight(bytes, count, isSigned);
    if (instruction.op == ir::Op::Shl && bytes == literalBytes(1, size) && rangeOf(instruction.operands[1]).max < 8) {
        const ir::SymbolId table = context.helpers.powersOfTwo();
        return resized({builder.load({.address = {table}, .index = count, .extent = {.object = table}})}, size);
    }
    if (instruction.op == ir::Op::Shl || isSigned) return shiftInLoop(instruction.op, bytes, count);
    return resized(shiftInLoop(ir::Op::LShr, resized(bytes, significantCount(bytes)), count), size);
}

// Where the ranges rule out a last carry or borrow, the next operation need not set the flag.
Bytes Splitter::addOrSubtract(const ir::Instruction& instruction) {
    const bool adds = instruction.op == ir::Op::Add;
    const Bytes a = sharpBytesOf(instruction.operands[0]);
    const Bytes b = sharpBytesOf(instruction.operands[1]);
    const auto firstNew = static_cast<Value>(routine.values.size());
    Bytes result = adds ? builder.add(a, b) : builder.subtract(a, b);
    if (!ranges || result.back() < firstNew) return result;
    Op& last = routine.blocks[builder.block()].ops.back();
    if (last.result != result.back() || last.carryAfter != Carry::Unknown) return result;
    const analysis::Range left = rangeOf(instruction.operands[0]);
    const analysis::Range right = rangeOf(instruction.operands[1]);
    const auto most = static_cast<int64_t>(ir::maskOf(instruction.type));
    if (adds ? left.max + right.max <= most : left.max < right.min) last.carryAfter = Carry::Clear;
    if (adds ? left.min + right.min > most : left.min >= right.max) last.carryAfter = Carry::Set;
    return result;
}

Bytes Splitter::compute(ir::ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (ir::has(instruction.op, ir::Compares)) return {compare(instruction)};
    const size_t size = sizeOf(id);
    const auto operand = [&](size_t number) { return bytesOf(instruction.operands[number]); };
    Bytes bytes;
    switch (instruction.op) {
        case ir::Op::Add:
        case ir::Op::Sub: return addOrSubtract(instruction);
        case ir::Op::Mul: return multiply(instruction);
        case ir::Op::UDiv:
        case ir::Op::SDiv:
        case ir::Op::URem:
        case ir::Op::SRem: return divide(instruction);
        case ir::Op::And:
        case ir::Op::Or:
        case ir::Op::Xor: {
            const Code code = instruction.op == ir::Op::And  ? Code::And
                              : instruction.op == ir::Op::Or ? Code::Or
                                                             : Code::Xor;
            const Bytes other = operand(1);
            bytes = operand(0);
            for (size_t i = 0; i < size; ++i) bytes[i] = builder.bitwise(code, bytes[i], other[i]);
            return bytes;
        }
        case ir::Op::Shl:
        case ir::Op::LShr:
        case ir::Op::AShr: return shift(instruction);
        case ir::Op::ZExt:
        case ir::Op::Trunc: return resized(operand(0), size);
        case ir::Op::SExt:
            bytes = operand(0);
            bytes.resize(size, builder.signFill(bytes.back()));
            return bytes;
        case ir::Op::High: bytes = operand(0); return {bytes.begin() + static_cast<ptrdiff_t>(size), bytes.end()};
        case ir::Op::Concat: return operandBytes(instruction, 0);
        case ir::Op::Load:
            for (const Access& access : accessesOf(id, size)) bytes.push_back(builder.load(access));
            return bytes;
        case ir::Op::Pop:
            bytes.resize(size);
            for (size_t i = size; i-- > 0;)
                builder.append({.code = Code::Pop, .result = bytes[i] = builder.variable()});
            return bytes;
        default: internalError("the 6502 has no code for this operation", instruction.span);
    }
}

void Splitter::splitBlock(ir::BlockId id) {
    current = id;
    builder.enter(ir::index(id));
    builder.place = ir::index(id);
    if (keepsValuesShort) remembered.clear();
    if (id == ir::BlockId::Entry) takeParameters();
    const std::span code(function[id].code);
    for (size_t at = 0; at + 1 < code.size(); ++at) {
        const ir::Instruction& instruction = function[code[at]];
        definedIn.resize(routine.values.size(), id);
        builder.span = instruction.span;
        const auto firstNew = static_cast<Value>(routine.values.size());
        switch (instruction.op) {
            case ir::Op::Param:
            case ir::Op::Phi:
            case ir::Op::Result:
            case ir::Op::Flag: break;
            case ir::Op::Call:
            case ir::Op::CallIndirect:
            case ir::Op::Asm: call(code[at], code.subspan(at + 1)); break;
            case ir::Op::Push:
                for (const Value byte : bytesOf(instruction.operands[0]))
                    builder.append({.code = Code::Push, .a = byte});
                break;
            case ir::Op::Store: {
                const Bytes stored = bytesOf(instruction.operands[ir::kStored]);
                const std::vector<Access> accesses = accessesOf(code[at], stored.size());
                for (size_t i = 0; i < stored.size(); ++i) builder.store(accesses[i], stored[i]);
                break;
            }
            default: define(code[at], compute(code[at]), firstNew);
        }
    }
    definedIn.resize(routine.values.size(), id);
    terminate(code.back());
    definedIn.resize(routine.values.size(), id);
}

Routine Splitter::run() {
    addBlocks();
    findSpreads();
    for (const ir::BlockId id : dominators.order()) splitBlock(id);
    passPhis();
    return std::move(routine);
}

Routine split(Context& context, ir::FunctionId function) { return Splitter(context, function).run(); }

}  // namespace poly8::mos6502
