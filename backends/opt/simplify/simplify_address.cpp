// The simplifier's rules for loads and stores: the choice of an addressing mode.
//
// An access's address is symbol + offset + base + zext(index). Lowering often computes all of it into `base`. These
// rules move terms out of that sum into the other fields, where the CPU adds them for free:
//
//     p = zext(i + 1) + &table;  load [p]    ->    load [table + 1, index i]
//
// The 6502 has symbol + offset + a byte index (`lda table+1,x`), and a pointer + a byte index (`lda (p),y`). The 68000
// has a pointer with an offset and a word or long index. `policy.eightBit` means the 6502.
//
// What is assumed: an access that names a variable stays inside it. That is not proved. The language grants it for
// `a[i]`, and it is taken to hold for `@(&a + i)` too. The alias analysis relies on it, and so do three rules here,
// which use it to bound an index. `arrayEnd` is the offset in the symbol at which the array ends, or 0 if that is not
// known. The rules allow for two exceptions: programs do index a variable of under kSmallestArray bytes to reach its
// neighbours, and they do reach one array from another's address (mayLeaveSymbol()).
//
// Terms:
// - A literal is a constant or a symbol's address. constantOf() gives a value only for the first.
// - A split array of words keeps all its low bytes in the first half of its symbol, and all its high bytes in the
//   second. An access to the first half has the flag LowLane.
// - The flag Plain says that no device or interrupt handler shares the place, so that the access may be dropped or
//   moved. Aligned says that its address is even, so that the 68000 need not split it into bytes.
// - A region is a group of variables whose addresses are taken. An access's `regions` has a bit for each that it may
//   reach, and the bit kOutsideVariables for all other memory.
// - `context.addressingIsChosen` is set once the loop passes have given loops their pointers and indexes.
// - index(value) is a ValueId's number, and has nothing to do with an access's index. `current` is the instruction that
//   is being visited, which in this file is the access.
#include <algorithm>
#include <bit>

#include "backends/analysis/program/variables.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

// Terms moved for one access in one walk. The rest of a longer sum stays in the base.
constexpr int kMostFoldings = 8;

// The 6502 reaches pointer + offset by putting the offset in Y, which must then count through the value's bytes. This
// leaves room for the five of a float, and one to spare.
constexpr int64_t kLargestOffsetInY = 250;

// With a base, the index alone says nothing of where the access lands, so there is no end to reason from. The low bytes
// of a split array end halfway through its symbol.
int64_t arrayEndOf(const Module& module, const Function& function, const Instruction& access) {
    if (access.symbol == SymbolId::None || !function.isConstant(access.operands[kBase], 0)) return 0;

    const Symbol& array = module[access.symbol];
    if (array.kind != SymbolKind::Variable || array.size < kSmallestArray) return 0;
    return (access.flags & LowLane) != 0 ? array.size / 2 : array.size;
}

}  // namespace

// Changes the access in place. Only a load of constant data has a replacement.
ValueId Simplifier::visitAccess(ValueId id) {
    const AddressMode old{function[id].symbol, function[id].immediate, function[id].operands[kBase],
                          function[id].operands[kIndex]};
    int64_t arrayEnd = arrayEndOf(module, function, function[id]);

    // Each step moves one term, which may uncover the next. If one names a symbol, `arrayEnd` stays 0 until the
    // simplifier's next walk, which only delays a rule. If a term of a wide index becomes the base, `arrayEnd` stays
    // too, and that term is taken not to be negative.
    AddressMode mode = old;
    for (int step = 0; step < kMostFoldings; ++step)
        if (!foldBase(mode, arrayEnd) && !foldIndex(mode, arrayEnd)) break;
    if (mode != old) setAddressMode(function[id], mode);

    const bool namesVariable = mode.symbol != SymbolId::None && module[mode.symbol].kind == SymbolKind::Variable;
    return namesVariable ? applyFactsOfVariable(id, mode, arrayEnd) : kNone;
}

void Simplifier::setAddressMode(Instruction& access, const AddressMode& mode) {
    // The sum of the constants wraps at the pointer's width. Alone it is an address, and otherwise a signed distance.
    const Type pointer = module.pointerType();
    const bool isAbsolute = mode.symbol == SymbolId::None && function.isConstant(mode.base, 0);
    access.immediate =
        isAbsolute ? mode.offset & static_cast<int64_t>(maskOf(pointer)) : signedValue(pointer, mode.offset);

    access.symbol = mode.symbol;
    access.operands[kBase] = mode.base;
    access.operands[kIndex] = mode.index;
    changedInPlace = true;
}

