// Each operation first tries the identities that remove it or make it cheaper. It then works out the bounds of its
// result and its carry from those of its operands, and goes through emit(), which folds what these bounds decide.
//
// A byte's *bounds* are its least and greatest value, and a mask of the bits that it may have. The Values 0 to 255 are
// those literals, so `b == 0` asks for a constant. Any other Value is a Variable (a virtual register of one byte), half
// of a symbol's address, or a Carry. A `carry` operand is the literal 0 or 1, or a Carry. A Carry lives in the CPU's
// flag, so it has only one use, which must follow before anything clobbers it.
//
// The *selector* is the later pass that chooses instructions and registers for these operations (select/select.cpp).
#include "backends/mos6502/split/byte_builder.hpp"

#include <algorithm>
#include <bit>

namespace poly8::mos6502 {
namespace {

// Lets the limits and the mask narrow each other: no bit is set above the top one of `most`, and no byte exceeds its
// mask. `least` ends up above `most` only if no byte fits them all, so only in code that never runs. Any bounds are
// true there, and the clamp keeps them in order for the arithmetic that is done on them.
Bounds tightened(int least, int most, unsigned mask) {
    mask &= std::bit_ceil(static_cast<unsigned>(most) + 1) - 1;
    most = std::min(most, static_cast<int>(mask));
    return {static_cast<uint8_t>(std::min(least, most)), static_cast<uint8_t>(most), static_cast<uint8_t>(mask)};
}

// The bounds of a carry, which is 0, 1 or unknown.
int leastOf(Value carry) { return carry == 1 ? 1 : 0; }
int mostOf(Value carry) { return carry == 0 ? 0 : 1; }

Value foldBitwise(Code code, Value a, Value b) {
    if (code == Code::And) return a & b;
    return code == Code::Or ? a | b : a ^ b;
}

}  // namespace

Bytes literalBytes(uint64_t number, size_t count) {
    Bytes bytes(count);
    for (size_t i = 0; i < count; ++i) bytes[i] = number >> (8 * i) & 255;
    return bytes;
}

Bytes resized(Bytes bytes, size_t count) {
    bytes.resize(count, 0);
    return bytes;
}

Bytes joined(Bytes first, const Bytes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Bytes slice(const Bytes& bytes, size_t first, size_t count) {
    const auto begin = bytes.begin() + static_cast<ptrdiff_t>(first);
    return {begin, begin + static_cast<ptrdiff_t>(count)};
}

size_t significantCount(const Bytes& bytes) {
    size_t count = bytes.size();
    while (count > 1 && bytes[count - 1] == 0) --count;
    return count;
}

// `sourceOrder` is the number of the IR block that is being translated. A routine with assembly in it is laid out in
// that order, since its assembly may run on into whatever follows it in the source.
BlockId ByteBuilder::addBlock() {
    routine.blocks.push_back({.sourceOrder = sourceOrder});
    return static_cast<BlockId>(routine.blocks.size() - 1);
}

void ByteBuilder::enter(BlockId id) {
    current = id;
    forgetExpressions();
}

// Reusing a result keeps it alive until the reuse. So beside the start of a block, this is called after a call that no
// value should live across: in a recursive routine that costs a push and a pull, and the call may be assembly with a
// label, at which control arrives without the value.
void ByteBuilder::forgetExpressions() {
    expressions.clear();
    positions.clear();
}

// Null unless emit() made the value in the current block.
const Op* ByteBuilder::definitionOf(Value value) const {
    const auto found = positions.find(value);
    return found == positions.end() ? nullptr : &routine.blocks[current].ops[found->second];
}

// One address always has the same two values, so that equal addresses compare equal.
Bytes ByteBuilder::addressBytes(Address address) {
    if (address.symbol == ir::SymbolId::None) return literalBytes(static_cast<uint32_t>(address.offset), 2);

    const auto [entry, isNew] = lowHalves.try_emplace(address, static_cast<Value>(routine.values.size()));
    if (isNew)
        for (const Kind half : {Kind::LowOf, Kind::HighOf}) routine.addValue({.kind = half, .address = address});
    return {entry->second, entry->second + 1};
}

void ByteBuilder::append(Op op) {
    op.span = span;
    routine.blocks[current].ops.push_back(op);
}

Value ByteBuilder::load(const Access& access) {
    const Value result = variable();
    append({.code = Code::Copy, .result = result, .a = routine.addMemory(access)});
    return result;
}

void ByteBuilder::store(const Access& access, Value value) {
    append({.code = Code::Copy, .result = routine.addMemory(access), .a = value});
}

// Appends the operation, unless its result is a constant or the block has computed it already. `range` bounds the
// result with the carry as its ninth bit: a sum from 250 to 260 may carry, and one from 256 to 300 always does.
ByteAndCarry ByteBuilder::emit(Op op, NineBits range, CarryOut carryOut) {
    ByteAndCarry made;

    // If the carry can go either way, the byte wraps round and only its mask says anything. A known carry goes to the
    // next byte as a literal.
    //
    // `carryAfter` says what an adc, an sbc or a shift would leave in the flag, which may save a clc or a sec. The
    // selector believes it only where it writes such an instruction. Where it picks an inc, it keeps what it knew of
    // the flag before. And, Or, Xor and SignFill never touch the flag, so clobbersCarry() is false for them, and the
    // ninth bit of their range says nothing about it.
    const bool carryIsKnown = range.least >> 8 == range.most >> 8;
    const Bounds limits =
        carryIsKnown ? tightened(range.least & 255, range.most & 255, range.mask) : tightened(0, 255, range.mask);
    if (carryIsKnown) {
        made.carry = static_cast<Value>(range.least >> 8);
        if (clobbersCarry(op)) op.carryAfter = made.carry == 0 ? CarryFlag::Clear : CarryFlag::Set;
        if (limits.least == limits.most) return {limits.least, made.carry};
    } else if (carryOut == CarryOut::Wanted) {
        op.carryOut = routine.addCarry();
        made.carry = op.carryOut;
    }

    // A carry has only one use, so an operation that gives one is never shared.
    if (op.carryOut == kNone) {
        const auto nextValue = static_cast<Value>(routine.values.size());
        const auto [entry, isNew] = expressions.try_emplace({op.code, op.a, op.b, op.carryIn}, nextValue);
        if (!isNew) return {entry->second, made.carry};
    }

    op.result = variable(limits);
    made.result = op.result;
    positions[op.result] = routine.blocks[current].ops.size();
    if (op.carryOut != kNone) positions[op.carryOut] = positions[op.result];
    append(op);
    return made;
}

// If `bit` is only a carry that the rotation moved into a zero byte, gives that carry anew; else kNone. The old one has
// been used, so the operation that gave it is repeated. That works only if this operation takes a literal carry, since
// a Carry that it took is used up too. The original operations are then mostly dead:
//
//     c = p >= q / bit = rol #0, c   ->   c2 = p >= q
//
// In SSA form p and q are still the same.
Value ByteBuilder::recomputeCarry(Value bit, Code rotation) {
    const Op* rotated = definitionOf(bit);
    if (rotated == nullptr || rotated->code != rotation || rotated->a != 0) return kNone;
    const Op* source = definitionOf(rotated->carryIn);
    if (source == nullptr || !isLiteral(source->carryIn)) return kNone;

    // The original still defines the byte, and a value has only one definition, so the repeat gives the carry alone. A
    // Subtract without a borrow is then a cmp. Any other operation is done in A, and its byte is thrown away.
    Op again = *source;
    again.result = kNone;
    again.carryOut = routine.addCarry();
    append(again);
    return again.carryOut;
}

// x << 1 | y >> 7  ->  asl y / rol x, and likewise to the right. The shift leaves a 0 just where the bit goes, so this
// holds for an Xor too. Gives kNone for other operands.
Value ByteBuilder::tryRotate(Value shifted, Value bit) {
    const Op* found = definitionOf(shifted);

    // It must be a plain shift of one byte. One that gives a carry is part of a wider shift, and would have to stay.
    if (found == nullptr || !isRotation(*found) || found->carryIn != 0 || found->carryOut != kNone) return kNone;

    const Op shift = *found;  // a copy, since the block is about to grow
    const Value carry = recomputeCarry(bit, shift.code);
    if (carry == kNone) return kNone;
    if (shift.code == Code::RotateLeft) return rotateLeft(shift.a, carry, CarryOut::Unused).result;
    return rotateRight(shift.a, carry, CarryOut::Unused).result;
}

Value ByteBuilder::bitwise(Code code, Value a, Value b) {
    if (isLiteral(a) && isLiteral(b)) return foldBitwise(code, a, b);

    // A literal goes second, where it is an immediate operand, and where the tests below look for it.
    if (isLiteral(a)) std::swap(a, b);
    if (a == b) return code == Code::Xor ? 0 : a;

    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    const Op op{.code = code, .a = a, .b = b};
    if (code == Code::And) {
        // x & k  ->  x, if k has every bit that x can have
        if (isLiteral(b) && (left.mask & ~b) == 0) return a;
        const auto mask = static_cast<uint8_t>(left.mask & right.mask);
        return emit(op, {0, std::min(left.most, right.most), mask}, CarryOut::Unused).result;
    }

    if (b == 0) return a;
    if (const Value rotated = tryRotate(a, b); rotated != kNone) return rotated;
    if (const Value rotated = tryRotate(b, a); rotated != kNone) return rotated;

    // Neither operation gives more than the sum, and an Or gives no less than either operand.
    const int least = code == Code::Or ? std::max(left.least, right.least) : 0;
    const auto mask = static_cast<uint8_t>(left.mask | right.mask);
    return emit(op, {least, std::min(255, left.most + right.most), mask}, CarryOut::Unused).result;
}

Value ByteBuilder::signFill(Value value) {
    if (bounds(value).most < 128) return 0;
    if (bounds(value).least >= 128) return 255;

    // and #$80 / beq + / lda #$ff, which leaves the carry as it was.
    return emit({.code = Code::SignFill, .a = value}, {0, 255}, CarryOut::Unused).result;
}

ByteAndCarry ByteBuilder::addByte(Value a, Value b, Value carry, CarryOut carryOut) {
    // Constants go second, where they are immediate operands: a literal before all, and else the half of an address.
    if (isLiteral(a) || (!routine.isVariable(a) && !isLiteral(b))) std::swap(a, b);

    // x + k + 1  ->  x + (k + 1), so that later passes know one form. Adding 0 or 256 leaves the byte as it is, and 256
    // always carries.
    if (isLiteral(b) && isLiteral(carry)) {
        if ((b + carry) % 256 == 0) return {a, (b + carry) / 256};
        b += carry;
        carry = 0;
    }

    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (carry == 0) {
        // x + y  ->  x | y, if they have no bit in common: ora needs no clc. But inc or inx may add 1 or 2.
        const bool isSmallStep = b <= 2;
        if ((left.mask & right.mask) == 0 && !isSmallStep) return {bitwise(Code::Or, a, b), 0};

        // x + (p >= q)  ->  cmp / adc #0, without making a bool of the carry. Unlike bitwise(), this tries one order
        // only. The other would be right too, but is not handled: (p >= q) + x makes its bool, and adds that.
        if (const Value flag = recomputeCarry(b, Code::RotateLeft); flag != kNone) return addByte(a, 0, flag, carryOut);
    }

    return emit({.code = Code::Add, .a = a, .b = b, .carryIn = carry},
                {left.least + right.least + leastOf(carry), left.most + right.most + mostOf(carry)}, carryOut);
}

// As on the CPU, the carry is set where there is no borrow, and the nine bits are a + (255 - b) + carry.
ByteAndCarry ByteBuilder::subtractByte(Value a, Value b, Value carry, CarryOut carryOut) {
    // sbc #k is adc #~k, with the same carry in and out. So later passes see only sums with literals.
    if (isLiteral(b)) return addByte(a, b ^ 255, carry, carryOut);

    // x - x is 0, or -1 after a borrow, and passes the carry on.
    if (a == b && isLiteral(carry)) return {carry == 1 ? 0U : 255U, carry};

    // k - x  ->  x ^ k, if k has every bit that x can have, so that nothing is borrowed. Then x may stay in A.
    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (isLiteral(a) && carry == 1 && (right.mask & ~a) == 0) return {bitwise(Code::Xor, b, a), 1};

    return emit({.code = Code::Subtract, .a = a, .b = b, .carryIn = carry},
                {255 + left.least - right.most + leastOf(carry), 255 + left.most - right.least + mostOf(carry)},
                carryOut);
}

ByteAndCarry ByteBuilder::rotateLeft(Value value, Value carry, CarryOut carryOut) {
    const Bounds before = bounds(value);
    const NineBits doubled{2 * before.least + leastOf(carry), 2 * before.most + mostOf(carry),
                           static_cast<uint8_t>(2 * before.mask + mostOf(carry))};
    return emit({.code = Code::RotateLeft, .a = value, .carryIn = carry}, doubled, carryOut);
}

ByteAndCarry ByteBuilder::rotateRight(Value value, Value carry, CarryOut carryOut) {
    if (isLiteral(value) && isLiteral(carry)) return {value / 2 + carry * 128, value % 2};

    const Bounds before = bounds(value);
    const Bounds after = tightened(before.least / 2 + 128 * leastOf(carry), before.most / 2 + 128 * mostOf(carry),
                                   before.mask / 2 + 128 * mostOf(carry));

    // An even byte shifts out a 0, so its result alone is the nine bits.
    const Op op{.code = Code::RotateRight, .a = value, .carryIn = carry};
    const bool isEven = before.mask % 2 == 0;
    if (isEven) return emit(op, {after.least, after.most, after.mask}, CarryOut::Unused);

    // This carry is the lowest bit and not a ninth one, so NineBits cannot bound the result beside it. emit() is told
    // that the carry is unknown, and the result's bounds are put in afterwards.
    ByteAndCarry made = emit(op, {.mask = after.mask}, carryOut);
    routine.values[made.result].bounds = after;
    if (after.least == after.most) made.result = after.least;
    return made;
}

// cmp #k / bcc + / sbc #k / +: one step of long division by a literal. The carry is the quotient's bit.
ByteAndCarry ByteBuilder::divideStep(Value value, Value divisor) {
    const int most = bounds(value).most;
    const auto literal = static_cast<int>(divisor);
    if (most < literal) return {value, 0};

    // The step subtracts the divisor only if it fits. So the result is below the divisor, or else at most `most` less
    // that.
    const ByteAndCarry made = emit({.code = Code::DivideStep, .a = value, .b = divisor}, {}, CarryOut::Wanted);
    routine.values[made.result].bounds = tightened(0, std::max(literal - 1, most - literal), 255);
    return made;
}

// clc / lda a / adc b / sta / lda a+1 / adc b+1 / sta
Bytes ByteBuilder::add(const Bytes& a, const Bytes& b) {
    Bytes sum;
    ByteAndCarry step{.carry = 0};
    for (size_t i = 0; i < a.size(); ++i) {
        step = addByte(a[i], b[i], step.carry, wantedIf(i + 1 < a.size()));
        sum.push_back(step.result);
    }
    return sum;
}

// sec / lda a / sbc b / sta / lda a+1 / sbc b+1 / sta
Bytes ByteBuilder::subtract(const Bytes& a, const Bytes& b) {
    Bytes difference;
    ByteAndCarry step{.carry = 1};
    for (size_t i = 0; i < a.size(); ++i) {
        step = subtractByte(a[i], b[i], step.carry, wantedIf(i + 1 < a.size()));
        difference.push_back(step.result);
    }
    return difference;
}

// lda a / cmp b / lda a+1 / sbc b+1. Equal bytes would only pass the carry on.
Value ByteBuilder::atLeast(const Bytes& a, const Bytes& b) {
    Value carry = 1;
    for (size_t i = 0; i < a.size(); ++i)
        if (a[i] != b[i]) carry = subtractByte(a[i], b[i], carry, CarryOut::Wanted).carry;
    return carry;
}

void ByteBuilder::terminate(Op op, const std::vector<BlockId>& targets) {
    append(op);
    routine.blocks[current].setTargets(targets);
}

void ByteBuilder::jump(BlockId target, Bytes arguments) {
    routine.blocks[current].arguments = std::move(arguments);
    terminate({.code = Code::Jump}, {target});
}

// Unsigned. It brings the test into its cheapest form, with a literal on the right, where it is the operand of the cmp.
void ByteBuilder::branchCompare(Value a, Value b, BlockId less, BlockId equal, BlockId greater) {
    if (a == b) return jump(equal);
    if (isLiteral(a) && !isLiteral(b)) return branchCompare(b, a, greater, equal, less);

    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (left.most < right.least) return jump(less);
    if (left.least > right.most) return jump(greater);

    // Where the bounds only touch, one of "less" and "greater" cannot happen. It takes the other's target, so what
    // remains is a test for equality: one branch.
    if (left.least == right.most) less = greater;
    if (left.most == right.least) greater = less;
    if (less == equal && equal == greater) return jump(less);

    // x <= k  ->  x < k + 1: one bcc, in place of bcc and beq.
    // k + 1 is a byte: for k = 255 "greater" cannot happen, so one of the jumps above was taken.
    if (isLiteral(b) && less == equal) return branchCompare(a, b + 1, less, greater, greater);

    // These need no cmp, because whatever gives x also sets Z and N.
    // x < 1  ->  x == 0
    if (b == 1 && equal == greater) return branchCompare(a, 0, greater, less, greater);
    // x == 1  ->  x != 0, for a bool
    if (b == 1 && left.most == 1) return branchCompare(a, 0, equal, less, equal);
    // x < 128  ->  bpl
    if (b == 128 && equal == greater) return branchSign(a, less, greater);

    terminate({.code = Code::BranchCompare, .a = a, .b = b}, {less, equal, greater});
}

void ByteBuilder::branchSign(Value value, BlockId positive, BlockId negative) {
    if (bounds(value).most < 128) return jump(positive);
    if (bounds(value).least >= 128) return jump(negative);
    terminate({.code = Code::BranchSign, .a = value}, {positive, negative});
}

void ByteBuilder::branchCarry(Value carry, BlockId clear, BlockId set) {
    if (isLiteral(carry)) return jump(carry == 0 ? clear : set);
    terminate({.code = Code::BranchCarry, .carryIn = carry}, {clear, set});
}

}  // namespace poly8::mos6502
