// How structs lie in memory and travel between subs. The IR has only scalars, so lowering takes each struct apart.
//
//     struct Shot { ubyte power  word x }          Shot[3] shots
//
//     Packed      p x x p x x p x x                the language's layout, and the only one that has addresses
//     Padded      x x p - x x p - x x p -          the 68000 reads a word only at an even address
//     Columns     p p p     x x x  x x x           the 6502 reaches each byte with `abs,x`, and multiplies nothing
//
// A *column* is one scalar field of all the elements, and is a symbol of its own, as if the program had declared
// parallel arrays. A field that is an array adds rows to the columns of its element.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "machine/settings.hpp"

namespace poly8::lower {

enum class Arrangement : uint8_t { Packed, Padded, Columns };

struct Column {
    std::string path;  // `.at.x`
    const sema::Type* type = nullptr;
    uint32_t rows = 1;
};

inline const std::vector<sema::Field>& fieldsOf(const sema::Type& type) {
    return type.symbol->as<sema::Struct>().fields;
}

// A struct, or an array that is used as a value.
inline bool isAggregate(const sema::Type& type) {
    return type.is(sema::TypeKind::Struct) || type.is(sema::TypeKind::Array);
}

// An aggregate's parts are its fields or its elements.
size_t partCount(const sema::Type& aggregate);
const sema::Type& partType(const sema::Type& aggregate, size_t number);

// The type's own case of `==`, or null.
sema::Sub* equalityOf(const sema::Type& type);

class Shapes {
public:
    Shapes(const Machine& target, const Settings& chosen) : machine(target), settings(chosen) {}

    // A *small* value travels as its scalars, each an SSA value. A *large* one is copied from memory to memory.
    bool isLarge(const sema::Type& type);

    Arrangement arrangementOf(const sema::Variable& variable);

    // In bytes. Not for Columns.
    uint64_t sizeOf(const sema::Type& type, Arrangement arrangement);
    uint64_t strideOf(const sema::Type& array, Arrangement arrangement);
    uint32_t offsetOf(const sema::Type& holder, size_t field, Arrangement arrangement);

    uint32_t columnCount(const sema::Type& type);
    uint32_t firstColumnOf(const sema::Type& holder, size_t field) { return shapeOf(holder).firstColumns[field]; }
    Column column(const sema::Type& type, uint32_t number);

    // Whether each byte of a column of such scalars is an array of its own, the lowest first.
    bool splitsColumnOf(const sema::Type& scalar) const;

    // Whether comparing two values calls a case of `==`, and whether they are equal exactly if their bytes are.
    bool callsEquality(const sema::Type& type) { return comparisonOf(type) == Comparison::Calls; }
    bool comparesAsBytes(const sema::Type& type) { return comparisonOf(type) == Comparison::Bytes; }

private:
    enum class Comparison : uint8_t { Bytes, Floats, Calls };  // each takes more care than those before it

    struct Shape {
        uint64_t scalars = 0;
        uint32_t columns = 0;
        std::vector<uint32_t> firstColumns;  // by field
        bool hasWideField = false;
        uint64_t paddedSize = 0;
        std::vector<uint32_t> paddedOffsets;  // by field
    };

    const Shape& shapeOf(const sema::Type& type);
    void pad(const sema::Type& type, Shape& shape);
    uint64_t scalarCount(const sema::Type& type);
    bool isWide(const sema::Type& type);
    Comparison comparisonOf(const sema::Type& type);

    const Machine& machine;
    const Settings& settings;
    std::unordered_map<const sema::Type*, Shape> shapes;
    std::unordered_map<const sema::Type*, Comparison> comparisons;
};

}  // namespace poly8::lower
