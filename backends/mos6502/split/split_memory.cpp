// Addressing. What does not fit `address` or `address,index` goes through a pointer, and as much of the sum as
// possible is left to Y. Pointers that a loop does not change are made before it.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

constexpr int kMaxHoistsPerLoop = 32;  // further pointers are made where they are used

// Offsets wrap, and an index may make up for a small negative one.
Address wrapped(Address address) {
    const int32_t slack = address.symbol == ir::SymbolId::None ? 0 : 256;
    return {address.symbol, ((address.offset + slack) & 0xffff) - slack};
}

}  // namespace

void Splitter::findSpreads() {
    for (const ir::BlockId id : dominators.order())
        for (const ir::ValueId value : function[id].code) {
            const ir::Instruction& access = function[value];
            if (!analysis::isAccess(access) || analysis::isDirect(function, access)) continue;
            Spread& spread = spreads[{access.symbol, access.operands[ir::kBase], access.operands[ir::kIndex]}];
            const int32_t offset = static_cast<int16_t>(access.immediate);
            const auto size = static_cast<int32_t>(module.sizeOf(analysis::accessType(function, access)));
            spread = {std::min(spread.first, offset), std::max(spread.last, offset + size - 1)};
        }
}

// The way into the innermost loop, if the operands are known there and it is taken less often than this block.
const Splitter::Edge* Splitter::hoistingEdge(const Bytes& operands) const {
    if (keepsValuesShort || !context.optimizes || loops.loopOf(current) == analysis::LoopId::None) return nullptr;
    const analysis::Loop& loop = loops[loops.loopOf(current)];
    if (context.zeroPageIsTight && !loop.innermost) return nullptr;
    const auto entry = loopEntries.find(loop.header);
    if (entry == loopEntries.end() || frequencies[ir::index(entry->second.from)] >= frequencies[ir::index(current)])
        return nullptr;
    if (const auto count = hoistCounts.find(loop.header);
        count != hoistCounts.end() && count->second >= kMaxHoistsPerLoop)
        return nullptr;
    for (const Value operand : operands)
        if (routine.isVariable(operand) && (operand >= definedIn.size() || loops.contains(loop, definedIn[operand])))
            return nullptr;
    return &entry->second;
}

// Builds before the loop if it can. Gives the block from which on the results are known.
ir::BlockId Splitter::hoisted(const Bytes& operands, const std::function<void()>& build) {
    const Edge* edge = hoistingEdge(operands);
    if (edge == nullptr) {
        build();
        return current;
    }
    ++hoistCounts[edge->to];
    definedIn.resize(routine.values.size(), current);
    const BlockId here = builder.block();
    const Op jump = routine.blocks[edge->block].ops.back();
    routine.blocks[edge->block].ops.pop_back();
    builder.enter(edge->block);
    build();
    routine.blocks[edge->block].ops.push_back(jump);
    builder.enter(here);
    definedIn.resize(routine.values.size(), edge->from);
    return edge->to;
}

Bytes Splitter::sum(const Bytes& a, const Bytes& b) {
    if (std::ranges::all_of(b, [](auto byte) { return byte == 0; })) return a;
    Bytes key = a;
    key.insert(key.end(), b.begin(), b.end());
    if (const Bytes* known = recall(Topic::Sum, key)) return *known;
    Bytes total;
    const ir::BlockId scope = hoisted(key, [&] { total = builder.add(a, b); });
    return remember(Topic::Sum, key, total, scope);
}

// Copies the bytes into a pair. Coalescing removes the copies where the bytes can live there in the first place.
Bytes Splitter::pointer(const Bytes& bytes) {
    if (const Bytes* known = recall(Topic::Pointer, bytes)) return *known;
    Bytes pair(2);
    ir::BlockId scope = ir::BlockId::None;
    for (size_t half = 0; half < 2; ++half) {
        const ir::BlockId own = hoisted({bytes[half]}, [&] {
            pair[half] = routine.add({.isHigh = half == 1});
            builder.append({.code = Code::Copy, .result = pair[half], .a = bytes[half]});
        });
        if (scope != current) scope = own;
    }
    routine.values[pair[0]].partner = pair[1];
    routine.values[pair[1]].partner = pair[0];
    return remember(Topic::Pointer, bytes, pair, scope);
}

