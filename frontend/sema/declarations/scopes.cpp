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
#include "frontend/sema/declarations/constants.hpp"
#include "frontend/sema/declarations/directives.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "frontend/sema/references/references.hpp"

namespace poly8::sema {
namespace {

// These may name a variable or a sub. But a type's name starts a declaration, which would then read as another
// statement.
constexpr std::string_view kWordsOfStatements[] = {"call", "inline", "on", "step"};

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

// Declares the names of one sub, or of one part of a block.
class Declarer {
public:
    Declarer(Checker& owner, Scope& into, Options ofPart) : checker(owner), scope(into), options(ofPart) {}

    void declareAll(const ast::Statements& statements) {
        for (const ast::Statement* statement : statements) declare(*statement);
    }

    void declareLoopVariables() {
        // Only a plain name can be declared. Any other target, such as `for main.i in ...`, can only name an existing
        // variable.
        for (const ast::For* loop : loops)
            if (loop->variable->kind == ast::ExpressionKind::Name) declareLoopVariable(*loop);
    }

    // An enum's name is a type only if its scope has nothing else of that name, so this comes last of all.
    void declareEnumTypes(std::span<const Declarer> parts) {
        for (const ast::Enum* declared : enums) {
            const std::string_view name = declared->name.text;
            const auto hasAnother = [&](const Declarer& part) { return part.repeatsEnum(name, *this); };
            if (scope.byName.contains(name) || std::ranges::any_of(parts, hasAnother)) continue;

            // Its members may be all that the program wants of it. Its name has been checked with them.
            if (name.find("::") == std::string_view::npos) add<Enum>(declared->name, *declared).isUsed = true;
        }
    }

private:
    bool repeatsEnum(std::string_view name, const Declarer& asker) const {
        const auto found = enumCounts.find(name);
        return found != enumCounts.end() && found->second > (this == &asker ? 1 : 0);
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
            case Kind::For: loops.push_back(&statement.as<ast::For>()); break;
            default: break;
        }

        // Directly in a block, a statement with a body is an error, and declares nothing.
        if (!scope.is(SymbolKind::Sub)) return;
        for (const ast::Statements* body : nestedBodies(statement)) declareAll(*body);
    }

    void declareVariables(const ast::Variables& variables) {
        for (const ast::Identifier& name : variables.names) {
            if (variables.storage == ast::Storage::Constant)
                add<Constant>(name, variables);
            else
                add<Variable>(name, variables);
        }
    }

    // `enum Kind { BAT, ORC }` declares the constants `Kind::BAT` and `Kind::ORC`. The type `Kind` comes later.
    void declareEnum(const ast::Enum& declared) {
        enums.push_back(&declared);
        ++enumCounts[declared.name.text];

        if (declared.members.empty()) checker.report().error(declared.name.span, "an enum needs at least one member");
        requirePlainName(checker, declared.name);
        for (const ast::Enum::Member& member : declared.members) {
            requirePlainName(checker, member.name);
            add<Constant>({checker.nodes().keep(enumMemberName(declared, member)), member.name.span}, declared);
        }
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
        const Symbol* visible = names.lookUp(name.text);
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
    std::vector<const ast::Enum*> enums;
    std::unordered_map<std::string_view, int> enumCounts;  // by name
    std::vector<const ast::For*> loops;                    // in source order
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
    if (scope.is(SymbolKind::Block)) {
        auto& block = scope.as<Block>();
        std::vector<Declarer> parts;
        parts.reserve(block.parts.size());
        for (const Block::Part& part : block.parts)
            parts.emplace_back(checker, block, readBlockOptions(checker, *part.syntax, block))
                .declareAll(part.syntax->body);
        for (Declarer& part : parts) part.declareEnumTypes(parts);
        return;
    }

    // A block's options are not handed down to a sub's own members. A block has no loops, so only here are there loop
    // variables.
    Declarer declarer(checker, scope, Options{});
    declarer.declareAll(parsedBody(checker, scope.syntax->as<ast::Sub>()));
    declareReferences(checker, scope, parsedBody(checker, scope.syntax->as<ast::Sub>()));
    declarer.declareLoopVariables();
    declarer.declareEnumTypes({&declarer, 1});
}

}  // namespace poly8::sema
