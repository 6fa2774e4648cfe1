// A search finds the symbol for the first part of a path, and then descends one part at a time for as long as the
// symbol is a scope. The parts that are left over are fields, which the caller selects.
//
// Terms:
// - To *resolve* a symbol is to fill in its type, value or signature from its declaration, which is done on first use.
// - A *specialization* is a generic sub's copy for one list of types.
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - The context's *subject* is the symbol whose declaration or body is being checked.
#include "frontend/sema/names/name_resolver.hpp"

#include <algorithm>

#include "frontend/sema/builtins/builtins.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/comprehensions.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/names/unknown_names.hpp"
#include "frontend/sema/references/reference_table.hpp"

namespace poly8::sema {
namespace {

bool isScope(const Symbol& symbol) { return symbol.is(SymbolKind::Block) || symbol.is(SymbolKind::Sub); }

bool takesReferences(const Symbol& symbol) { return symbol.is(SymbolKind::Sub) && symbol.as<Sub>().takesReferences; }

const Symbol* blockOf(const Symbol* symbol) {
    while (symbol != nullptr && symbol->parent != nullptr) symbol = symbol->parent;
    return symbol;
}

}  // namespace

// The search for one path. A step that returns null has either failed or found a builtin function, and in the latter
// case has set `builtin`.
class NameResolver::PathSearch {
public:
    enum class Mode : uint8_t { Use, Peek };

    PathSearch(NameResolver& owner, PathView wanted, Mode mode)
        : names(owner), checker(owner.checker), path(wanted), isUse(mode == Mode::Use) {}

    Found run() {
        Symbol* symbol = path.size() == 1 ? findPlainName() : findStartOfDottedName();
        if (symbol == nullptr) return {.builtin = builtin};

        for (size_t partsUsed = 1;; partsUsed++) {
            const bool isLastPart = partsUsed == path.size();

            // An alias may stand for a builtin function, but nothing can follow that.
            symbol = resolveAndFollowAlias(*symbol);
            if (symbol == nullptr) return {.builtin = isLastPart ? builtin : ""};

            // A generic sub is no scope itself, but the specialization that is being checked is one.
            if (!isLastPart && symbol->is(SymbolKind::GenericSub)) symbol = enclosingSpecializationOf(*symbol);
            if (!isLastPart && takesReferences(*symbol)) symbol = enclosingCopyOf(symbol->as<Sub>());
            if (symbol == nullptr) return {};

            // The fields of an alias come before the parts that are left over. They can only be set by the last symbol,
            // since an alias with fields stands for a variable, at which the search ends.
            if (isLastPart || !isScope(*symbol)) return {.symbol = symbol, .partsUsed = partsUsed, .fields = fields};

            symbol = findMember(symbol->as<Scope>(), path[partsUsed]);
            if (symbol == nullptr) return {};
        }
    }

private:
    // In `alias lsb = lsb`, the second name is meant to be the outer one, and not the alias itself.
    bool isAliasBeingResolved(const Symbol& symbol) const {
        return &symbol == checker.context().subject && symbol.is(SymbolKind::Alias);
    }

    Symbol* findPlainName() {
        const std::string_view name = path[0].text;
        Symbol* local = names.lookUp(path[0]);

        // `for ubyte i` may hide an outer `i`. A use of the name outside that loop could mean either, and is refused.
        if (local != nullptr && isUse) names.refuseUseOutsideLoops(*local, path[0].span);
        if (local != nullptr && !isAliasBeingResolved(*local)) return local;

        // These two are not Prog8's, so a program's own block of that name wins.
        const bool isOwnBlock = (name == "setting" || name == "slice") && names.blockNamed(name) != nullptr;
        if (isBuiltin(name) && !isOwnBlock) {
            builtin = name;
            return nullptr;
        }
        if (Block* block = names.blockNamed(name)) return block;
        if (const auto found = names.machineConstants.find(name); found != names.machineConstants.end())
            return found->second;

        if (Symbol* enumeration = names.lookUpEnum(name)) return enumeration;

        // An alias for which there is no outer name is returned, and then reported as standing for itself.
        if (local == nullptr && isUse) names.reportUnknownOnce(path);
        return local;
    }

