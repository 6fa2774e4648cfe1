#include "frontend/syntax/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "frontend/syntax/parser.hpp"
#include "stdlib/embedded.hpp"
#include "stdlib/names.hpp"
#include "support/host/files.hpp"

namespace poly8::syntax {
namespace {

namespace fs = std::filesystem;

class LateBodies final : public ast::BodyParser {
public:
    LateBodies(const Sources& sources, Arena& arena, Diagnostics& diagnostics)
        : sources(sources), arena(arena), diagnostics(diagnostics) {}

    void parseBody(ast::Sub& sub) override {
        const size_t errors = diagnostics.errorCount();
        sub.body = syntax::parseBody(std::exchange(sub.unparsedBody, {}), sources, arena, diagnostics);
        if (diagnostics.errorCount() != errors) sub.body.clear();
    }

private:
    const Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
};

bool isDirective(const ast::Statement& item, std::string_view name) {
    return item.kind == ast::StatementKind::Directive && item.as<ast::Directive>().name.text == name;
}

// On a module, or in a block.
bool setsOption(const ast::Statement& item, std::string_view option) {
    if (item.kind == ast::StatementKind::Block)
        return std::ranges::any_of(item.as<ast::Block>().body, [&](auto* inner) { return setsOption(*inner, option); });
    return isDirective(item, "option") &&
           std::ranges::count(item.as<ast::Directive>().arguments, option, &ast::Expression::text) != 0;
}

// A name that is no identifier stands in quotes. Empty if the argument is neither.
std::string_view moduleName(const ast::Expression& argument, const Sources& sources) {
    if (argument.kind == ast::ExpressionKind::Name) return argument.text;
    const std::string_view text = sources.text(argument.span);
    const bool isQuoted = argument.kind == ast::ExpressionKind::String && text.starts_with('"');
    return isQuoted ? text.substr(1, text.size() - 2) : "";
}

bool hasBlock(const ast::Module& module, std::string_view name) {
    return std::ranges::any_of(module.items, [&](const ast::Statement* item) {
        return item->kind == ast::StatementKind::Block && item->as<ast::Block>().name.text == name;
    });
}

struct Loader {
    const std::vector<std::string>& sourceFolders;
    const Machine& machine;
    Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
    ast::Program program;
    std::set<std::string, std::less<>> known;  // a name is noted before its module is read, so imports may be circular

    void add(std::string name, FileId file) {
        auto* module = arena.make<ast::Module>(ast::Module{std::move(name), file, sources.file(file).isLibrary,
                                                           parseModule(file, sources, arena, diagnostics)});
        program.modules.push_back(module);
        for (const ast::Statement* item : module->items) {
            if (isDirective(*item, "import")) import(item->as<ast::Directive>(), *module);
            if (setsOption(*item, "verafxmuls")) load(library::kVeraFxModule, *module, item->span);
            if (!module->isLibrary && setsOption(*item, "enable_floats"))
                load(library::kFloatsModule, *module, item->span);
        }
    }

    void import(const ast::Directive& directive, const ast::Module& importer) {
        const std::string_view name =
            directive.arguments.size() == 1 ? moduleName(*directive.arguments[0], sources) : "";
        if (name.empty() || name.ends_with(".p8")) {
            diagnostics.error(directive.span, "%import takes one module's name, without '.p8'");
            return;
        }

        const Span where = directive.arguments[0]->span;
        if (name == importer.name && !hasBlock(importer, name) && builtInPath(name))
            diagnostics.error(where, fmt::format("the module '{}' imports itself; rename this file to reach the "
                                                 "library's module of that name",
                                                 name));
        else if (!load(name, importer, where))
            reportMissing(name, where, importer);
    }

    std::vector<fs::path> foldersFor(const ast::Module& importer) const {
        std::vector<fs::path> folders(sourceFolders.begin(), sourceFolders.end());
        if (!importer.isLibrary) folders.push_back(fs::path(sources.file(importer.file).name).parent_path());
        folders.emplace_back();
        if (!machine.libraryPath.empty()) folders.emplace_back(machine.libraryPath);
        return folders;
    }

    // False if there is no such module.
    bool load(std::string_view name, const ast::Module& importer, Span where) {
        if (known.contains(name)) return true;
        if (program.modules.size() >= kMaxModules) {
            diagnostics.error(where, fmt::format("a program may have at most {} modules", kMaxModules));
            return true;
        }

        // A program that happens to be called `math.p8` does not stand in for the module that `textio` needs.
        const ast::Module& main = *program.modules.front();
        if (name == main.name) {
            if (!hasBlock(main, name)) loadBuiltIn(name);
            return true;
        }

        for (const fs::path& folder : foldersFor(importer)) {
            std::error_code ignored;
            const fs::path path = (folder / fmt::format("{}.p8", name)).lexically_normal();
            if (!fs::exists(path, ignored)) continue;
            known.emplace(name);
            if (const auto file = readSource(path.string(), where, sources, diagnostics)) add(std::string(name), *file);
            return true;
        }
        return loadBuiltIn(name);
    }

    std::optional<std::string> builtInPath(std::string_view name) const {
        for (const std::string& folder : machine.libraryFolders)
            if (std::string path = fmt::format("{}/{}.p8", folder, name); embeddedFile(path)) return path;
        return std::nullopt;
    }

    bool loadBuiltIn(std::string_view name) {
        const std::optional<std::string> path = builtInPath(name);
        if (!path) return false;
        known.emplace(name);
        add(std::string(name), sources.add("library:" + *path, std::string(embeddedFile(*path).value_or("")), true));
        return true;
    }

    void reportMissing(std::string_view name, Span where, const ast::Module& importer) {
        if (name == "string") {
            diagnostics.error(where, "the module 'string' is now called 'strings'");
            return;
        }

        const std::string ending = fmt::format("/{}.p8", name);
        const bool elsewhere =
            std::ranges::any_of(embeddedFiles(), [&](const EmbeddedFile& file) { return file.path.ends_with(ending); });
        Diagnostic& error = diagnostics.error(
            where, elsewhere ? fmt::format("the library has no module '{}' for the target {}", name, machine.name)
                             : fmt::format("cannot find the module '{}'", name));
        std::string places;
        for (const fs::path& folder : foldersFor(importer)) {
            const std::string place = fmt::format("'{}', ", folder.empty() ? "." : folder.string());
            if (places.find(place) == std::string::npos) places += place;
        }
        error.note({}, fmt::format("looked for {}.p8 in {}and the library", name, places));
    }
};

}  // namespace

ast::Program loadProgram(FileId main, const ImportOptions& options, const Machine& machine, Sources& sources,
                         Arena& arena, Diagnostics& diagnostics) {
    Loader loader{options.sourceFolders, machine, sources, arena, diagnostics};
    loader.program.bodies = arena.make<LateBodies>(sources, arena, diagnostics);
    const std::string name = fs::path(sources.file(main).name).stem().string();
    loader.add(name, main);
    for (const std::string& implicit : options.implicitModules)
        loader.load(implicit, *loader.program.modules.front(), {});
    return std::move(loader.program);
}

}  // namespace poly8::syntax