Splitter::Terms Splitter::termsOf(const ir::Instruction& access) {
    Terms terms{.fixed = {access.symbol, static_cast<int16_t>(access.immediate)}};
    for (const size_t number : {ir::kIndex, ir::kBase}) {
        const ir::ValueId id = access.operands[number];
        if (function[id].op == ir::Op::Address && terms.fixed.symbol == ir::SymbolId::None) {
            terms.fixed = {function[id].symbol, terms.fixed.offset + static_cast<int16_t>(function[id].immediate)};
            continue;
        }
        Bytes bytes = resized(sharpBytesOf(id), 2);
        if (isLiteral(bytes[1])) terms.fixed.offset += static_cast<int32_t>(std::exchange(bytes[1], 0) * 256);
        if (bytes[1] == 0 && isLiteral(bytes[0])) {
            terms.fixed.offset += static_cast<int32_t>(bytes[0]);
        } else if (bytes[1] == 0 && terms.index.size() != 1) {
            terms.base = std::exchange(terms.index, {bytes[0]});
            const analysis::Range range = rangeOf(id);
            const bool isByte = range.max <= 255;
            terms.leastIndex = std::max<int>(builder.bounds(bytes[0]).least, isByte ? static_cast<int>(range.min) : 0);
            terms.mostIndex = std::min<int>(builder.bounds(bytes[0]).most, isByte ? static_cast<int>(range.max) : 255);
        } else {
            (number == ir::kIndex ? terms.index : terms.base) = bytes;
        }
    }
    if (terms.base.empty() && terms.index.size() == 2) std::swap(terms.base, terms.index);
    terms.fixed.offset = static_cast<int16_t>(terms.fixed.offset);
    return terms;
}

Extent Splitter::extentOf(ir::ValueId id) const {
    const ir::Instruction& access = function[id];
    const auto unlessZero = [&](ir::ValueId value) {
        return function.isConstant(value, 0) ? ir::ValueId::None : value;
    };
    Extent extent{.origin = access.symbol,
                  .base = unlessZero(access.operands[ir::kBase]),
                  .index = unlessZero(access.operands[ir::kIndex]),
                  .source = id,
                  .offset = static_cast<int32_t>(access.immediate),
                  .regions = access.regions,
                  .flags = access.flags};
    if (access.symbol == ir::SymbolId::None) return extent;
    const ir::Symbol& symbol = module[access.symbol];
    extent.regions = symbol.kind == ir::SymbolKind::Variable ? symbol.region : UINT32_MAX;
    if (symbol.kind == ir::SymbolKind::Variable) extent.object = access.symbol;
    if (symbol.kind == ir::SymbolKind::Fixed) {
        extent.origin = ir::SymbolId::None;
        extent.offset += static_cast<int32_t>(symbol.value);
        extent.regions = analysis::kOutsideVariables;
    }
    return extent;
}

Access Splitter::through(const Bytes& base, Value index) {
    const Bytes pair = pointer(base);
    return {.index = index, .low = pair[0], .high = pair[1]};
}

Access Splitter::withoutIndex(const ir::Instruction& access, const Terms& terms, int byte, int size) {
    const int32_t offset = terms.fixed.offset;
    if (terms.fixed.symbol == ir::SymbolId::None && offset >= 0 && offset + size <= 256)
        return through(terms.base, static_cast<Value>(offset + byte));
    // Neighbouring accesses share a pointer to the first of them.
    const Spread spread = spreads.at({access.symbol, access.operands[ir::kBase], access.operands[ir::kIndex]});
    const bool isShared = spread.last > spread.first && spread.last - spread.first < 256;
    if (isShared || size > 1) {
        const int32_t distance = isShared ? static_cast<int16_t>(access.immediate) - spread.first : 0;
        return through(sum(terms.base, builder.addressBytes(terms.fixed + -distance)),
                       static_cast<Value>(distance + byte));
    }
    // table[n]  ->  (table + 256 * msb(n)),lsb(n)
    const Bytes fixed = builder.addressBytes(terms.fixed);
    return through({fixed[0], sum({terms.base[1]}, {fixed[1]})[0]}, terms.base[0]);
}