    // A local may have the name of a block. The block wins, so that `txt.print` works beside a variable `txt`, unless
    // the rest of the name makes sense for the local too.
    Symbol* findStartOfDottedName() {
        Symbol* local = names.lookUp(path[0]);
        if (Block* block = names.blockNamed(path[0].text))
            return local != nullptr && canPrecedeSecondPart(*local) ? local : block;
        // A dotted name may not start at a sub: Prog8 wants `main.draw.count`, and not `draw.count`. Any other local is
        // returned, and what cannot have fields is reported later.
        if (local != nullptr && !local->is(SymbolKind::Sub)) return local;
        if (!isUse) return nullptr;

        if (local == nullptr) {
            names.reportUnknownOnce(path);
            return nullptr;
        }
        const std::string fullName = qualifiedName(*local) + "." + dotted(path.subspan(1));
        checker.report().error(spanOf(path), "unknown name " + inQuotes(dotted(path)) +
                                                 "; a dotted name starts at a block, as in " + inQuotes(fullName));
        return nullptr;
    }

    // Whether `symbol.second` would be a field, or a block's member by way of an alias.
    bool canPrecedeSecondPart(Symbol& symbol) {
        if (symbol.is(SymbolKind::Struct)) return true;  // `offsetof(Node.next)`

        if (symbol.is(SymbolKind::Constant)) {
            checker.resolve(symbol);
            const Expression* value = symbol.as<Constant>().value;
            return value != nullptr && peekField(checker, value->type, path[1].text) != nullptr &&
                   !value->type->isScalar();
        }

        if (symbol.is(SymbolKind::Variable)) {
            checker.resolve(symbol);
            const Type* type = symbol.as<Variable>().type;  // null while the variable's own type is being inferred
            return type != nullptr && peekField(checker, type, path[1].text) != nullptr;
        }

        if (!symbol.is(SymbolKind::Alias) || isAliasBeingResolved(symbol)) return false;
        checker.resolve(symbol);
        const Alias& alias = symbol.as<Alias>();
        // The alias is faulty, or stands for a builtin function.
        if (alias.target == nullptr) return false;
        // An alias for a field wins without a test, since the type at the end of its fields is not recorded.
        return alias.target->is(SymbolKind::Block) || !alias.fields.empty() || canPrecedeSecondPart(*alias.target);
    }

    // Returns the symbol itself, or the target of an alias.
    Symbol* resolveAndFollowAlias(Symbol& symbol) {
        // A sub that only calls itself is still unused.
        if (isUse && checker.context().subject != &symbol) symbol.isUsed = true;

        // Naming a struct does not need its fields. They wait, so that they may name it in turn: `^^Node next`.
        if (!symbol.is(SymbolKind::Struct)) checker.resolve(symbol);
        if (!symbol.is(SymbolKind::Alias)) return &symbol;

        const Alias& alias = symbol.as<Alias>();
        // An alias that is still being resolved has been met again, as in `alias a = b`, `alias b = a`. Its target is
        // still null, which ends the search.
        if (alias.resolution == Progress::Started)
            checker.report().error(alias.span, "the alias " + inQuotes(alias.name) + " stands for itself");
        builtin = alias.builtin;
        fields = alias.fields;
        return alias.target;
    }

    // Inside a specialization of the generic `sort`, `main.sort.count` is that specialization's own variable. Anywhere
    // else the search stops at the generic, which is no scope.
    Symbol* enclosingSpecializationOf(Symbol& generic) const {
        for (Scope* scope = checker.context().scope; scope != nullptr; scope = scope->parent)
            if (scope->is(SymbolKind::Sub) && scope->as<Sub>().generic == &generic) return scope;
        return &generic;
    }

    // Likewise for a sub with refs, but anywhere else that is an error.
    Symbol* enclosingCopyOf(Sub& sub) const {
        for (Scope* scope = checker.context().scope; scope != nullptr; scope = scope->parent)
            if (scope == &sub || (scope->is(SymbolKind::Sub) && scope->as<Sub>().original == &sub)) return scope;

        if (isUse)
            checker.report().error(
                spanOf(path),
                inQuotes(sub.name) +
                    " has ref parameters, so what is in it cannot be named from outside; move that to the block");
        return nullptr;
    }

    // A private member is reported and still returned, so that the rest of the expression is checked as it was meant.
    Symbol* findMember(Scope& scope, const ast::Identifier& name) {
        declareMembers(checker, scope);
        const auto found = scope.byName.find(name.text);
        if (found == scope.byName.end()) {
            if (isUse) reportMissingMember(checker, scope, name);
            return nullptr;
        }

        Symbol& member = *found->second;
        if (isUse && isHidden(member, name.span))
            checker.report()
                .error(name.span, inQuotes(name.text) + " is private to the block " + inQuotes(blockOf(&member)->name))
                .note(member.span, "it is declared here");
        return &member;
    }

    // The library's blocks see each other's private members.
    bool isHidden(const Symbol& member, Span use) const {
        if (!member.isPrivate || blockOf(&member) == blockOf(checker.context().scope)) return false;
        return !member.isLibrary || !checker.inLibrary(use);
    }

