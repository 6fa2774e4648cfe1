// Follows imports depth first, from the main module. A module is known by its name alone, whichever folder it is found
// in, and the name is noted before the module is read, so imports may be circular. The few directives that bring in a
// module are read here from the AST; all else about directives is the checker's.
#include "frontend/syntax/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "frontend/syntax/own_words.hpp"
#include "frontend/syntax/parser.hpp"
#include "frontend/syntax/written_names.hpp"
#include "stdlib/embedded.hpp"
#include "stdlib/names.hpp"
#include "support/host/files.hpp"

namespace poly8::syntax {
namespace {

namespace fs = std::filesystem;

// Parses the bodies that the scanner skipped, as the checker asks for them.
class LibraryBodyParser final : public ast::BodyParser {
public:
    LibraryBodyParser(const Sources& sources, Arena& arena, Diagnostics& diagnostics)
        : sources(sources), arena(arena), diagnostics(diagnostics) {}

    void parseBody(ast::Sub& sub) override {
        const size_t errorsBefore = diagnostics.errorCount();
        sub.body = syntax::parseBody(std::exchange(sub.unparsedBody, {}), sources, arena, diagnostics);

        // The checker is already running, and would draw false errors from a body that lacks its faulty statements.
        if (diagnostics.errorCount() != errorsBefore) sub.body.clear();
    }

private:
    const Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
};

bool isDirective(const ast::Statement& item, std::string_view name) {
    return item.kind == ast::StatementKind::Directive && item.as<ast::Directive>().name.text == name;
}

// Whether `item` is an `%option` that lists `option`, or a block that has one.
bool setsOption(const ast::Statement& item, std::string_view option) {
    if (item.kind == ast::StatementKind::Block)
        return std::ranges::any_of(item.as<ast::Block>().body, [&](auto* inner) { return setsOption(*inner, option); });
    return isDirective(item, "option") &&
           std::ranges::count(item.as<ast::Directive>().arguments, option, &ast::Expression::text) != 0;
}

// `%import textio`, or `%import "my-game"` for a name that is no identifier. Empty if the argument is neither.
std::string_view moduleName(const ast::Expression& argument, const Sources& sources) {
    if (argument.kind == ast::ExpressionKind::Name) return argument.text;

    // A file's name has no escapes and no encoding prefix, so it is taken as it is written.
    const std::string_view text = sources.text(argument.span);
    const bool isQuoted = argument.kind == ast::ExpressionKind::String && text.starts_with('"');
    return isQuoted ? text.substr(1, text.size() - 2) : "";
}

bool hasBlock(const ast::Module& module, std::string_view name) {
    return std::ranges::any_of(module.items, [&](const ast::Statement* item) {
        return item->kind == ast::StatementKind::Block && item->as<ast::Block>().name.text == name;
    });
}

// Few files have the word at all, and the others need not be scanned again.
bool hasPlainName(const SourceFile& file, std::string_view name, const Sources& sources) {
    if (file.text.find(name) == std::string::npos) return false;
    return std::ranges::any_of(namesWrittenIn({file.id, 0, static_cast<uint32_t>(file.text.size())}, sources),
                               [&](const WrittenName& each) { return each.text == name && each.qualifier.empty(); });
}

class Loader {
public:
    Loader(const ImportOptions& options, const Machine& machine, Sources& sources, Arena& arena,
           Diagnostics& diagnostics)
        : options(options), machine(machine), sources(sources), arena(arena), diagnostics(diagnostics) {}

    ast::Program run(FileId main) {
        program.bodies = arena.make<LibraryBodyParser>(sources, arena, diagnostics);
        addModule(fs::path(sources.file(main).name).stem().string(), main);

        // Not every machine has these, so a missing one is no error.
        load(library::kSystemModule, mainModule(), {});
        load(library::kRuntimeModule, mainModule(), {});
        for (const std::string& name : options.implicitModules) load(name, mainModule(), {});
        preferOwnWords(program, sources, arena);
        return std::move(program);
    }

private:
    const ast::Module& mainModule() const { return *program.modules.front(); }

    // Parses a module, and loads those that it needs.
    void addModule(std::string name, FileId file) {
        auto* module = arena.make<ast::Module>(ast::Module{std::move(name), file, sources.file(file).isLibrary,
                                                           parseModule(file, sources, arena, diagnostics)});
        program.modules.push_back(module);
        module->callsSlice = !module->isLibrary && hasPlainName(sources.file(file), "slice", sources);
        takeOuterArms(*module, options.decide, sources, diagnostics);
        if (!hasBlock(*module, "target") && !passesEarlyAssertions(*module, options.decide, diagnostics)) return;

        for (const ast::Statement* item : module->items) {
            if (isDirective(*item, "import")) followImport(item->as<ast::Directive>(), *module);

            // Two options make the compiler call a module's routines. A library module imports `floats` by name if it
            // needs it.
            if (setsOption(*item, "verafxmuls")) load(library::kVeraFxModule, *module, item->span);
            if (!module->isLibrary && setsOption(*item, "enable_floats"))
                load(library::kFloatsModule, *module, item->span);
        }
    }

