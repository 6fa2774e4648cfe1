// A symbol is used if the name resolver has found it for some Prog8 code, or if assembly or a generic mentions its
// name. This is no test of reachability: a variable that only an unused sub names counts as used. A file of
// `%asminclude` has not been read, so what only it names gets the warning.
//
// Terms. An `asmsub` is written in assembly, and an `extsub` names a routine at a fixed address outside the program.
#include "frontend/sema/warnings/unused.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/references/reference_table.hpp"

namespace poly8::sema {
namespace {

bool isNamed(Checker& checker, const Symbol& symbol) {
    return symbol.isUsed || checker.mentions().contains(symbol.name);
}

// An array in a block with an address, `sprites $2000 { ubyte[63] ship = ... }`, is there for the hardware to read.
bool isPlacedData(const Variable& variable) {
    const Scope& scope = *variable.parent;
    const bool blockHasAddress = scope.is(SymbolKind::Block) && scope.as<Block>().address >= 0;
    return blockHasAddress && variable.type != nullptr && !variable.type->isScalar();
}

// Parameters belong to a signature, memory-mapped variables take no room, and `@shared` says that assembly uses it.
bool needsUse(const Variable& variable) {
    return variable.role == Variable::Role::Declared && !variable.isShared && !isPlacedData(variable);
}

void warnIn(Checker& checker, const Scope& scope) {
    for (const Symbol* member : scope.members) {
        if (member->isLibrary) continue;

        if (member->is(SymbolKind::Variable) && needsUse(member->as<Variable>()) && !isNamed(checker, *member))
            checker.report().warning(member->span, "the variable " + inQuotes(member->name) + " is never used");

        // An extsub has no code. `poly8 test` calls the subs whose names start with `test_`. For an unused sub, one
        // warning stands for all that is in it.
        if (!member->is(SymbolKind::Sub) || member->as<Sub>().form == Sub::Form::External) continue;
        if (isNamed(checker, *member) || member->name.starts_with("test_"))
            warnIn(checker, member->as<Sub>());
        else
            checker.report().warning(member->span, "the sub " + inQuotes(member->name) + " is never used");
    }
}

}  // namespace

void warnAboutUnused(Checker& checker) {
    for (const Block* block : checker.blocks)
        // `%option force_output` keeps a block that nothing names, so its members are meant to look unused.
        if (!block->ignoreUnused && !block->forceOutput) warnIn(checker, *block);
    checker.references().lostStores.warn(checker.report());
}

}  // namespace poly8::sema
