// Gives the IR's symbols and scopes their places in the assembler's tree, each when it is first asked for. A sub is
// one symbol there: both its address and the scope of its names.
#include "backends/link/builder.hpp"

#include <fmt/core.h>

#include "backends/link/arranger.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

using assembler::SymbolId;
using assembler::SymbolKind;

// p8b_main -> main
std::string withoutPrefix(const std::string& name) {
    return name.size() > 4 && name.starts_with("p8") && name[3] == '_' ? name.substr(4) : name;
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

// A custom launcher calls main.start, and expects that to prepare the memory. So that name is not the sub's own.
bool givesUpItsName(const ir::Module& module, const ir::Symbol& symbol) {
    return !module.machine.customLauncherCode.empty() && module.settings.outputType != OutputType::Library &&
           symbol.kind == ir::SymbolKind::Function && symbol.name == "main.start";
}

const AddressRanges& rangesOf(const ZeroPage& zeroPage, ZeroPageMode mode) {
    if (mode == ZeroPageMode::Full) return zeroPage.full;
    if (mode == ZeroPageMode::KernalSafe) return zeroPage.kernalSafe;
    return mode == ZeroPageMode::FloatSafe ? zeroPage.floatSafe : zeroPage.basicSafe;
}

}  // namespace

std::bitset<256> freeZeroPage(const Machine& machine, const Settings& settings) {
    std::bitset<256> free;
    if (!machine.is6502() || settings.zeroPageMode == ZeroPageMode::DontUse) return free;
    const ZeroPage& page = machine.zeroPage;
    const auto bytes = [](uint32_t first, uint32_t count) { return AddressRange{first, first + count - 1}; };
    const AddressRanges taken = {bytes(page.scratchB1, 1),  bytes(page.scratchReg, 1),
                                 bytes(page.scratchW1, 2),  bytes(page.scratchW2, 2),
                                 bytes(page.scratchPtr, 2), bytes(machine.virtualRegisters, kVirtualRegisterBytes)};
    for (uint32_t address = 0; address < free.size(); ++address)
        free[address] = contains(rangesOf(page, settings.zeroPageMode), address) && !contains(taken, address) &&
                        !contains(machine.ioRegions, address) && !contains(settings.zeroPageReserved, address) &&
                        (settings.zeroPageAllowed.empty() || contains(settings.zeroPageAllowed, address));
    return free;
}

// A custom launcher saves the stack pointer before memory is cleared.
bool needsClearing(const ir::Symbol& variable) {
    return !variable.is(ir::Uncleared | ir::Slab) && variable.name != library::kSavedStackPointer;
}

std::vector<std::string> clearedStretches(const Machine& machine, const Settings& settings) {
    const AddressRange memory = variablesMemory(machine, settings, settings.variables);
    const AddressRanges gaps = amongVariables(machine, settings).gapsIn(memory);
    const auto limit = [&](std::string_view name, char comparison, uint32_t bound) {
        return fmt::format(" {0}if {1}{2}${3:x}\n{1} := ${3:x}\n {0}endif\n", machine.is6502() ? "." : "", name,
                           comparison, bound);
    };

    std::vector<std::string> stretches;
    for (const AddressRange& gap : gaps) {
        std::string& text = stretches.emplace_back("first := prog8_bss_start\nbeyond := prog8_bss_end\n");
        if (gap.first != memory.first) text += limit("first", '<', gap.first);
        if (gap.last != memory.last) text += limit("beyond", '>', gap.last + 1);
    }
    return stretches;
}

Builder::Builder(const ir::Module& source) : input(source), output{source.machine, source.settings} {}

SymbolId Builder::declare(assembler::Symbol symbol) {
    std::pair key(symbol.scope, symbol.name);
    const SymbolId id = output.add(std::move(symbol));
    named.try_emplace(std::move(key), id);
    return id;
}

std::string Builder::qualifiedName(SymbolId id) const {
    if (id == SymbolId::Root) return {};
    return qualifiedName(output[id].scope) + output[id].shownName + ".";
}

SymbolId Builder::scope(ir::ScopeId id) {
    if (id == ir::ScopeId::Root) return SymbolId::Root;
    scopes.resize(input.scopes.size(), SymbolId::None);
    if (scopes[index(id)] != SymbolId::None) return scopes[index(id)];
    for (size_t at = openers.size(); at < input.functions.size(); ++at)
        openers.try_emplace(input.functions[at].scope, static_cast<ir::FunctionId>(at));
    if (const auto opener = openers.find(id); opener != openers.end()) {
        const ir::SymbolId function = input[opener->second].symbol;
        if (!givesUpItsName(input, input[function])) return scopes[index(id)] = symbol(function);
    }
    // A block or a struct shares its name with the symbol for its value.
    const std::string& name = input[id].assemblyName;
    const SymbolId parent = scope(input[id].parent);
    const auto found = named.find({parent, name});
    return scopes[index(id)] =
               found != named.end() ? found->second : declare({name, withoutPrefix(name), parent, SymbolKind::Scope});
}

