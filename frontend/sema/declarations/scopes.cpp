// One walk over a scope's statements enters their names. In a sub it descends into the bodies of `if`s and loops, which
// are no scopes of their own. The variables of `for` loops are entered afterwards, because whether a loop declares its
// variable depends on all the other names.
//
// Terms:
// - A *part* is one of the written blocks of one name that `%option merge` joins.
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - A *case* is a sub that the program declares to define an operator or an overload for one type.
// - A *split* array of words has all its low bytes first, and then all its high bytes.
// - An *overload* declares a name whose cases the program supplies.
#include "frontend/sema/declarations/scopes.hpp"

#include <algorithm>
#include <type_traits>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/pending_arms.hpp"
#include "frontend/sema/declarations/constants.hpp"
#include "frontend/sema/declarations/directives.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "frontend/sema/references/references.hpp"

namespace poly8::sema {
namespace {

// These may name a variable or a sub. But a type's name starts a declaration, which would then read as another
// statement.
constexpr std::string_view kWordsOfStatements[] = {"call", "inline", "on", "step"};

// About as much source as one expression has.
constexpr size_t kBytesPerValue = 8;

// An array parameter needs one copy of its sub for split arrays and one for the others, and a sub parameter one for
// each argument. So either makes the sub a generic even if that has no type variables.
bool isGeneric(const ast::Sub& sub) {
    const auto needsCopies = [](const ast::Parameter& parameter) {
        return parameter.type->isArrayParameter || parameter.type->base == ast::BaseType::Sub;
    };
    return sub.subKind == ast::SubKind::Plain &&
           (!sub.typeVariables.empty() || std::ranges::any_of(sub.parameters, needsCopies));
}

// No type is resolved yet, so signatures are compared by their spelling. All the ways to write an address count as
// `uword`, since this library may spell one differently from the library that the program was written for.
ast::BaseType comparedType(const ast::Parameter& parameter) {
    const ast::TypeName& type = *parameter.type;
    const bool isAddress = type.pointerDepth != 0 || !type.dimensions.empty() || type.base == ast::BaseType::Str ||
                           type.base == ast::BaseType::Pointer;
    return isAddress ? ast::BaseType::Uword : type.base;
}

bool areSubsOfOneSignature(const Symbol& one, const Symbol& other) {
    if (!one.is(SymbolKind::Sub) || !other.is(SymbolKind::Sub)) return false;

    const auto& first = one.syntax->as<ast::Sub>();
    const auto& second = other.syntax->as<ast::Sub>();
    return std::ranges::equal(first.parameters, second.parameters, {}, comparedType, comparedType) &&
           std::ranges::equal(first.results, second.results, {}, comparedType, comparedType);
}

// Declares the names of one sub or block.
class Declarer {
public:
    Declarer(Checker& owner, Scope& into) : checker(owner), scope(into) {}

    void declarePart(const ast::Statements& statements, Options ofPart) {
        options = ofPart;
        firstIdOfPart = UINT32_MAX;
        declareAll(statements);
    }

    // A block's options are not handed down to a sub's own members. Only a sub has loops, or a `%if` that is undecided.
    void declareBody(const ast::Statements& statements) {
        const size_t parameterCount = scope.members.size();
        wholeBody = &statements;
        declareAll(statements);
        if (arms) {
            arms->decideAll();

            // An arm's declarations and loops take their places in the order of the source.
            std::ranges::stable_sort(std::span(scope.members).subspan(parameterCount), {},
                                     [](const Symbol* member) { return member->span.begin; });
            std::ranges::sort(loops, {}, [](const ast::For* loop) { return loop->span.begin; });
        }
        declareKnownReferences();
        for (const ast::For* loop : loops)
            if (!earlyLoops.contains(loop)) declareLoopVariable(*loop);
    }

private:
    void declareAll(const ast::Statements& statements) {
        for (const ast::Statement* statement : statements) declare(*statement);
    }

