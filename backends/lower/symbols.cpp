// Gives the checked program's variables and labels their IR symbols, each when it is first asked for.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "backends/lower/lowering.hpp"
#include "machine/reserved_memory.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using Role = sema::Variable::Role;

std::string_view prefixOf(sema::SymbolKind kind) {
    switch (kind) {
        case sema::SymbolKind::Block: return "p8b_";
        case sema::SymbolKind::Sub: return "p8s_";
        case sema::SymbolKind::Variable: return "p8v_";
        case sema::SymbolKind::Constant: return "p8c_";
        case sema::SymbolKind::Label: return "p8l_";
        case sema::SymbolKind::Struct: return "p8t_";
        default: return "p8_";
    }
}

// Keeps letters of any script and digits. `Colour::RED` becomes `Colour_RED`.
std::string identifier(std::string_view text) {
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text.substr(at).starts_with("::")) continue;
        const auto byte = static_cast<unsigned char>(text[at]);
        result += byte >= 0x80 || std::isalnum(byte) != 0 ? text[at] : '_';
    }
    return result;
}

uint16_t zeroPageTrait(sema::ZeroPageWish wish) {
    switch (wish) {
        case sema::ZeroPageWish::DontCare: return 0;
        case sema::ZeroPageWish::Prefer: return ir::PreferZeroPage;
        case sema::ZeroPageWish::Require: return ir::RequireZeroPage;
        case sema::ZeroPageWish::Never: return ir::NotZeroPage;
    }
    return 0;
}

// The copies of a generic for split and unsplit arrays are one sub to the program. This gives a name that a variable
// has in all of them; it is empty if there are no such copies, or nothing could show whether they share it.
std::string nameAcrossLayouts(const sema::Variable& variable) {
    if (variable.role == Role::Parameter || variable.role == Role::Mapped) return {};
    if (variable.type->isScalar() && !variable.isDirty && !variable.isShared && !variable.isAddressTaken) return {};

    const auto isArray = [](const sema::Variable* parameter) { return parameter->type->is(sema::TypeKind::Slice); };
    std::string name = fmt::format("{} {}", variable.name, sema::sizeOf(*variable.type));
    bool hasLayouts = false;
    for (const sema::Scope* scope = variable.parent; scope != nullptr && scope->is(sema::SymbolKind::Sub);
         scope = scope->parent) {
        const auto& sub = scope->as<sema::Sub>();
        name += fmt::format(" in {}:{}", static_cast<size_t>(sub.span.file), sub.span.begin);
        for (const sema::Type* type : sub.typeArguments) name += fmt::format(",{}", type->id);
        hasLayouts |= std::ranges::any_of(sub.parameters, isArray);
    }
    return hasLayouts ? name : "";
}

}  // namespace

sema::Block* blockOf(const sema::Symbol& symbol) {
    if (symbol.is(sema::SymbolKind::Block)) return &const_cast<sema::Symbol&>(symbol).as<sema::Block>();
    return symbol.parent == nullptr ? nullptr : blockOf(*symbol.parent);
}

bool isLibraryMember(const sema::Symbol& symbol, std::string_view block, std::string_view name) {
    return symbol.isLibrary && symbol.name == name && symbol.parent != nullptr && symbol.parent->name == block;
}

// A specialization has a prefix of its own, even where nothing else has one, so that it hides no name of the program's.
std::string assemblyName(const sema::Symbol& symbol) {
    if (symbol.is(sema::SymbolKind::Sub) && symbol.as<sema::Sub>().isSpecialization)
        return "p8g_" + identifier(symbol.name);
    return std::string(symbol.isPrefixed ? prefixOf(symbol.kind) : "") + identifier(symbol.name);
}

ir::Location locationNamed(std::string_view name) {
    static constexpr std::string_view kNames[] = {"",   "A",  "X",  "Y",  "AX", "AY", "XY", "Pc", "Pz",
                                                  "Pn", "Pv", "D0", "D1", "D2", "D3", "D4", "D5", "D6",
                                                  "D7", "A0", "A1", "A2", "A3", "A4", "A5", "A6"};
    const auto* found = std::ranges::find(kNames, name);
    return found == std::end(kNames) ? ir::Location::Any : static_cast<ir::Location>(found - kNames);
}

Type Lowering::typeOf(const sema::Type& scalar) const {
    if (!scalar.isScalar()) return Type::Void;
    return scalar.base()->is(sema::TypeKind::Float) ? Type::Float : ir::integerOfSize(scalar.scalarSize);
}

std::vector<Type> Lowering::carriedAs(const sema::Type& parameter) const {
    if (parameter.is(sema::TypeKind::Slice)) return {module.pointerType(), Type::I16};
    return {typeOf(parameter)};
}

ir::ScopeId Lowering::scopeOf(sema::Scope* scope) {
    if (scope == nullptr) return ir::ScopeId::Root;
    if (scope->is(sema::SymbolKind::Block)) return reachBlock(scope->as<sema::Block>()).scope;
    return module[declare(scope->as<sema::Sub>())].scope;
}

