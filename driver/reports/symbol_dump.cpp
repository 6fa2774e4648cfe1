// Each declaration is cut out of its source text, not printed from the tree. So it needs no checked program, and shows
// types and tags just as a user would write them.
#include "driver/reports/symbol_dump.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace poly8::driver {
namespace {

using Kind = ast::StatementKind;

// Without comments, and with one space between words.
std::string onOneLine(std::string_view text) {
    std::string result;
    for (const std::string_view line : split(text, '\n'))
        for (const std::string_view word : split(line.substr(0, line.find(';')), ' '))
            result += fmt::format("{}{}", result.empty() ? "" : " ", word);
    return result;
}

// Empty for what declares nothing.
std::string declaration(const ast::Statement& statement, const Sources& sources) {
    const std::string_view text = sources.text(statement.span);
    switch (statement.kind) {
        case Kind::Sub: {
            // Comments go first, since one may hold a brace.
            const std::string header = onOneLine(text);
            return std::string(trim(std::string_view(header).substr(0, header.find('{'))));
        }
        case Kind::Variables: {
            // The value of a constant and the address of a mapped variable are part of what they declare. The first
            // value of an ordinary variable is not, and may be a table of many lines.
            const auto& variables = statement.as<ast::Variables>();
            if (variables.storage != ast::Storage::Variable) return std::string(text);
            return onOneLine(sources.text(join(statement.span, variables.names.back().span)));
        }
        case Kind::Struct: {
            std::string fields;
            for (const ast::Variables* field : statement.as<ast::Struct>().fields)
                fields += fmt::format("        {}\n", onOneLine(sources.text(field->span)));
            return fmt::format("{} {{\n{}    }}", onOneLine(text.substr(0, text.find('{'))), fields);
        }
        case Kind::Alias:
        case Kind::Enum:
        case Kind::DistinctType: return onOneLine(text);
        default: return "";
    }
}

}  // namespace

std::string dumpSymbols(const ast::Program& program, const Sources& sources) {
    std::string text;
    for (const ast::Module* module : program.modules) {
        text += fmt::format("; module {} ({})\n", module->name, sources.file(module->file).name);
        for (const ast::Statement* item : module->items) {
            if (item->kind != Kind::Block) continue;
            text += fmt::format("{} {{\n", item->as<ast::Block>().name.text);
            for (const ast::Statement* member : item->as<ast::Block>().body) {
                if (member->visibility == ast::Visibility::Private) continue;
                const std::string line = declaration(*member, sources);
                if (!line.empty()) text += fmt::format("    {}\n", line);
            }
            text += "}\n";
        }
        text += '\n';
    }
    return text;
}

}  // namespace poly8::driver
