// list_declarations FILE...: prints what each Prog8 file imports and what its blocks declare, as JSON.
//
// tools/library_index.py builds the library's reference on this, so that only the compiler's parser reads Prog8.
// Nothing is checked or resolved: types and expressions come out as they were written. For `sub f(ubyte n @A) -> bool`
// in the block `b` of m.p8, the output is, without its empty or false fields:
//
//   {"m.p8": {"declarations": [{"block": "b", "kind": "sub", "names": ["f"], "line": 2,
//                               "parameters": [{"type": "ubyte", "name": "n", "tags": ["A"]}],
//                               "results": [{"type": "bool"}]}]}}
//
// The parser drops comments, so each declaration has its `line` and the `rest` of its last line, where they stand.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "frontend/syntax/parser.hpp"
#include "support/host/files.hpp"

namespace poly8 {
namespace {

using Json = nlohmann::json;
using Kind = ast::StatementKind;

const char* keywordOf(ast::SubKind kind) {
    switch (kind) {
        case ast::SubKind::Plain: return "sub";
        case ast::SubKind::Asm: return "asmsub";
        case ast::SubKind::External: return "extsub";
        case ast::SubKind::Overload: return "overload";
        case ast::SubKind::Case: break;
    }
    return "case";
}

const char* keywordOf(ast::Storage storage) {
    switch (storage) {
        case ast::Storage::Constant: return "const";
        case ast::Storage::Mapped: return "mapped";
        case ast::Storage::Variable: break;
    }
    return "variable";
}

const char* prefixOf(ast::Passing passing) {
    switch (passing) {
        case ast::Passing::Reference: return "ref ";
        case ast::Passing::ConstReference: return "const ref ";
        case ast::Passing::Value: break;
    }
    return "";
}

Json textsOf(const std::vector<ast::Identifier>& identifiers) {
    Json texts = Json::array();
    for (const ast::Identifier& identifier : identifiers) texts.push_back(identifier.text);
    return texts;
}

class Lister {
public:
    explicit Lister(const Sources& sources) : sources(sources) {}

    Json module(const ast::Statements& items) const {
        Json imports = Json::array();
        Json declarations = Json::array();
        for (const ast::Statement* item : items) {
            if (item->kind == Kind::Block) {
                addMembers(item->as<ast::Block>(), declarations);
            } else if (item->kind == Kind::Directive && item->as<ast::Directive>().name.text == "import") {
                imports.push_back(written(item->as<ast::Directive>().arguments.at(0)));
            }
        }
        return {{"imports", imports}, {"declarations", declarations}};
    }

private:
    const Sources& sources;

    // The source text of a type or an expression, which is empty where the declaration leaves it out.
    template <typename Node>
    std::string_view written(const Node* node) const {
        return node == nullptr ? std::string_view() : sources.text(node->span);
    }

    std::string_view restOfLine(Span span) const {
        const std::string_view after = std::string_view(sources.file(span.file).text).substr(span.end);
        return after.substr(0, after.find('\n'));
    }

    void addMembers(const ast::Block& block, Json& declarations) const {
        for (const ast::Statement* statement : block.body) {
            std::optional<Json> member = declaration(*statement);
            if (!member) continue;

            member->update({{"block", block.name.text},
                            {"private", statement->visibility == ast::Visibility::Private},
                            {"line", sources.position(statement->span).line},
                            {"rest", restOfLine(statement->span)}});
            declarations.push_back(std::move(*member));
        }
    }

    // Nothing for the directives, labels and assembly that a block may also hold.
    std::optional<Json> declaration(const ast::Statement& statement) const {
        switch (statement.kind) {
            case Kind::Sub: return routine(statement.as<ast::Sub>());
            case Kind::Variables: return variables(statement.as<ast::Variables>());
            case Kind::Struct: {
                const auto& structure = statement.as<ast::Struct>();
                return Json{
                    {"kind", "struct"}, {"names", textsOf({structure.name})}, {"generic", genericEntries(structure)}};
            }
            case Kind::Alias: return whole("alias", statement.as<ast::Alias>().name, statement);
            case Kind::Enum: return whole("enum", statement.as<ast::Enum>().name, statement);
            case Kind::DistinctType: return whole("type", statement.as<ast::DistinctType>().name, statement);
            default: return std::nullopt;
        }
    }

    // A declaration that has no parts of which a reader would leave some out.
    Json whole(const char* kind, const ast::Identifier& name, const ast::Statement& statement) const {
        return {{"kind", kind}, {"names", textsOf({name})}, {"text", written(&statement)}};
    }

    Json variables(const ast::Variables& declared) const {
        Json values = Json::array();
        for (const ast::Expression* value : declared.values) values.push_back(written(value));
        return {{"kind", keywordOf(declared.storage)},
                {"names", textsOf(declared.names)},
                {"type", written(declared.type)},
                {"tags", textsOf(declared.tags)},
                {"values", values}};
    }

    // `T` or `ubyte N`, for a sub or a struct.
    template <typename Generic>
    std::vector<std::string> genericEntries(const Generic& generic) const {
        std::vector<std::string> entries;
        for (size_t at = 0; at < generic.typeVariables.size(); ++at) {
            const std::string_view type = written(generic.valueTypes[at]);
            entries.push_back(fmt::format("{}{}{}", type, type.empty() ? "" : " ", generic.typeVariables[at].text));
        }
        return entries;
    }

    Json routine(const ast::Sub& sub) const {
        std::vector<std::string> entries = genericEntries(sub);
        for (size_t at = 0; at < entries.size(); ++at)
            if (!sub.defaults[at].text.empty()) entries[at] += fmt::format(" = {}", sub.defaults[at].text);

        Json requirements = Json::array();
        for (const ast::Requirement& requirement : sub.requirements) requirements.push_back(written(&requirement));

        return {{"kind", keywordOf(sub.subKind)},
                {"names", textsOf({sub.name})},
                {"inline", sub.isInline},
                {"reentrant", sub.isReentrant},
                {"parameters", parameters(sub.parameters)},
                {"results", parameters(sub.results)},
                {"generic", entries},
                {"requires", requirements},
                {"address", written(sub.address)},
                {"bank", written(sub.bank)}};
    }

    Json parameters(const std::vector<ast::Parameter>& declared) const {
        Json list = Json::array();
        for (const ast::Parameter& parameter : declared) {
            Json tags = textsOf(parameter.tags);
            for (const ast::ExtentTag& extent : parameter.extents)
                tags.push_back(fmt::format("{}({})", extent.name.text, written(extent.amount)));
            const std::string type = fmt::format("{}{}", prefixOf(parameter.type->passing), written(parameter.type));
            list.push_back({{"type", type}, {"name", parameter.name.text}, {"tags", tags}});
        }
        return list;
    }
};

int listDeclarations(const std::vector<std::string>& paths) {
    Sources sources;
    Arena arena;
    Diagnostics diagnostics;
    Json modules = Json::object();
    for (const std::string& path : paths) {
        const std::optional<FileId> file = readSource(path, {}, sources, diagnostics);
        if (!file) break;

        const ast::Statements items = syntax::parseModule(*file, sources, arena, diagnostics);
        if (diagnostics.hasErrors()) break;
        modules[path] = Lister(sources).module(items);
    }

    for (const Diagnostic& diagnostic : diagnostics.all()) fmt::print(stderr, "{}", render(diagnostic, sources));
    if (diagnostics.hasErrors()) return 1;
    fmt::print("{}\n", modules.dump());
    return 0;
}

}  // namespace
}  // namespace poly8

int main(int count, char** arguments) { return poly8::listDeclarations({arguments + 1, arguments + count}); }
