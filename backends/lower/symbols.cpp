// Gives the checked program's variables and labels their IR symbols. Each is made when it is first asked for, so a
// variable that no reached code names costs nothing.
//
//     ubyte count                  variable main.start.count size 1 owner main.start automatic
//     ubyte @shared mode           variable main.mode size 1 exposed
//     &ubyte border = $d020        fixed main.border size 1 at $d020 volatile
//     &ubyte second = &table + 1   alias main.second at 1 target main.table
//
// A symbol also gets the name by which assembly knows it, such as `p8v_count` in the scope `p8b_main.p8s_start`.
//
// Terms: to *reach* something is to have it lowered and output. A memory-mapped variable, declared with `&`, is a name
// for an address. The traits tell the optimizer what it may do: an Automatic variable may become SSA values; an Exposed
// one stays in memory with all its stores, for code that the IR does not show; a Volatile one also has every read made.
// A *split* array holds all its low bytes and then all its high bytes. A *specialization* is a generic sub's copy for
// one list of types.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "backends/lower/lowering.hpp"
#include "backends/lower/statement_queries.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using Role = sema::Variable::Role;

// Prog8's prefixes, which keep a program's names apart from mnemonics and registers.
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

// Keeps digits and the letters of any script, and makes all else an underscore. `Colour::RED` becomes `Colour_RED`.
std::string toIdentifier(std::string_view text) {
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text.substr(at).starts_with("::")) continue;  // the second colon gives the underscore
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool isBeyondAscii = byte >= 0x80;
        result += isBeyondAscii || std::isalnum(byte) != 0 ? text[at] : '_';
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

// The library's variable that views virtual register `number` with this width: r4L, r4, or r4r5sl for a long.
std::string registerViewName(uint32_t number, Type type) {
    if (type == Type::I8) return fmt::format("{}.r{}L", library::kRegistersBlock, number);
    if (type == Type::I16) return fmt::format("{}.r{}", library::kRegistersBlock, number);
    return fmt::format("{}.r{}r{}sl", library::kRegistersBlock, number, number + 1);
}

}  // namespace

// ---- Names

sema::Block* blockOf(const sema::Symbol& symbol) {
    if (symbol.is(sema::SymbolKind::Block)) return &const_cast<sema::Symbol&>(symbol).as<sema::Block>();
    return symbol.parent == nullptr ? nullptr : blockOf(*symbol.parent);
}

bool isLibraryMember(const sema::Symbol& symbol, std::string_view qualifiedName) {
    if (!symbol.isLibrary || symbol.parent == nullptr) return false;
    const std::string_view block = symbol.parent->name;
    return library::isInBlock(qualifiedName, block) && qualifiedName.substr(block.size() + 1) == symbol.name;
}

bool isAnonymous(const sema::Variable& variable) {
    switch (variable.role) {
        case Role::Declared:
        case Role::Parameter:
        case Role::Mapped:
        case Role::Reference: return false;
        case Role::StringLiteral:
        case Role::ArrayLiteral:
        case Role::StructInstance:
        case Role::MemoryBlock: break;
    }
    return true;
}

const sema::Variable* variableOf(const sema::Symbol& symbol) {
    if (symbol.is(sema::SymbolKind::Variable)) return &symbol.as<sema::Variable>();
    const sema::Expression* value = symbol.is(sema::SymbolKind::Constant) ? symbol.as<sema::Constant>().value : nullptr;
    return value != nullptr && value->is(sema::ExpressionKind::Variable) ? variableOf(*value->symbol) : nullptr;
}

// A specialization has a prefix of its own, even where nothing else has one, so that it hides no name of the program's.
std::string assemblyName(const sema::Symbol& symbol) {
    if (symbol.is(sema::SymbolKind::Sub) && symbol.as<sema::Sub>().isSpecialization)
        return "p8g_" + toIdentifier(symbol.name);
    return std::string(symbol.isPrefixed ? prefixOf(symbol.kind) : "") + toIdentifier(symbol.name);
}

