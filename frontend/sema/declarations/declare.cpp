// Gives every declaration a symbol in its scope, without looking at any type or value, and merges blocks of one name.
#include <algorithm>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// An array parameter needs a copy of its sub for each layout, so it makes a generic even with no type variables.
bool isGeneric(const ast::Sub& sub) {
    const auto isArray = [](const ast::Parameter& parameter) { return parameter.type->isArrayParameter; };
    return sub.subKind == ast::SubKind::Plain &&
           (!sub.typeVariables.empty() || std::ranges::any_of(sub.parameters, isArray));
}

// The library may spell an address in any of its ways.
bool looksAlike(const ast::Parameter& one, const ast::Parameter& other) {
    const auto shape = [](const ast::TypeName& type) {
        const bool isAddress = type.pointerDepth != 0 || !type.dimensions.empty() || type.base == ast::BaseType::Str ||
                               type.base == ast::BaseType::Pointer;
        return isAddress ? ast::BaseType::Uword : type.base;
    };
    return shape(*one.type) == shape(*other.type);
}

bool haveOneSignature(const Symbol& one, const Symbol& other) {
    if (!one.is(SymbolKind::Sub) || !other.is(SymbolKind::Sub)) return false;
    const auto& first = one.syntax->as<ast::Sub>();
    const auto& second = other.syntax->as<ast::Sub>();
    return std::ranges::equal(first.parameters, second.parameters, looksAlike) &&
           std::ranges::equal(first.results, second.results, looksAlike);
}

class Declarer {
public:
    Declarer(Checker& owner, Scope& into, Options declared) : checker(owner), scope(into), options(declared) {}

    void declareAll(const ast::Statements& statements) {
        for (const ast::Statement* statement : statements) declare(*statement);
    }