// What follows from knowing which variable the access reaches.
ValueId Simplifier::applyFactsOfVariable(ValueId id, const AddressMode& mode, int64_t arrayEnd) {
    Instruction& access = function[id];
    const Symbol& variable = module[mode.symbol];
    if (!variable.is(Volatile)) access.flags |= Plain;

    // This flag says nothing of a named access, and would keep it from matching one that was named from the start.
    access.flags &= ~NonNull;

    // a[i] shows that i lies inside a. offsetOfStep() uses that to fold a later a[i + 1] or b[i + 1]. Once loads have
    // been hoisted past the tests that guard them, one may run with any index, and shows nothing about other accesses.
    // The two rules that conclude something only about an access's own address stay right even then: where the index is
    // out of bounds, the hoisted load's value is not used.
    const bool limitsIndex = context.indexesAreInBounds && arrayEnd != 0 && constantOf(mode.base) == 0;
    if (limitsIndex && index(mode.index) < indexLimits.size())
        indexLimits[index(mode.index)] = {.block = block, .most = arrayEnd - 1 - mode.offset};

    // The rest needs an address that is only symbol + offset.
    if (!isDirect(function, access)) return kNone;
    if (variable.alignment % 2 == 0 && access.immediate % 2 == 0) access.flags |= Aligned;

    // table[3]  ->  its initial value, if nothing ever writes the table.
    if (access.op != Op::Load || !variable.is(ReadOnly)) return kNone;
    return initialValue(module, function, mode.symbol, access.immediate, access.type);
}

// This and the other folding rules return whether they changed the mode.
bool Simplifier::foldBase(AddressMode& mode, int64_t& arrayEnd) {
    const Node base = nodeOf(mode.base);
    const bool hasIndex = constantOf(mode.index) != 0;

    // An index as wide as a pointer becomes the base if there is none, so that the rules below apply to it.
    if (constantOf(mode.base) == 0) {
        if (!hasIndex || typeOf(mode.index) != base.type || isLiteral(mode.index)) return false;
        mode.base = mode.index;
        mode.index = constant(Type::I8, 0);
        return true;
    }

    // base &a  ->  symbol a, and base c  ->  offset c
    if (isLiteral(mode.base)) {
        if (!absorbLiteral(mode, mode.base, hasIndex ? mode.index : kNone)) return false;
        mode.base = constant(base.type, 0);
        return true;
    }

    // base zext(i)  ->  index i, which is extended for free. On the 6502 so does any base that is known to be small,
    // since `table,x` needs no pointer.
    if (!hasIndex && (base.op == Op::ZExt || (policy.eightBit && rangeOf(mode.base).fitsUnsigned(Type::I8)))) {
        mode.index = base.op == Op::ZExt ? base.left : resize(mode.base, Type::I8);
        mode.base = constant(base.type, 0);
        return true;
    }

    if (base.op == Op::Shl || base.op == Op::Mul) return !hasIndex && narrowScaledBase(mode, arrayEnd);

    // A sum that a loop pass has made is a pointer that it wants kept.
    return base.op == Op::Add && !context.addressingIsChosen && foldSumInBase(mode);
}

// For the 68000:  a[base x * 6, a long]  ->  a[index trunc(x) * 6, a word], which is much cheaper to multiply.
//
// The access stays inside its array, so if the array is small the product fits a word, whatever the range of x. A
// positive offset would allow a negative product, which an index cannot be.
bool Simplifier::narrowScaledBase(AddressMode& mode, int64_t& arrayEnd) {
    const Node scaled = nodeOf(mode.base);
    const bool prefersWords = scaled.type == Type::I32 && policy.narrowestCheapType == Type::I16;
    if (!prefersWords || !function.isConstant(scaled.right)) return false;
    if (mode.symbol == SymbolId::None || mode.offset > 0) return false;

    // The 68000 sign-extends a word index, so it reaches only 32,767 bytes.
    const Symbol& array = module[mode.symbol];
    if (array.kind != SymbolKind::Variable || array.size < kSmallestArray) return false;
    if (array.size - mode.offset > INT16_MAX) return false;

    mode.index = make(scaled.op, resize(scaled.left, Type::I16), *constantOf(scaled.right));
    mode.base = constant(scaled.type, 0);

    // The base is gone, so foldIndex() can use the array's end in this same walk. For the low half of a split array the
    // whole size is too large, which only makes its conclusions weaker.
    arrayEnd = array.size;
    return true;
}

