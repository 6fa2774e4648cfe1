// Appends byte operations to a routine, and simplifies them on the way. Every byte has Bounds, and whatever those
// decide is folded: adding two words whose high bytes are 0 and whose low bytes are below 128 is a single Add.
//
// Arithmetic on several bytes becomes a run of operations that carries join, with nothing between them that clobbers
// the flag. An operation that the current block has already is not made again.
//
// byte_builder.cpp has single bytes, sums and branches, and byte_shifts.cpp the shifts.
#pragma once

#include <map>
#include <tuple>

#include "backends/mos6502/forms/routine.hpp"

namespace poly8::mos6502 {

using Bytes = std::vector<Value>;  // a number, its lowest byte first

Bytes literalBytes(uint64_t number, size_t count);
Bytes resized(Bytes bytes, size_t count);  // cut, or filled up with zeros
Bytes joined(Bytes first, const Bytes& second);
Bytes slice(const Bytes& bytes, size_t first, size_t count);
size_t significantCount(const Bytes& bytes);  // without the literal zeros at the top, but at least 1

struct ByteAndCarry {
    Value result = kNone;
    Value carry = kNone;  // 0 or 1 if it is known; else a Carry, or kNone if that was not wanted
};

// Whether a later operation needs the carry. Without one, an operation can be an inc or be reused.
enum class CarryOut : bool { Unused, Wanted };

enum class Signedness : bool { Unsigned, Signed };

class ByteBuilder {
public:
    explicit ByteBuilder(Routine& built) : routine(built) {}

    Routine& routine;
    Span span;                 // given to new operations
    uint32_t sourceOrder = 0;  // given to new blocks: the number of the IR block that they come from

    BlockId block() const { return current; }
    BlockId addBlock();
    void enter(BlockId id);
    void forgetExpressions();  // nothing that was computed so far is reused

    Bounds bounds(Value value) const { return routine.values[value].bounds; }
    Value variable(Bounds limits = {}) { return routine.addValue({.bounds = limits}); }
    Bytes addressBytes(Address address);
    void append(Op op);

    // Single bytes. A `carry` is 0, 1 or a Carry.
    Value load(const Access& access);
    void store(const Access& access, Value value);
    Value bitwise(Code code, Value a, Value b);
    Value signFill(Value value);
    ByteAndCarry rotateLeft(Value value, Value carry, CarryOut carryOut = CarryOut::Wanted);
    ByteAndCarry rotateRight(Value value, Value carry, CarryOut carryOut = CarryOut::Wanted);
    ByteAndCarry divideStep(Value value, Value divisor);
    Value boolOf(Value carry) { return rotateLeft(0, carry, CarryOut::Unused).result; }  // lda #0 / rol

    // Whole numbers. Both operands have the same size, which is that of the result.
    Bytes add(const Bytes& a, const Bytes& b);
    Bytes subtract(const Bytes& a, const Bytes& b);
    Bytes shiftLeft(Bytes bytes, uint32_t count);
    Bytes shiftRight(Bytes bytes, uint32_t count, Signedness signedness);
    Value atLeast(const Bytes& a, const Bytes& b);  // gives a carry that is set if a >= b, unsigned

    // Each of these ends the block. A branch that the bounds decide becomes a jump.
    void jump(BlockId target, Bytes arguments = {});
    void branchCompare(Value a, Value b, BlockId less, BlockId equal, BlockId greater);
    void branchSign(Value value, BlockId positive, BlockId negative);
    void branchCarry(Value carry, BlockId clear, BlockId set);
    void terminate(Op op, const std::vector<BlockId>& targets = {});

private:
    // What an operation can give, as a number of nine bits whose top bit is the carry. The mask is of the lower eight.
    struct NineBits {
        int least = 0;
        int most = 511;
        uint8_t mask = 255;
    };
    enum class Direction : bool { Left, Right };

    static CarryOut wantedIf(bool isWanted) { return isWanted ? CarryOut::Wanted : CarryOut::Unused; }

    ByteAndCarry emit(Op op, NineBits range, CarryOut carryOut);
    const Op* definitionOf(Value value) const;
    Value recomputeCarry(Value bit, Code rotation);
    Value tryRotate(Value shifted, Value bit);
    ByteAndCarry addByte(Value a, Value b, Value carry, CarryOut carryOut);
    ByteAndCarry subtractByte(Value a, Value b, Value carry, CarryOut carryOut);

    Bytes shiftLeftBitByBit(Bytes bytes, uint32_t count);
    Bytes shiftRightBitByBit(Bytes bytes, uint32_t count, Signedness signedness);
    Value shiftByte(Value value, uint32_t count, Direction direction);
    Bytes shiftRightWithinByte(Bytes bytes, uint32_t count, Value fill);

    BlockId current = kEntryBlock;
    // Of the current block: the results by code, a, b and carry, and the positions of the operations by what they
    // define.
    std::map<std::tuple<Code, Value, Value, Value>, Value> expressions;
    std::map<Value, size_t> positions;
    std::map<Address, Value> lowHalves;  // the LowOf value of each address, which its HighOf value follows
};

}  // namespace poly8::mos6502