SymbolId Builder::symbol(ir::SymbolId id) {
    symbols.resize(input.symbols.size(), SymbolId::None);
    if (symbols[index(id)] != SymbolId::None) return symbols[index(id)];
    const ir::Symbol& given = input[id];
    if (given.kind == ir::SymbolKind::Linker) return symbols[index(id)] = linkerSymbol(given.assemblyName);
    assembler::Symbol made{.name = givesUpItsName(input, given) ? "" : given.assemblyName,
                           .scope = scope(given.scope),
                           .kind = kindOf(given),
                           .size = given.size,
                           .span = given.span};
    if (made.kind == SymbolKind::Constant) {
        if (const auto found = named.find({made.scope, made.name}); found != named.end()) {
            output[found->second].size = given.size;
            return symbols[index(id)] = found->second;
        }
    }
    const std::string outer = qualifiedName(made.scope);
    if (made.kind == SymbolKind::Constant || given.name.empty() || given.name + "." == outer)
        made.shownName = withoutPrefix(given.assemblyName);
    else
        made.shownName = given.name.substr(given.name.starts_with(outer) ? outer.size() : given.name.rfind('.') + 1);
    if (made.scope == SymbolId::Root && made.kind != SymbolKind::Constant) made.shownName = given.name;
    return symbols[index(id)] = declare(std::move(made));
}

SymbolId Builder::linkerSymbol(const std::string& name) {
    const auto found = named.find({SymbolId::Root, name});
    return found != named.end() ? found->second : declare({.name = name, .shownName = name});
}

SymbolId Builder::startupSymbol(std::string_view dottedName) {
    const size_t dot = dottedName.find('.');
    for (size_t at = 0; at < input.symbols.size(); ++at) {
        const ir::Symbol& each = input.symbols[at];
        if (!each.removed && each.assemblyName == dottedName.substr(dot + 1) &&
            input[each.scope].assemblyName == dottedName.substr(0, dot))
            return symbol(static_cast<ir::SymbolId>(at));
    }
    return SymbolId::None;
}

SymbolId Builder::customEntry() {
    for (const ir::Function& function : input.functions)
        if (givesUpItsName(input, input[function.symbol])) return scope(function.scope);
    return newLabel(SymbolId::Root);
}

SymbolId Builder::newLabel(SymbolId owner) { return output.add({.scope = owner, .kind = SymbolKind::Local}); }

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

// The symbols that no label defines.
void Builder::defineSymbols() {
    std::bitset<256> used;
    for (size_t at = 0; at < input.symbols.size(); ++at) {
        const ir::Symbol& given = input.symbols[at];
        if (given.removed || (given.kind == ir::SymbolKind::Alias && input[given.target].removed)) continue;
        const SymbolId id = symbol(static_cast<ir::SymbolId>(at));
        const auto value = static_cast<int32_t>(given.value);
        std::optional<assembler::Expression> definition;
        if (given.zeroPageAddress) {
            definition = assembler::number(*given.zeroPageAddress);
            for (uint32_t byte = 0; byte < given.size; ++byte) used.set((*given.zeroPageAddress + byte) & 0xff);
        } else if (given.kind == ir::SymbolKind::Alias) {
            definition = assembler::address(symbol(given.target), value);
        } else if (given.kind == ir::SymbolKind::Fixed || given.kind == ir::SymbolKind::Constant ||
                   (given.kind == ir::SymbolKind::Function &&
                    input[given.function].kind == ir::FunctionKind::External)) {
            definition = assembler::number(value);
        }
        if (definition && definition->symbol != id) output[id].definition = definition;
        if (given.is(ir::Breakpoint)) output.breakpoints.push_back(id);
    }
    const std::bitset<256> free = freeZeroPage(input.machine, input.settings);
    output.zeroPageUsed = static_cast<uint32_t>((used & free).count());
    output.zeroPageAvailable = static_cast<uint32_t>(free.count());
}

assembler::Program Builder::finish(Frame frame) {
    defineSymbols();
    arrange(*this, std::move(frame));
    return std::move(output);
}

}  // namespace poly8::link
