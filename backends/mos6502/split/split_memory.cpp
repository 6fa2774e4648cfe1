// Picks an addressing mode for each byte of a load or a store. The IR's address is a constant, a base and an index:
//
//     a constant alone                  lda table+1
//     a constant and one byte           lda table,x
//     anything with two variable bytes  lda (pointer),y
//
// In the last mode, as much of the sum as possible is left to Y, because the CPU adds that for nothing, while each byte
// of the pointer costs an addition and a store. Pointers are shared between accesses, and the halves that a loop does
// not change are made in its preheader. The IR's optimizer can do neither, since it does not see these sums.
//
// Terms. A block is *hot* if it is estimated to run often, and the program is compiled for speed. A number is the list
// of its bytes, the lowest first. The Values 0 to 255 are those literals, so `bytes[1] == 0` asks for a constant, and a
// Variable is a virtual register of one byte. A *Fixed* symbol is one that is declared at an address. A *plain* access
// reaches only RAM that no device or interrupt handler shares. An access is *exact* if it must touch its address once
// and nothing else, for a device's sake. The IR promises that an access which names a symbol stays inside it.
//
// Here "p" in an example is a word that the program computed, and "table" a symbol. An address is taken apart into
// *terms*: `fixed` (a symbol and a number), `base` (a word) and `index` (a byte, or a second word). An absent term is
// an empty list. refinedBytesOf() gives a value's bytes, with literals for those that its range decides.
// findAvailable() gives the result of the same computation from a dominating block, if makeAvailable() has recorded
// one.
//
// A *stray read* is one that the CPU makes unasked: an indexed store always reads first, and an indexed load that
// crosses a page first reads in the page before. An address is *sensitive* if reading it changes a device.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

// A bound on the sums and halves of pointers that are kept alive through one loop, each of which takes memory. Further
// ones are made where they are used.
constexpr int kMaxHoistsPerLoop = 32;

// How many bytes an index register reaches.
constexpr int kIndexReach = 256;

// Reduces the offset to 16 bits. After a symbol it may stay slightly negative, as in `lda table-1,x`, where the index
// makes up for it.
Address wrapped(Address address) {
    const int32_t slack = address.symbol == ir::SymbolId::None ? 0 : kIndexReach;
    return {address.symbol, ((address.offset + slack) & 0xffff) - slack};
}

}  // namespace

// Finds the accesses that differ only in their constant, such as those to the fields of one struct. One at a constant
// address, which is *direct*, needs no pointer.
void Splitter::findOffsetSpans() {
    for (const ir::BlockId id : dominators.order()) {
        for (const ir::ValueId value : function[id].code) {
            const ir::Instruction& access = function[value];
            if (!analysis::isAccess(access) || analysis::isDirect(function, access)) continue;

            OffsetSpan& span = offsetSpans[{access.symbol, access.operands[ir::kBase], access.operands[ir::kIndex]}];
            const int32_t offset = static_cast<int16_t>(access.immediate);
            const auto size = static_cast<int32_t>(module.sizeOf(analysis::accessType(function, access)));
            span = {std::min(span.first, offset), std::max(span.last, offset + size - 1)};
        }
    }
}

