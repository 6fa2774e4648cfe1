// All that the specializer may ask of the checker. The calls in the other direction are in generics.hpp.
//
// The specializer reads a generic's signature with the checker's rules for names and types, and has each specialization
// checked as an ordinary sub. Names are looked up in the checker's current context, which the specializer can change
// only with `enterBlock`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/context.hpp"
#include "frontend/sema/reporter.hpp"
#include "frontend/sema/syntax_queries.hpp"
#include "support/arena.hpp"

namespace poly8::sema {

class Checker;

// A handle: its copies refer to the same checker.
class CheckerServices {
public:
    explicit CheckerServices(Checker& served) : checker(served) {}

    Types& types();
    Arena& arena();
    Reporter& report();

    // ---- Where the checker is

    const Symbol* subject() const;  // whose declaration or body is being checked
    Scope* scope() const;           // where the search for a name starts
    bool inLibrary(Span span) const;
    bool canGoDeeper(Span span);  // false, with an error, at the checker's limit on recursion

    // Names are looked up in the block until the result is destroyed.
    ScopedContext enterBlock(Block& block);

    // ---- Names and types. Those that report an error then return null, the error type or false.

    Symbol* findSymbol(PathView path);
    Symbol* peek(PathView path);  // reports nothing, and does not count as a use
    Symbol* findTypeSymbol(const ast::TypeName& written);
    Symbol* findGenericStruct(const ast::TypeName& written);  // which must take the written arguments
    const Type* elementType(const ast::TypeName& written);    // without its brackets
    const Type* instantiate(Symbol& genericStruct, const std::vector<Binding>& arguments, Span span);
    bool namesBuiltinType(const ast::TypeName& written);  // `ulong`, unless a declaration hides it

    // The expression that a generic's argument stands for, where its entry is a constant. Null after an error.
    const ast::Expression* valueArgument(const ast::TypeName& written, std::string_view entry);

    // An integer or bool constant, with names looked up from `scope`. Nothing after an error.
    std::optional<Binding> constantIn(Scope* scope, const ast::Expression& written);

    // A generic may never be specialized. What it names, in Prog8 or in assembly, must still not be called unused.
    void mentionName(std::string_view name);
    void mentionNamesIn(Span assembly);

    // ---- Making specializations

    std::string_view keep(std::string name);  // for as long as the symbols live

    // Neither becomes a member of `parent`. The caller gives each its `syntax`, a clone with the types filled in.
    Sub& newSub(std::string_view name, Span span, Scope& parent);
    Struct& newStruct(Span span, Scope& parent);

    // The body of a library sub is parsed only when it is needed, as it is for cloning.
    void parseBody(const ast::Sub& sub);

    // Resolves the sub's signature, and lists it among the program's specializations.
    void addSpecialization(Sub& sub);

    // Checks the sub's body, and those of the subs nested in it.
    void checkWhole(Sub& sub);

private:
    Checker& checker;
};

}  // namespace poly8::sema
