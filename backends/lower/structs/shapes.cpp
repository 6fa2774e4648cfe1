// Each struct's answers are worked out once, from those of its fields, so deep nesting takes no more time than its
// declarations.
#include "backends/lower/structs/shapes.hpp"

#include <algorithm>
#include <bit>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {
namespace {

using sema::TypeKind;

// The limits of a small value. Each of its scalars costs a load and a store wherever it is copied, which is quicker
// than a loop and lets the optimizer see the fields. Beyond these the code is several times the loop's size.
constexpr uint64_t kMostScalars = 12;
constexpr uint32_t kMostSmallBytes = 24;

// An element that is not packed is copied column by column. So that this code stays bounded, the elements of an array
// with more columns are packed.
constexpr uint32_t kMostColumns = 64;

// On the 68000 one address register serves all the fields of a padded element. But a loop walks columns more quickly,
// with `(a0)+`, as long as each can have a register. They also take fewer bytes, of code and of data.
constexpr uint32_t kMostColumnsInRegisters = 6;

// An element is padded to a power of two if that adds at most one byte for this many.
constexpr uint64_t kBytesPerByteOfPadding = 3;

}  // namespace

size_t partCount(const sema::Type& aggregate) {
    return aggregate.is(TypeKind::Struct) ? fieldsOf(aggregate).size() : aggregate.length;
}

const sema::Type& partType(const sema::Type& aggregate, size_t number) {
    return aggregate.is(TypeKind::Struct) ? *fieldsOf(aggregate)[number].type : *aggregate.element;
}

sema::Sub* equalityOf(const sema::Type& type) {
    if (type.is(TypeKind::Struct)) return type.symbol->as<sema::Struct>().equality;
    return type.is(TypeKind::Distinct) ? type.symbol->as<sema::DistinctType>().equality : nullptr;
}

const Shapes::Shape& Shapes::shapeOf(const sema::Type& type) {
    if (const auto known = shapes.find(&type); known != shapes.end()) return known->second;

    Shape shape;
    for (const sema::Field& field : fieldsOf(type)) {
        shape.firstColumns.push_back(shape.columns);
        shape.columns += columnCount(*field.type);
        shape.scalars += scalarCount(*field.type);
        shape.hasWideField |= isWide(*field.type);
    }
    pad(type, shape);
    return shapes.emplace(&type, std::move(shape)).first->second;
}

// The fields that need even addresses come first. Their sizes are even, so only the end may need a byte of padding.
void Shapes::pad(const sema::Type& type, Shape& shape) {
    const std::vector<sema::Field>& fields = fieldsOf(type);
    shape.paddedOffsets.resize(fields.size());
    for (const bool wide : {true, false}) {
        for (size_t at = 0; at < fields.size(); ++at) {
            if (isWide(*fields[at].type) != wide) continue;
            shape.paddedOffsets[at] = static_cast<uint32_t>(shape.paddedSize);
            shape.paddedSize += sizeOf(*fields[at].type, Arrangement::Padded);
        }
    }
    if (shape.hasWideField) shape.paddedSize += shape.paddedSize % 2;
}

uint64_t Shapes::scalarCount(const sema::Type& type) {
    if (type.is(TypeKind::Array)) return type.length * scalarCount(*type.element);
    return type.is(TypeKind::Struct) ? shapeOf(type).scalars : 1;
}

bool Shapes::isWide(const sema::Type& type) {
    if (type.is(TypeKind::Array)) return isWide(*type.element);
    return type.is(TypeKind::Struct) ? shapeOf(type).hasWideField : type.scalarSize > 1;
}

bool Shapes::isLarge(const sema::Type& type) {
    return isAggregate(type) && (scalarCount(type) > kMostScalars || sema::sizeOf(type) > kMostSmallBytes);
}

Arrangement Shapes::arrangementOf(const sema::Variable& variable) {
    if (variable.type->layout != sema::Layout::Fields || machine.cpu == Cpu::Vm) return Arrangement::Packed;

    // Where the program says where an array lies, or that it must be output, it is one piece of memory.
    const sema::Block* block = blockOf(variable);
    const bool isInFixedBlock = block != nullptr && (block->address >= 0 || block->forceOutput);
    const bool isOnePiece = isInFixedBlock || variable.isShared;
    if (variable.role == sema::Variable::Role::Mapped || columnCount(*variable.type) > kMostColumns)
        return Arrangement::Packed;

    const bool prefersColumns = machine.is6502() || settings.optimization != Optimization::Speed ||
                                columnCount(*variable.type) <= kMostColumnsInRegisters;
    if (prefersColumns && !isOnePiece) return Arrangement::Columns;
    return machine.is6502() ? Arrangement::Packed : Arrangement::Padded;
}

uint64_t Shapes::sizeOf(const sema::Type& type, Arrangement arrangement) {
    if (arrangement != Arrangement::Padded || type.isScalar()) return sema::sizeOf(type);
    return type.is(TypeKind::Array) ? type.length * strideOf(type, arrangement) : shapeOf(type).paddedSize;
}

uint64_t Shapes::strideOf(const sema::Type& array, Arrangement arrangement) {
    const uint64_t size = sizeOf(*array.element, arrangement);
    if (arrangement != Arrangement::Padded || array.layout != sema::Layout::Fields) return size;

    // An index is scaled by a power of two with one shift.
    const uint64_t power = std::bit_ceil(size);
    const bool isCheap = (power - size) * kBytesPerByteOfPadding <= size && settings.allowance.isGenerous();
    return isCheap ? power : size;
}

uint32_t Shapes::offsetOf(const sema::Type& holder, size_t field, Arrangement arrangement) {
    return arrangement == Arrangement::Padded ? shapeOf(holder).paddedOffsets[field] : fieldsOf(holder)[field].offset;
}

uint32_t Shapes::columnCount(const sema::Type& type) {
    if (type.is(TypeKind::Array)) return columnCount(*type.element);
    return type.is(TypeKind::Struct) ? shapeOf(type).columns : 1;
}

Column Shapes::column(const sema::Type& type, uint32_t number) {
    Column found{.type = &type};
    while (!found.type->isScalar()) {
        if (found.type->is(TypeKind::Array)) {
            found.rows *= found.type->length;
            found.type = found.type->element;
            continue;
        }
        const std::vector<uint32_t>& starts = shapeOf(*found.type).firstColumns;
        const size_t at = std::ranges::upper_bound(starts, number) - starts.begin() - 1;
        const sema::Field& field = fieldsOf(*found.type)[at];
        number -= starts[at];
        found.path += "." + std::string(field.name);
        found.type = field.type;
    }
    return found;
}

// The float routines take an operand whose bytes lie together.
bool Shapes::splitsColumnOf(const sema::Type& scalar) const {
    return machine.is6502() && scalar.scalarSize > 1 && !scalar.base()->is(TypeKind::Float);
}

// This is no part of a Shape, since the checker finds a type's case only once something compares it.
Shapes::Comparison Shapes::comparisonOf(const sema::Type& type) {
    if (equalityOf(type) != nullptr) return Comparison::Calls;
    if (type.is(TypeKind::Array)) return comparisonOf(*type.element);
    if (type.isScalar()) return type.base()->is(TypeKind::Float) ? Comparison::Floats : Comparison::Bytes;
    if (const auto known = comparisons.find(&type); known != comparisons.end()) return known->second;

    Comparison most = Comparison::Bytes;
    for (const sema::Field& field : fieldsOf(type)) most = std::max(most, comparisonOf(*field.type));
    return comparisons[&type] = most;
}

}  // namespace poly8::lower
