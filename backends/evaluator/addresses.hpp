// No variable has an address yet, so at compile time an address is a variable and a position in it. Code may add to
// one, compare two, and take one apart and put it together again, as a split array or a copy of a struct does. Anything
// that would depend on the real number stops the evaluation.
#pragma once

#include <cstdint>

#include "backends/ir/function.hpp"

namespace poly8::evaluator {

// A float in the machine's format, or an integer. An integer is zero-extended, unless it is an address or a part of
// one:
//
//     bits 0 to 31     the position: kOrigin plus the offset in the object, wrapping as the machine's pointers do
//     bits 32 to 59    the number of the object, from 1
//     bits 60 to 63    the address's lowest byte that the value has; its type says how many there are
using Value = uint64_t;

// So that a pointer just before an array still compares as less than one into it.
constexpr uint32_t kOrigin = 256;

constexpr int kObjectShift = 32;
constexpr int kByteShift = 60;
constexpr Value kPositionMask = UINT32_MAX;

constexpr bool isAddress(Value integer) { return integer > kPositionMask; }
constexpr uint32_t positionOf(Value address) { return static_cast<uint32_t>(address); }
constexpr uint32_t firstByteOf(Value address) { return address >> kByteShift; }
constexpr uint32_t objectOf(Value address) { return (address & ((Value{1} << kByteShift) - 1)) >> kObjectShift; }

// In place of a first byte: the value is several unrelated bytes, of which some are parts of addresses, as when a
// struct is copied a long at a time. It can only be stored again. Its position is a number that Memory has given it.
constexpr uint32_t kMixedBytes = 15;

[[noreturn]] void refuseAddressAsNumber();

inline Value number(Value integer) {
    if (isAddress(integer)) refuseAddressAsNumber();
    return integer;
}

class Addresses {
public:
    explicit Addresses(ir::Type pointerType) : pointer(pointerType), mask(ir::maskOf(pointerType)) {}

    Value of(uint32_t object, int64_t offset) const { return moved(Value{object} << kObjectShift | kOrigin, offset); }
    Value moved(Value address, Value distance) const {
        return (address & ~kPositionMask) | ((address + distance) & mask);
    }

    // Of two integers, at most one of which may be an address.
    Value sum(Value left, Value right) const {
        return isAddress(right) ? moved(right, number(left)) : moved(left, right);
    }

    // The part of an address that starts `bytes` higher. Past the width of a pointer that is the number 0.
    Value upperPart(Value address, uint32_t bytes) const {
        return firstByteOf(address) + bytes < ir::bitsOf(pointer) / 8 ? address + (Value{bytes} << kByteShift) : 0;
    }

    bool isWhole(Value address, ir::Type type) const {
        return firstByteOf(address) == 0 && ir::bitsOf(type) >= ir::bitsOf(pointer);
    }

    // An integer operation of which at least one operand is an address. `type` is that of `left`.
    Value calculate(ir::Op op, ir::Type type, Value left, Value right) const;

private:
    ir::Type pointer;
    Value mask;
};

}  // namespace poly8::evaluator