    // Enters the names that the statement declares, and in a sub those of the statements inside it.
    void declare(const ast::Statement& statement) {
        using Kind = ast::StatementKind;
        switch (statement.kind) {
            case Kind::Variables: declareVariables(statement.as<ast::Variables>()); break;
            case Kind::Enum: declareEnum(statement.as<ast::Enum>()); break;
            case Kind::Struct: declareStruct(statement.as<ast::Struct>()); break;
            case Kind::Sub: declareSub(statement.as<ast::Sub>()); break;
            case Kind::Label: add<Symbol>(statement.as<ast::Label>().name, statement, SymbolKind::Label); break;
            case Kind::Alias: add<Alias>(statement.as<ast::Alias>().name, statement); break;
            case Kind::DistinctType: add<DistinctType>(statement.as<ast::DistinctType>().name, statement); break;
            case Kind::For: noteLoop(statement.as<ast::For>()); break;
            case Kind::Reference: noteReference(statement.as<ast::Reference>().name.text); break;
            case Kind::Conditional: return postpone(statement.as<ast::Conditional>());
            default: break;
        }

        // Directly in a block, a statement with a body is an error, and declares nothing.
        if (!scope.is(SymbolKind::Sub)) return;
        for (const ast::Statements* body : nestedBodies(statement)) declareAll(*body);
    }

    // Only a plain name can be declared. Any other target, such as `for main.i in ...`, can only name an existing
    // variable.
    void noteLoop(const ast::For& loop) {
        if (loop.passing != ast::Passing::Value) return noteReference(loop.variable->text);
        if (loop.variable->kind != ast::ExpressionKind::Name) return;
        loops.push_back(&loop);
        firstLoops.emplace(loop.variable->text, &loop);
    }

    void noteReference(std::string_view name) {
        referenceNames.insert(name);
        hasNewReferences = true;
    }

    // They must be entered in the order of the source, so after an arm has brought more, all are entered anew.
    void declareKnownReferences() {
        if (!std::exchange(hasNewReferences, false)) return;
        for (const std::string_view name : referenceNames) checker.names().forgetReferences(scope, name);
        declareReferences(checker, scope, *wholeBody);
    }

    void postpone(const ast::Conditional& conditional) {
        if (!arms)
            arms.emplace(checker, scope,
                         PendingArms::Declare{[this](const ast::Statements& arm) { declareAll(arm); },
                                              [this](std::string_view name) { declareEarly(name); },
                                              [this](const ast::Identifier& name) { declarePoisoned(name); }});
        arms->add(conditional);
    }

    // For a condition such as `sizeof(i) == 1`.
    void declareEarly(std::string_view name) {
        // Each such walk of the whole body counts towards the limit on a program's size.
        const Span sub = scope.syntax->span;
        const bool needsWalk = hasNewReferences && referenceNames.contains(name);
        if (needsWalk && checker.canMakeValues((sub.end - sub.begin) / kBytesPerValue, sub)) declareKnownReferences();

        const auto found = firstLoops.find(name);
        if (found != firstLoops.end() && earlyLoops.insert(found->second).second) declareLoopVariable(*found->second);
    }

    // An alias without a target makes each use fail with no message.
    void declarePoisoned(const ast::Identifier& name) {
        auto& alias = checker.nodes().newSymbol<Alias>(name.text, name.span, &scope);
        alias.resolution = Progress::Done;
        scope.byName.emplace(name.text, &alias);
    }

    void declareVariables(const ast::Variables& variables) {
        for (const ast::Identifier& name : variables.names) {
            if (variables.storage == ast::Storage::Constant)
                add<Constant>(name, variables);
            else
                add<Variable>(name, variables);
        }
    }

    // `enum Kind { BAT, ORC }` declares the constants `Kind::BAT` and `Kind::ORC`, and perhaps the type `Kind`.
    void declareEnum(const ast::Enum& declared) {
        if (declared.members.empty()) checker.report().error(declared.name.span, "an enum needs at least one member");
        requirePlainName(checker, declared.name);
        for (const ast::Enum::Member& member : declared.members) {
            requirePlainName(checker, member.name);
            add<Constant>({checker.nodes().keep(enumMemberName(declared, member)), member.name.span}, declared);
        }

        // The name is a type only while its scope has nothing else of that name, not even another enum. The members may
        // be all that the program wants of it.
        const std::string_view name = declared.name.text;
        if (!enumNames.insert(name).second)
            withdrawEnum(name);
        else if (!scope.byName.contains(name) && name.find("::") == std::string_view::npos)
            add<Enum>(declared.name, declared).isUsed = true;
    }