SymbolId Lowering::known(const sema::Symbol& symbol) const {
    return symbol.id < symbols.size() ? symbols[symbol.id] : SymbolId::None;
}

void Lowering::remember(const sema::Symbol& symbol, SymbolId id) {
    if (symbol.id >= symbols.size()) symbols.resize(2 * size_t{symbol.id} + 1, SymbolId::None);
    symbols[symbol.id] = id;
}

std::string Lowering::uniqueName(ir::ScopeId scope, std::string_view wanted) {
    const std::string name = "p8_" + identifier(wanted);
    const uint32_t count = ++madeNames[{scope, name}];
    return count == 1 ? name : uniqueName(scope, std::string(wanted) + "_" + std::to_string(count));
}

ir::Symbol Lowering::describe(const sema::Symbol& symbol) {
    ir::Symbol result{.name = sema::qualifiedName(symbol), .scope = scopeOf(symbol.parent), .span = symbol.span};
    const bool isMadeUp = symbol.is(sema::SymbolKind::Variable) && symbol.as<sema::Variable>().role > Role::Mapped;
    result.assemblyName = isMadeUp ? uniqueName(result.scope, symbol.name) : assemblyName(symbol);
    if (symbol.parent != nullptr && symbol.parent->is(sema::SymbolKind::Sub))
        result.owner = declare(symbol.parent->as<sema::Sub>());
    return result;
}

int64_t Lowering::registersAddress() {
    const sema::Symbol* first = find("cx16", "r0");
    const bool hasRegisters =
        first != nullptr && first->is(sema::SymbolKind::Variable) && first->as<sema::Variable>().address != nullptr;
    return hasRegisters ? first->as<sema::Variable>().address->integer : machine.virtualRegisters;
}

std::optional<ir::Place> Lowering::virtualRegister(std::string_view name, Type type) {
    uint32_t number = 0;
    if (!name.starts_with('R') || std::from_chars(name.begin() + 1, name.end(), number).ec != std::errc{}) return {};
    const std::string stem = "r" + std::to_string(number);
    const std::string view = type == Type::I8    ? stem + "L"
                             : type == Type::I16 ? stem
                                                 : stem + "r" + std::to_string(number + 1) + "sl";
    if (const sema::Symbol* found = find("cx16", view); found != nullptr && found->is(sema::SymbolKind::Variable))
        return ir::Place{.symbol = variable(found->as<sema::Variable>())};
    const bool isLaterByte = machine.bigEndian() && type == Type::I8;
    return ir::Place{.offset = machine.virtualRegisters + 2 * number + (isLaterByte ? 1 : 0)};
}

// Only the virtual registers are known to be plain RAM. Any other address may be a device, or the system's.
void Lowering::placeMapped(ir::Symbol& symbol, const sema::Variable& declared) {
    const Static address = evaluate(*declared.address);
    symbol.kind = address.symbol == SymbolId::None ? ir::SymbolKind::Fixed : ir::SymbolKind::Alias;
    symbol.target = address.symbol;
    symbol.value = address.offset;
    if (symbol.kind == ir::SymbolKind::Alias) return;
    symbol.value &= static_cast<int64_t>(ir::maskOf(module.pointerType()));
    const int64_t registers = registersAddress();
    if (symbol.value < registers || symbol.value + symbol.size > registers + kVirtualRegisterBytes)
        symbol.traits |= ir::Volatile;
    else
        namesRegisters = true;
}

SymbolId Lowering::variable(const sema::Variable& declared) {
    if (known(declared) != SymbolId::None) return known(declared);
    ir::Symbol symbol = describe(declared);
    if (known(declared) != SymbolId::None) return known(declared);  // reaching its block asked for it
    const std::string sharedAs = nameAcrossLayouts(declared);
    if (const auto twin = sharedAcrossLayouts.find(sharedAs); twin != sharedAcrossLayouts.end())
        return adopt(declared, twin->second, symbol.owner);

    const bool isSlice = declared.type->is(sema::TypeKind::Slice);
    const Type type = isSlice ? module.pointerType() : typeOf(*declared.type);
    const FunctionId owner = symbol.owner;
    symbol.size = isSlice ? machine.pointerSize : sema::sizeOf(*declared.type);

    std::optional<ir::Place> home;
    if (declared.role == Role::Parameter && !routine(owner).isPortable)
        home = virtualRegister(declared.registerName, type);
    if (home) {
        symbol.kind = ir::SymbolKind::Fixed;
        symbol.value = home->symbol == SymbolId::None ? home->offset : module[home->symbol].value;
    } else if (declared.role == Role::Mapped) {
        placeMapped(symbol, declared);
    } else {
        symbol.alignment = std::max(declared.alignment, mayBeOdd(*declared.type) ? 1 : machine.wordAlignment());
        symbol.traits = zeroPageTrait(declared.zeroPage);
        if (declared.isScratch) symbol.traits |= ir::Scratch;
        if (declared.isContended) symbol.traits |= ir::Contended;
        if (declared.role == Role::MemoryBlock) symbol.traits |= ir::Slab;
        if (declared.isShared) symbol.traits |= ir::Exposed;
    }
    if (symbol.kind != ir::SymbolKind::Variable && !declared.isLibrary) alignment.noteExposed(declared);

    // In a plain sub, a @dirty variable and a parameter in a virtual register are as good as the block's.
    const bool isOrdinary = symbol.kind == ir::SymbolKind::Variable && !declared.isDirty;
    const bool isLocal = owner != FunctionId::None && type != Type::Void && declared.role != Role::Mapped &&
                         (isOrdinary || module[owner].is(ir::Reentrant));
    if (isLocal && isOrdinary && !declared.isShared) symbol.traits |= ir::Automatic;

    const SymbolId id = module.add(std::move(symbol));
    remember(declared, id);
    if (!sharedAs.empty()) sharedAcrossLayouts.emplace(sharedAs, id);
    variables.emplace_back(&declared, id);
    if (isLocal) routine(owner).locals.push_back({id, type});
    if (!declared.bytes.empty() || !declared.data.empty()) unfilled.emplace_back(&declared, id);
    if (declared.initializer != nullptr) reachInitializer(declared);
    return id;
}