// `p8_kept`, then `p8_kept_2`, and so on. The numbered name is tried in turn, since it may have been asked for itself.
std::string Lowering::uniqueName(ir::ScopeId scope, std::string_view wanted) {
    const std::string name = "p8_" + toIdentifier(wanted);
    const uint32_t count = ++nameCounts[{scope, name}];
    return count == 1 ? name : uniqueName(scope, std::string(wanted) + "_" + std::to_string(count));
}

// ---- Types

Type Lowering::typeOf(const sema::Type& scalar) const {
    if (!scalar.isScalar()) return Type::Void;
    return scalar.base()->is(sema::TypeKind::Float) ? Type::Float : ir::integerOfSize(scalar.scalarSize);
}

std::vector<Type> Lowering::passedAs(const sema::Type& type) {
    if (type.is(sema::TypeKind::Slice)) return {module.pointerType(), Type::I16};
    if (!isAggregate(type)) return {typeOf(type)};

    std::vector<Type> scalars;
    for (size_t at = 0; at < partCount(type) && !shapes.isLarge(type); ++at)
        for (const Type scalar : passedAs(partType(type, at))) scalars.push_back(scalar);
    return scalars;
}

// ---- The map from the checked program's symbols

ir::ScopeId Lowering::scopeOf(sema::Scope* scope) {
    if (scope == nullptr) return ir::ScopeId::Root;
    if (scope->is(sema::SymbolKind::Block)) return reachBlock(scope->as<sema::Block>()).scope;
    return module[declare(scope->as<sema::Sub>())].scope;
}

SymbolId Lowering::existingSymbol(const sema::Symbol& symbol) const {
    return symbol.id < symbols.size() ? symbols[symbol.id] : SymbolId::None;
}

// The table grows on demand, since checking the library creates symbols while lowering runs.
void Lowering::remember(const sema::Symbol& symbol, SymbolId id) {
    if (symbol.id >= symbols.size()) symbols.resize(2 * size_t{symbol.id} + 1, SymbolId::None);
    symbols[symbol.id] = id;
}

// This reaches the symbol's block, whose assembly or data may name this very symbol. So a caller must look again
// afterwards whether the symbol exists by now.
ir::Symbol Lowering::draftSymbol(const sema::Symbol& symbol) {
    ir::Symbol draft{.name = sema::qualifiedName(symbol), .scope = scopeOf(symbol.parent), .span = symbol.span};

    // A literal or a memory() block has a name that the checker made up, and which need not be unique in the scope.
    const bool hasNoName = symbol.is(sema::SymbolKind::Variable) && isAnonymous(symbol.as<sema::Variable>());
    draft.assemblyName = hasNoName ? uniqueName(draft.scope, symbol.name) : assemblyName(symbol);
    if (symbol.parent != nullptr && symbol.parent->is(sema::SymbolKind::Sub))
        draft.owner = declare(symbol.parent->as<sema::Sub>());
    return draft;
}

// ---- The virtual registers cx16.r0 to r15: sixteen words of RAM, through which Prog8 passes arguments and results

// The library's declaration counts, since the checker may have moved the registers from the machine's usual address
// into free zero page.
int64_t Lowering::registersAddress() {
    const sema::Symbol* first = lookUp(library::kFirstRegister);
    const bool isDeclared =
        first != nullptr && first->is(sema::SymbolKind::Variable) && first->as<sema::Variable>().address != nullptr;
    return isDeclared ? first->as<sema::Variable>().address->integer : machine.virtualRegisters;
}