Access Splitter::withIndex(const ir::Instruction& access, Terms terms, int byte, int size) {
    const bool hasSymbol = terms.fixed.symbol != ir::SymbolId::None;
    const int32_t offset = terms.fixed.offset;
    if (terms.index.size() == 2 && size == 1 && (hoistingEdge(terms.base) != nullptr || (!hasSymbol && offset == 0))) {
        const Bytes base = sum(terms.base, builder.addressBytes(terms.fixed));
        return through({base[0], sum({base[1]}, {terms.index[1]})[0]}, terms.index[0]);
    }
    if (terms.index.size() == 1) {
        const bool hoists = isHot() && !context.zeroPageIsTight && hoistingEdge(terms.base) != nullptr;
        const int32_t added =
            hasSymbol || terms.leastIndex + offset < 0 || terms.mostIndex + offset + size > 256 ? 0 : offset;
        if (!hoists && terms.mostIndex + added + size <= 256)
            return through(sum(terms.base, builder.addressBytes(terms.fixed + -added)),
                           builder.add(terms.index, {static_cast<Value>(added + byte) & 255})[0]);
        if (hoists) return through(sum(terms.base, builder.addressBytes(terms.fixed + byte)), terms.index[0]);
    }
    terms.base = sum(terms.base, resized(std::exchange(terms.index, {}), 2));
    return withoutIndex(access, terms, byte, size);
}

bool Splitter::mustBeExact(ir::ValueId id, const Terms& terms, int byte) const {
    if (analysis::isPlain(function[id])) return false;
    const ir::SymbolId symbol = terms.fixed.symbol;
    if (symbol != ir::SymbolId::None && module[symbol].kind != ir::SymbolKind::Fixed) return false;
    if (symbol == ir::SymbolId::None && !terms.base.empty()) return context.strayReads.isAimed(functionId, id);

    const auto base =
        static_cast<uint16_t>(terms.fixed.offset + byte + (symbol == ir::SymbolId::None ? 0 : module[symbol].value));
    if (terms.base.empty() && terms.index.empty()) return context.strayReads.isRisky(base, 0, 0);

    // An index stays inside a memory-mapped array.
    int most = terms.base.empty() ? terms.mostIndex : 255;
    if (symbol != ir::SymbolId::None && module[symbol].size >= analysis::kSmallestArray)
        most = std::min(most, static_cast<int>(module[symbol].size) - 1 - terms.fixed.offset);
    const int least = terms.base.empty() ? terms.leastIndex : 0;
    if (!context.strayReads.isRisky(base, least, std::max(least, most))) return false;

    // A load that stays in its page reads nothing else.
    return function[id].op == ir::Op::Store || !terms.base.empty() || base % 256 + most > 255;
}

// The whole address goes into a pointer.
Access Splitter::exactly(const Terms& terms, int byte) {
    Bytes address = builder.addressBytes(terms.fixed + byte);
    if (!terms.base.empty()) address = sum(terms.base, address);
    if (!terms.index.empty()) address = sum(resized(terms.index, 2), address);
    return through(address, 0);
}

std::vector<Access> Splitter::accessesOf(ir::ValueId id, size_t size) {
    const Terms terms = termsOf(function[id]);
    const Extent extent = extentOf(id);
    const auto count = static_cast<int>(size);
    std::vector<Access> accesses;
    for (int byte = 0; byte < count; ++byte) {
        Access access{.address = wrapped(terms.fixed + byte), .index = terms.index.empty() ? kNone : terms.index[0]};
        const bool isExact = mustBeExact(id, terms, byte);
        if (isExact && !(terms.base.empty() && terms.index.empty()))
            access = exactly(terms, byte);
        else if (!terms.base.empty())
            access = terms.index.empty() ? withoutIndex(function[id], terms, byte, count)
                                         : withIndex(function[id], terms, byte, count);
        access.isExact = isExact && (function[id].op == ir::Op::Store || access.isStatic());
        access.extent = extent;
        access.extent.offset += byte;
        access.extent.byte = static_cast<uint8_t>(byte);
        accesses.push_back(access);
    }
    return accesses;
}

}  // namespace poly8::mos6502
