// Blocks are declared in three passes over the whole program: collect the parts, order them, and evaluate the
// addresses. The addresses come last because one may name a constant of any block.
//
// Terms:
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - A *case* is a sub that the program declares to define an operator or an overload for one type.
// - The *base* of a block is its part without `%option merge`.
#include "frontend/sema/declarations/blocks.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/directives.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/statements/statements.hpp"

namespace poly8::sema {
namespace {

// `main` goes first: its code opens the image, and its variables are initialized before the others.
void addPart(Checker& checker, const ast::Block& part, const ast::Module& module) {
    Block* block = checker.names().blockNamed(part.name.text);
    if (block == nullptr) {
        requirePlainName(checker, part.name);
        block = &checker.nodes().newSymbol<Block>(part.name.text, part.name.span, nullptr);
        checker.names().addBlock(*block);
        checker.blocks.insert(part.name.text == "main" ? checker.blocks.begin() : checker.blocks.end(), block);
    }
    block->parts.push_back({&part, &module});
}

// Two parts without `%option merge` are an error. If one of the two is the library's, the error points at the user's,
// which can be changed.
void reportSecondBase(Checker& checker, const ast::Block& earlier, const ast::Block& later, const Options& ofLater) {
    const ast::Block& blamed = ofLater.isLibrary ? earlier : later;
    const ast::Block& other = ofLater.isLibrary ? later : earlier;
    checker.report()
        .error(blamed.name.span,
               "there is already a block " + inQuotes(blamed.name.text) + "; '%option merge' adds to it")
        .note(other.name.span, "the other block is here");
}

// A later part may replace a sub of an earlier one. So the base, which has no `%option merge`, comes first, then what
// the library merges into it, and last what the user does.
void orderParts(Checker& checker, Block& block) {
    std::vector<Block::Part> bases;  // more than one is an error
    std::vector<Block::Part> libraryMerges;
    std::vector<Block::Part> userMerges;
    for (const Block::Part& part : block.parts) {
        const Options options = readBlockOptions(checker, *part.syntax, block);
        if (!options.merge) {
            if (!bases.empty()) reportSecondBase(checker, *bases.back().syntax, *part.syntax, options);
            bases.push_back(part);
        } else if (options.isLibrary) {
            libraryMerges.push_back(part);
        } else {
            userMerges.push_back(part);
        }
    }

    block.parts = std::move(bases);
    block.parts.insert(block.parts.end(), libraryMerges.begin(), libraryMerges.end());
    block.parts.insert(block.parts.end(), userMerges.begin(), userMerges.end());
}

// The first part gives the block its position and its options. So a sub that the user merges into the library's `txt`
// has no prefix in assembly either, although the user's names otherwise get one for their kind, as in `p8s_shout`.
void adoptFirstPart(Checker& checker, Block& block) {
    const ast::Block& first = *block.parts.front().syntax;
    const Options options = readBlockOptions(checker, first, block);
    block.syntax = &first;
    block.span = first.name.span;
    block.isLibrary = options.isLibrary;
    block.isPrefixed = !options.noSymbolPrefixing;
    block.ignoreUnused = options.ignoreUnused;
}

// A `case` in any block may serve an overload of any other. No name leads to it, so it cannot be declared on demand as
// other members are, and all are handed to the specializer at the start.
void declareCases(Checker& checker, Block& block) {
    for (const Block::Part& part : block.parts)
        for (const ast::Statement* item : part.syntax->body)
            if (item->kind == ast::StatementKind::Sub && item->as<ast::Sub>().subKind == ast::SubKind::Case)
                checker.generics().declareCase(item->as<ast::Sub>(), block);
}

// `sprites $2000 { ... }`. Any part may give the address, and those that do must agree.
void evaluateAddress(Checker& checker, Block& block) {
    // Of the last part that gave an address; invalid until one has.
    Span earlier;
    for (const Block::Part& part : block.parts) {
        const ast::Expression* written = part.syntax->address;
        if (written == nullptr) continue;

        const std::optional<int64_t> address =
            constantInRange(checker, *written, "a block's address", 0, highestWrittenAddress(checker));
        if (!address) continue;

        if (earlier.valid() && *address != block.address)
            checker.report()
                .error(written->span, "another part of " + inQuotes(block.name) + " has another address; keep one")
                .note(earlier, "it is given here");
        block.address = *address;
        earlier = written->span;
    }
}

// Records where a sub or a variable stands among the block's items, since a program may rely on their order in the
// image.
void addDeclaration(Checker& checker, Block& block, const ast::Identifier& name, const ast::Statement& item) {
    // The name may belong to another declaration: one that has replaced this, or of which this is a faulty duplicate.
    const auto found = block.byName.find(name.text);
    if (found == block.byName.end() || found->second->syntax != &item) return;

    // Constants and generics have no place in the image.
    Symbol& symbol = *found->second;
    if (!symbol.is(SymbolKind::Sub) && !symbol.is(SymbolKind::Variable)) return;

    auto& declaration = checker.nodes().newStatement<Declaration>(name.span);
    declaration.symbol = &symbol;
    block.items.push_back(&declaration);
}

// A block holds declarations, and the labels, assembly and data that lie between them.
void checkItem(Checker& checker, Block& block, ast::Statement& item) {
    using Kind = ast::StatementKind;
    switch (item.kind) {
        case Kind::Variables:
            for (const ast::Identifier& name : item.as<ast::Variables>().names)
                addDeclaration(checker, block, name, item);
            break;
        case Kind::Sub: addDeclaration(checker, block, item.as<ast::Sub>().name, item); break;

        // These are checked as they are in a sub.
        case Kind::Label:
        case Kind::Assembly:
        case Kind::Directive:
            for (const Statement* statement : checkStatements(checker, {&item})) block.items.push_back(statement);
            break;

        // These only declare names.
        case Kind::Alias:
        case Kind::Enum:
        case Kind::Struct:
        case Kind::DistinctType: break;

        case Kind::Reference:
            checker.report().error(
                item.span, "a ref belongs inside a sub; in a block, 'alias' gives a variable or a field another name");
            break;
        case Kind::Block: checker.report().error(item.span, "a block cannot be inside another block"); break;
        default: checker.report().error(item.span, "a statement must be inside a sub; a block holds only declarations");
    }
}

}  // namespace

void declareBlocks(Checker& checker) {
    for (const ast::Module* module : checker.syntax().modules)
        for (const ast::Statement* item : module->items)
            if (item->kind == ast::StatementKind::Block) addPart(checker, item->as<ast::Block>(), *module);

    for (Block* block : checker.blocks) {
        orderParts(checker, *block);
        adoptFirstPart(checker, *block);
        declareCases(checker, *block);
    }

    for (Block* block : checker.blocks) evaluateAddress(checker, *block);
}

void checkBlockItems(Checker& checker, Block& block) {
    if (block.checking != Progress::NotStarted) return;
    block.checking = Progress::Started;
    checker.resolve(block);

    const ScopedContext inBlock = checker.enter(Context::inside(block));
    for (const Block::Part& part : block.parts)
        for (ast::Statement* item : part.syntax->body) checkItem(checker, block, *item);
    block.checking = Progress::Done;
}

}  // namespace poly8::sema
