// A file that is read is noted by the function that opens it, in Sources::inputs. But a sub that nothing calls is never
// lowered, and the false arm of a `%if` or an `.if` is left out, so nothing opens the files that those include. They
// are the user's work all the same. So their names are taken from the directives in the syntax tree and from the
// statements of the user's assembly, and each is protected in every place where it would be looked for.
#include "driver/pipeline/protected_files.hpp"

#include <set>

#include "backends/assembler/language/statement.hpp"
#include "driver/pipeline/nested_statements.hpp"
#include "support/host/paths.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

constexpr std::string_view kQuotes = "\"'";

bool readsFile(const ast::Directive& directive) {
    const std::string_view name = directive.name.text;
    return name == "asminclude" || name == "asmbinary" || name == "tiles";
}

bool readsFile(const assembler::Statement& statement) {
    using enum assembler::Operation;
    return statement.operation == Include || statement.operation == ScopedInclude || statement.operation == Binary;
}

class Collector {
public:
    explicit Collector(const Sources& texts) : paths(texts.inputs()), sources(texts) {}

    void addStatements(const ast::Statements& statements, std::string_view file) {
        for (const ast::Statement* statement : statements) {
            if (statement->kind == ast::StatementKind::Assembly) {
                addAssembly(sources.text(statement->as<ast::Assembly>().text), file);
            } else if (statement->kind == ast::StatementKind::Directive) {
                const auto& directive = statement->as<ast::Directive>();
                if (readsFile(directive) && !directive.arguments.empty())
                    addQuotedName(sources.text(directive.arguments[0]->span), file);
            }
            forEachBody(*statement, [&](const ast::Statements& body) { addStatements(body, file); });
        }
    }

    void addAssembly(std::string_view text, std::string_view file) {
        for (const std::string_view line : split(text, '\n')) {
            // Few lines have a string, and the others need not be parsed.
            if (line.find_first_of(kQuotes) == std::string_view::npos) continue;

            // Code that is left out may well be that for another CPU, so both assembly languages are tried.
            for (const Cpu cpu : {Cpu::Mos6502, Cpu::M68000}) {
                const assembler::Statement statement = assembler::readStatement(line, cpu);
                if (readsFile(statement)) addQuotedName(statement.operands, file);
            }
        }
    }

    std::vector<std::string> paths;

private:
    // A name that is computed is not known until its statement is assembled, and then the file is read.
    void addQuotedName(std::string_view operands, std::string_view file) {
        if (operands.find_first_of(kQuotes) != 0) return;
        const std::string_view name = operands.substr(1, operands.find(operands[0], 1) - 1);
        for (std::string& path : searchPaths(name, file)) paths.push_back(std::move(path));
    }

    const Sources& sources;
};

}  // namespace

std::vector<std::string> protectedFiles(const Compilation& compilation) {
    const Sources& sources = compilation.sources;
    Collector collector(sources);

    std::set<FileId> modules;
    for (const ast::Module* module : compilation.syntax.modules) {
        modules.insert(module->file);
        if (module->isLibrary) continue;
        collector.addStatements(module->items, sources.file(module->file).name);
        collector.addStatements(module->untaken, sources.file(module->file).name);
    }

    // The user's other texts are assembly files, but for the machine's description, whose assembly is its launcher.
    for (size_t id = 0; id < sources.size(); ++id) {
        const SourceFile& file = sources.file(FileId(id));
        if (file.isLibrary || modules.contains(file.id)) continue;
        const bool isDescription = file.name == compilation.options.target;
        collector.addAssembly(isDescription ? compilation.machine.customLauncherCode : file.text, file.name);
    }
    return std::move(collector.paths);
}

}  // namespace poly8::driver