// The edge into the innermost loop, if a computation on these operands can move there and gains by it. Else null. Only
// sums and copies move, which have no effects, so it does no harm if the loop then never needs them.
// `keepsLiveRangesShort` is set where assembly may jump past the preheader, or recursion would push and pull the
// result.
const Splitter::Edge* Splitter::preheaderFor(const Bytes& operands) const {
    if (keepsLiveRangesShort || !context.optimizes || loops.loopOf(current) == analysis::LoopId::None) return nullptr;
    const analysis::Loop& loop = loops[loops.loopOf(current)];

    // A pointer that lives through an outer loop would compete for zero page with those of the loops inside. That
    // matters on a machine that has few free bytes there.
    if (context.zeroPageIsTight && !loop.innermost) return nullptr;

    // A loop with several ways in has none.
    const auto preheader = preheaders.find(loop.header);
    if (preheader == preheaders.end()) return nullptr;

    // A rare branch of the loop may run less often than the loop is entered.
    if (frequencies[ir::index(preheader->second.from)] >= frequencies[ir::index(current)]) return nullptr;

    const auto count = hoistCounts.find(loop.header);
    if (count != hoistCounts.end() && count->second >= kMaxHoistsPerLoop) return nullptr;

    // A value that `definedIn` does not have yet was made for the current instruction, inside the loop.
    const auto variesInLoop = [&](Value operand) {
        return routine.isVariable(operand) && (operand >= definedIn.size() || loops.contains(loop, definedIn[operand]));
    };
    return std::ranges::any_of(operands, variesInLoop) ? nullptr : &preheader->second;
}

// Runs `build` in the preheader if it can, and else in place. Gives the block from which on its results are available.
ir::BlockId Splitter::buildHoisted(const Bytes& operands, const std::function<void()>& build) {
    const Edge* preheader = preheaderFor(operands);
    if (preheader == nullptr) {
        build();
        return current;
    }
    ++hoistCounts[preheader->to];

    // This records the defining block of all Values made so far. The second call then gives the preheader just those
    // that `build` makes, so that a further computation on them counts as invariant too.
    attributeNewValuesTo(current);

    // The builder only appends, so the preheader's Jump is taken off meanwhile.
    const BlockId here = builder.block();
    const Op jump = routine.blocks[preheader->block].ops.back();
    routine.blocks[preheader->block].ops.pop_back();
    builder.enter(preheader->block);
    build();
    routine.blocks[preheader->block].ops.push_back(jump);
    builder.enter(here);

    attributeNewValuesTo(preheader->from);

    // The preheader is a block on an edge, which the IR's dominators do not know. The header is the first that they do.
    return preheader->to;
}

// a + b, reused or hoisted where that is possible.
Bytes Splitter::addressSum(const Bytes& a, const Bytes& b) {
    if (std::ranges::all_of(b, [](Value byte) { return byte == 0; })) return a;

    const Bytes operands = joined(a, b);
    if (const Bytes* known = findAvailable(Computation::Sum, operands)) return *known;

    Bytes sum;
    const ir::BlockId from = buildHoisted(operands, [&] { sum = builder.add(a, b); });
    makeAvailable(Computation::Sum, operands, sum, from);
    return sum;
}

// Copies two bytes into a pair of Variables that will lie side by side. Coalescing removes the copies where the bytes
// can live there in the first place. Each half is hoisted by itself, since often only the high one varies.
Bytes Splitter::pointerOf(const Bytes& bytes) {
    if (const Bytes* known = findAvailable(Computation::Pointer, bytes)) return *known;

    Bytes pair(2);
    ir::BlockId from = ir::BlockId::None;
    for (size_t half = 0; half < 2; ++half) {
        const ir::BlockId halfFrom = buildHoisted({bytes[half]}, [&] {
            pair[half] = routine.addValue({.isHighHalf = half == 1});
            builder.append({.code = Code::Copy, .result = pair[half], .a = bytes[half]});
        });
        // The pointer is available only where both halves are, so a half that stayed here decides.
        if (from != current) from = halfFrom;
    }

    routine.values[pair[0]].otherHalf = pair[1];
    routine.values[pair[1]].otherHalf = pair[0];
    makeAvailable(Computation::Pointer, bytes, pair, from);
    return pair;
}

