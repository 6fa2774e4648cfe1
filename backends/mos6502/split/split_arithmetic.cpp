// The IR operations that give a value: each becomes the list of its result's bytes. Widening, narrowing and joining
// numbers only rearrange such lists, and make no code.
//
// The lowest byte comes first. A Value names one byte, and the Values 0 to 255 are those literals. The builder folds
// whatever the bytes' known bounds decide, so a result may be a literal or an older Value, with no operation made.
#include "backends/mos6502/split/splitter.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// The trip count that is assumed for the loop of a shift by a variable: half the bits of a byte.
constexpr float kUsualShiftCount = 4;

}  // namespace

//         ldx count / beq done
//     loop: asl low / rol high / dex / bne loop
Bytes Splitter::shiftInLoop(ir::Op op, const Bytes& bytes, Value count) {
    const Signedness signedness = op == ir::Op::AShr ? Signedness::Signed : Signedness::Unsigned;
    const auto buildLoop = [&] {
        const BlockId loop = builder.addBlock();
        const BlockId latch = builder.addBlock();  // only a Jump can pass the arguments
        const BlockId done = builder.addBlock();
        builder.jump(loop, joined(bytes, {count}));

        builder.enter(loop);
        routine.blocks[loop].tripCount = kUsualShiftCount;
        const Bytes before = addParameters(loop, bytes.size());
        const Bytes after =
            op == ir::Op::Shl ? builder.shiftLeft(before, 1) : builder.shiftRight(before, 1, signedness);
        const Bytes remaining = builder.subtract(addParameters(loop, 1), {1});
        builder.branchCompare(remaining[0], 0, latch, done, latch);

        builder.enter(latch);
        builder.jump(loop, joined(after, remaining));
        builder.enter(done);
        return after;
    };

    // The loop tests its count at the bottom, so a count of 0 must skip the loop. A count beyond the width needs no
    // care: it shifts every bit out, as the IR demands.
    const auto testCount = [&](BlockId zero, BlockId other) { builder.branchCompare(count, 0, other, zero, other); };
    return buildDiamond(testCount, [&] { return bytes; }, buildLoop);
}

Bytes Splitter::shift(const ir::Instruction& instruction) {
    const Bytes bytes = refinedBytesOf(instruction.operands[0]);
    const size_t size = bytes.size();
    const Value count = bytesOf(instruction.operands[1])[0];
    const bool isLeft = instruction.op == ir::Op::Shl;
    const bool isSigned = instruction.op == ir::Op::AShr && !rangeOf(instruction.operands[0]).isNonNegative();

    if (isLiteral(count)) {
        if (isLeft) return builder.shiftLeft(bytes, count);
        return builder.shiftRight(bytes, count, isSigned ? Signedness::Signed : Signedness::Unsigned);
    }

    // 1 << n  ->  lda powers_of_two,x. The table has eight entries, so the count must be known to be less.
    if (isLeft && bytes == literalBytes(1, size) && rangeOf(instruction.operands[1]).max < 8) {
        const ir::SymbolId table = context.helpers.powersOfTwo();
        return resized({builder.load({.address = {table}, .index = count, .alias = {.object = table}})}, size);
    }

    // In a logical shift to the right, zero bytes at the top stay zero, so the loop leaves them out.
    if (isLeft || isSigned) return shiftInLoop(instruction.op, bytes, count);
    return resized(shiftInLoop(ir::Op::LShr, resized(bytes, significantCount(bytes)), count), size);
}

Bytes Splitter::addOrSubtract(const ir::Instruction& instruction) {
    const bool adds = instruction.op == ir::Op::Add;
    const Bytes a = refinedBytesOf(instruction.operands[0]);
    const Bytes b = refinedBytesOf(instruction.operands[1]);
    const Value firstNew = nextValue();
    Bytes result = adds ? builder.add(a, b) : builder.subtract(a, b);

    // The ranges of the whole numbers may decide the last carry where the bounds of single bytes did not. `carryAfter`
    // tells the selector so, which saves the next sum its clc or sec. It applies only if the top byte's operation has
    // just been appended: Values are numbered as they are made, so an older one was folded or reused.
    if (!ranges || result.back() < firstNew) return result;
    Op& top = routine.blocks[builder.block()].ops.back();
    if (top.result != result.back() || top.carryAfter != CarryFlag::Unknown) return result;

    // `(x << 1) + bit` may have become a rotation, whose carry is the top bit of x and not that of the sum.
    const bool isDoubling = adds && a == b;
    if (top.code != (adds ? Code::Add : Code::Subtract) && !isDoubling) return result;

    // A sum sets the carry if it overflows, and a difference if it does not borrow.
    const analysis::Range left = rangeOf(instruction.operands[0]);
    const analysis::Range right = rangeOf(instruction.operands[1]);
    const auto most = static_cast<int64_t>(ir::maskOf(instruction.type));
    const bool alwaysClears = adds ? left.max + right.max <= most : left.max < right.min;
    const bool alwaysSets = adds ? left.min + right.min > most : left.min >= right.max;
    if (alwaysClears) top.carryAfter = CarryFlag::Clear;
    if (alwaysSets) top.carryAfter = CarryFlag::Set;
    return result;
}

Bytes Splitter::bitwise(Code code, const ir::Instruction& instruction) {
    const Bytes other = bytesOf(instruction.operands[1]);
    Bytes bytes = bytesOf(instruction.operands[0]);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = builder.bitwise(code, bytes[i], other[i]);
    return bytes;
}

// Float arithmetic does not occur here: lowering has made it calls of the library.
Bytes Splitter::compute(ir::ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (ir::has(instruction.op, ir::Compares)) return {compare(instruction)};

    const size_t size = sizeOf(id);
    switch (instruction.op) {
        case ir::Op::Add:
        case ir::Op::Sub: return addOrSubtract(instruction);
        case ir::Op::Mul: return multiply(instruction);
        case ir::Op::UDiv:
        case ir::Op::SDiv:
        case ir::Op::URem:
        case ir::Op::SRem: return divide(instruction);

        case ir::Op::And: return bitwise(Code::And, instruction);
        case ir::Op::Or: return bitwise(Code::Or, instruction);
        case ir::Op::Xor: return bitwise(Code::Xor, instruction);
        case ir::Op::Shl:
        case ir::Op::LShr:
        case ir::Op::AShr: return shift(instruction);

        case ir::Op::ZExt:
        case ir::Op::Trunc: return resized(bytesOf(instruction.operands[0]), size);
        case ir::Op::High: return slice(bytesOf(instruction.operands[0]), size, size);
        case ir::Op::Concat: return operandBytes(instruction, 0);
        case ir::Op::SExt: {
            Bytes bytes = bytesOf(instruction.operands[0]);
            bytes.resize(size, builder.signFill(bytes.back()));
            return bytes;
        }

        case ir::Op::Load: {
            Bytes bytes;
            for (const Access& access : accessesOf(id, size)) bytes.push_back(builder.load(access));
            return bytes;
        }
        case ir::Op::Pop: {
            // The lowest byte was pushed first.
            Bytes bytes(size);
            for (size_t i = size; i-- > 0;) {
                bytes[i] = builder.variable();
                builder.append({.code = Code::Pop, .result = bytes[i]});
            }
            return bytes;
        }
        default: internalError("the 6502 has no code for this operation", instruction.span);
    }
}

}  // namespace poly8::mos6502
