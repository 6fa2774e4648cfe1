// Finds what a name stands for. A plain name is looked up in the enclosing scopes, innermost first. A dotted name
// starts at a block, or else at a struct pointer or an alias in the enclosing scopes.
#include <algorithm>
#include <array>

#include "frontend/sema/checker.hpp"
#include "support/edit_distance.hpp"
#include "support/text.hpp"

namespace poly8::sema {
namespace {

using PathView = std::span<const ast::Identifier>;

using Renaming = std::pair<std::string_view, std::string_view>;

// For a message: library subs of earlier Prog8 releases that are builtin functions now.
constexpr std::array<Renaming, 8> kMovedToBuiltins = {{
    {"sys.push", "push"},
    {"sys.pushw", "pushw"},
    {"sys.pushl", "pushl"},
    {"sys.pop", "pop"},
    {"sys.popw", "popw"},
    {"sys.popl", "popl"},
    {"floats.push", "pushf"},
    {"floats.pop", "popf"},
}};

// Blocks that are not named after the module that has them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kCommonImports = {{
    {"txt", "textio"},
    {"floats", "floats"},
    {"strings", "strings"},
    {"conv", "conv"},
    {"math", "math"},
    {"diskio", "diskio"},
    {"sorting", "sorting"},
    {"fmt", "fmt"},
    {"algo", "algo"},
    {"lifo", "collections"},
    {"ring", "collections"},
    {"pool", "collections"},
    {"hashmap", "collections"},
    {"fixed", "fixed"},
}};

const Symbol* blockOf(const Symbol* symbol) {
    while (symbol != nullptr && symbol->parent != nullptr) symbol = symbol->parent;
    return symbol;
}

bool isScope(const Symbol& symbol) { return symbol.is(SymbolKind::Block) || symbol.is(SymbolKind::Sub); }

class Finder {
public:
    Finder(Checker& owner, PathView wanted, bool reportsErrors)
        : checker(owner), path(wanted), reports(reportsErrors) {}

    Found find() {
        Symbol* symbol = path.size() == 1 ? findPlain() : findRoot();
        if (symbol == nullptr) return {.builtin = builtin};
        for (size_t used = 1;; used++) {
            symbol = open(*symbol);
            if (symbol == nullptr) return {.builtin = used == path.size() ? builtin : ""};
            if (used < path.size() && symbol->is(SymbolKind::GenericSub)) symbol = enclosingCloneOf(*symbol);
            if (used == path.size() || !isScope(*symbol))
                return {.symbol = symbol, .partsUsed = used, .fields = fields};
            symbol = findIn(symbol->as<Scope>(), used);
            if (symbol == nullptr) return {};
        }
    }

private:
    // Naming a struct does not need its fields, so that they may name it in turn.
    Symbol* open(Symbol& symbol) {
        if (reports) symbol.isUsed |= checker.context.subject != &symbol;
        if (!symbol.is(SymbolKind::Struct)) checker.resolve(symbol);
        if (!symbol.is(SymbolKind::Alias)) return &symbol;
        if (symbol.resolution == Progress::Started)
            checker.error(symbol.span, "the alias " + inQuotes(symbol.name) + " stands for itself");
        builtin = symbol.as<Alias>().builtin;
        fields = symbol.as<Alias>().fields;
        return symbol.as<Alias>().target;
    }

    // Inside a specialization, `main.sort.count` is its own variable. Elsewhere the generic stays what it is.
    Symbol* enclosingCloneOf(Symbol& generic) const {
        for (Scope* scope = checker.context.scope; scope != nullptr; scope = scope->parent)
            if (scope->is(SymbolKind::Sub) && scope->as<Sub>().generic == &generic) return scope;
        return &generic;
    }

    Block* blockNamed(std::string_view name) const {
        const auto found = checker.blocksByName.find(name);
        return found != checker.blocksByName.end() ? found->second : nullptr;
    }

    Symbol* findPlain() {
        const std::string_view name = path[0].text;
        Symbol* symbol = checker.lookUp(name);
        const bool isAliasOfOuter =
            symbol != nullptr && symbol == checker.context.subject && symbol->is(SymbolKind::Alias);  // alias lsb = lsb
        if (symbol != nullptr && reports) checker.refuseOutsideItsLoops(*symbol, path[0].span);
        if (symbol != nullptr && !isAliasOfOuter) return symbol;
        if (isBuiltin(name)) {
            builtin = name;
            return nullptr;
        }
        if (Block* block = blockNamed(name)) return block;
        if (const auto found = checker.machineConstants.find(name); found != checker.machineConstants.end())
            return found->second;
        if (symbol == nullptr && reports) reportUnknown();
        return symbol;
    }