    void followImport(const ast::Directive& directive, const ast::Module& importer) {
        const std::string_view name =
            directive.arguments.size() == 1 ? moduleName(*directive.arguments[0], sources) : "";
        if (name.empty() || name.ends_with(".p8")) {
            diagnostics.error(directive.span, "%import takes one module's name, without '.p8'");
            return;
        }

        // A program saved as `math.p8` that says `%import math` means the library's module, which its own name hides.
        const Span where = directive.arguments[0]->span;
        const bool hidesLibraryModule = name == importer.name && !hasBlock(importer, name) && builtInPath(name);
        if (hidesLibraryModule) {
            diagnostics.error(where, fmt::format("the module '{}' imports itself; rename this file to reach the "
                                                 "library's module of that name",
                                                 name));
            return;
        }

        if (!load(name, importer, where)) reportMissing(name, where, importer);
    }

    // False if there is no such module, which is not reported. Any other failure is reported, at `where`.
    bool load(std::string_view name, const ast::Module& importer, Span where) {
        if (known.contains(name)) return true;
        if (program.modules.size() >= kMaxModules) {
            diagnostics.error(where, fmt::format("a program may have at most {} modules", kMaxModules));
            return true;
        }

        // The main module is loaded already. But a program that happens to be called `math.p8` does not stand in for
        // the module that `textio` needs, unless it has a block `math`.
        if (name == mainModule().name) {
            if (!hasBlock(mainModule(), name)) loadBuiltIn(name);
            return true;
        }

        // Files come first, so that a user's module can replace the library's.
        for (const fs::path& folder : foldersFor(importer)) {
            std::error_code ignored;
            const fs::path path = (folder / fmt::format("{}.p8", name)).lexically_normal();
            if (!fs::exists(path, ignored)) continue;

            known.emplace(name);
            const std::optional<FileId> file = readSource(path.string(), where, sources, diagnostics);
            if (file) addModule(std::string(name), *file);
            return true;
        }
        return loadBuiltIn(name);
    }

    // The folders to search, in order.
    std::vector<fs::path> foldersFor(const ast::Module& importer) const {
        std::vector<fs::path> folders(options.sourceFolders.begin(), options.sourceFolders.end());

        // A library module is embedded in the compiler, and has no folder of its own.
        if (!importer.isLibrary) folders.push_back(fs::path(sources.file(importer.file).name).parent_path());
        folders.emplace_back();  // the working folder
        if (!machine.libraryPath.empty()) folders.emplace_back(machine.libraryPath);
        return folders;
    }

    // The module's path among the files that are embedded in the compiler, if the machine has it.
    std::optional<std::string> builtInPath(std::string_view name) const {
        for (const std::string& folder : machine.libraryFolders) {
            std::string path = fmt::format("{}/{}.p8", folder, name);
            if (embeddedFile(path)) return path;
        }
        return std::nullopt;
    }

    bool loadBuiltIn(std::string_view name) {
        const std::optional<std::string> path = builtInPath(name);
        if (!path) return false;

        known.emplace(name);
        const FileId file =
            sources.add("library:" + *path, std::string(embeddedFile(*path).value_or("")), /*isLibrary=*/true);
        addModule(std::string(name), file);
        return true;
    }

    void reportMissing(std::string_view name, Span where, const ast::Module& importer) {
        // If another machine has the module, the name is right and the target may be wrong.
        const std::string ending = fmt::format("/{}.p8", name);
        const bool isForOtherMachine =
            std::ranges::any_of(embeddedFiles(), [&](const EmbeddedFile& file) { return file.path.ends_with(ending); });
        Diagnostic& error = diagnostics.error(
            where, isForOtherMachine
                       ? fmt::format("the library has no module '{}' for the target {}", name, machine.name)
                       : fmt::format("cannot find the module '{}'", name));

        // The importer's folder is often the working folder too, and is then listed once.
        std::string places;
        for (const fs::path& folder : foldersFor(importer)) {
            const std::string place = fmt::format("'{}', ", folder.empty() ? "." : folder.string());
            if (places.find(place) == std::string::npos) places += place;
        }
        error.note({}, fmt::format("looked for {}.p8 in {}and the library", name, places));
    }

    const ImportOptions& options;
    const Machine& machine;
    Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
    ast::Program program;
    std::set<std::string, std::less<>> known;  // the imported modules, including those that are still being loaded
};

}  // namespace

ast::Program loadProgram(FileId main, const ImportOptions& options, const Machine& machine, Sources& sources,
                         Arena& arena, Diagnostics& diagnostics) {
    return Loader(options, machine, sources, arena, diagnostics).run(main);
}

}  // namespace poly8::syntax
