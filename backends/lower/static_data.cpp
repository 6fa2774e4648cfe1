// Values that are known before the program runs: addresses, floats in the machine's format, and initial data.
#include <algorithm>
#include <bit>
#include <cmath>

#include "backends/lower/lowering.hpp"
#include "backends/lower/refusals/counts.hpp"
#include "machine/float_format.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

class Filler {
public:
    Filler(Lowering& shared, ir::Symbol& target) : lowering(shared), symbol(target) {}

    void fill(const sema::Type& type, const sema::Expressions& data) {
        next = data.begin();
        end = data.end();
        write(type, 0);
    }

private:
    void write(const sema::Type& type, uint32_t offset) {
        if (type.is(sema::TypeKind::Struct)) {
            for (const sema::Field& field : type.symbol->as<sema::Struct>().fields)
                write(*field.type, offset + field.offset);
        } else if (type.isSplit) {
            for (uint32_t at = 0; at < type.length && next != end; ++at) writeSplit(**next++, at, type.length + at);
        } else if (type.is(sema::TypeKind::Array)) {
            for (uint32_t at = 0; at < type.length; ++at) write(*type.element, offset + at * type.element->scalarSize);
        } else if (next != end) {
            writeScalar(**next++, offset, type.scalarSize);
        }
    }

    void relocate(const Static& value, uint32_t offset, ir::AddressPart part) {
        symbol.relocations.push_back({offset, value.symbol, static_cast<int32_t>(value.offset), part});
    }

    void writeSplit(const sema::Expression& expression, uint32_t low, uint32_t high) {
        const Static value = lowering.evaluate(expression);
        if (value.symbol == SymbolId::None) {
            symbol.initial[low] = static_cast<uint8_t>(value.offset);
            symbol.initial[high] = static_cast<uint8_t>(value.offset >> 8);
        } else if (value.part == ir::AddressPart::Whole) {
            relocate(value, low, ir::AddressPart::Low);
            relocate(value, high, ir::AddressPart::High);
        } else {
            relocate(value, low, value.part);
        }
    }

    void writeScalar(const sema::Expression& expression, uint32_t offset, uint32_t size) {
        lowering.alignment.noteValue(expression);
        const Static value = lowering.evaluate(expression);
        const bool isBigEndian = lowering.machine.bigEndian();
        if (value.symbol == SymbolId::None) {
            for (uint32_t at = 0; at < size; ++at)
                symbol.initial[offset + (isBigEndian ? size - 1 - at : at)] =
                    static_cast<uint8_t>(value.offset >> (8 * at));
        } else if (value.part != ir::AddressPart::Whole) {
            relocate(value, offset + (isBigEndian ? size - 1 : 0), value.part);
        } else if (size >= lowering.machine.pointerSize) {
            relocate(value, offset, value.part);
        } else {
            lowering.diagnostics.error(expression.span,
                                       "an address does not fit in a word on this machine; use `pointer`");
        }
    }

    Lowering& lowering;
    ir::Symbol& symbol;
    sema::Expressions::const_iterator next;
    sema::Expressions::const_iterator end;
};

Static addressOfPlace(Lowering& lowering, const sema::Expression& place, bool wantsHighBytes) {
    if (place.is(ExpressionKind::Indirect)) {
        Static address = lowering.evaluate(*place.operands[0]);
        address.offset += place.integer + (place.operands.size() > 1 ? place.operands[1]->integer * place.stride : 0);
        return address;
    }
    if (place.is(ExpressionKind::Element)) {
        const sema::Type& array = *place.operands[0]->type;
        Static address = addressOfPlace(lowering, *place.operands[0], wantsHighBytes);
        address.offset += place.operands[1]->integer * (array.isSplit ? 1 : array.element->scalarSize);
        return address;
    }
    lowering.alignment.noteStore(*place.symbol);
    const SymbolId id = lowering.variable(place.symbol->as<sema::Variable>());
    const ir::Symbol& symbol = lowering.module[id];
    const int64_t offset = wantsHighBytes && place.type->isSplit ? place.type->length : 0;
    if (symbol.kind == ir::SymbolKind::Variable) return {id, offset};
    return {symbol.target, symbol.value + offset};
}

}  // namespace

uint64_t Lowering::floatBits(double value) const { return poly8::floatBits(machine, value); }

Static Lowering::evaluate(const sema::Expression& expression) {
    switch (expression.kind) {
        case ExpressionKind::Integer: return {.offset = expression.integer};
        case ExpressionKind::Real: return {.offset = static_cast<int64_t>(floatBits(expression.real))};
        case ExpressionKind::SymbolAddress: return {.symbol = addressOf(*expression.symbol)};
        case ExpressionKind::AddressOf:
            return addressOfPlace(*this, *expression.operands[0], expression.op == sema::Operator::MsbAddress);
        case ExpressionKind::Convert: {
            Static value = evaluate(*expression.operands[0]);
            if (value.symbol == SymbolId::None) return {.offset = sema::wrap(value.offset, *expression.type)};
            if (expression.type->scalarSize == 1 && value.part == ir::AddressPart::Whole)
                value.part = ir::AddressPart::Low;
            return value;
        }
        case ExpressionKind::Binary: {
            Static left = evaluate(*expression.operands[0]);
            const Static right = evaluate(*expression.operands[1]);
            const bool subtracts = expression.op == sema::Operator::Subtract;
            if (left.part == ir::AddressPart::High || right.part == ir::AddressPart::High ||
                (right.symbol != SymbolId::None && (subtracts || left.symbol != SymbolId::None)))
                break;
            const int64_t sum = subtracts ? left.offset - right.offset : left.offset + right.offset;
            if (left.symbol == SymbolId::None) left = right;
            left.offset = sum;
            return left;
        }
        case ExpressionKind::Builtin: {
            Static value = evaluate(*expression.operands[0]);
            const uint32_t size = expression.operands[0]->type->scalarSize;
            if (value.symbol == SymbolId::None) return {.offset = (value.offset >> (8 * size - 8)) & UINT8_MAX};
            if (size != 2 || value.part != ir::AddressPart::Whole) break;
            value.part = ir::AddressPart::High;
            return value;
        }
        default: break;
    }
    diagnostics.error(expression.span, "this value is not known before the program runs");
    return {};
}

void Lowering::fill(SymbolId id, const sema::Variable& declared) {
    if (declared.role == sema::Variable::Role::StructInstance) checkCounts(*this, declared);

    ir::Symbol& symbol = module[id];
    symbol.initial.assign(declared.bytes.begin(), declared.bytes.end());
    symbol.initial.resize(symbol.size);
    Filler(*this, symbol).fill(*declared.type, declared.data);
    const sema::Block* block = blockOf(declared);
    const bool hasFixedPlace = block != nullptr && (block->address >= 0 || block->forceOutput);
    if (!hasFixedPlace && symbol.relocations.empty() &&
        std::ranges::all_of(symbol.initial, [](uint8_t byte) { return byte == 0; }))
        symbol.initial.clear();
}

}  // namespace poly8::lower