    void withdrawEnum(std::string_view name) {
        const auto found = scope.byName.find(name);
        if (found == scope.byName.end() || !found->second->is(SymbolKind::Enum)) return;
        std::erase(scope.members, found->second);
        scope.byName.erase(found);
    }

    // A struct has its type before it has fields, so that a field can point to the struct itself.
    void declareStruct(const ast::Struct& declared) {
        if (std::ranges::count(kWordsOfStatements, declared.name.text) != 0)
            checker.report().error(declared.name.span,
                                   "a struct cannot be named " + inQuotes(declared.name.text) + ", which is a keyword");

        if (!declared.typeVariables.empty()) {
            add<Symbol>(declared.name, declared, SymbolKind::GenericStruct);
            return;
        }
        auto& symbol = add<Struct>(declared.name, declared);
        symbol.type = checker.types.newStruct(symbol);
    }

    void declareSub(const ast::Sub& sub) {
        if (sub.subKind == ast::SubKind::Case) {
            // A case has no name of its own. Those in blocks were handed to the specializer with their blocks.
            if (!scope.is(SymbolKind::Block))
                checker.report().error(sub.name.span, "a case belongs directly in a block");
        } else if (sub.subKind == ast::SubKind::Overload) {
            add<Symbol>(sub.name, sub, SymbolKind::Overload);
        } else if (isGeneric(sub)) {
            add<Symbol>(sub.name, sub, SymbolKind::GenericSub);
        } else {
            add<Sub>(sub.name, sub);
        }
    }

    // `for ubyte i in ...` declares i for the whole sub, and `for i in ...` does so if no i is visible. A later loop of
    // the same name finds the first one's variable, and shares it.
    void declareLoopVariable(const ast::For& loop) {
        const ast::Identifier name{loop.variable->text, loop.variable->span};
        const bool hasType = loop.type != nullptr;

        // Loops come in source order, so one that starts before the last of its name has ended is nested in it. In
        // `for ubyte i in ... { for ubyte i in ... }` the inner loop looks as if it had a variable of its own, but
        // would change the outer one's.
        Span& outermost = outermostLoops[name.text];
        const bool isNested = outermost.valid() && outermost.end > loop.span.begin;
        if (!isNested) outermost = loop.span;
        if (isNested && hasType)
            checker.report().error(name.span,
                                   inQuotes(name.text) + " already counts a loop around this one; rename it");

        // A typed loop that hides a name of an outer scope hides it in the whole sub. The resolver is told of the
        // variable and of its loops, so that it can refuse a use outside them, which would seem to mean the outer name.
        NameResolver& names = checker.names();
        const Symbol* visible = names.lookUp(name);
        const bool hidesOuterName = hasType && visible != nullptr && visible->parent != &scope;
        if (visible == nullptr || hidesOuterName) {
            const Symbol& variable = add<Variable>(name, loop);
            if (hidesOuterName) names.noteHidingVariable(variable, *visible);
        }
        if (hasType) names.noteLoopOf(names.lookUp(name.text), outermost);
    }

    template <typename Derived, typename... Arguments>
    Derived& add(const ast::Identifier& name, const ast::Statement& syntax, Arguments... arguments) {
        // A constant may join the members of an enum: `const ubyte Kind::LAST = 9`.
        if constexpr (!std::is_same_v<Derived, Constant> && !std::is_same_v<Derived, Alias>)
            requirePlainName(checker, name);

        auto& symbol = checker.nodes().newSymbol<Derived>(name.text, name.span, &scope, arguments...);
        symbol.syntax = &syntax;
        // Under `%option ignore_unused` a symbol counts as used, which spares it the warning.
        symbol.isUsed = options.ignoreUnused;
        symbol.isPrivate = syntax.visibility == ast::Visibility::Private ||
                           (options.privateSymbols && syntax.visibility == ast::Visibility::Unmarked);

        // This starts at the largest number, so it becomes the id of the part's first symbol.
        firstIdOfPart = std::min(firstIdOfPart, symbol.id);
        enter(symbol);
        return symbol;
    }

