// The checker's schedule for the user's code: apply the modules' directives, declare the blocks, resolve the
// declarations, check the bodies, and then check the specializations that those have asked for. Each step also does on
// demand whatever it needs of the later ones, so the schedule only makes sure that nothing is left out.
//
// Terms:
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - To *resolve* a symbol is to fill in its type, value or signature from its declaration, which is done on first use.
// - A *specialization* is a generic sub's copy for one list of types.
// - A *case* is a sub that the program declares to define an operator or an overload for one type.
// - The *virtual registers* `cx16.r0` to `cx16.r15` are words in memory.
#include "frontend/sema/check.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/conditions.hpp"
#include "frontend/sema/declarations/blocks.hpp"
#include "frontend/sema/declarations/module_directives.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/warnings/unused.hpp"
#include "machine/virtual_registers.hpp"

namespace poly8::sema {
namespace {

// The constants by which library code that several machines share adapts to this machine and this program, as in
// `&uword r1 = P8_REGISTERS + 2` and `if not P8_IN_ROM`.
// `virtualRegisters` is the address of the first of them.
void defineMachineConstants(Checker& checker, const Settings& settings, uint32_t virtualRegisters) {
    const Types& types = checker.types;
    const auto define = [&](std::string_view name, int64_t value, const Type* type) {
        checker.names().defineMachineConstant(name, checker.nodes().integer(value, type, {}));
    };

    // With no zero page, compiled code copies a pointer to the scratch bytes at each use, so assembly that keeps it
    // there is shorter. But data whose address goes to assembly cannot stay in a ROM.
    const bool prefersScratch = settings.zeroPageMode == ZeroPageMode::DontUse && !settings.romable;

    define("P8_REGISTERS", virtualRegisters, types.address());
    define("P8_LOW_BYTE", checker.machine().bigEndian() ? 1 : 0, types.ubyte());  // its offset in a word
    define("P8_IN_ROM", checker.machine().rom ? 1 : 0, types.boolean());
    define("P8_PREFERS_SCRATCH", prefersScratch ? 1 : 0, types.boolean());
    define("P8_X16_BASIC", checker.machine().romFloats == RomFloats::X16 ? 1 : 0, types.boolean());
    define("P8_HAS_FLOATS", checker.options().floatsEnabled() ? 1 : 0, types.boolean());
}

bool hasUserPart(const Block& block) {
    return std::ranges::any_of(block.parts, [](const Block::Part& part) { return !part.module->isLibrary; });
}

// Checks the items of the user's blocks, and returns those of their members that must be checked even if unused. A
// block that the user has merged into one of the library's has members of both.
std::vector<Symbol*> checkUserBlocks(Checker& checker, CheckOptions options) {
    std::vector<Symbol*> members;
    for (Block* block : checker.blocks) {
        if (!options.wholeLibrary && !hasUserPart(*block)) continue;

        declareMembers(checker, *block);
        checkBlockItems(checker, *block);
        for (Symbol* member : block->members)
            if (options.wholeLibrary || !member->isLibrary) members.push_back(member);
    }
    return members;
}

void reportMissingStart(Checker& checker, const Block* main) {
    if (main != nullptr) {
        checker.report().error(main->span, "the block 'main' needs a 'sub start()', where the program begins");
        return;
    }
    const Span topOfMainModule{checker.syntax().modules.front()->file, 0, 0};
    checker.report().error(topOfMainModule, "the program needs a block 'main' with a 'sub start()'");
}

bool canStartProgram(const Symbol& symbol) {
    if (!symbol.is(SymbolKind::Sub)) return false;
    const Sub& sub = symbol.as<Sub>();
    return sub.form != Sub::Form::External && sub.parameters.empty() && sub.results.empty();
}

// A program begins at `main { sub start() { ... } }`. Null if there is no such sub.
Sub* findStart(Checker& checker, CheckOptions options) {
    Block* main = checker.findBlock("main");
    Symbol* start = main != nullptr ? checker.findMember(*main, "start") : nullptr;
    if (start == nullptr) {
        if (options.needsStart) reportMissingStart(checker, main);
        return nullptr;
    }
    if (!canStartProgram(*start)) {
        checker.report().error(start->span, "'main.start' must be a sub with no parameters and no results");
        return nullptr;
    }

    // Nothing names it, and it must get no warning for that.
    start->isUsed = true;
    return &start->as<Sub>();
}

// Checking on demand finds mistakes in no order that a reader could follow.
void sortByPosition(Diagnostics& diagnostics) {
    std::ranges::stable_sort(diagnostics.all(), {},
                             [](const Diagnostic& each) { return std::pair(each.span.file, each.span.begin); });
}

}  // namespace

std::unique_ptr<Program> checkUserCode(const CheckInputs& inputs, CheckOptions options,
                                       const MakeGenerics& makeGenerics) {
    auto program = std::make_unique<Checker>(inputs, makeGenerics, options.evaluator);
    Checker& checker = *program;

    // A directive's argument may name a machine constant, and some of those depend on the directives. So they have the
    // machine's values at first, and then the program's.
    defineMachineConstants(checker, inputs.settings, inputs.machine.virtualRegisters);
    applyModuleDirectives(checker, inputs.settings);
    defineMachineConstants(checker, inputs.settings,
                           placeVirtualRegisters(inputs.machine, inputs.settings, checker.options().floatsEnabled()));

    // Resolving in source order keeps the recursion shallow wherever things are declared before their uses.
    declareBlocks(checker);
    const std::vector<Symbol*> members = checkUserBlocks(checker, options);
    for (Symbol* member : members) checker.resolve(*member);

    checker.generics().checkCases();
    checkAssertionsOfModules(checker);
    for (Symbol* member : members) checker.checkWhole(*member);
    checker.start = findStart(checker, options);
    // The bodies of specializations are queued, and checked here.
    checker.finishPendingWork();

    // These need every use to have been seen. After an error some are missing, and a file of tests need not use all
    // that it imports.
    checker.startAddresses().markThoseThatMayChange(checker.mentions());
    checker.references().unboundUses.refuse(checker.report());
    mentionUntakenArms(checker);
    if (options.needsStart && !inputs.diagnostics.hasErrors()) warnAboutUnused(checker);

    sortByPosition(inputs.diagnostics);
    return program;
}

}  // namespace poly8::sema
