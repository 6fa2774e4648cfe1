// Each service forwards to the part of the checker that has the rule.
#include "frontend/sema/services.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/generics/type_arguments.hpp"

namespace poly8::sema {

Types& CheckerServices::types() { return checker.types; }
Arena& CheckerServices::arena() { return checker.arena(); }
Reporter& CheckerServices::report() { return checker.report(); }

const Symbol* CheckerServices::subject() const { return checker.context().subject; }
Scope* CheckerServices::scope() const { return checker.context().scope; }
bool CheckerServices::inLibrary(Span span) const { return checker.inLibrary(span); }
bool CheckerServices::canGoDeeper(Span span) { return checker.canGoDeeper(span); }

// A library block has no members until something looks into it.
ScopedContext CheckerServices::enterBlock(Block& block) {
    declareMembers(checker, block);
    return checker.enter(Context::inside(block));
}

Symbol* CheckerServices::findSymbol(PathView path) { return checker.names().findSymbol(path); }
Symbol* CheckerServices::peek(PathView path) { return checker.names().peek(path); }
Symbol* CheckerServices::findTypeSymbol(const ast::TypeName& written) { return sema::findTypeSymbol(checker, written); }

Symbol* CheckerServices::findGenericStruct(const ast::TypeName& written) {
    return sema::findGenericStruct(checker, written);
}

const Type* CheckerServices::elementType(const ast::TypeName& written) { return sema::elementType(checker, written); }

const Type* CheckerServices::instantiate(Symbol& genericStruct, const std::vector<Binding>& arguments, Span span) {
    return checker.generics().instantiate(genericStruct, arguments, span);
}

bool CheckerServices::namesBuiltinType(const ast::TypeName& written) {
    return builtinTypeNamed(checker, written.name) != nullptr;
}

const ast::Expression* CheckerServices::valueArgument(const ast::TypeName& written, std::string_view entry) {
    return sema::valueArgument(checker, written, entry);
}

// The subject stays, so that an error gets the notes on the specialization that asked.
std::optional<Binding> CheckerServices::constantIn(Scope* scope, const ast::Expression& written) {
    const ScopedContext there = checker.enter({.subject = checker.context().subject, .scope = scope});
    return constantArgument(checker, written);
}

void CheckerServices::mentionName(std::string_view name) { checker.mentions().addName(name); }
void CheckerServices::mentionNamesIn(Span assembly) {
    checker.mentions().addAssembly(checker.sources().text(assembly));
}

std::string_view CheckerServices::keep(std::string name) { return checker.nodes().keep(std::move(name)); }

Sub& CheckerServices::newSub(std::string_view name, Span span, Scope& parent) {
    return checker.nodes().newSymbol<Sub>(name, span, &parent);
}

// An instance is named after its type, which can be made only once the symbol exists.
Struct& CheckerServices::newStruct(Span span, Scope& parent) {
    return checker.nodes().newSymbol<Struct>("", span, &parent);
}

void CheckerServices::parseBody(const ast::Sub& sub) { parsedBody(checker, sub); }

void CheckerServices::addSpecialization(Sub& sub) {
    checker.resolve(sub);
    checker.specializations.push_back(&sub);
}

void CheckerServices::checkWhole(Sub& sub) { checker.checkWhole(sub); }

}  // namespace poly8::sema