std::optional<ir::Place> Lowering::virtualRegister(std::string_view name, Type type) {
    // A pair such as "R4R5" goes by its first number.
    uint32_t number = 0;
    if (!name.starts_with('R') || std::from_chars(name.begin() + 1, name.end(), number).ec != std::errc{}) return {};

    const sema::Symbol* view = lookUp(registerViewName(number, type));
    if (view != nullptr && view->is(sema::SymbolKind::Variable))
        return ir::Place{.symbol = variable(view->as<sema::Variable>())};

    // The library has no such view, so the bare address must do. A byte travels in the register's low byte.
    const bool isSecondByte = machine.bigEndian() && type == Type::I8;
    return ir::Place{.offset = machine.virtualRegisters + 2 * number + (isSecondByte ? 1 : 0)};
}

// ---- Variables

// A generic sub with an array parameter is specialized twice for one element type if it is given both split and unsplit
// arrays: once for each *layout*. To the programmer that is one sub, so a static variable in it must exist only once.
// This gives a key that is equal for the copies of one variable: its name and size, and the source position and type
// arguments of each sub around it. It is empty if the variable needs no sharing.
std::string keyAcrossLayouts(const sema::Variable& variable) {
    // A parameter is set by every call, and a memory-mapped variable has no storage.
    if (variable.role == Role::Parameter || variable.role == Role::Mapped) return {};

    // An ordinary scalar or struct is set on every entry, so no program can tell whether there are two. One that is
    // @dirty keeps its value, and assembly or a pointer can see one that is @shared or has its address taken.
    const bool outlastsCall = variable.type->isAnyArray() || variable.role == Role::StructInstance ||
                              variable.isConstant || variable.isDirty || variable.isShared || variable.isAddressTaken;
    if (!outlastsCall) return {};

    const auto isArray = [](const sema::Variable* parameter) { return parameter->type->is(sema::TypeKind::Slice); };
    std::string key = fmt::format("{} {}", variable.name, sema::sizeOf(*variable.type));
    bool hasLayouts = false;
    for (const sema::Scope* scope = variable.parent; scope != nullptr && scope->is(sema::SymbolKind::Sub);
         scope = scope->parent) {
        const auto& sub = scope->as<sema::Sub>();
        key += fmt::format(" in {}:{}", static_cast<size_t>(sub.span.file), sub.span.begin);
        for (const sema::Binding& each : sub.typeArguments)
            key += fmt::format(",{}:{}", each.sub != nullptr ? each.sub->id : each.type->id, each.value.value_or(0));
        hasLayouts |= sub.hasCopies || std::ranges::any_of(sub.parameters, isArray);
    }
    return hasLayouts ? key : "";
}

// A memory-mapped variable is an Alias if its address lies in another variable, and Fixed if that is a number.
void Lowering::placeMapped(ir::Symbol& symbol, const sema::Variable& declared) {
    // The address is missing only while the evaluator is calculating it, and that refuses any use of the variable.
    const StaticValue address = declared.address != nullptr ? evaluate(*declared.address) : StaticValue{};
    symbol.kind = address.isNumber() ? ir::SymbolKind::Fixed : ir::SymbolKind::Alias;
    symbol.target = address.symbol;
    symbol.value = address.offset;
    if (symbol.kind == ir::SymbolKind::Alias) return;

    // Only the virtual registers are known to be plain RAM. Any other address may be a device, or the system's.
    // `namesRegisters` later makes the layout keep other variables off the registers' place in zero page.
    symbol.value &= static_cast<int64_t>(ir::maskOf(module.pointerType()));
    const int64_t registers = registersAddress();
    const bool isInRegisters =
        symbol.value >= registers && symbol.value + symbol.size <= registers + kVirtualRegisterBytes;
    if (isInRegisters)
        namesRegisters = true;
    else
        symbol.traits |= ir::Volatile;
}

