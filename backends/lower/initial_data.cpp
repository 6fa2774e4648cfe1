// Turns a variable's initial values into the bytes and relocations of its symbol. The checker gives the values as one
// flat list of scalars, and the variable's type says where each goes. On a 6502:
//
//     uword[] @nosplit a = [$1234, $5678]     34 12 78 56
//     uword[] b = [$1234, $5678]              34 78 12 56      split: all the low bytes, then all the high bytes
//     uword[] c = [&first, &second]           00 00 00 00      with relocations for the Low and High part of each
#include <algorithm>

#include "backends/lower/lowering.hpp"
#include "backends/lower/refusals/storage_counts.hpp"

namespace poly8::lower {
namespace {

using ir::AddressPart;

// Walks a type, and takes the next value from the list for each scalar in it. If the list ends early, the rest stays 0.
class DataWriter {
public:
    DataWriter(Lowering& shared, ir::Symbol& target, const sema::Expressions& values)
        : lowering(shared), symbol(target), next(values.begin()), end(values.end()) {}

    void write(const sema::Type& type, uint32_t offset) {
        if (type.is(sema::TypeKind::Struct)) {
            for (const sema::Field& field : type.symbol->as<sema::Struct>().fields)
                write(*field.type, offset + field.offset);
        } else if (type.isSplit()) {
            // A split array is never a part of a struct, so it starts at offset 0.
            for (uint32_t at = 0; at < type.length && next != end; ++at) writeSplit(takeValue(), at, type.length + at);
        } else if (type.is(sema::TypeKind::Array)) {
            for (uint32_t at = 0; at < type.length; ++at) write(*type.element, offset + at * type.element->scalarSize);
        } else if (next != end) {
            writeScalar(takeValue(), offset, type.scalarSize);
        }
    }

private:
    const sema::Expression& takeValue() { return **next++; }

    void relocate(const StaticValue& value, uint32_t offset, AddressPart part) {
        symbol.relocations.push_back({offset, value.symbol, static_cast<int32_t>(value.offset), part});
    }

    void writeSplit(const sema::Expression& expression, uint32_t lowOffset, uint32_t highOffset) {
        const StaticValue value = lowering.evaluate(expression);
        if (value.isNumber()) {
            symbol.initial[lowOffset] = static_cast<uint8_t>(value.offset);
            symbol.initial[highOffset] = static_cast<uint8_t>(value.offset >> 8);
        } else if (value.part == AddressPart::Whole) {
            relocate(value, lowOffset, AddressPart::Low);
            relocate(value, highOffset, AddressPart::High);
        } else {
            // One byte of an address, widened to a word: the high byte stays 0.
            relocate(value, lowOffset, value.part);
        }
    }

    void writeScalar(const sema::Expression& expression, uint32_t offset, uint32_t size) {
        // On the 68000, an odd pointer in data refutes the guess that all of its type are even.
        lowering.alignment.noteValue(expression);
        const StaticValue value = lowering.evaluate(expression);

        // Byte 0 is the least significant.
        const auto offsetOfByte = [&](uint32_t number) {
            return offset + (lowering.machine.bigEndian() ? size - 1 - number : number);
        };
        if (value.isNumber()) {
            for (uint32_t number = 0; number < size; ++number)
                symbol.initial[offsetOfByte(number)] = static_cast<uint8_t>(value.offset >> (8 * number));
        } else if (value.part != AddressPart::Whole) {
            // One byte of an address, perhaps widened: the other bytes stay 0.
            relocate(value, offsetOfByte(0), value.part);
        } else if (size >= lowering.machine.pointerSize) {
            relocate(value, offset, value.part);
        } else {
            // As in `uword[] table = [&first as uword]` on the 68000.
            lowering.diagnostics.error(expression.span,
                                       "an address does not fit in a word on this machine; use `pointer`");
        }
    }

    Lowering& lowering;
    ir::Symbol& symbol;
    sema::Expressions::const_iterator next;
    sema::Expressions::const_iterator end;
};

}  // namespace

void Lowering::fillInitialData(SymbolId id, const sema::Variable& declared) {
    // A struct's tags may tie a count field to the storage that another field points to (docs/storage.md).
    if (declared.role == sema::Variable::Role::StructInstance) checkInstanceCounts(*this, declared);

    // On the 68000, the address that a variable starts with is followed like one that is assigned to it.
    if (declared.type->isScalar() && !declared.data.empty()) alignment.noteStore(declared, *declared.data.front());

    // A string comes as bytes, and anything else as values.
    ir::Symbol& symbol = module[id];
    symbol.initial.assign(declared.bytes.begin(), declared.bytes.end());
    symbol.initial.resize(symbol.size);
    DataWriter(*this, symbol, declared.data).write(*declared.type, 0);

    // Zeros need no room in the image, since start-up code clears the variables without data. But that would move the
    // variable out of its block, so it is not done where the program relies on what the block holds.
    const sema::Block* block = blockOf(declared);
    const bool mustStayInBlock = block != nullptr && (block->address >= 0 || block->forceOutput);
    const auto isZero = [](uint8_t byte) { return byte == 0; };
    if (!mustStayInBlock && symbol.relocations.empty() && std::ranges::all_of(symbol.initial, isZero))
        symbol.initial.clear();
}

}  // namespace poly8::lower
