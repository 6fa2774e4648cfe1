// Measures chains of specializations or requirements, and shows them in errors. In a chain each use of a generic stands
// in the one before it. A chain can be endless only if it keeps making new types, as when `f<T>` calls `f<^^T>`, or has
// constants or subs. So only such steps are counted. Types are numbered in the order in which they are made.
#include "specializer/chains.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace poly8::specializer {
namespace {

// In notes. The inner end of a chain shows what went wrong, and the outer end which line of the program began it.
constexpr size_t kKeptAtEachEnd = 4;

// Whether the type is built of others, so that there is no end to its kind: `^^T`, `T[]` or `Node<T>`.
bool isComposed(const Type& type) {
    const bool isInstance = type.is(TypeKind::Struct) && type.symbol->as<sema::Struct>().generic != nullptr;
    return isInstance || type.is(TypeKind::Pointer) || type.isAnyArray();
}

void addNotes(Diagnostic& diagnostic, std::span<const Note* const> notes) {
    for (const Note* note : notes) diagnostic.notes.push_back(*note);
}

}  // namespace

Growth Growth::after(const Bindings& bindings) const {
    Growth next = *this;
    for (const Binding& binding : bindings) {
        if (binding.value || binding.sub != nullptr) {
            next.valueSteps = valueSteps + 1;
        } else if (isComposed(*binding.type) && binding.type->id > next.newestType) {
            next.newestType = binding.type->id;
            next.steps = steps + 1;
        }
    }
    return next;
}

void addChain(Diagnostic& diagnostic, const std::vector<const Note*>& chain) {
    // The cut takes a line itself, so it pays only where it hides two notes or more.
    if (chain.size() < 2 * kKeptAtEachEnd + 2) {
        addNotes(diagnostic, chain);
        return;
    }

    addNotes(diagnostic, std::span(chain).first(kKeptAtEachEnd));
    diagnostic.note({}, "... and " + std::to_string(chain.size() - 2 * kKeptAtEachEnd) + " more steps ...");
    addNotes(diagnostic, std::span(chain).last(kKeptAtEachEnd));
}

}  // namespace poly8::specializer