// base x + c  ->  base x, offset c; or, if neither term is a literal, base and index.
bool Simplifier::foldSumInBase(AddressMode& mode) {
    const Node sum = nodeOf(mode.base);
    const bool hasIndex = constantOf(mode.index) != 0;

    // A sum that is needed anyway is as good a base as its terms, and ends their live ranges sooner. So it is taken
    // apart only if all its users are accesses, which will all do the same. The 6502 has two exceptions:
    // - zext(i) + &a becomes `a,x`, which beats any pointer.
    // - In a[x + c], with a wide x, &a must be added to the base at run time anyway, and c joins it for free. Not if x
    //   is a phi: x + c is then taken for a counter's step, after which x should be dead.
    const bool becomesByteIndexed =
        policy.eightBit && !hasIndex && nodeOf(sum.left).op == Op::ZExt && isLiteral(sum.right);
    const bool joinsSymbol = policy.eightBit && mode.symbol != SymbolId::None && function.isConstant(sum.right) &&
                             function[sum.left].op != Op::Phi;
    if (!servesOnlyAddresses(mode.base) && !becomesByteIndexed && !joinsSymbol) return false;

    if (!isLiteral(sum.right)) return splitSumIntoBaseAndIndex(mode);

    // `(p),y` has no offset, so the 6502 must put it in Y (`ldy #3 / lda (p),y`), or else add it to the pointer at the
    // access. That addition only replaces the sum if the sum is this access's alone, and in the same block. If it is
    // shared, or made elsewhere and perhaps before a loop, Y must be free and the offset must fit it.
    const bool staysPointerOn6502 = policy.eightBit && mode.symbol == SymbolId::None && !becomesByteIndexed;
    const bool isMadeForThisAccess = hasOneUse(mode.base) && function[mode.base].block == block;
    if (staysPointerOn6502 && !isMadeForThisAccess) {
        if (hasIndex || !function.isConstant(sum.right)) return false;
        const int64_t offset = signedValue(sum.type, mode.offset + function[sum.right].immediate);
        if (offset < 0 || offset > kLargestOffsetInY) return false;
    }

    if (!absorbLiteral(mode, sum.right, sum.left)) return false;
    mode.base = sum.left;
    return true;
}

// base p + zext(i)  ->  base p, index i
bool Simplifier::splitSumIntoBaseAndIndex(AddressMode& mode) {
    // Beside a symbol, the other CPUs have room for only one more term.
    if (constantOf(mode.index) != 0 || (mode.symbol != SymbolId::None && !policy.eightBit)) return false;

    // On the 6502 indexing is free and a sum is costly, so even a shared sum is split. Elsewhere an indexed access is
    // slower than a plain one, and pays only if the sum goes away for it.
    if (!policy.eightBit && !hasOneUse(mode.base)) return false;

    const Node sum = nodeOf(mode.base);
    const Node left = nodeOf(sum.left);
    const Node right = nodeOf(sum.right);
    if (right.op == Op::ZExt) {
        mode.base = sum.left;
        mode.index = right.left;
    } else if (left.op == Op::ZExt) {
        mode.base = sum.right;
        mode.index = left.left;
    } else if (!policy.eightBit) {
        // Only these CPUs can index by something as wide as a pointer.
        mode.base = sum.left;
        mode.index = sum.right;
    } else {
        return false;
    }
    return true;
}

bool Simplifier::foldIndex(AddressMode& mode, int64_t arrayEnd) {
    if (constantOf(mode.index) == 0) return false;
    const Node term = nodeOf(mode.index);
    const ValueId pointer = constantOf(mode.base) == 0 ? kNone : mode.base;

    // index &a  ->  symbol a, and index c  ->  offset c
    if (isLiteral(mode.index)) {
        if (!absorbLiteral(mode, mode.index, pointer)) return false;
        mode.index = constant(Type::I8, 0);
        return true;
    }

    // An index is zero-extended anyway:  zext(i)  ->  i, and a wide one with a small range  ->  trunc(i).
    if (term.op == Op::ZExt) {
        mode.index = term.left;
        return true;
    }
    const Type cheapest = policy.narrowestCheapType;
    if (isNarrower(cheapest, term.type) && rangeOf(mode.index).fitsUnsigned(cheapest)) {
        mode.index = resize(mode.index, cheapest);
        return true;
    }

    // a[i + 1]  ->  (a + 1)[i], which saves the addition and a register.
    const std::optional<int64_t> step = constantIn(mode.index, Op::Add);
    if (!step) return false;
    if (policy.eightBit) {
        // In an unrolled loop, i + 1 is the index register's next value, and i is dead.
        if (context.addressingIsChosen) return false;

        // `(p),y` has no offset, so it would be added to the index again. It is a gain only if bytes may be spent to
        // add it to the pointer before a loop, and so the pointer must come from another block.
        const bool mayAddBeforeLoop = pointer != kNone && policy.mayGrow && function[pointer].block != block;
        if (pointer != kNone && !mayAddBeforeLoop) return false;
    }

    const std::optional<int64_t> offset = offsetOfStep(mode, arrayEnd, term.left, *step);
    if (!offset) return false;
    mode.offset += *offset;
    mode.index = term.left;
    return true;
}

