// Translates the IR's symbols and scopes into the assembler's tree of symbols, and collects the generated code.
//
// The IR keeps symbols and scopes apart. In the assembler every symbol is also a scope, as in 64tass, so that assembly
// can write both `jsr p8b_main.p8s_start` and `lda p8b_main.p8s_start.p8v_count`. So a sub and its scope become one
// symbol, and so do the scope of a block or a struct and the constant of the same name.
//
// Each symbol has two names: the one that assembly uses (`p8v_count`), and the one that listings show (`count`).
//
// Kinds of IR symbol. A `Fixed` one is a variable at an address that the program gives. A `Linker` one is a label that
// the layout defines, such as the program's end. An `Alias` is another symbol's address plus an offset. An "extsub" is
// a routine outside the program, at a fixed address.
#include "backends/link/builder.hpp"

#include "backends/link/arranger.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

using assembler::SymbolId;
using assembler::SymbolKind;

// p8b_main -> main. The third letter tells the kind of symbol.
std::string withoutPrefix(const std::string& name) {
    constexpr size_t kPrefixLength = 4;
    const bool hasPrefix = name.size() > kPrefixLength && name.starts_with("p8") && name[kPrefixLength - 1] == '_';
    return hasPrefix ? name.substr(kPrefixLength) : name;
}

SymbolKind kindOf(const ir::Symbol& symbol) {
    switch (symbol.kind) {
        case ir::SymbolKind::Variable:
        case ir::SymbolKind::Fixed: return SymbolKind::Variable;
        case ir::SymbolKind::Function: return SymbolKind::Sub;
        case ir::SymbolKind::Label:
        case ir::SymbolKind::Linker: return SymbolKind::Label;
        case ir::SymbolKind::Constant:
        case ir::SymbolKind::Alias: break;
    }
    return SymbolKind::Constant;
}

// A machine's custom launcher does `jsr p8b_main.p8s_start`, and expects that to prepare the variables as well. So that
// name must lead to the start-up code. It goes to the sub's scope, which becomes a symbol of its own, and the sub has
// no name in assembly.
bool givesItsNameToStartup(const ir::Module& module, const ir::Symbol& symbol) {
    const bool hasCustomLauncher =
        !module.machine.customLauncherCode.empty() && module.settings.outputType != OutputType::Library;
    return hasCustomLauncher && symbol.kind == ir::SymbolKind::Function && symbol.name == "main.start";
}

}  // namespace

Builder::Builder(const ir::Module& source) : input(source), output{source.machine, source.settings} {}

// ---- Symbols and scopes

// The tables are resized at each use, since the generator may have added to the module.
SymbolId Builder::symbol(ir::SymbolId id) {
    symbols.resize(input.symbols.size(), SymbolId::None);
    if (symbols[index(id)] == SymbolId::None) symbols[index(id)] = makeSymbol(input[id]);
    return symbols[index(id)];
}

SymbolId Builder::scope(ir::ScopeId id) {
    if (id == ir::ScopeId::Root) return SymbolId::Root;
    scopes.resize(input.scopes.size(), SymbolId::None);
    if (scopes[index(id)] == SymbolId::None) scopes[index(id)] = makeScope(id);
    return scopes[index(id)];
}

SymbolId Builder::makeSymbol(const ir::Symbol& given) {
    if (given.kind == ir::SymbolKind::Linker) return linkerSymbol(given.assemblyName);

    assembler::Symbol made{.name = givesItsNameToStartup(input, given) ? "" : given.assemblyName,
                           .scope = scope(given.scope),
                           .kind = kindOf(given),
                           .size = given.size,
                           .span = given.span};

    // The value of a block or a struct joins its scope, if that was made first.
    if (made.kind == SymbolKind::Constant) {
        if (const auto found = named.find({made.scope, made.name}); found != named.end()) {
            output[found->second].size = given.size;
            return found->second;
        }
    }

    made.shownName = shownNameOf(given, made);
    return declare(std::move(made));
}

SymbolId Builder::makeScope(ir::ScopeId id) {
    // The scope of a sub is the sub's own symbol. The index first catches up with any functions that have been added.
    for (size_t at = functionOfScope.size(); at < input.functions.size(); ++at)
        functionOfScope.try_emplace(input.functions[at].scope, static_cast<ir::FunctionId>(at));
    if (const auto function = functionOfScope.find(id); function != functionOfScope.end()) {
        const ir::SymbolId sub = input[function->second].symbol;
        if (!givesItsNameToStartup(input, input[sub])) return symbol(sub);
    }

    // The scope of a block or a struct joins the symbol for its value, if that was made first.
    const std::string& name = input[id].assemblyName;
    const SymbolId parent = scope(input[id].parent);
    if (const auto found = named.find({parent, name}); found != named.end()) return found->second;
    return declare({.name = name, .shownName = withoutPrefix(name), .scope = parent, .kind = SymbolKind::Scope});
}

// Of several symbols with one name in one scope, the first is the one that can be found.
SymbolId Builder::declare(assembler::Symbol symbol) {
    std::pair key(symbol.scope, symbol.name);
    const SymbolId id = output.add(std::move(symbol));
    named.try_emplace(std::move(key), id);
    return id;
}

// The shown names of the scope and of those around it, each with its dot: "main.start."
std::string Builder::prefixOfNamesIn(SymbolId id) const {
    if (id == SymbolId::Root) return {};
    return prefixOfNamesIn(output[id].scope) + output[id].shownName + ".";
}