    // Whether `symbol.next` would be a field, or a member by way of an alias.
    bool leadsOn(Symbol& symbol) {
        if (&symbol == checker.context.subject && symbol.is(SymbolKind::Alias)) return false;
        if (!symbol.is(SymbolKind::Variable) && !symbol.is(SymbolKind::Alias)) return symbol.is(SymbolKind::Struct);
        checker.resolve(symbol);
        if (symbol.is(SymbolKind::Alias)) {
            Symbol* target = symbol.as<Alias>().target;
            return target != nullptr &&
                   (target->is(SymbolKind::Block) || !symbol.as<Alias>().fields.empty() || leadsOn(*target));
        }
        const Type* type = symbol.as<Variable>().type;
        if (type == nullptr || !type->is(TypeKind::Pointer) || !type->element->is(TypeKind::Struct)) return false;
        auto& declared = type->element->symbol->as<Struct>();
        checker.resolve(declared);
        return declared.field(path[1].text) != nullptr;
    }

    Symbol* findRoot() {
        Symbol* local = checker.lookUp(path[0].text);
        Block* block = blockNamed(path[0].text);
        if (block != nullptr) return local != nullptr && leadsOn(*local) ? local : block;
        if (local != nullptr && !local->is(SymbolKind::Sub)) return local;
        if (!reports) return nullptr;
        if (local == nullptr)
            reportUnknown();
        else
            checker.error(join(path.front().span, path.back().span),
                          "unknown name " + inQuotes(dotted(path)) + "; a dotted name starts at a block, as in " +
                              inQuotes(qualifiedName(*local) + "." + dotted(path.subspan(1))));
        return nullptr;
    }

    Symbol* findIn(Scope& scope, size_t part) {
        checker.declareMembers(scope);
        const ast::Identifier& name = path[part];
        const auto found = scope.byName.find(name.text);
        if (found == scope.byName.end()) {
            if (reports) reportMissingMember(scope, name);
            return nullptr;
        }
        Symbol& member = *found->second;
        const bool isHidden = member.isPrivate && blockOf(&member) != blockOf(checker.context.scope) &&
                              !(member.isLibrary && checker.inLibrary(name.span));
        if (isHidden && reports)
            checker
                .error(name.span, inQuotes(name.text) + " is private to the block " + inQuotes(blockOf(&member)->name))
                .note(member.span, "it is declared here");
        return &member;
    }

    void reportMissingMember(const Scope& scope, const ast::Identifier& name) {
        const std::string written = dotted(path);
        const auto* moved = std::ranges::find(kMovedToBuiltins, written, &Renaming::first);
        if (moved != kMovedToBuiltins.end()) {
            checker.error(join(path.front().span, path.back().span),
                          inQuotes(written) + " is now the builtin function " + inQuotes(moved->second));
            return;
        }
        if (checker.reportEnumAsType(scope, name)) return;

        Suggestion suggestion = checker.suggestionFor(name.text);
        suggestion.considerMembers(scope, [](const Symbol& member) { return !member.isPrivate; });
        checker.error(name.span, inQuotes(qualifiedName(scope)) + " has no " + inQuotes(name.text) + suggestion.text());
    }

    // A missing declaration is one mistake in its scope, and a missing block one in the whole program.
    void reportUnknown() {
        const ast::Identifier& name = path[0];
        if (!checker.unknownNames.emplace(path.size() == 1 ? checker.context.scope : nullptr, name.text).second)
            return checker.repeatError();
        Suggestion suggestion = checker.suggestionFor(name.text);
        for (const Scope* scope = checker.context.scope; scope != nullptr; scope = scope->parent)
            suggestion.considerMembers(*scope, [](const Symbol&) { return true; });
        if (path.size() == 1) suggestBuiltins(suggestion);
        for (size_t i = 0; suggestion.isWanted() && i < checker.blocks.size(); i++)
            suggestion.consider(checker.blocks[i]->name);
        std::string hint = suggestion.text();
        for (const auto& [block, module] : kCommonImports)
            if (path.size() > 1 && block == name.text) hint = "; add '%import " + std::string(module) + "'";
        if (path.size() > 1 && name.text == "string") hint = "; the module and its block are now called 'strings'";
        checker.error(name.span, "unknown name " + inQuotes(name.text) + hint);
    }

    Checker& checker;
    PathView path;
    bool reports;
    std::string_view builtin;
    std::vector<std::string_view> fields;
};

}  // namespace

void Suggestion::consider(std::string_view candidate) {
    constexpr size_t kLongestCompared = 64;
    const size_t allowed = std::min<size_t>(wanted.size() / 3, 3);
    const size_t longer = std::max(wanted.size(), candidate.size());
    if (longer > kLongestCompared || longer - std::min(wanted.size(), candidate.size()) > allowed) return;
    const size_t distance = editDistance(lowercase(wanted), lowercase(candidate));
    if (distance > allowed || distance >= bestDistance || candidate == wanted) return;
    best = candidate;
    bestDistance = distance;
}

void Suggestion::considerMembers(const Scope& scope, bool (*isCandidate)(const Symbol&)) {
    if (!isWanted()) return;
    for (const Symbol* member : scope.members)
        if (isCandidate(*member)) consider(member->name);
}

std::string Suggestion::text() const { return best.empty() ? "" : "; did you mean " + inQuotes(best) + "?"; }