// Sorts the IR's operands by what they are on this CPU. Whichever is a single byte becomes the index, even the IR's
// base, and all that is constant joins the fixed part.
Splitter::AddressTerms Splitter::termsOf(const ir::Instruction& access) {
    AddressTerms terms{.fixed = {access.symbol, static_cast<int16_t>(access.immediate)}};

    // The index comes first, so that it stays the index if both are bytes. An absent operand is the constant 0.
    for (const size_t number : {ir::kIndex, ir::kBase}) {
        const ir::ValueId id = access.operands[number];

        // The fixed part has room for one symbol. A second is computed with like any other word.
        if (function[id].op == ir::Op::Address && terms.fixed.symbol == ir::SymbolId::None) {
            terms.fixed = {function[id].symbol, terms.fixed.offset + static_cast<int16_t>(function[id].immediate)};
            continue;
        }

        // A known high byte joins the constant: $0400 + n  ->  lda $0400,x
        Bytes bytes = resized(refinedBytesOf(id), 2);
        if (isLiteral(bytes[1])) {
            terms.fixed.offset += static_cast<int32_t>(bytes[1] * 256);
            bytes[1] = 0;
        }

        const bool isByte = bytes[1] == 0;
        if (isByte && isLiteral(bytes[0])) {
            terms.fixed.offset += static_cast<int32_t>(bytes[0]);
        } else if (isByte && terms.index.size() != 1) {
            // If the IR's index was a word, it serves as the base.
            terms.base = std::move(terms.index);
            terms.index = {bytes[0]};

            // The range is that of the whole operand, so it bounds the low byte only if it has no high one.
            const analysis::Range range = rangeOf(id);
            const bool rangeApplies = range.max <= 255;
            const Bounds bounds = builder.bounds(bytes[0]);
            terms.leastIndex = std::max<int>(bounds.least, rangeApplies ? static_cast<int>(range.min) : 0);
            terms.mostIndex = std::min<int>(bounds.most, rangeApplies ? static_cast<int>(range.max) : 255);
        } else if (number == ir::kIndex) {
            terms.index = bytes;
        } else {
            terms.base = bytes;
        }
    }

    // A lone word is a base, whichever operand it came from. The offset has been summed modulo 65536, and is read as
    // signed, so that adding $ffff counts as taking 1 off.
    if (terms.base.empty() && terms.index.size() == 2) std::swap(terms.base, terms.index);
    terms.fixed.offset = static_cast<int16_t>(terms.fixed.offset);
    return terms;
}

// Of the access's first byte. Later passes use it to tell which accesses may overlap. `object` is the variable that it
// stays inside, and `regions` has a bit for each group of variables that it may reach.
AliasInfo Splitter::aliasInfoOf(ir::ValueId id) const {
    const ir::Instruction& access = function[id];
    const auto unlessZero = [&](ir::ValueId value) {
        return function.isConstant(value, 0) ? ir::ValueId::None : value;
    };
    AliasInfo alias{.origin = access.symbol,
                    .base = unlessZero(access.operands[ir::kBase]),
                    .index = unlessZero(access.operands[ir::kIndex]),
                    .source = id,
                    .offset = static_cast<int32_t>(access.immediate),
                    .regions = access.regions,
                    .flags = access.flags};
    if (access.symbol == ir::SymbolId::None) return alias;

    const ir::Symbol& symbol = module[access.symbol];
    if (symbol.kind == ir::SymbolKind::Variable) {
        alias.object = access.symbol;
        alias.regions = symbol.region;
    } else if (symbol.kind == ir::SymbolKind::Fixed) {
        // Two such symbols may name the same byte, so they are compared by their addresses.
        alias.origin = ir::SymbolId::None;
        alias.offset += static_cast<int32_t>(symbol.value);
        alias.regions = analysis::kOutsideVariables;
    } else {
        // The address of code or of a label, from which the program may reach anything.
        alias.regions = UINT32_MAX;
    }
    return alias;
}

Access Splitter::throughPointer(const Bytes& base, Value index) {
    const Bytes pair = pointerOf(base);
    return {.index = index, .low = pair[0], .high = pair[1]};
}