// The IR's name is qualified ("main.start.count"). Listings put the names of the scopes before a shown name again, so
// that is only the rest ("count").
std::string Builder::shownNameOf(const ir::Symbol& given, const assembler::Symbol& made) const {
    // A constant or an alias exists for assembly alone, and has no better name.
    if (made.kind == SymbolKind::Constant) return withoutPrefix(given.assemblyName);
    if (made.scope == SymbolId::Root) return given.name;

    // Something that the compiler added may have no name in the IR, or only that of its scope. It too shows its name in
    // assembly.
    const std::string prefix = prefixOfNamesIn(made.scope);
    if (given.name.empty() || given.name + "." == prefix) return withoutPrefix(given.assemblyName);

    // A symbol that is named after another place than its scope shows its last part.
    if (given.name.starts_with(prefix)) return given.name.substr(prefix.size());
    return given.name.substr(given.name.rfind('.') + 1);
}

SymbolId Builder::linkerSymbol(const std::string& name) {
    const auto found = named.find({SymbolId::Root, name});
    return found != named.end() ? found->second : declare({.name = name, .shownName = name});
}

// The library's blocks have no prefixes, so their names in assembly are those of the source.
SymbolId Builder::startupSymbol(std::string_view dottedName) {
    const std::string_view block = library::blockPart(dottedName);
    const std::string_view member = library::memberPart(dottedName);
    for (size_t at = 0; at < input.symbols.size(); ++at) {
        const ir::Symbol& each = input.symbols[at];
        if (!each.removed && each.assemblyName == member && input[each.scope].assemblyName == block)
            return symbol(static_cast<ir::SymbolId>(at));
    }
    return SymbolId::None;
}

SymbolId Builder::customEntry() {
    for (const ir::Function& function : input.functions)
        if (givesItsNameToStartup(input, input[function.symbol])) return scope(function.scope);
    return newLabel(SymbolId::Root);
}

SymbolId Builder::newLabel(SymbolId owner) { return output.add({.scope = owner, .kind = SymbolKind::Local}); }

// ---- Code

assembler::Item Builder::assembly(ir::AssemblyId id, bool pasted) {
    const ir::Assembly& piece = input[id];
    return {assembler::InlineAssembly{piece.text, scope(piece.scope), pasted}, piece.span};
}

void Builder::setCode(ir::FunctionId function, assembler::Code code, std::vector<std::string> heading) {
    const SymbolId owner = symbol(input[function].symbol);
    bodies[owner] = {owner, std::move(code), std::move(heading)};
}

SymbolId Builder::addRoutine(const std::string& name) {
    return routines.emplace_back(output.add({.shownName = name, .kind = SymbolKind::Sub}));
}

void Builder::setCode(SymbolId routine, assembler::Code code) { bodies[routine] = {routine, std::move(code)}; }

assembler::Chunk* Builder::codeOf(SymbolId function) {
    const auto found = bodies.find(function);
    return found == bodies.end() ? nullptr : &found->second;
}

// ---- Finishing

// The value of a symbol that takes no room in any segment. Null for the others, which get theirs from a label.
std::optional<assembler::Expression> Builder::definitionOf(const ir::Symbol& given) {
    if (given.zeroPageAddress) return assembler::number(*given.zeroPageAddress);

    const auto value = static_cast<int32_t>(given.value);
    if (given.kind == ir::SymbolKind::Alias) return assembler::address(symbol(given.target), value);

    const bool isExtsub =
        given.kind == ir::SymbolKind::Function && input[given.function].kind == ir::FunctionKind::External;
    if (isExtsub || given.kind == ir::SymbolKind::Fixed || given.kind == ir::SymbolKind::Constant)
        return assembler::number(value);
    return std::nullopt;
}

// Assembly may name any symbol, so all are made here, whether or not generated code has asked for them.
void Builder::defineSymbols() {
    std::bitset<256> usedZeroPage;
    for (size_t at = 0; at < input.symbols.size(); ++at) {
        const ir::Symbol& given = input.symbols[at];
        const bool isAliasOfRemoved = given.kind == ir::SymbolKind::Alias && input[given.target].removed;
        if (given.removed || isAliasOfRemoved) continue;

        // An alias that has joined its own target's symbol must not define that by itself.
        const SymbolId id = symbol(static_cast<ir::SymbolId>(at));
        const std::optional<assembler::Expression> definition = definitionOf(given);
        if (definition && definition->symbol != id) output[id].definition = definition;

        if (given.is(ir::Breakpoint)) output.breakpoints.push_back(id);
        if (given.zeroPageAddress)
            for (uint32_t byte = 0; byte < given.size; ++byte) usedZeroPage.set((*given.zeroPageAddress + byte) & 0xff);
    }

    // For the build's summary, which counts only the bytes that were free to be chosen.
    const std::bitset<256> free = freeZeroPage(input.machine, input.settings);
    output.zeroPageUsed = static_cast<uint32_t>((usedZeroPage & free).count());
    output.zeroPageAvailable = static_cast<uint32_t>(free.count());
}

assembler::Program Builder::finish(Frame frame) {
    defineSymbols();
    arrange(*this, std::move(frame));
    return std::move(output);
}

}  // namespace poly8::link
