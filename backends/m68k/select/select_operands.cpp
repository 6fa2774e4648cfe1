// The part of instruction selection that turns IR values into operands, and widens them.
//
// A value that has one user, in its own block, may be folded: it is skipped where it stands, and computed when the
// user asks for it. That way one instruction covers both:
//
//     t = load x;  c = add a, t       ->     add.w x,c
//     t = ult a, b;  branch t         ->     cmp.w b,a; bcs
//     t = and a, 4;  branch t         ->     btst #2,a; bne
//
// The bytes of a register above its value are undefined, unless heldSize() says that they are zero.
//
// A step is one two-address instruction, over virtual registers. An access is plain if it reaches only memory that no
// device or interrupt handler uses. An immediate is a constant or a symbol's address. A temporary is a new virtual
// register, made by one step. A Move into a register leaves the bytes above its size undefined, unless it has
// `keepsUpper`.
#include <algorithm>

#include "backends/analysis/program/effects.hpp"
#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

// In instructions. It bounds the search for what lies between; a load from further back goes through a register.
constexpr size_t kFurthestFold = 24;

// Whether the steps for `user` read this operand once, at its own size, so that it can be memory.
bool takesMemory(const ir::Instruction& user, size_t operand) {
    switch (user.op) {
        case Op::Store: return operand == ir::kStored;
        case Op::Mul: return user.type == ir::Type::I16;  // mulu reads a word
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return operand == 0;  // a count must be in a register
        case Op::Add:
        case Op::Sub:
        case Op::And:
        case Op::Or:
        case Op::Xor:
        case Op::Concat:
        case Op::Branch: return true;
        default: return has(user.op, ir::Compares);
    }
}

bool testsAgainstZero(const ir::Function& function, const ir::Instruction& user) {
    if (user.op == Op::Branch) return true;
    return (user.op == Op::Eq || user.op == Op::Ne) && function.isConstant(user.operands[1], 0);
}

// Whether the steps for `user` can take in the computing of this operand: the three forms at the top of the file.
bool absorbs(const ir::Function& function, const ir::Instruction& user, size_t operand) {
    const Op op = function[user.operands[operand]].op;
    if (op == Op::Load) return takesMemory(user, operand);
    if (op == Op::And) return testsAgainstZero(function, user);
    return has(op, ir::Compares) && user.op == Op::Branch;
}

}  // namespace

// Whether the load at `from` may be made at `to` instead.
bool Selector::mayFoldLoad(const std::vector<ValueId>& code, size_t from, size_t to) const {
    if (to - from > kFurthestFold) return false;

    const ir::Instruction& load = function[code[from]];
    for (size_t at = from + 1; at < to; ++at) {
        const ir::Instruction& other = function[code[at]];

        // A callee may write the place. A push or a pop (Ordered) changes the stack, which no alias query covers.
        if (has(other.op, ir::Calls | ir::Ordered)) return false;

        // Past the increment of its pointer, the load would keep the old and the new pointer live together. That costs
        // a copy, and the chance of (a0)+.
        const bool incrementsPointer = other.op == Op::Add && other.operands[0] == load.operands[ir::kBase] &&
                                       function.isConstant(other.operands[1]);
        if (incrementsPointer) return false;
        if (!analysis::isAccess(other)) continue;

        // Two accesses that a device or an interrupt handler may notice keep their order, even if both are loads.
        if (!analysis::isPlain(load) && !analysis::isPlain(other)) return false;
        if (other.op == Op::Store && analysis::mayAlias(module, function, load, other)) return false;
    }
    return true;
}

// Fills `folded` and `indexUses` for the block. It walks backwards, because a user may be folded itself, and its
// operand then moves as far as the last one of that chain.
void Selector::findFolded(ir::BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    std::map<ValueId, size_t> destinations;  // for each value that a user would absorb: where it would be computed
    indexUses.clear();

    for (size_t at = code.size(); at-- > 0;) {
        const ValueId id = code[at];
        const ir::Instruction& instruction = function[id];

        // A mask or a comparison gives the same value wherever it is computed. Only a load may give another one further
        // down, so only that is checked.
        const auto destination = destinations.find(id);
        folded[index(id)] = destination != destinations.end() &&
                            (instruction.op != Op::Load || mayFoldLoad(code, at, destination->second));
        const size_t computedAt = isFolded(id) ? destination->second : at;

        for (size_t number = 0; number < instruction.operands.size(); ++number) {
            const ValueId used = instruction.operands[number];
            const bool isOnlyUser = useCounts[index(used)] == 1 && function[used].block == block;
            if (isOnlyUser && absorbs(function, instruction, number)) destinations[used] = computedAt;
        }

        if (analysis::isAccess(instruction)) {
            // addTerm() picks an addressing mode by how many accesses of the block share their variable part.
            const bool hasIndex = !function.isConstant(instruction.operands[ir::kIndex]);
            ++indexUses[instruction.operands[hasIndex ? ir::kIndex : ir::kBase]];
        }
    }
}