    NameResolver& names;
    Checker& checker;
    PathView path;
    bool isUse;  // errors are reported, and symbols marked as used

    // For the result.
    std::string_view builtin;
    std::vector<std::string_view> fields;
};

Found NameResolver::find(PathView path) {
    Found found = PathSearch(*this, path, PathSearch::Mode::Use).run();
    if (found.symbol == nullptr) return found;

    ReferenceTable& table = checker.references();
    table.lostStores.noteUse(*found.symbol, path.subspan(found.partsUsed - 1));
    table.unboundUses.noteUse(*found.symbol, spanOf(path), checker.context());
    return found;
}

// A program's own sub `max` hides the builtin function. A variable `max` does not, since it could not be called:
// `max = max(a, b)` works. Nor does a constant or a label.
Found NameResolver::findCallee(PathView path) {
    if (path.size() == 1 && isBuiltin(path[0].text)) {
        const Symbol* own = lookUp(path[0].text);
        const bool leavesBuiltinVisible = own == nullptr || own->is(SymbolKind::Variable) ||
                                          own->is(SymbolKind::Constant) || own->is(SymbolKind::Label);
        if (leavesBuiltinVisible) return {.builtin = path[0].text};
    }
    return find(path);
}

Symbol* NameResolver::findSymbol(PathView path) {
    const Found found = find(path);
    if (!found.builtin.empty())
        checker.report().error(spanOf(path),
                               inQuotes(dotted(path)) + " is a builtin function, which can only be called");
    if (found.symbol == nullptr || found.partsUsed == path.size()) return found.symbol;

    checker.report().error(spanOf(path), inQuotes(dotted(path.first(found.partsUsed))) + " is " +
                                             describe(*found.symbol) + ", so " + inQuotes(path[found.partsUsed].text) +
                                             " cannot be named through it");
    return nullptr;
}

Symbol* NameResolver::findJumpTarget(const ast::Expression& name) {
    const ast::Path path = pathOf(name);
    if (path.empty()) {
        checker.report().error(name.span, "this must be the name of a sub or a label");
        return nullptr;
    }

    Symbol* symbol = findSymbol(path);
    if (symbol == nullptr || symbol->is(SymbolKind::Label)) return symbol;
    if (!symbol->is(SymbolKind::Sub) || takesReferences(*symbol)) {
        checker.report().error(name.span,
                               inQuotes(dotted(path)) + " is " + describe(*symbol) + ", which cannot be jumped to");
        return nullptr;
    }

    // A jump to `extsub @bank 4 $c000 = play()` would land in whichever bank happens to be visible.
    if (symbol->syntax->as<ast::Sub>().bank != nullptr)
        checker.report().error(
            name.span, inQuotes(dotted(path)) +
                           " lies in another bank, and only a call switches to it; call it, or name a sub that does");
    return symbol;
}

Symbol* NameResolver::peek(PathView path) {
    if (path.empty()) return nullptr;
    // A peek still resolves what it finds, so a mistake in that declaration is reported.
    const Found found = PathSearch(*this, path, PathSearch::Mode::Peek).run();
    return found.partsUsed == path.size() ? found.symbol : nullptr;
}

bool NameResolver::namesCode(const ast::Expression& written) {
    const Symbol* named = peek(written);
    return named != nullptr && hasCodeAddress(*named);
}

// A name with no position is at the start of the file, where no ref is known.
Symbol* NameResolver::lookUp(std::string_view name) const { return lookUp(ast::Identifier{name, {}}); }

Symbol* NameResolver::lookUpEnum(std::string_view name) {
    const Scope* scope = checker.context().scope;
    while (scope != nullptr && !scope->byName.contains(name)) scope = scope->parent;
    if (scope == nullptr || !scope->byName.at(name)->is(SymbolKind::Enum)) return nullptr;

    Symbol* outer = lookUp(name);
    if (outer != nullptr && outer->is(SymbolKind::Alias)) {
        checker.resolve(*outer);
        outer = outer->as<Alias>().target;
    }
    const bool yields = outer != nullptr && (outer->is(SymbolKind::Struct) || outer->is(SymbolKind::DistinctType) ||
                                             outer->is(SymbolKind::GenericStruct));
    return yields ? nullptr : scope->byName.at(name);
}

Symbol* NameResolver::lookUp(const ast::Identifier& name) const {
    if (Symbol* bound = findBoundName(checker, name.text)) return bound;
    for (const Scope* scope = checker.context().scope; scope != nullptr; scope = scope->parent) {
        if (const LocalReference* local = referenceAt(*scope, name.text, name.span.begin)) return local->variable;
        if (const auto found = scope->byName.find(name.text); found != scope->byName.end())
            if (!found->second->is(SymbolKind::Enum)) return found->second;
    }
    return nullptr;
}

// Extents nest, so the one that holds the position is the last to start before it, or one that this hides.
const NameResolver::LocalReference* NameResolver::referenceAt(const Scope& scope, std::string_view name,
                                                              uint32_t position) const {
    const auto found = references.find({&scope, name});
    if (found == references.end()) return nullptr;

    const std::deque<LocalReference>& all = found->second;
    const auto after =
        std::ranges::upper_bound(all, position, {}, [](const LocalReference& each) { return each.extent.begin; });
    const LocalReference* local = after != all.begin() ? &*std::prev(after) : nullptr;
    while (local != nullptr && local->extent.end <= position) local = local->outer;
    return local;
}

void NameResolver::addReference(Variable& reference, Span extent) {
    const Scope& scope = *reference.parent;
    const LocalReference* outer = referenceAt(scope, reference.name, reference.span.begin);
    const bool areBothLocals = outer != nullptr && outer->variable->syntax->kind == ast::StatementKind::Reference &&
                               reference.syntax->kind == ast::StatementKind::Reference;
    if (areBothLocals && outer->extent.end == extent.end)
        checker.report()
            .error(reference.span,
                   "the ref " + inQuotes(reference.name) + " cannot be bound again; choose another name")
            .note(outer->variable->span, "it is bound here");

    references[{&scope, reference.name}].push_back({&reference, extent, outer});
    referencesByDeclaration[{&scope, reference.syntax}] = &reference;
}

Variable* NameResolver::referenceDeclaredBy(const ast::Statement& written) const {
    const auto found = referencesByDeclaration.find({checker.context().scope, &written});
    return found != referencesByDeclaration.end() ? found->second : nullptr;
}

Block* NameResolver::blockNamed(std::string_view name) const {
    const auto found = blocks.find(name);
    return found != blocks.end() ? found->second : nullptr;
}

void NameResolver::defineMachineConstant(std::string_view name, const Expression* value) {
    Constant*& constant = machineConstants[name];
    if (constant == nullptr) constant = &checker.nodes().newSymbol<Constant>(name, {}, nullptr);
    constant->value = value;
    constant->resolution = Progress::Done;
}

// These three serve a `for ubyte i` whose variable hides an outer name. The variable belongs to the whole sub, but the
// programmer may well mean the outer one outside the loops that declare it, so such a use is an error.
void NameResolver::noteHidingVariable(const Symbol& loopVariable, const Symbol& hidden) {
    hidingVariables[&loopVariable].hidden = &hidden;
}

void NameResolver::noteLoopOf(const Symbol* variable, Span loop) {
    const auto found = hidingVariables.find(variable);
    if (found != hidingVariables.end()) found->second.loops.push_back(loop);
}

void NameResolver::refuseUseOutsideLoops(const Symbol& named, Span use) {
    const auto found = hidingVariables.find(&named);
    if (found == hidingVariables.end()) return;
    const HidingVariable& hiding = found->second;

    // The loops are in source order and do not overlap, so only the first that ends after the use can contain it.
    const auto loop = std::ranges::upper_bound(hiding.loops, use.begin, {}, &Span::end);
    if (loop != hiding.loops.end() && loop->begin <= use.begin) return;

    checker.report()
        .error(named.span, inQuotes(named.name) +
                               " is already declared, and the sub uses that name outside this loop too; "
                               "leave out the type to count with it, or choose another name")
        .note(use, "it is used here")
        .note(hiding.hidden->span, "it is declared here");
}

// A missing declaration is one mistake in its scope, however often the name is used. The start of a dotted name is
// most likely a block that was not imported, which is one mistake in the whole program. A repeat is still counted as a
// failure, so that the sub in which it stands is known to be faulty.
void NameResolver::reportUnknownOnce(PathView path) {
    const Scope* scope = path.size() == 1 ? checker.context().scope : nullptr;
    const bool isFirst = reportedUnknown.emplace(scope, path[0].text).second;
    if (isFirst)
        reportUnknownName(checker, path);
    else
        checker.report().addFailures(1);
}

bool hasCodeAddress(const Symbol& symbol) {
    return (isScope(symbol) && !takesReferences(symbol)) || symbol.is(SymbolKind::Label);
}

bool isGenericCallee(const Symbol& symbol) {
    return symbol.is(SymbolKind::GenericSub) || symbol.is(SymbolKind::Overload);
}

}  // namespace poly8::sema