    // A loop with a type declares its variable, and one without does so unless that name is already visible. Loops that
    // follow each other share a variable.
    void declareLoopVariables() {
        const Checker::Visit visit(checker, {.subject = &scope, .scope = &scope});
        std::unordered_map<std::string_view, Span> outermost;  // the latest such loop of each name
        for (const ast::For* loop : loops) {
            if (loop->variable->kind != ast::ExpressionKind::Name) continue;
            const ast::Identifier name{loop->variable->text, loop->variable->span};
            const bool hasType = loop->type != nullptr;

            Span& outer = outermost[name.text];
            if (!outer.valid() || outer.end <= loop->span.begin)
                outer = loop->span;
            else if (hasType)
                checker.error(name.span, inQuotes(name.text) + " already counts a loop around this one; rename it");

            const Symbol* visible = checker.lookUp(name.text);
            if (visible == nullptr || (hasType && visible->parent != &scope)) {
                const Symbol& made = add<Variable>(name, *loop);
                if (visible != nullptr) checker.hidingLoops[&made].hidden = visible;
            }
            const auto hiding = checker.hidingLoops.find(checker.lookUp(name.text));
            if (hasType && hiding != checker.hidingLoops.end()) hiding->second.loops.push_back(outer);
        }
    }

private:
    void declare(const ast::Statement& statement) {
        switch (statement.kind) {
            case ast::StatementKind::Variables: return declareVariables(statement.as<ast::Variables>());
            case ast::StatementKind::Enum: return declareEnum(statement.as<ast::Enum>());
            case ast::StatementKind::Struct: return declareStruct(statement.as<ast::Struct>());
            case ast::StatementKind::Sub: return declareSub(statement.as<ast::Sub>());
            case ast::StatementKind::Label:
                add<Symbol>(statement.as<ast::Label>().name, statement, SymbolKind::Label);
                return;
            case ast::StatementKind::Alias: add<Alias>(statement.as<ast::Alias>().name, statement); return;
            case ast::StatementKind::DistinctType:
                add<DistinctType>(statement.as<ast::DistinctType>().name, statement);
                return;
            case ast::StatementKind::For: loops.push_back(&statement.as<ast::For>()); break;
            default: break;
        }
        if (scope.is(SymbolKind::Sub))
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

    void declareEnum(const ast::Enum& declared) {
        for (const ast::Enum::Member& member : declared.members) {
            const std::string name = std::string(declared.name.text) + "::" + std::string(member.name.text);
            add<Constant>({checker.keep(name), member.name.span}, declared);
        }
    }

    void declareStruct(const ast::Struct& declared) {
        if (!declared.typeVariables.empty()) {
            add<Symbol>(declared.name, declared, SymbolKind::GenericStruct);
            return;
        }
        auto& symbol = add<Struct>(declared.name, declared);
        symbol.type = checker.types.newStruct(symbol);
    }

    void declareSub(const ast::Sub& sub) {
        if (sub.subKind == ast::SubKind::Case) {
            if (!scope.is(SymbolKind::Block)) checker.error(sub.name.span, "a case belongs directly in a block");
        } else if (sub.subKind == ast::SubKind::Overload) {
            add<Symbol>(sub.name, sub, SymbolKind::Overload);
        } else if (isGeneric(sub)) {
            add<Symbol>(sub.name, sub, SymbolKind::GenericSub);
        } else {
            add<Sub>(sub.name, sub);
        }
    }

    template <typename Derived, typename... Arguments>
    Derived& add(const ast::Identifier& name, const ast::Statement& syntax, Arguments... arguments) {
        auto& symbol = checker.newSymbol<Derived>(name.text, name.span, &scope, arguments...);
        symbol.syntax = &syntax;
        firstOfPart = std::min(firstOfPart, symbol.id);
        symbol.isUsed = options.ignoreUnused;
        symbol.isPrivate = syntax.visibility == ast::Visibility::Private ||
                           (options.privateSymbols && syntax.visibility == ast::Visibility::Unmarked);
        enter(symbol);
        return symbol;
    }

    bool isBuiltIn(const Symbol& symbol) const { return checker.sources.file(symbol.span.file).isLibrary; }

    // A merged part may replace a sub of an earlier part, a program a sub of the library, and a custom machine's own
    // library anything in ours.
    bool replaces(const Symbol& symbol, const Symbol& other) const {
        const bool isMergedOver =
            symbol.id >= firstOfPart && other.id < firstOfPart && symbol.isLibrary == other.isLibrary;
        if (isMergedOver && !isBuiltIn(symbol) && haveOneSignature(symbol, other)) return true;
        if (!other.isLibrary) return false;
        if (!symbol.isLibrary) return haveOneSignature(symbol, other);
        return isBuiltIn(other) && !isBuiltIn(symbol);
    }

    void enter(Symbol& symbol) {
        const auto [entry, isNew] = scope.byName.emplace(symbol.name, &symbol);
        Symbol& earlier = *entry->second;
        if (isNew) {
            scope.members.push_back(&symbol);
        } else if (replaces(symbol, earlier)) {
            std::erase(scope.members, &earlier);
            scope.members.push_back(&symbol);
            entry->second = &symbol;
            symbol.isUsed = true;
        } else if (replaces(earlier, symbol)) {
            earlier.isUsed = true;
        } else {
            const bool wouldReplace = earlier.isLibrary && !symbol.isLibrary && earlier.is(SymbolKind::Sub);
            checker
                .error(symbol.span, inQuotes(symbol.name) + " is already declared in " + inQuotes(qualifiedName(scope)))
                .note(earlier.span, wouldReplace ? "a sub replaces this one only if it has the same signature"
                                                 : "it is first declared here");
        }
    }

    Checker& checker;
    Scope& scope;
    Options options;
    uint32_t firstOfPart = UINT32_MAX;  // the first symbol that this declarer made
    std::vector<const ast::For*> loops;
};

// The part that the others merge into comes first: the one without `%option merge`, or else the library's.
void orderParts(Checker& checker, Block& block) {
    std::vector<std::pair<int, Block::Part>> ranked;
    const ast::Block* base = nullptr;
    for (const Block::Part& part : block.parts) {
        const Options options = checker.blockOptions(*part.syntax, block);
        ranked.emplace_back(!options.merge ? 0 : options.isLibrary ? 1 : 2, part);
        if (options.merge) continue;
        if (base != nullptr) {
            Span first = base->name.span;
            Span second = part.syntax->name.span;
            if (options.isLibrary) std::swap(first, second);
            checker.error(second, "there is already a block " + inQuotes(block.name) + "; '%option merge' adds to it")
                .note(first, "the other block is here");
        }
        base = part.syntax;
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, Block::Part>::first);
    for (size_t i = 0; i < ranked.size(); i++) block.parts[i] = ranked[i].second;
    const ast::Block& first = *block.parts.front().syntax;
    const Options options = checker.blockOptions(first, block);
    block.syntax = &first;
    block.span = first.name.span;
    block.isLibrary = options.isLibrary;
    block.isPrefixed = !options.noSymbolPrefixing;
    block.ignoreUnused = options.ignoreUnused;
}

void placeBlock(Checker& checker, Block& block) {
    const int64_t last = checker.machine.pointerSize == 2 ? 0xffff : INT32_MAX;
    Span placed;
    for (const Block::Part& part : block.parts) {
        const ast::Expression* written = part.syntax->address;
        if (written == nullptr) continue;
        const std::optional<int64_t> address = checker.constantInRange(*written, "a block's address", 0, last);
        if (!address) continue;

        if (placed.valid() && *address != block.address)
            checker.error(written->span, "another part of " + inQuotes(block.name) + " has another address; keep one")
                .note(placed, "it is given here");
        block.address = *address;
        placed = written->span;
    }
}

void addDeclaration(Checker& checker, Block& block, const ast::Identifier& name, const ast::Statement& item) {
    const auto found = block.byName.find(name.text);
    if (found == block.byName.end() || found->second->syntax != &item) return;
    Symbol& symbol = *found->second;
    if (!symbol.is(SymbolKind::Sub) && !symbol.is(SymbolKind::Variable) && !symbol.is(SymbolKind::Label)) return;
    auto& declaration = checker.newStatement<Declaration>(name.span);
    declaration.symbol = &symbol;
    block.items.push_back(&declaration);
}

void checkItem(Checker& checker, Block& block, ast::Statement& item) {
    switch (item.kind) {
        case ast::StatementKind::Variables:
            for (const ast::Identifier& name : item.as<ast::Variables>().names)
                addDeclaration(checker, block, name, item);
            break;
        case ast::StatementKind::Sub: addDeclaration(checker, block, item.as<ast::Sub>().name, item); break;
        case ast::StatementKind::Label:
        case ast::StatementKind::Assembly:
        case ast::StatementKind::Directive:
            for (const Statement* statement : checker.checkStatements({&item})) block.items.push_back(statement);
            break;
        case ast::StatementKind::Alias:
        case ast::StatementKind::Enum:
        case ast::StatementKind::Struct:
        case ast::StatementKind::DistinctType: break;
        case ast::StatementKind::Block: checker.error(item.span, "a block cannot be inside another block"); break;
        default: checker.error(item.span, "a statement must be inside a sub; a block holds only declarations");
    }
}

}  // namespace