// Decides where a variable lives: in a virtual register, at an address that the program gives, or where the layout puts
// it.
void Lowering::chooseStorage(ir::Symbol& symbol, const sema::Variable& declared, Type type) {
    // A parameter such as `uword count @R1` is another name for that register. A library routine that declares
    // registers but is written in Prog8 has ordinary parameters; only its stub, the entry for assembly, uses the
    // registers.
    if (declared.role == Role::Parameter && !routine(symbol.owner).isCompiledAsmsub) {
        if (const std::optional<ir::Place> home = virtualRegister(declared.registerName, type)) {
            symbol.kind = ir::SymbolKind::Fixed;
            symbol.value = home->symbol == SymbolId::None ? home->offset : module[home->symbol].value;
            return;
        }
    }
    if (declared.role == Role::Mapped) return placeMapped(symbol, declared);

    // On the 68000 all but single bytes and strings are at even addresses, which body/alignment.cpp relies on.
    symbol.alignment = std::max(declared.alignment, mayBeOdd(*declared.type) ? 1 : machine.wordAlignment());
    symbol.traits = zeroPageTrait(declared.zeroPage);

    // Scratch: an interrupt handler that uses it saves and restores it. Contended: a bool that the optimizer sets if a
    // handler runs the code that reads it. Slab: raw storage from memory(), which start-up code does not clear.
    if (declared.isScratch) symbol.traits |= ir::Scratch;
    if (declared.isContended) symbol.traits |= ir::Contended;
    if (declared.role == Role::MemoryBlock) symbol.traits |= ir::Slab;
    if (declared.isShared) symbol.traits |= ir::Exposed;
    if (declared.isConstant) symbol.traits |= ir::ReadOnly | ir::NotZeroPage;
}

SymbolId Lowering::variable(const sema::Variable& declared) {
    if (existingSymbol(declared) != SymbolId::None) return existingSymbol(declared);
    ir::Symbol symbol = draftSymbol(declared);
    if (existingSymbol(declared) != SymbolId::None) return existingSymbol(declared);  // reaching its block made it

    const FunctionId owner = symbol.owner;
    const std::string sharingKey = keyAcrossLayouts(declared);

    // The empty key is never entered, and so finds nothing.
    if (const auto twin = sharedAcrossLayouts.find(sharingKey); twin != sharedAcrossLayouts.end())
        return shareWithOtherLayout(declared, twin->second, owner);

    // An array parameter's own variable holds the address. See lengthOf for the other half.
    const bool isSlice = declared.type->is(sema::TypeKind::Slice);
    const Type type = isSlice ? module.pointerType() : typeOf(*declared.type);
    const Arrangement arrangement = shapes.arrangementOf(declared);
    symbol.size = isSlice ? machine.pointerSize : static_cast<uint32_t>(shapes.sizeOf(*declared.type, arrangement));
    chooseStorage(symbol, declared, type);
    const bool hasOwnStorage = symbol.kind == ir::SymbolKind::Variable;

    // A memory-mapped variable or a virtual register may be written under another name. So an address in it cannot be
    // taken to be even, which the 68000 needs to read a word through it. The library is trusted.
    if (!hasOwnStorage && !declared.isLibrary) alignment.noteExposed(declared);

    // A local belongs to one call of its sub. A @dirty variable keeps its value from call to call, and a parameter in a
    // virtual register is shared with all the program, so these count as locals only where the sub asks to be
    // reentrant. Only an Automatic variable may be taken out of memory by the optimizer.
    // For the fields of a struct, scatterStructs decides that.
    const bool isStruct = declared.type->is(sema::TypeKind::Struct) && !declared.isConstant && !isAnonymous(declared);
    const bool isValueOfSub =
        owner != FunctionId::None && (type != Type::Void || isStruct) && declared.role != Role::Mapped;
    const bool isOrdinary = hasOwnStorage && !declared.isDirty;
    const bool isLocal = isValueOfSub && (isOrdinary || module[owner].is(ir::Reentrant));
    if (isLocal && isOrdinary && !declared.isShared && !isStruct) symbol.traits |= ir::Automatic;

    const SymbolId id = module.add(std::move(symbol));
    remember(declared, id);
    if (!sharingKey.empty()) sharedAcrossLayouts.emplace(sharingKey, id);
    variables.push_back({&declared, id});

    // Those are the variables that recursion and a switch of tasks may have to save.
    if (isLocal) routine(owner).locals.push_back({id, type});

    // Initial data may hold the addresses of other variables, in chains of any length, so it is queued and not filled
    // by recursion.
    const bool hasData = !declared.bytes.empty() || !declared.data.empty() || declared.isConstant;
    if (hasData) variablesToFill.push_back({&declared, id});
    if (declared.initializer != nullptr) reachInitializer(declared);
    return id;
}