// For fixed + base. `byte` says which of the access's `size` bytes is wanted.
Access Splitter::accessByBase(const ir::Instruction& access, const AddressTerms& terms, int byte, int size) {
    // p[3]  ->  ldy #3 / lda (p),y
    const int32_t offset = terms.fixed.offset;
    const bool offsetFitsY = terms.fixed.symbol == ir::SymbolId::None && offset >= 0 && offset + size <= kIndexReach;
    if (offsetFitsY) return throughPointer(terms.base, static_cast<Value>(offset + byte));

    // Several bytes near each other share one pointer, to the first of them, and differ only in Y:
    // table[n], table[n+1]  ->  pointer = table + n / ldy #0 / lda (pointer),y / iny / lda (pointer),y
    const OffsetSpan span = offsetSpans.at({access.symbol, access.operands[ir::kBase], access.operands[ir::kIndex]});
    const bool isShared = span.last > span.first && span.last - span.first < kIndexReach;
    if (isShared || size > 1) {
        const int32_t distance = isShared ? static_cast<int16_t>(access.immediate) - span.first : 0;
        return throughPointer(addressSum(terms.base, builder.addressBytes(terms.fixed + -distance)),
                              static_cast<Value>(distance + byte));
    }

    // A lone byte leaves the low half of the sum to Y, and the pointer's low half is then a constant:
    // table[n]  ->  pointer = table + 256 * msb(n) / ldy lsb(n) / lda (pointer),y
    const Bytes fixed = builder.addressBytes(terms.fixed);
    return throughPointer({fixed[0], addressSum({terms.base[1]}, {fixed[1]})[0]}, terms.base[0]);
}

// For fixed + base + index.
Access Splitter::accessByBaseAndIndex(const ir::Instruction& access, AddressTerms terms, int byte, int size) {
    const bool hasSymbol = terms.fixed.symbol != ir::SymbolId::None;
    const int32_t offset = terms.fixed.offset;

    // p[n], for a word n  ->  pointer = p + 256 * msb(n) / ldy lsb(n) / lda (pointer),y
    // That is one addition in place of two, provided that fixed + base costs nothing here: it is made before the loop,
    // or the fixed part is 0. It is for a single byte only, since Y could wrap round on the way to a second.
    const bool hasConstant = hasSymbol || offset != 0;
    if (terms.index.size() == 2 && size == 1 && (preheaderFor(terms.base) != nullptr || !hasConstant)) {
        const Bytes base = addressSum(terms.base, builder.addressBytes(terms.fixed));
        return throughPointer({base[0], addressSum({base[1]}, {terms.index[1]})[0]}, terms.index[0]);
    }

    if (terms.index.size() == 1) {
        // A hot loop gets a pointer of its own for each byte and offset, made before the loop, so that Y is always just
        // the index: p[i+1]  ->  lda (p_plus_1),y
        if (isHot() && !context.zeroPageIsTight && preheaderFor(terms.base) != nullptr)
            return throughPointer(addressSum(terms.base, builder.addressBytes(terms.fixed + byte)), terms.index[0]);

        // Elsewhere the accesses share a pointer, and Y takes as much of the constant as cannot make it wrap round:
        // p[i+1]  ->  ldy i / iny / lda (p),y
        const bool offsetFitsY =
            !hasSymbol && terms.leastIndex + offset >= 0 && terms.mostIndex + offset + size <= kIndexReach;
        const int32_t offsetInY = offsetFitsY ? offset : 0;

        // Even with no constant in Y, the later bytes of a word must not make it wrap round.
        if (terms.mostIndex + offsetInY + size <= kIndexReach) {
            const Value index = builder.add(terms.index, {static_cast<Value>(offsetInY + byte) & 255})[0];
            const Bytes base = addressSum(terms.base, builder.addressBytes(terms.fixed + -offsetInY));
            return throughPointer(base, index);
        }
    }

    // Y cannot hold the index, so that joins the base.
    terms.base = addressSum(terms.base, resized(terms.index, 2));
    terms.index.clear();
    return accessByBase(access, terms, byte, size);
}