    // Two declarations of one name are an error, unless one may replace the other. A replacement is there for the sake
    // of the original's callers, so it is never called unused.
    void enter(Symbol& symbol) {
        if (enumNames.contains(symbol.name)) withdrawEnum(symbol.name);
        const auto [entry, isNew] = scope.byName.emplace(symbol.name, &symbol);
        if (isNew) {
            scope.members.push_back(&symbol);
            return;
        }

        Symbol& earlier = *entry->second;
        if (replaces(symbol, earlier)) {
            std::erase(scope.members, &earlier);
            scope.members.push_back(&symbol);
            entry->second = &symbol;
            symbol.isUsed = true;
        } else if (replaces(earlier, symbol)) {
            // The user has written the base of the block, and the library merges into it.
            earlier.isUsed = true;
        } else {
            reportDuplicate(symbol, earlier);
        }
    }

    bool isOfThisPart(const Symbol& symbol) const { return symbol.id >= firstIdOfPart; }

    // The user's sub may replace one of the same signature that the library has declared, or that an earlier part of
    // the block has (`isMergedOver`). Two of the user's in the same part are a duplicate. `enter` asks this both ways
    // round, since the library's may come first or second.
    bool replaces(const Symbol& winner, const Symbol& loser) const {
        const bool isMergedOver = isOfThisPart(winner) && !isOfThisPart(loser);
        return !winner.isLibrary && (loser.isLibrary || isMergedOver) && areSubsOfOneSignature(winner, loser);
    }

    void reportDuplicate(const Symbol& symbol, const Symbol& earlier) {
        const bool wasMeantToReplace = earlier.isLibrary && !symbol.isLibrary && earlier.is(SymbolKind::Sub);
        checker.report()
            .error(symbol.span, inQuotes(symbol.name) + " is already declared in " + inQuotes(qualifiedName(scope)))
            .note(earlier.span, wasMeantToReplace ? "a sub replaces this one only if it has the same signature"
                                                  : "it is first declared here");
    }

    Checker& checker;
    Scope& scope;
    Options options;
    uint32_t firstIdOfPart = UINT32_MAX;  // ids only grow, so members with lower ones are from earlier parts
    std::unordered_set<std::string_view> enumNames;
    std::optional<PendingArms> arms;

    const ast::Statements* wholeBody = nullptr;
    std::unordered_set<std::string_view> referenceNames;
    bool hasNewReferences = false;

    std::unordered_map<std::string_view, const ast::For*> firstLoops;  // by variable
    std::unordered_set<const ast::For*> earlyLoops;                    // whose variable a condition has needed
    std::vector<const ast::For*> loops;                                // in source order
    std::unordered_map<std::string_view, Span>
        outermostLoops;  // by variable, the latest that is in no other of its name
};

}  // namespace

void requirePlainName(Checker& checker, const ast::Identifier& name) {
    if (name.text.find("::") != std::string_view::npos)
        checker.report().error(name.span, "'::' joins an enum's name to a member's, and cannot be part of this name");
}

void declareMembers(Checker& checker, Scope& scope) {
    // A sub's first members are its parameters, which resolving it declares.
    if (scope.is(SymbolKind::Sub)) checker.resolve(scope);

    // The flag is set before the walk, so a request that comes back here returns at once.
    if (scope.isDeclared) return;
    scope.isDeclared = true;

    const ScopedContext inScope = checker.enter(Context::inside(scope));
    Declarer declarer(checker, scope);
    if (scope.is(SymbolKind::Sub)) return declarer.declareBody(parsedBody(checker, scope.syntax->as<ast::Sub>()));

    auto& block = scope.as<Block>();
    for (const Block::Part& part : block.parts)
        declarer.declarePart(part.syntax->body, readBlockOptions(checker, *part.syntax, block));
}

}  // namespace poly8::sema