// Lets `declared` stand for the variable `id`, which the same sub has in its copy for another array layout. Two
// functions then use it, so it must stay in memory.
SymbolId Lowering::shareWithOtherLayout(const sema::Variable& declared, SymbolId id, FunctionId owner) {
    remember(declared, id);
    variables.push_back({&declared, id});
    module[id].traits &= ~ir::Automatic;

    // Recursion and tasks save a sub's locals, and must save this one in either copy.
    const std::vector<Local>& theirs = routine(module[id].owner).locals;
    if (const auto local = std::ranges::find(theirs, id, &Local::symbol); local != theirs.end())
        routine(owner).locals.push_back(*local);
    return id;
}

SymbolId Lowering::lengthOf(const sema::Variable& slice) {
    const auto [entry, isNew] = lengths.try_emplace(&slice);
    if (!isNew) return entry->second;

    const FunctionId owner = module[variable(slice)].owner;
    entry->second = syntheticVariable(std::string(slice.name) + "_length", module.sizeOf(Type::I16), owner);
    routine(owner).locals.push_back({.symbol = entry->second, .type = Type::I16, .isSynthetic = true});
    return entry->second;
}

// ---- Labels

// A label gets a symbol only if its address is needed. A plain `goto` inside its sub is just an edge between blocks.
SymbolId Lowering::label(const sema::Symbol& declared) {
    if (existingSymbol(declared) != SymbolId::None) return existingSymbol(declared);
    ir::Symbol symbol = draftSymbol(declared);
    if (existingSymbol(declared) != SymbolId::None) return existingSymbol(declared);  // reaching its block made it

    symbol.kind = ir::SymbolKind::Label;
    const SymbolId id = module.add(std::move(symbol));
    remember(declared, id);

    // What the label stands in is needed too: a sub, or a group of a block's items.
    if (declared.parent->is(sema::SymbolKind::Sub)) {
        reach(declared.parent->as<sema::Sub>());
        return id;
    }
    const auto declaresIt = [&](const sema::Statement* statement) { return declaredBy(*statement) == &declared; };
    BlockState& state = reachBlock(declared.parent->as<sema::Block>());
    for (ItemGroup& group : state.groups)
        if (!group.isReached && std::ranges::any_of(group.statements, declaresIt)) reachGroup(state, group);
    return id;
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

// ---- Synthetic symbols

SymbolId Lowering::syntheticVariable(const std::string& name, uint32_t size, FunctionId owner) {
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

SymbolId Lowering::internSymbol(ir::Symbol symbol) {
    const auto [entry, isNew] = internedSymbols.try_emplace({symbol.scope, symbol.assemblyName});
    if (isNew) entry->second = module.add(std::move(symbol));
    return entry->second;
}

SymbolId Lowering::linkerSymbol(const std::string& name) {
    return internSymbol({.kind = ir::SymbolKind::Linker, .name = name, .assemblyName = name});
}

SymbolId Lowering::internText(const std::string& characters) {
    const auto [entry, isNew] = internedTexts.try_emplace(characters);
    if (!isNew) return entry->second;

    const size_t sizeWithTerminator = characters.size() + 1;
    entry->second = syntheticVariable("text", sizeWithTerminator);
    module[entry->second].initial.assign(characters.c_str(), characters.c_str() + sizeWithTerminator);
    return entry->second;
}

}  // namespace poly8::lower
