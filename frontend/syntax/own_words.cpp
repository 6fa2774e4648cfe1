// Walks the user's subs, with the names that are declared around each statement. It runs before the checker, so that
// all later stages see one reading, and only for a program that has the word `ref` in it.
#include "frontend/syntax/own_words.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "frontend/syntax/bodies.hpp"

namespace poly8::syntax {
namespace {

using Kind = ast::StatementKind;

constexpr std::string_view kWord = "ref";

// Far more than any program has. It ends a circle of aliases, which the checker reports.
constexpr int kMostAliasesInChain = 64;

// By name, a scope's declarations. A type variable has the sub itself for its declaration, and a parameter has null.
struct Names {
    const Names* outer = nullptr;
    std::unordered_map<std::string_view, const ast::Statement*> declarations;
};

class Rereader {
public:
    explicit Rereader(Arena& arena) : arena(arena) {}

    void run(const std::vector<ast::Block*>& parts) {
        for (ast::Block* part : parts) collect(part->body, blocks[part->name.text]);
        for (ast::Block* part : parts) reread(part->body, blocks[part->name.text]);
    }

private:
    static void collect(ast::Statements& statements, Names& names) {
        for (ast::Statement* statement : statements) {
            const auto add = [&](const ast::Identifier& name) { names.declarations[name.text] = statement; };
            switch (statement->kind) {
                case Kind::Variables: std::ranges::for_each(statement->as<ast::Variables>().names, add); break;
                case Kind::Struct: add(statement->as<ast::Struct>().name); break;
                case Kind::DistinctType: add(statement->as<ast::DistinctType>().name); break;
                case Kind::Alias: add(statement->as<ast::Alias>().name); break;
                case Kind::Enum: names.declarations.emplace(statement->as<ast::Enum>().name.text, statement); break;
                default: break;
            }
            for (ast::Statements* body : ast::bodiesOf(*statement)) collect(*body, names);
        }
    }

    bool isType(std::span<const ast::Identifier> path, const Names* names, int aliases = 0) const {
        if (path.size() > 1) {
            // What lies deeper, in a sub, is not recorded, and is taken for a type.
            const auto block = blocks.find(path[0].text);
            return block != blocks.end() && (path.size() > 2 || isType(path.last(1), &block->second, aliases));
        }

        while (names != nullptr && !names->declarations.contains(path[0].text)) names = names->outer;
        if (names == nullptr) return path[0].text == "ulong";

        const ast::Statement* declaration = names->declarations.at(path[0].text);
        if (declaration == nullptr || declaration->kind == Kind::Variables) return false;
        if (declaration->kind != Kind::Alias) return true;
        return aliases < kMostAliasesInChain && isType(declaration->as<ast::Alias>().target, names, aliases + 1);
    }

    void rereadSub(ast::Sub& sub, const Names& outer) {
        Names names{&outer, {}};
        for (const ast::Identifier& variable : sub.typeVariables) names.declarations[variable.text] = &sub;
        for (const ast::Parameter& parameter : sub.parameters) names.declarations[parameter.name.text] = nullptr;
        collect(sub.body, names);
        reread(sub.body, names);
    }

    void reread(ast::Statements& statements, const Names& names) {
        const ast::Identifier word{kWord, {}};
        const bool isOwnWord = isType({&word, 1}, &names);

        ast::Statements result;
        for (ast::Statement* statement : statements) {
            for (ast::Statements* body : ast::bodiesOf(*statement)) reread(*body, names);
            if (statement->kind == Kind::Sub) rereadSub(static_cast<ast::Sub&>(*statement), names);
            if (isOwnWord && statement->kind == Kind::For) rereadLoop(static_cast<ast::For&>(*statement));

            if (isOwnWord && statement->kind == Kind::Reference &&
                isTwoStatements(statement->as<ast::Reference>(), names))
                split(statement->as<ast::Reference>(), result);
            else
                result.push_back(statement);
        }
        statements = std::move(result);
    }

    // The word itself has no span in the tree, so the type has that of what follows it.
    ast::TypeName* ownType(Span span) {
        return arena.make<ast::TypeName>(ast::TypeName{.span = span, .name = {{kWord, span}}});
    }

    void rereadLoop(ast::For& loop) {
        if (loop.passing != ast::Passing::Reference || loop.type != nullptr) return;
        loop.passing = ast::Passing::Value;
        loop.type = ownType(loop.variable->span);
    }

    bool isTwoStatements(const ast::Reference& written, const Names& names) const {
        const ast::TypeName& type = *written.type;
        const bool isOneName = type.base == ast::BaseType::Named && type.name.size() == 1 && type.pointerDepth == 0 &&
                               type.arguments.empty() && type.dimensions.empty();
        return isOneName && type.passing == ast::Passing::Reference && !isType(type.name, &names);
    }

    void split(const ast::Reference& written, ast::Statements& into) {
        auto* variables = arena.make<ast::Variables>();
        variables->span = {written.span.file, written.span.begin, written.type->span.end};
        variables->type = ownType(variables->span);
        variables->names = written.type->name;
        into.push_back(variables);

        auto* assignment = arena.make<ast::Assignment>();
        assignment->span = join(written.name.span, written.span);
        assignment->targets = {arena.make<ast::Expression>(
            ast::Expression{.kind = ast::ExpressionKind::Name, .span = written.name.span, .text = written.name.text})};
        assignment->values = {written.place};
        into.push_back(assignment);
    }

    Arena& arena;
    std::unordered_map<std::string_view, Names> blocks;  // all parts of each
};

}  // namespace

void preferOwnWords(ast::Program& program, const Sources& sources, Arena& arena) {
    const auto hasWord = [&](const ast::Module* module) {
        return !module->isLibrary && sources.file(module->file).text.find(kWord) != std::string::npos;
    };
    if (std::ranges::none_of(program.modules, hasWord)) return;

    std::vector<ast::Block*> parts;
    for (const ast::Module* module : program.modules)
        for (ast::Statement* item : module->items)
            if (item->kind == Kind::Block && !module->isLibrary) parts.push_back(static_cast<ast::Block*>(item));
    Rereader(arena).run(parts);
}

}  // namespace poly8::syntax