// Whether the usual instructions for this byte could make a stray read of a device's register. See stray_reads.hpp.
bool Splitter::mustBeExact(ir::ValueId id, const AddressTerms& terms, int byte) const {
    const ir::SymbolId symbol = terms.fixed.symbol;
    const bool hasSymbol = symbol != ir::SymbolId::None;
    const bool hasBase = !terms.base.empty();

    // Only a Fixed symbol or a number can be a device's address. With a base, a number is just an offset from that
    // pointer. For a pointer alone, the analysis of where addresses flow says whether it stems from such an address.
    if (analysis::isPlain(function[id])) return false;
    if (hasSymbol && module[symbol].kind != ir::SymbolKind::Fixed) return false;
    if (!hasSymbol && hasBase) return context.strayReads.pointsNearSensitive(functionId, id);

    const auto start = static_cast<uint16_t>(terms.fixed.offset + byte + (hasSymbol ? module[symbol].value : 0));
    if (!hasBase && terms.index.empty()) return context.strayReads.mayTouchSensitive(start, 0, 0);

    // The offsets from `start` that may be reached. Of a base nothing is known, and it is taken to stay within 256
    // bytes of the Fixed symbol: an assumption, which is not proved. Any index stays inside an array, but programs do
    // index a symbol of less than kSmallestArray bytes to reach its neighbours.
    const int least = hasBase ? 0 : terms.leastIndex;
    int most = hasBase ? 255 : terms.mostIndex;
    if (hasSymbol && module[symbol].size >= analysis::kSmallestArray)
        most = std::min(most, static_cast<int>(module[symbol].size) - 1 - terms.fixed.offset);
    if (!context.strayReads.mayTouchSensitive(start, least, std::max(least, most))) return false;

    // An indexed load that stays in its page reads nothing else. A store makes its stray read in any case.
    const bool mayCrossPage = hasBase || start % 256 + most > 255;
    return function[id].op == ir::Op::Store || mayCrossPage;
}

// The whole address goes into a pointer, and the index is 0, so no page is crossed. A store still reads first if Y is
// its index, which accessesOf() sees to.
Access Splitter::exactAccess(const AddressTerms& terms, int byte) {
    Bytes address = builder.addressBytes(terms.fixed + byte);
    if (!terms.base.empty()) address = addressSum(terms.base, address);
    if (!terms.index.empty()) address = addressSum(resized(terms.index, 2), address);
    return throughPointer(address, 0);
}

// For each byte of the IR's Load or Store. The code for their pointers is built here, before any of the accesses.
std::vector<Access> Splitter::accessesOf(ir::ValueId id, size_t size) {
    const ir::Instruction& instruction = function[id];
    const AddressTerms terms = termsOf(instruction);
    const AliasInfo alias = aliasInfoOf(id);
    const bool hasBase = !terms.base.empty();
    const bool hasIndex = !terms.index.empty();
    const auto count = static_cast<int>(size);

    std::vector<Access> accesses;
    for (int byte = 0; byte < count; ++byte) {
        const bool isExact = mustBeExact(id, terms, byte);
        Access access;
        if (isExact && (hasBase || hasIndex))
            access = exactAccess(terms, byte);
        else if (hasBase && hasIndex)
            access = accessByBaseAndIndex(instruction, terms, byte, count);
        else if (hasBase)
            access = accessByBase(instruction, terms, byte, count);
        else
            access = {.address = wrapped(terms.fixed + byte), .index = hasIndex ? terms.index[0] : kNone};

        // The mark makes a store through a pointer `sta (pointer,x)`, and keeps the scheduler from making an inc or a
        // shift of the memory. `lda (pointer),y` with Y at 0 is exact as it is, and has no inc, so such a load needs no
        // mark.
        access.isExact = isExact && (instruction.op == ir::Op::Store || access.isAbsolute());
        access.alias = alias;
        access.alias.offset += byte;
        access.alias.byte = static_cast<uint8_t>(byte);
        accesses.push_back(access);
    }
    return accesses;
}

}  // namespace poly8::mos6502