// Makes the variable of another layout's copy one of `owner`'s too.
SymbolId Lowering::adopt(const sema::Variable& declared, SymbolId id, FunctionId owner) {
    remember(declared, id);
    variables.emplace_back(&declared, id);
    module[id].traits &= ~ir::Automatic;
    const std::vector<Local>& theirs = routine(module[id].owner).locals;
    if (const auto local = std::ranges::find(theirs, id, &Local::symbol); local != theirs.end())
        routine(owner).locals.push_back(*local);
    return id;
}

SymbolId Lowering::lengthOf(const sema::Variable& slice) {
    const auto [entry, isNew] = lengths.try_emplace(&slice);
    if (!isNew) return entry->second;
    const FunctionId owner = module[variable(slice)].owner;
    entry->second = madeVariable(std::string(slice.name) + "_length", 2, owner);
    routine(owner).locals.push_back({entry->second, Type::I16, false});
    return entry->second;
}

SymbolId Lowering::label(const sema::Symbol& declared) {
    if (known(declared) != SymbolId::None) return known(declared);
    ir::Symbol symbol = describe(declared);
    if (known(declared) != SymbolId::None) return known(declared);
    symbol.kind = ir::SymbolKind::Label;
    const SymbolId id = module.add(std::move(symbol));
    remember(declared, id);
    if (declared.parent->is(sema::SymbolKind::Sub)) {
        reach(declared.parent->as<sema::Sub>());
        return id;
    }
    const auto declares = [&](const sema::Statement* statement) {
        return statement->kind == sema::StatementKind::Declaration &&
               statement->as<sema::Declaration>().symbol == &declared;
    };
    BlockState& state = reachBlock(declared.parent->as<sema::Block>());
    for (Run& run : state.runs)
        if (!run.isReached && std::ranges::any_of(run.statements, declares)) reachRun(state, run);
    return id;
}

SymbolId Lowering::madeVariable(const std::string& name, uint32_t size, FunctionId owner) {
    ir::Symbol symbol{.name = name, .owner = owner, .size = size, .alignment = size > 1 ? machine.wordAlignment() : 1};
    if (owner != FunctionId::None) {
        const ir::Symbol& function = module[module[owner].symbol];
        symbol.name = function.name + "." + name;
        symbol.scope = module[owner].scope;
        symbol.span = function.span;
        symbol.traits = ir::Automatic;
    }
    symbol.assemblyName = uniqueName(symbol.scope, name);
    return module.add(std::move(symbol));
}

SymbolId Lowering::madeForAssembly(ir::Symbol symbol) {
    const auto [entry, isNew] = shared.try_emplace({symbol.scope, symbol.assemblyName});
    if (isNew) entry->second = module.add(std::move(symbol));
    return entry->second;
}

SymbolId Lowering::breakpoint(FunctionId owner, Span where) {
    const std::string name = uniqueName(module[owner].scope, "breakpoint");
    return module.add(ir::Symbol{.kind = ir::SymbolKind::Label,
                                 .name = module[module[owner].symbol].name + "." + name,
                                 .assemblyName = name,
                                 .scope = module[owner].scope,
                                 .span = where,
                                 .traits = ir::Breakpoint,
                                 .owner = owner});
}

SymbolId Lowering::linkerSymbol(const std::string& name) {
    return madeForAssembly({.kind = ir::SymbolKind::Linker, .name = name, .assemblyName = name});
}

SymbolId Lowering::text(const std::string& characters) {
    const auto [entry, isNew] = shared.try_emplace({ir::ScopeId::None, characters});
    if (!isNew) return entry->second;
    entry->second = madeVariable("text", characters.size() + 1);
    module[entry->second].initial.assign(characters.c_str(), characters.c_str() + characters.size() + 1);
    return entry->second;
}

}  // namespace poly8::lower