std::vector<const ast::Statements*> nestedBodies(const ast::Statement& statement) {
    switch (statement.kind) {
        case ast::StatementKind::If: return {&statement.as<ast::If>().body, &statement.as<ast::If>().otherwise};
        case ast::StatementKind::While: return {&statement.as<ast::While>().body};
        case ast::StatementKind::DoUntil: return {&statement.as<ast::DoUntil>().body};
        case ast::StatementKind::Repeat: return {&statement.as<ast::Repeat>().body};
        case ast::StatementKind::Unroll: return {&statement.as<ast::Unroll>().body};
        case ast::StatementKind::For: return {&statement.as<ast::For>().body};
        case ast::StatementKind::On: return {&statement.as<ast::On>().otherwise};
        case ast::StatementKind::Defer: return {&statement.as<ast::Defer>().body};
        case ast::StatementKind::Group: return {&statement.as<ast::Group>().body};
        case ast::StatementKind::When: {
            std::vector<const ast::Statements*> bodies;
            for (const ast::When::Choice& choice : statement.as<ast::When>().choices) bodies.push_back(&choice.body);
            return bodies;
        }
        default: return {};
    }
}

void Checker::declareBlocks() {
    for (const ast::Module* module : syntax.modules) {
        for (const ast::Statement* item : module->items) {
            if (item->kind != ast::StatementKind::Block) continue;
            const auto& part = item->as<ast::Block>();
            Block*& block = blocksByName[part.name.text];
            if (block == nullptr) {
                block = &newSymbol<Block>(part.name.text, part.name.span, nullptr);
                blocks.insert(part.name.text == "main" ? blocks.begin() : blocks.end(), block);
            }
            block->parts.push_back({&part, module});
        }
    }
    for (Block* block : blocks) {
        orderParts(*this, *block);
        for (const Block::Part& part : block->parts)
            for (const ast::Statement* item : part.syntax->body)
                if (item->kind == ast::StatementKind::Sub && item->as<ast::Sub>().subKind == ast::SubKind::Case)
                    generics->declareCase(item->as<ast::Sub>(), *block);
    }
    for (Block* block : blocks) placeBlock(*this, *block);
}

void Checker::declareMembers(Scope& scope) {
    if (scope.is(SymbolKind::Sub)) resolve(scope);  // which declares the parameters
    if (scope.isDeclared) return;
    scope.isDeclared = true;
    const Visit visit(*this, {.subject = &scope, .scope = &scope});
    if (scope.is(SymbolKind::Block)) {
        auto& block = scope.as<Block>();
        for (const Block::Part& part : block.parts)
            Declarer(*this, scope, blockOptions(*part.syntax, block)).declareAll(part.syntax->body);
        return;
    }
    Declarer declarer(*this, scope, {});
    declarer.declareAll(bodyOf(scope.syntax->as<ast::Sub>()));
    declarer.declareLoopVariables();
}

void Checker::checkItems(Block& block) {
    if (block.checking != Progress::NotStarted) return;
    block.checking = Progress::Started;
    resolve(block);
    const Visit visit(*this, {.subject = &block, .scope = &block});
    for (const Block::Part& part : block.parts)
        for (ast::Statement* item : part.syntax->body) checkItem(*this, block, *item);
    block.checking = Progress::Done;
}

}  // namespace poly8::sema
