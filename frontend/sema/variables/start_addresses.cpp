// No flow of control is followed. A variable keeps its address if the whole program has one statement that stores to
// it. Only stores by name are seen here. Lowering itself distrusts a variable whose address is taken, one that is
// `@shared`, and the library's, whose code is not all checked. A store through a stray pointer is assumed not to
// happen. To miss a variable is safe: it only costs a check.
//
// Terms. A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in
// the image.
#include "frontend/sema/variables/start_addresses.hpp"

namespace poly8::sema {
namespace {

// A sub's scalar is cleared on entry unless it has a value or is `@dirty`. A block's is zero unless it has a static
// value (`data`) or a calculated one (`initializer`).
bool startsAtZero(const Variable& variable) {
    if (variable.parent->is(SymbolKind::Sub)) return variable.isClearedOnEntry;
    return variable.data.empty() && variable.initializer == nullptr;
}

}  // namespace

void StartAddresses::noteInitializer(const Statement& initializer) {
    // The other kind shares out the results of a call, or a run-time value, none of which is static.
    if (initializer.kind != StatementKind::Assignment) return;
    if (!initializer.as<Assignment>().target->type->isScalar()) return;
    noteAddress(initializer);

    // The library's code is not all checked, so its assignments are not all known.
    const auto& assignment = initializer.as<Assignment>();
    auto& variable = assignment.target->symbol->as<Variable>();
    if (variable.isLibrary) return;
    variable.onlyValue = assignment.value;
    initialized.push_back(&variable);
}

void StartAddresses::noteAddress(const Statement& initializer) {
    const auto& assignment = initializer.as<Assignment>();

    // A plain number says nothing about the storage that lies there.
    if (!isStatic(*assignment.value) || assignment.value->isConstant()) return;

    auto& variable = assignment.target->symbol->as<Variable>();
    variable.startAddress = assignment.value;
    holders.push_back(&variable);
}

// `uword buffer` with a later `buffer = &cells` is as good as an initial value, since before that it points to nothing.
// So this assignment is not counted as a change. A second one will be.
void StartAddresses::noteFirstAssignment(Variable& variable, const Statement& assignment) {
    if (!variable.type->isScalar() || !startsAtZero(variable) || variable.startAddress != nullptr) return;

    // An alias for `node.next` has the name of a variable, but stores to a field.
    const bool storesToVariable =
        assignment.kind == StatementKind::Assignment && assignment.as<Assignment>().target->symbol == &variable;
    if (!storesToVariable) return;

    noteAddress(assignment);
    // Takes back the mark that checking this target has set, if the value was an address.
    variable.isAssigned = variable.startAddress == nullptr;
}

// Assembly, and a generic that only the library will specialize, may assign to whatever they name.
void StartAddresses::markThoseThatMayChange(const MentionedNames& mentions) {
    for (Variable* variable : holders)
        variable->isAssigned |= mentions.hasUnreadAssembly() || mentions.contains(variable->name);

    for (Variable* variable : initialized) {
        const bool mayBeNamed = variable->isShared || mentions.hasUnreadAssembly() || mentions.contains(variable->name);
        if (variable->isAssigned || variable->isAddressTaken || mayBeNamed) variable->onlyValue = nullptr;
    }
}

}  // namespace poly8::sema