std::string qualifiedName(const Symbol& symbol) {
    return (symbol.parent != nullptr ? qualifiedName(*symbol.parent) + "." : "") + std::string(symbol.name);
}

std::string_view describe(const Symbol& symbol) {
    constexpr std::array<std::string_view, 11> kKinds = {
        "a block", "a sub",    "a variable",    "a constant",       "a label",    "a struct",
        "a type",  "an alias", "a generic sub", "a generic struct", "an overload"};
    return kKinds[static_cast<size_t>(symbol.kind)];
}

bool hasCodeAddress(const Symbol& symbol) { return isScope(symbol) || symbol.is(SymbolKind::Label); }

ast::Path pathOf(const ast::Expression& expression) {
    ast::Path path;
    const ast::Expression* part = &expression;
    for (; part->kind == ast::ExpressionKind::Member; part = part->operands[0]) {
        Span span = part->span;
        if (!part->parenthesized) span.begin = span.end - static_cast<uint32_t>(part->text.size());
        path.push_back({part->text, span});
    }
    if (part->kind != ast::ExpressionKind::Name) return {};
    path.push_back({part->text, part->span});
    std::ranges::reverse(path);
    return path;
}

std::string dotted(PathView path) {
    std::string text;
    for (const ast::Identifier& part : path) text.append(text.empty() ? "" : ".").append(part.text);
    return text;
}

Symbol* Checker::lookUp(std::string_view name) const {
    for (const Scope* scope = context.scope; scope != nullptr; scope = scope->parent)
        if (const auto found = scope->byName.find(name); found != scope->byName.end()) return found->second;
    return nullptr;
}

Found Checker::find(PathView path) { return Finder(*this, path, true).find(); }

// A variable named like a builtin function does not hide it, since a variable cannot be called.
Found Checker::findCallee(const ast::Path& path) {
    if (path.size() == 1 && isBuiltin(path[0].text)) {
        const Symbol* own = lookUp(path[0].text);
        if (own == nullptr || own->is(SymbolKind::Variable) || own->is(SymbolKind::Constant) ||
            own->is(SymbolKind::Label))
            return {.builtin = path[0].text};
    }
    return find(path);
}

Symbol* Checker::findSymbol(PathView path) {
    const Found found = find(path);
    const Span span = join(path.front().span, path.back().span);
    if (!found.builtin.empty())
        error(span, inQuotes(dotted(path)) + " is a builtin function, which can only be called");
    if (found.symbol == nullptr || found.partsUsed == path.size()) return found.symbol;
    error(span, inQuotes(dotted(path.first(found.partsUsed))) + " is " + std::string(describe(*found.symbol)) +
                    ", so " + inQuotes(path[found.partsUsed].text) + " cannot be named through it");
    return nullptr;
}

Symbol* Checker::peek(PathView path) {
    const Found found = Finder(*this, path, false).find();
    return found.partsUsed == path.size() ? found.symbol : nullptr;
}

bool Checker::namesCode(const ast::Expression& written) {
    const ast::Path path = pathOf(written);
    const Symbol* named = path.empty() ? nullptr : peek(path);
    return named != nullptr && hasCodeAddress(*named);
}

Symbol* Checker::findCodeLocation(const ast::Expression& name) {
    const ast::Path path = pathOf(name);
    if (path.empty()) {
        error(name.span, "this must be the name of a sub or a label");
        return nullptr;
    }
    Symbol* symbol = findSymbol(path);
    const bool isSub = symbol != nullptr && symbol->is(SymbolKind::Sub);
    if (isSub && symbol->syntax->as<ast::Sub>().bank != nullptr)
        error(name.span, inQuotes(dotted(path)) +
                             " lies in another bank, and only a call switches to it; call it, or name a sub that does");
    if (symbol == nullptr || isSub || symbol->is(SymbolKind::Label)) return symbol;
    error(name.span, inQuotes(dotted(path)) + " is " + std::string(describe(*symbol)) + ", which cannot be jumped to");
    return nullptr;
}

void Checker::resolveAlias(Alias& alias) {
    if (!canGoDeeper(alias.span)) return;
    const ast::Path& path = alias.syntax->as<ast::Alias>().target;
    const Found found = find(path);
    alias.builtin = found.builtin;
    if (found.symbol == nullptr) return;
    if (!found.symbol->is(SymbolKind::Variable)) {
        alias.target = findSymbol(path);
    } else if ((found.partsUsed == path.size() && found.fields.empty()) ||
               !withFields(found, path, join(path.front().span, path.back().span))->isError()) {
        alias.target = found.symbol;
        alias.fields = found.fields;
        for (const ast::Identifier& part : std::span(path).subspan(found.partsUsed)) alias.fields.push_back(part.text);
        if (alias.fields.size() <= ast::kMaxNesting) return;
        error(alias.span, "an alias may lead through at most " + counted(ast::kMaxNesting, "field"));
        alias.target = nullptr;
    }
}

}  // namespace poly8::sema
