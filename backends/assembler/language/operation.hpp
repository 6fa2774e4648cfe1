// What a statement of inline assembly does, whichever dialect spells it. operations.inc lists the operations, and the
// predicates here class them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace poly8::assembler {

enum class Operation : uint8_t {
#define OPERATION(name, group) name,
#include "backends/assembler/language/operations.inc"
#undef OPERATION
};

enum class OperationGroup : uint8_t {
    Simple,      // one line that is none of the following
    Assignment,  // gives a value to the name before it
    Origin,      // gives a value to `*`

    // Data.
    Numbers,  // each operand is stored by itself
    String,   // the operands make one string, whose length or end is marked
    Filler,   // the operands give an amount or a file, not the bytes themselves

    // These open a block, which an End closes.
    Condition,
    Loop,
    Definition,  // of a macro or a function: the block runs when it is called
    Scope,       // the block has names of its own
    Placement,   // the block has other addresses
    OtherBlock,
};

inline OperationGroup groupOf(Operation operation) {
    static constexpr OperationGroup kGroups[] = {
#define OPERATION(name, group) OperationGroup::group,
#include "backends/assembler/language/operations.inc"
#undef OPERATION
    };
    return kGroups[static_cast<size_t>(operation)];
}

inline bool opensBlock(Operation operation) {
    switch (groupOf(operation)) {
        case OperationGroup::Condition:
        case OperationGroup::Loop:
        case OperationGroup::Definition:
        case OperationGroup::Scope:
        case OperationGroup::Placement:
        case OperationGroup::OtherBlock: return true;
        default: return false;
    }
}

// Whether it stores data or reserves room for some. An instance of a struct does too.
inline bool makesData(Operation operation) {
    const OperationGroup group = groupOf(operation);
    return group == OperationGroup::Numbers || group == OperationGroup::String || group == OperationGroup::Filler ||
           operation == Operation::Instance;
}

// Whether the name in front is what is being set, as in `size = 8` or `* = $c000`, and so is no label of this address.
inline bool setsItsLabel(Operation operation) {
    return groupOf(operation) == OperationGroup::Assignment || operation == Operation::Origin;
}

inline bool isStructOrUnion(Operation operation) {
    return operation == Operation::Struct || operation == Operation::Union;
}

}  // namespace poly8::assembler
