// Appends byte operations to a routine, and folds what the operands' bounds decide. Wide arithmetic becomes a run of
// operations with no other in between, joined by carries.
#pragma once

#include <map>
#include <tuple>

#include "backends/mos6502/routine.hpp"

namespace poly8::mos6502 {

using Bytes = std::vector<Value>;  // the lowest first

Bytes literalBytes(uint64_t number, size_t count);
Bytes resized(Bytes bytes, size_t count);  // cut, or filled with zeros
size_t significantCount(const Bytes& bytes);

struct Carried {
    Value result = kNone;
    Value carry = kNone;  // 0, 1 or a Carry
};

class ByteBuilder {
public:
    explicit ByteBuilder(Routine& built) : routine(built) {}

    Routine& routine;
    Span span;
    uint32_t place = 0;  // given to new blocks

    BlockId block() const { return current; }
    BlockId addBlock();
    void enter(BlockId id);
    void forget();  // nothing computed so far is used again by itself

    Bounds bounds(Value value) const { return routine.values[value].bounds; }
    Value variable(Bounds limits = {}) { return routine.add({.bounds = limits}); }
    Bytes addressBytes(Address address);
    void append(Op op);

    Value load(const Access& access);
    void store(const Access& access, Value value);
    Value bitwise(Code code, Value a, Value b);
    Value signFill(Value value);
    Carried addByte(Value a, Value b, Value carry, bool wantsCarry = true);
    Carried subtractByte(Value a, Value b, Value carry, bool wantsCarry = true);
    Carried rotateLeft(Value value, Value carry, bool wantsCarry = true);
    Carried rotateRight(Value value, Value carry, bool wantsCarry = true);
    Carried reduce(Value value, Value divisor);

    Bytes add(const Bytes& a, const Bytes& b);
    Bytes subtract(const Bytes& a, const Bytes& b);
    Bytes shiftLeft(Bytes bytes, uint32_t count);
    Bytes shiftRight(Bytes bytes, uint32_t count, bool isSigned);
    Value atLeast(const Bytes& a, const Bytes& b);  // unsigned; gives a carry
    Value boolOf(Value carry) { return rotateLeft(0, carry, false).result; }

    // Each of these ends the block.
    void jump(BlockId target, Bytes arguments = {});
    void branchCompare(Value a, Value b, BlockId less, BlockId equal, BlockId greater);
    void branchSign(Value value, BlockId positive, BlockId negative);
    void branchCarry(Value carry, BlockId clear, BlockId set);
    void terminate(Op op, const std::vector<BlockId>& targets = {});

private:
    // `least` and `most` bound the result with its carry as bit 8.
    Carried emit(Op op, int least, int most, uint8_t mask, bool wantsCarry);
    const Op* definitionOf(Value value) const;
    Value carryBehind(Value bit, Code rotation);
    Value rotatedIn(Value shifted, Value bit);
    Bytes rotateAllLeft(Bytes bytes, uint32_t times);
    Bytes rotateAllRight(Bytes bytes, uint32_t times, bool isSigned);
    Value shiftByte(Value value, uint32_t count, bool left);

    BlockId current = 0;
    std::map<std::tuple<Code, Value, Value, Value>, Value> known;
    std::map<Value, size_t> positions;  // in the current block, of the operations that gave results and carries
    std::map<Address, Value> addresses;
};

}  // namespace poly8::mos6502
