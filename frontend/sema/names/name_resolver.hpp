// Finds what a name stands for, as seen from the checker's current scope. The rules of the language are:
//
// - A plain name, `count`, is looked up in the enclosing subs and their block, innermost first. Failing that, it is a
//   builtin function, a block, or one of the machine's constants, in this order.
// - A dotted name, `main.start.count`, starts at a block and goes down through subs. It may also start at a struct
//   pointer or an alias in the enclosing scopes, `player.x`, but never at a sub.
// - An alias is replaced by what it stands for, and a `private` member is hidden from other blocks.
//
// Finding a symbol resolves it and marks it as used.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/syntax_queries.hpp"

namespace poly8::sema {

class Checker;

// What a dotted name stands for: a symbol, perhaps followed by fields, or a builtin function. For
// `main.player.position.x`, `symbol` is the variable `player`, `partsUsed` is 2, and the other two parts are fields.
struct Found {
    Symbol* symbol = nullptr;  // never an alias; resolved, unless it is a struct
    size_t partsUsed = 0;
    std::string_view builtin;              // the function's name; `symbol` is then null
    std::vector<std::string_view> fields;  // that an alias puts between the symbol and the name's remaining parts

    bool failed() const { return symbol == nullptr && builtin.empty(); }
};

class NameResolver {
public:
    explicit NameResolver(Checker& owner) : checker(owner) {}

    // ---- Searches that report a name that is unknown or private

    Found find(PathView path);

    // As `find`, for the name in a call.
    Found findCallee(PathView path);

    // The whole path must name the symbol, with no fields after it. An alias for a field, `alias x = player.x`, gives
    // just its variable, so a caller that accepts variables must go on to check the name as a value. Null after an
    // error.
    Symbol* findSymbol(PathView path);

    // The sub or label that `goto`, `on` or `%jmptable` names. Null after an error.
    Symbol* findJumpTarget(const ast::Expression& name);

    // ---- Searches that report nothing and mark nothing as used, for choosing between readings of an expression

    // As `findSymbol`. Null also for an empty path, and for an expression that is no name.
    Symbol* peek(PathView path);
    Symbol* peek(const ast::Expression& written) { return peek(pathOf(written)); }

    // Whether the expression is the name of a sub, a label or a block.
    bool namesCode(const ast::Expression& written);

    // Only in the enclosing scopes. The result is not resolved, and may be an alias. It is never an enum, whose name in
    // Prog8 hides nothing.
    Symbol* lookUp(std::string_view name) const;

    // The enum that the name stands for where a type is wanted, or null. It yields to any outer type that is no enum.
    Symbol* lookUpEnum(std::string_view name);

    // The same, and also the local refs that are known where the name stands.
    Symbol* lookUp(const ast::Identifier& name) const;

    Block* blockNamed(std::string_view name) const;

    // ---- The names that belong to no scope

    void addBlock(Block& block) { blocks.emplace(block.name, &block); }

    // A constant such as P8_IN_ROM, which every module sees. Defining it again changes its value.
    void defineMachineConstant(std::string_view name, const Expression* value);

    // ---- Local refs, which unlike all other names are known in only a part of their sub

    // Calls come in source order.
    void addReference(Variable& reference, Span extent);
    void forgetReferences(const Scope& scope, std::string_view name) { references.erase({&scope, name}); }

    // In the current scope. Null if the declaration was faulty.
    Variable* referenceDeclaredBy(const ast::Statement& written) const;

    // ---- Loop variables that hide a name
    //
    // `for ubyte x in ...` declares x for the whole sub. If the block has an x too, a reader takes an x outside the
    // loop for that one, and would be wrong. So such a use is an error.

    void noteHidingVariable(const Symbol& loopVariable, const Symbol& hidden);

    // A loop inside which the variable may be used. Calls come in source order. Any other symbol is ignored.
    void noteLoopOf(const Symbol* variable, Span loop);

private:
    class PathSearch;

    struct HidingVariable {
        const Symbol* hidden = nullptr;
        std::vector<Span> loops;  // in source order
    };

    struct LocalReference {
        Variable* variable = nullptr;
        Span extent;
        const LocalReference* outer = nullptr;  // the one of the same name that it hides
    };

    const LocalReference* referenceAt(const Scope& scope, std::string_view name, uint32_t position) const;
    void refuseUseOutsideLoops(const Symbol& named, Span use);
    void reportUnknownOnce(PathView path);

    Checker& checker;
    std::unordered_map<std::string_view, Block*> blocks;
    std::unordered_map<std::string_view, Constant*> machineConstants;
    std::unordered_map<const Symbol*, HidingVariable> hidingVariables;
    std::map<std::pair<const Scope*, std::string_view>, std::deque<LocalReference>> references;  // in source order
    std::map<std::pair<const Scope*, const ast::Statement*>, Variable*> referencesByDeclaration;
    std::set<std::pair<const Scope*, std::string_view>> reportedUnknown;
};

// A sub, a label or a block, whose name may stand for its address.
bool hasCodeAddress(const Symbol& symbol);

// A generic sub or an overload, whose call needs types to be inferred.
bool isGenericCallee(const Symbol& symbol);

}  // namespace poly8::sema
