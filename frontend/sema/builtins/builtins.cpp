// The table of the builtin functions. A new one needs a row here and a rule in rules.hpp, and also a value of Builtin
// if lowering must make code for it.
#include "frontend/sema/builtins/builtins.hpp"

#include <algorithm>

#include "frontend/sema/builtins/rules.hpp"

namespace poly8::sema {
namespace {

// The name, the number of arguments, the rule, and what tells the rule which of its functions this is. `pokebowl` is
// Prog8's second name for `pokebool`.
constexpr BuiltinRow kRows[] = {
    {"abs", 1, rules::absoluteValue, Builtin::Abs},
    {"assert", 1, rules::assertTrue, Builtin::Assert},
    {"assert_eq", 2, rules::assertEqual, Builtin::AssertEqual},
    {"call", 1, rules::callAddress, Builtin::Call},
    {"callfar", 3, rules::callFar, Builtin::CallFar},
    {"callfar2", 6, rules::callFarWithRegisters, Builtin::CallFar2},
    {"clamp", 3, rules::minMaxOrClamp, Builtin::Clamp},
    {"cmp", 2, rules::divmodOrCompare, Builtin::Compare},
    {"divmod", 2, rules::divmodOrCompare, Builtin::DivMod},
    {"len", 1, rules::length, Builtin::Length},
    {"lmh", 1, rules::threeBytes, Builtin::Lmh},
    {"lsb", 1, rules::lowPart, {}, TypeKind::Ubyte},
    {"lsw", 1, rules::lowPart, {}, TypeKind::Uword},
    {"max", 2, rules::minMaxOrClamp, Builtin::Max},
    {"memory", BuiltinRow::kAnyNumber, rules::memoryBlock},
    {"min", 2, rules::minMaxOrClamp, Builtin::Min},
    {"mklong", 4, rules::joinParts, Builtin::MakeLong, TypeKind::Long},
    {"mklong2", 2, rules::joinParts, Builtin::MakeLong2, TypeKind::Long},
    {"mkword", 2, rules::joinParts, Builtin::MakeWord, TypeKind::Uword},
    {"msb", 1, rules::highPart, Builtin::Msb, TypeKind::Ubyte},
    {"msw", 1, rules::highPart, Builtin::Msw, TypeKind::Uword},
    {"offsetof", 1, rules::fieldOffset},
    {"peek", 1, rules::peek, {}, TypeKind::Ubyte},
    {"peekbool", 1, rules::peek, {}, TypeKind::Bool},
    {"peekf", 1, rules::peek, {}, TypeKind::Float},
    {"peekl", 1, rules::peek, {}, TypeKind::Long},
    {"peekp", 1, rules::peek, {}, TypeKind::Address},
    {"peekw", 1, rules::peek, {}, TypeKind::Uword},
    {"poke", 2, rules::poke, {}, TypeKind::Ubyte},
    {"pokebool", 2, rules::poke, {}, TypeKind::Bool},
    {"pokebowl", 2, rules::poke, {}, TypeKind::Bool},
    {"pokef", 2, rules::poke, {}, TypeKind::Float},
    {"pokel", 2, rules::poke, {}, TypeKind::Long},
    {"pokemon", 2, rules::pokemon, Builtin::Pokemon},
    {"pokep", 2, rules::poke, {}, TypeKind::Address},
    {"pokew", 2, rules::poke, {}, TypeKind::Uword},
    {"pop", 0, rules::pop, Builtin::Pop, TypeKind::Ubyte},
    {"popf", 0, rules::pop, Builtin::Pop, TypeKind::Float},
    {"popl", 0, rules::pop, Builtin::Pop, TypeKind::Long},
    {"popp", 0, rules::pop, Builtin::Pop, TypeKind::Address},
    {"popw", 0, rules::pop, Builtin::Pop, TypeKind::Uword},
    {"push", 1, rules::push, Builtin::Push, TypeKind::Ubyte},
    {"pushf", 1, rules::push, Builtin::Push, TypeKind::Float},
    {"pushl", 1, rules::push, Builtin::Push, TypeKind::Long},
    {"pushp", 1, rules::push, Builtin::Push, TypeKind::Address},
    {"pushw", 1, rules::push, Builtin::Push, TypeKind::Uword},
    {"rol", 1, rules::rotate, Builtin::Rol},
    {"rol2", 1, rules::rotate, Builtin::Rol2},
    {"ror", 1, rules::rotate, Builtin::Ror},
    {"ror2", 1, rules::rotate, Builtin::Ror2},
    {"rrestore", 0, rules::saveOrRestoreRegisters, Builtin::RestoreRegisters},
    {"rsave", 0, rules::saveOrRestoreRegisters, Builtin::SaveRegisters},
    {"setlsb", 2, rules::setByte, Builtin::SetLsb},
    {"setmsb", 2, rules::setByte, Builtin::SetMsb},
    {"setting", 2, rules::setting},
    {"sgn", 1, rules::sign, Builtin::Sign},
    {"sizeof", 1, rules::size},
    {"sqrt", 1, rules::squareRoot, Builtin::Sqrt},
    {"swap", 2, rules::swapPlaces, Builtin::Swap},
};
static_assert(std::ranges::is_sorted(kRows, {}, &BuiltinRow::name), "the table is searched by bisection");

const BuiltinRow* findRow(std::string_view name) {
    const BuiltinRow* row = std::ranges::lower_bound(kRows, name, {}, &BuiltinRow::name);
    return row != std::end(kRows) && row->name == name ? row : nullptr;
}

}  // namespace

bool isBuiltin(std::string_view name) { return findRow(name) != nullptr; }

void suggestBuiltins(Suggestion& suggestion) {
    for (const BuiltinRow& row : kRows) suggestion.consider(row.name);
}

const Expression* checkBuiltinCall(Checker& checker, std::string_view name, const ast::Expression& written,
                                   const ast::Expressions& arguments) {
    const BuiltinRow& row = *findRow(name);
    if (row.argumentCount != BuiltinRow::kAnyNumber && row.argumentCount != arguments.size())
        return checker.fail(written.span, inQuotes(name) + " takes " + counted(row.argumentCount, "argument") +
                                              ", not " + std::to_string(arguments.size()));
    return row.rule({checker, row, written.span, arguments});
}

}  // namespace poly8::sema