// How far the index `value + step` lies from the index `value`, if that is always the same. The sum wraps in the
// index's type and the address does not, so the distance is `step` if the sum never wraps, and `step` - 256 (for a
// byte) if it always does. `step` is zero-extended: i - 1 is i + 255, which wraps for every i but 0.
std::optional<int64_t> Simplifier::offsetOfStep(const AddressMode& mode, int64_t arrayEnd, ValueId value,
                                                int64_t step) const {
    if (typeOf(value) == module.pointerType()) return step;  // both wrap alike
    const auto modulus = static_cast<int64_t>(maskOf(typeOf(value))) + 1;

    // An earlier access a[value] that dominates this one has shown `value` to lie inside a: see `indexLimits` in
    // applyFactsOfVariable().
    Range before = rangeOf(value);
    if (index(value) < indexLimits.size()) {
        const IndexLimit limit = indexLimits[index(value)];
        if (limit.block != BlockId::None && dominators.dominates(limit.block, block))
            before.max = std::min(before.max, limit.most);
    }

    const bool neverWraps = before.max + step < modulus;
    if (neverWraps) return step;

    // Without a wrap, the index would be at least `step`. If that is beyond the array, as i + 255 is for one of 100
    // bytes, a valid access must have wrapped. The same would follow for a small step, as in a[i + 100]. But a program
    // that writes this more likely means to reach what lies behind the array, and folding it to a[i - 156] would send
    // that access elsewhere. So only a step that is negative as a signed number is trusted, whether it was written as i
    // - 56 or as i + 200.
    const bool isSubtraction = 2 * step > modulus;
    const bool wrapsByRange = before.min + step >= modulus;
    const bool wrapsToStayInArray = isSubtraction && arrayEnd != 0 && mode.offset + step >= arrayEnd;
    if (wrapsByRange || wrapsToStayInArray) return step - modulus;
    return std::nullopt;
}

// Moves a constant into the offset, or an address into the symbol and the offset. `rest` is the variable term that
// stays beside it, or kNone. The caller takes the literal out of its field.
bool Simplifier::absorbLiteral(AddressMode& mode, ValueId term, ValueId rest) {
    const Instruction& literal = function[term];
    if (literal.op == Op::Address) {
        if (mode.symbol != SymbolId::None || mayLeaveSymbol(mode, rest)) return false;

        // Naming a variable promises to stay inside it. An address that is plainly outside means to reach a neighbour.
        const Symbol& symbol = module[literal.symbol];
        const int64_t offset = signedValue(literal.type, mode.offset + literal.immediate);
        const bool isOutside = rest == kNone && (offset < 0 || offset >= symbol.size);
        if (symbol.kind == SymbolKind::Variable && isOutside) return false;

        mode.symbol = literal.symbol;
    }

    mode.offset += literal.immediate;
    return true;
}

// &a + (p - &a) is not in a, so that access must not name a. Its address is made from the addresses of two variables,
// so the analysis of addresses finds it to reach both their regions, where an ordinary &a + i reaches one. A term must
// also be wide enough to be the distance between two variables, which a byte is not taken to be.
//
// Before that analysis has run, `regions` is all ones and the symbol is named anyway. That leaves the address as it
// was, and recordProvenance() takes the name away again where it was wrong, before the passes that forward, move and
// drop accesses by what they alias.
bool Simplifier::mayLeaveSymbol(const AddressMode& mode, ValueId rest) const {
    const uint32_t regions = function[current].regions;
    const bool isAnalysed = regions != UINT32_MAX;
    if (!isAnalysed || std::popcount(regions & ~kOutsideVariables) <= 1) return false;

    const auto mayBeDistance = [&](ValueId term) {
        if (term == kNone || isLiteral(term) || typeOf(term) == Type::I8) return false;
        const Node node = nodeOf(term);
        return node.op != Op::ZExt || typeOf(node.left) != Type::I8;
    };
    return mayBeDistance(rest) || mayBeDistance(mode.index);
}

// Whether every use of the value is as a base or an index. Such a value becomes dead once all those accesses have
// folded it. A value without an entry in `uses` is new, and hasOneUse() is true of it.
bool Simplifier::servesOnlyAddresses(ValueId value) const {
    return hasOneUse(value) || usesInAddresses[index(value)] == uses[index(value)];
}

}  // namespace poly8::opt
