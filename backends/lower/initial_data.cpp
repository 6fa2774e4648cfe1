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
// The symbol gets its bytes with the first that is not 0, so a large array of zeros takes no memory here.
class DataWriter {
public:
    using List = std::span<const sema::Expression* const>;

    // Where a value goes: `offset` bytes into the symbol, or in Columns to a row of a column.
    struct Position {
        uint32_t offset = 0;
        uint32_t column = 0;
        uint32_t row = 0;
        uint32_t rows = 1;
    };

    // For Columns, the symbol gets the values of the column `wanted`.
    DataWriter(Lowering& shared, ir::Symbol& target, Arrangement how, uint32_t wanted = 0)
        : lowering(shared), shapes(shared.shapes), symbol(target), arrangement(how), column(wanted) {}

    // Takes the values from the front of the list.
    void write(const sema::Type& type, const Position& at, List& values) {
        if (values.empty()) return;
        const sema::Expression& next = *values.front();
        if (type.isScalar()) {
            values = values.subspan(1);
            return writeScalar(next, at, type);
        }
        if (!standsFor(next, type)) return writeParts(type, at, values);

        values = values.subspan(1);
        if (lowering.checkedLists.insert(&next).second) checkListCounts(lowering, next);
        List parts = next.operands;
        writeParts(type, at, parts);
    }

private:
    // A Compound may also stand for the first field or element only.
    static bool standsFor(const sema::Expression& value, const sema::Type& type) {
        if (!value.is(sema::ExpressionKind::Compound)) return false;
        const bool areArrays = type.is(sema::TypeKind::Array) && value.type->is(sema::TypeKind::Array);
        return areArrays ? value.type->element == type.element : value.type == &type;
    }

    void writeParts(const sema::Type& type, const Position& whole, List& values) {
        for (uint32_t number = 0; number < partCount(type) && !values.empty(); ++number) {
            Position at = whole;
            if (type.is(sema::TypeKind::Struct)) {
                at.offset += shapes.offsetOf(type, number, arrangement);
                at.column += shapes.firstColumnOf(type, number);
            } else if (type.isSplit()) {
                // A split array is never a part of a struct, so it starts at offset 0.
                writeSplit(*values.front(), number, type.length, type.element->scalarSize);
                values = values.subspan(1);
                continue;
            } else {
                at.offset += number * static_cast<uint32_t>(shapes.strideOf(type, arrangement));
                at.row = whole.row * type.length + number;
                at.rows *= type.length;
            }
            write(partType(type, number), at, values);
        }
    }

    void setByte(uint32_t offset, int64_t byte) {
        if (static_cast<uint8_t>(byte) == 0) return;
        symbol.initial.resize(symbol.size);
        symbol.initial[offset] = static_cast<uint8_t>(byte);
    }

    void relocate(const StaticValue& value, uint32_t offset, AddressPart part) {
        symbol.initial.resize(symbol.size);
        symbol.relocations.push_back({offset, value.symbol, static_cast<int32_t>(value.offset), part});
    }

    // Each byte of the value lies `rows` after the one below it.
    void writeSplit(const sema::Expression& expression, uint32_t row, uint32_t rows, uint32_t size) {
        const StaticValue value = lowering.evaluate(expression);
        if (value.isNumber()) {
            for (uint32_t number = 0; number < size; ++number)
                setByte(row + number * rows, value.offset >> (8 * number));
        } else if (value.part == AddressPart::Whole) {
            relocate(value, row, AddressPart::Low);
            relocate(value, row + rows, AddressPart::High);
        } else {
            // One byte of an address, widened: the other bytes stay 0.
            relocate(value, row, value.part);
        }
    }

    void writeScalar(const sema::Expression& expression, const Position& at, const sema::Type& type) {
        if (arrangement != Arrangement::Columns) return writeWhole(expression, at.offset, type.scalarSize);
        if (at.column != column) return;
        if (shapes.splitsColumnOf(type)) return writeSplit(expression, at.row, at.rows, type.scalarSize);
        writeWhole(expression, at.row * type.scalarSize, type.scalarSize);
    }

    void writeWhole(const sema::Expression& expression, uint32_t offset, uint32_t size) {
        // On the 68000, an odd pointer in data refutes the guess that all of its type are even.
        lowering.alignment.noteValue(expression);
        const StaticValue value = lowering.evaluate(expression);

        // Byte 0 is the least significant.
        const auto offsetOfByte = [&](uint32_t number) {
            return offset + (lowering.machine.bigEndian() ? size - 1 - number : number);
        };
        if (value.isNumber()) {
            for (uint32_t number = 0; number < size; ++number)
                setByte(offsetOfByte(number), value.offset >> (8 * number));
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
    Shapes& shapes;
    ir::Symbol& symbol;
    Arrangement arrangement;
    uint32_t column;
};

}  // namespace

void Lowering::fillInitialData(SymbolId id, const sema::Variable& declared) {
    // A struct's tags may tie a count field to the storage that another field points to (docs/storage.md).
    if (declared.role == sema::Variable::Role::StructInstance) checkInstanceCounts(*this, declared);

    // On the 68000, the address that a variable starts with is followed like one that is assigned to it.
    if (declared.type->isScalar() && !declared.data.empty()) alignment.noteStore(declared, *declared.data.front());

    // A string comes as bytes, and anything else as values.
    ir::Symbol& symbol = module[id];
    const auto isZero = [](char byte) { return byte == 0; };
    if (!std::ranges::all_of(declared.bytes, isZero))
        symbol.initial.assign(declared.bytes.begin(), declared.bytes.end());
    DataWriter::List values = declared.data;
    DataWriter(*this, symbol, shapes.arrangementOf(declared), columnNumbers.contains(id) ? columnNumbers[id] : 0)
        .write(*declared.type, {}, values);

    // Zeros need no room in the image, since start-up code clears the variables without data. But that would move the
    // variable out of its block, so it is not done where the program relies on what the block holds, or out of a ROM.
    const sema::Block* block = blockOf(declared);
    const bool mustStayInBlock = block != nullptr && (block->address >= 0 || block->forceOutput);
    if (mustStayInBlock || declared.isConstant || !symbol.initial.empty()) symbol.initial.resize(symbol.size);
}

SymbolId Lowering::constantData(const sema::Expression& list) {
    if (const auto known = constantLists.find(&list); known != constantLists.end()) return known->second;

    const SymbolId id = constantLists[&list] = syntheticVariable("list", sema::sizeOf(*list.type));
    module[id].span = list.span;
    const sema::Expressions whole{&list};
    DataWriter::List values = whole;
    DataWriter(*this, module[id], Arrangement::Packed).write(*list.type, {}, values);
    return id;
}

}  // namespace poly8::lower