Register Selector::registerOf(ValueId id) {
    Register& number = registers[index(id)];
    if (number == kNoRegister) number = routine.newRegister();
    return number;
}

Place Selector::operand(ValueId id) {
    const ir::Instruction& instruction = function[id];

    // A constant has no symbol, and comes out as a plain number.
    if (isImmediate(id)) return immediate(linkage.address(instruction.symbol, instruction.immediate));
    if (isFolded(id) && instruction.op == Op::Load) return addressOf(instruction);
    return in(inRegister(id));
}

Register Selector::inRegister(ValueId id) {
    if (isImmediate(id)) return temporary(Move, size(id), operand(id));

    // The user cannot absorb it after all, as `eor` cannot a load, so it is computed here, just before the user.
    if (isFolded(id)) {
        folded[index(id)] = false;
        selectValue(id);
    }
    return registerOf(id);
}

// moveq #0,t; move.b x,t. That is 8 cycles, where a move and then `and.l #$ff,t` take 20.
void Selector::zeroExtend(const Place& source, Size from, Register target) {
    emit(Move, Size::Long, number(0), in(target));
    emit(Move, from, source, in(target)).keepsUpper = true;
}

void Selector::copy(ValueId id, Register target, Size wanted) {
    const Place source = operand(id);

    // The IR keeps its constants zero-extended, so an immediate is right at any size. A folded load is in memory, where
    // its held size does not count.
    const bool isWideEnough =
        wanted <= size(id) || source.kind == Kind::Immediate || (source.isRegister() && wanted <= heldSize(id));
    if (isWideEnough)
        emit(Move, wanted, source, in(target));
    else
        zeroExtend(source, size(id), target);
}

// A register with the value, zero-extended to `wanted`. The caller must not change it, since it is the value's own or
// is shared with the rest of the block.
Register Selector::zeroExtended(ValueId id, Size wanted) {
    // An immediate has no register of its own, so it takes the shared way below, and is loaded once for the block.
    if (!isImmediate(id) && wanted <= heldSize(id)) return inRegister(id);

    const auto [entry, isNew] = zeroExtensions.try_emplace({id, wanted}, kNoRegister);
    if (isNew) {
        entry->second = routine.newRegister();
        copy(id, entry->second, wanted);
    }
    return entry->second;
}

// A register with the value, sign-extended to `wanted`. The caller must not change it, since it may be the value's own.
Register Selector::signExtendedTo(ValueId id, Size wanted) {
    if (function.isConstant(id)) return temporary(Move, wanted, number(signExtended(operand(id).value, size(id))));

    // For a value that is not negative, the zeros that it is held with are its sign extension.
    const bool isExtendedAlready = size(id) >= wanted || (heldSize(id) >= wanted && rangeOf(id).isNonNegative());
    if (isExtendedAlready) return inRegister(id);

    // The 68000 has no ext from a byte straight to a long.
    const Register wide = temporary(Move, size(id), operand(id));
    if (size(id) == Size::Byte) emit(Ext, Size::Word, wide);
    if (wanted == Size::Long) emit(Ext, Size::Long, wide);
    return wide;
}

// A register with the low word of a long. If the long is an extension, this is the word or byte that it was made of, so
// that the long itself may go unused and be removed.
Register Selector::asWord(ValueId wide) {
    const ir::Instruction& instruction = function[wide];
    if (instruction.op == Op::ZExt) return zeroExtended(instruction.operands[0], Size::Word);
    if (instruction.op == Op::SExt) return signExtendedTo(instruction.operands[0], Size::Word);
    return inRegister(wide);
}

// Moves a finished value into its own register, at its held size. Above the value, `computedIn` is zero as far as
// `zeroUpTo`; that is the value's own size if nothing is known.
void Selector::define(ValueId id, Register computedIn, Size zeroUpTo) {
    if (heldSize(id) <= zeroUpTo)
        emit(Move, heldSize(id), in(computedIn), in(registerOf(id)));
    else
        zeroExtend(in(computedIn), size(id), registerOf(id));
}

}  // namespace poly8::m68k
