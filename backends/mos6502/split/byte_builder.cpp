#include "backends/mos6502/split/byte_builder.hpp"

#include <algorithm>
#include <bit>

namespace poly8::mos6502 {
namespace {

Bounds normalized(int least, int most, unsigned mask) {
    mask &= std::bit_ceil(static_cast<unsigned>(most) + 1) - 1;
    most = std::min(most, static_cast<int>(mask));
    return {static_cast<uint8_t>(std::min(least, most)), static_cast<uint8_t>(most), static_cast<uint8_t>(mask)};
}

int leastOf(Value carry) { return carry == 1 ? 1 : 0; }
int mostOf(Value carry) { return carry == 0 ? 0 : 1; }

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

size_t significantCount(const Bytes& bytes) {
    size_t count = bytes.size();
    while (count > 1 && bytes[count - 1] == 0) --count;
    return count;
}

BlockId ByteBuilder::addBlock() {
    routine.blocks.push_back({.place = place});
    return static_cast<BlockId>(routine.blocks.size() - 1);
}

void ByteBuilder::enter(BlockId id) {
    current = id;
    forget();
}

void ByteBuilder::forget() {
    known.clear();
    positions.clear();
}

const Op* ByteBuilder::definitionOf(Value value) const {
    const auto found = positions.find(value);
    return found == positions.end() ? nullptr : &routine.blocks[current].ops[found->second];
}

// If the byte is just a carry that was rotated into zero, and one operation gave that, makes the carry again.
Value ByteBuilder::carryBehind(Value bit, Code rotation) {
    const Op* turned = definitionOf(bit);
    if (turned == nullptr || turned->code != rotation || turned->a != 0) return kNone;
    const Op* source = definitionOf(turned->carryIn);
    if (source == nullptr || !isLiteral(source->carryIn)) return kNone;
    Op again = *source;
    again.result = kNone;
    again.carryOut = routine.add({.kind = Kind::Carry});
    append(again);
    return again.carryOut;
}

// x << 1 | y >> 7  ->  asl y, rol x. Likewise to the right. Gives kNone for other operands.
Value ByteBuilder::rotatedIn(Value shifted, Value bit) {
    const Op* found = definitionOf(shifted);
    if (found == nullptr || found->carryIn != 0 || found->carryOut != kNone) return kNone;
    const Op shift = *found;
    if (shift.code != Code::RotateLeft && shift.code != Code::RotateRight) return kNone;
    const Value carry = carryBehind(bit, shift.code);
    if (carry == kNone) return kNone;
    return (shift.code == Code::RotateLeft ? rotateLeft(shift.a, carry, false) : rotateRight(shift.a, carry, false))
        .result;
}

Bytes ByteBuilder::addressBytes(Address address) {
    if (address.symbol == ir::SymbolId::None) return literalBytes(static_cast<uint32_t>(address.offset), 2);
    const auto [entry, isNew] = addresses.try_emplace(address, static_cast<Value>(routine.values.size()));
    if (isNew)
        for (const Kind part : {Kind::LowOf, Kind::HighOf}) routine.add({.kind = part, .address = address});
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

Carried ByteBuilder::emit(Op op, int least, int most, uint8_t mask, bool wantsCarry) {
    Carried made;
    const bool carryIsKnown = least >> 8 == most >> 8;
    if (carryIsKnown) {
        made.carry = static_cast<Value>(least >> 8);
        if (op.carryAfter == Carry::Unknown) op.carryAfter = made.carry == 0 ? Carry::Clear : Carry::Set;
    }
    const Bounds limits = carryIsKnown ? normalized(least & 255, most & 255, mask) : normalized(0, 255, mask);
    if (carryIsKnown && limits.least == limits.most) return {limits.least, made.carry};
    if (wantsCarry && !carryIsKnown) made.carry = op.carryOut = routine.add({.kind = Kind::Carry});
    const auto fresh = static_cast<Value>(routine.values.size());
    made.result = fresh;
    if (op.carryOut == kNone) made.result = known.try_emplace({op.code, op.a, op.b, op.carryIn}, fresh).first->second;
    if (made.result != fresh) return made;
    op.result = variable(limits);
    positions[op.result] = routine.blocks[current].ops.size();
    if (op.carryOut != kNone) positions[op.carryOut] = positions[op.result];
    append(op);
    return made;
}

Value ByteBuilder::bitwise(Code code, Value a, Value b) {
    if (isLiteral(a) && isLiteral(b)) return code == Code::And ? a & b : code == Code::Or ? a | b : a ^ b;
    if (isLiteral(a)) std::swap(a, b);
    if (a == b) return code == Code::Xor ? 0 : a;
    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    const Op op{.code = code, .a = a, .b = b};
    if (code == Code::And) {
        if (isLiteral(b) && (left.mask & ~b) == 0) return a;
        return emit(op, 0, std::min(left.most, right.most), left.mask & right.mask, false).result;
    }
    if (b == 0) return a;
    for (const auto& [shifted, bit] : {std::pair(a, b), std::pair(b, a)})
        if (const Value rotated = rotatedIn(shifted, bit); rotated != kNone) return rotated;
    const int least = code == Code::Or ? std::max(left.least, right.least) : 0;
    return emit(op, least, std::min(255, left.most + right.most), left.mask | right.mask, false).result;
}

Value ByteBuilder::signFill(Value value) {
    if (bounds(value).most < 128) return 0;
    if (bounds(value).least >= 128) return 255;
    return emit({.code = Code::SignFill, .a = value}, 0, 255, 255, false).result;
}

Carried ByteBuilder::addByte(Value a, Value b, Value carry, bool wantsCarry) {
    if (isLiteral(a) || (!routine.isVariable(a) && !isLiteral(b))) std::swap(a, b);
    if (isLiteral(b) && isLiteral(carry)) {
        if ((b + carry) % 256 == 0) return {a, (b + carry) / 256};
        b += std::exchange(carry, 0);
    }
    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (carry == 0 && (left.mask & right.mask) == 0 && b > 2) return {bitwise(Code::Or, a, b), 0};
    // x + (a >= b)  ->  cmp, adc #0
    if (const Value bit = carry == 0 ? carryBehind(b, Code::RotateLeft) : kNone; bit != kNone)
        return addByte(a, 0, bit, wantsCarry);
    return emit({.code = Code::Add, .a = a, .b = b, .carryIn = carry}, left.least + right.least + leastOf(carry),
                left.most + right.most + mostOf(carry), 255, wantsCarry);
}

Carried ByteBuilder::subtractByte(Value a, Value b, Value carry, bool wantsCarry) {
    if (isLiteral(b)) return addByte(a, b ^ 255, carry, wantsCarry);
    if (a == b && isLiteral(carry)) return {carry == 1 ? 0U : 255U, carry};
    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (isLiteral(a) && carry == 1 && (right.mask & ~a) == 0) return {bitwise(Code::Xor, b, a), 1};
    return emit({.code = Code::Subtract, .a = a, .b = b, .carryIn = carry},
                255 + left.least - right.most + leastOf(carry), 255 + left.most - right.least + mostOf(carry), 255,
                wantsCarry);
}

Carried ByteBuilder::rotateLeft(Value value, Value carry, bool wantsCarry) {
    const Bounds before = bounds(value);
    return emit({.code = Code::RotateLeft, .a = value, .carryIn = carry}, 2 * before.least + leastOf(carry),
                2 * before.most + mostOf(carry), static_cast<uint8_t>(2 * before.mask + mostOf(carry)), wantsCarry);
}

Carried ByteBuilder::rotateRight(Value value, Value carry, bool wantsCarry) {
    if (isLiteral(value) && isLiteral(carry)) return {value / 2 + carry * 128, value % 2};
    const Bounds before = bounds(value);
    const Bounds after = normalized(before.least / 2 + 128 * leastOf(carry), before.most / 2 + 128 * mostOf(carry),
                                    before.mask / 2 + 128 * mostOf(carry));
    const Op op{.code = Code::RotateRight, .a = value, .carryIn = carry};
    if (before.mask % 2 == 0) return emit(op, after.least, after.most, after.mask, false);
    Carried made = emit(op, 0, 511, after.mask, wantsCarry);
    routine.values[made.result].bounds = after;
    if (after.least == after.most) made.result = after.least;
    return made;
}

Carried ByteBuilder::reduce(Value value, Value divisor) {
    const int most = bounds(value).most;
    const auto literal = static_cast<int>(divisor);
    if (most < literal) return {value, 0};
    const Carried made = emit({.code = Code::Reduce, .a = value, .b = divisor}, 0, 511, 255, true);
    routine.values[made.result].bounds = normalized(0, std::max(literal - 1, most - literal), 255);
    return made;
}

Bytes ByteBuilder::add(const Bytes& a, const Bytes& b) {
    Bytes sum;
    Carried step{.carry = 0};
    for (size_t i = 0; i < a.size(); ++i) {
        step = addByte(a[i], b[i], step.carry, i + 1 < a.size());
        sum.push_back(step.result);
    }
    return sum;
}

Bytes ByteBuilder::subtract(const Bytes& a, const Bytes& b) {
    Bytes difference;
    Carried step{.carry = 1};
    for (size_t i = 0; i < a.size(); ++i) {
        step = subtractByte(a[i], b[i], step.carry, i + 1 < a.size());
        difference.push_back(step.result);
    }
    return difference;
}

Value ByteBuilder::atLeast(const Bytes& a, const Bytes& b) {
    Value carry = 1;
    for (size_t i = 0; i < a.size(); ++i)
        if (a[i] != b[i]) carry = subtractByte(a[i], b[i], carry).carry;
    return carry;
}

Bytes ByteBuilder::rotateAllLeft(Bytes bytes, uint32_t times) {
    for (; times > 0; --times) {
        Carried step{.carry = 0};
        for (size_t i = 0; i < bytes.size(); ++i) {
            step = rotateLeft(bytes[i], step.carry, i + 1 < bytes.size());
            bytes[i] = step.result;
        }
    }
    return bytes;
}

Bytes ByteBuilder::rotateAllRight(Bytes bytes, uint32_t times, bool isSigned) {
    for (; times > 0; --times) {
        Carried step{.carry = isSigned ? atLeast({bytes.back()}, {128}) : 0};
        for (size_t i = bytes.size(); i-- > 0;) {
            step = rotateRight(bytes[i], step.carry, i > 0);
            bytes[i] = step.result;
        }
    }
    return bytes;
}

// x >> 6  ->  rol, rol, rol, and #3: the short way round through the carry.
Value ByteBuilder::shiftByte(Value value, uint32_t count, bool left) {
    if (count < 6) return (left ? rotateAllLeft({value}, count) : rotateAllRight({value}, count, false))[0];
    const auto turn = [&](Value turned, Value carry) {
        return left ? rotateRight(turned, carry) : rotateLeft(turned, carry);
    };
    Carried step = turn(value, 0);
    if (count == 7) return turn(0, step.carry).result;
    for (int more = 0; more < 2; ++more) step = turn(step.result, step.carry);
    return bitwise(Code::And, step.result, left ? 0xc0 : 3);
}

// Many bits one way are a whole byte that way, and a few bits back.
Bytes ByteBuilder::shiftLeft(Bytes bytes, uint32_t count) {
    const size_t size = bytes.size();
    const size_t whole = std::min<size_t>(count / 8, size);
    const uint32_t bits = count % 8;
    bytes.resize(size - whole);
    if (bytes.size() == 1) {
        bytes[0] = shiftByte(bytes[0], bits, true);
    } else if (bits >= 6 || (bits == 5 && !bytes.empty() && bytes.back() == 0)) {
        bytes.insert(bytes.begin(), 0);
        bytes = rotateAllRight(bytes, 8 - bits, false);
        bytes.pop_back();
    } else {
        bytes = rotateAllLeft(bytes, bits);
    }
    bytes.insert(bytes.begin(), whole, 0);
    return bytes;
}

Bytes ByteBuilder::shiftRight(Bytes bytes, uint32_t count, bool isSigned) {
    const size_t size = bytes.size();
    const Value fill = isSigned ? signFill(bytes.back()) : 0;
    const uint32_t bits = count % 8;
    isSigned = fill != 0;
    if (!isSigned) bytes.resize(significantCount(bytes));
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(std::min<size_t>(count / 8, bytes.size())));
    if (bytes.empty() || bits == 0) {
    } else if (bytes.size() == 1 && !isSigned) {
        bytes[0] = shiftByte(bytes[0], bits, false);
    } else if (bytes.size() == 1 && bits == 7) {
        bytes[0] = fill;
    } else if (bytes.size() == 1 && bits > 3) {
        bytes = subtract({shiftByte(bitwise(Code::Xor, bytes[0], 128), bits, false)}, {128U >> bits});
    } else if (bits >= (isSigned ? 5 : 6)) {
        if (isSigned) bytes = rotateAllLeft(bytes, 1);  // which would leave the fill as it is
        bytes.push_back(fill);
        bytes = rotateAllLeft(bytes, 8 - bits - (isSigned ? 1 : 0));
        bytes.erase(bytes.begin());
    } else {
        bytes = rotateAllRight(bytes, bits, isSigned);
    }
    bytes.resize(size, fill);
    return bytes;
}

void ByteBuilder::terminate(Op op, const std::vector<BlockId>& targets) {
    append(op);
    routine.blocks[current].setTargets(targets);
}

void ByteBuilder::jump(BlockId target, Bytes arguments) {
    routine.blocks[current].arguments = std::move(arguments);
    terminate({.code = Code::Jump}, {target});
}

void ByteBuilder::branchCompare(Value a, Value b, BlockId less, BlockId equal, BlockId greater) {
    if (a == b) return jump(equal);
    if (isLiteral(a) && !isLiteral(b)) return branchCompare(b, a, greater, equal, less);
    const Bounds left = bounds(a);
    const Bounds right = bounds(b);
    if (left.most < right.least) return jump(less);
    if (left.least > right.most) return jump(greater);
    if (left.least == right.most) less = greater;
    if (left.most == right.least) greater = less;
    if (less == equal && equal == greater) return jump(less);
    if (isLiteral(b) && less == equal) return branchCompare(a, b + 1, less, greater, greater);
    if (b == 1 && equal == greater) return branchCompare(a, 0, greater, less, greater);
    if (b == 1 && left.most == 1) return branchCompare(a, 0, equal, less, equal);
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
