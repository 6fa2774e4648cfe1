// Compile-time code may use the variables of the subs that have run in its evaluation, constant data, and literals. Of
// the library's block variables it may use those that its calculating routines need: their tables, and the working
// storage of the float functions.
#include "backends/evaluator/memory.hpp"

#include <algorithm>

#include "backends/evaluator/stop.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::evaluator {
namespace {

using ir::index;
using ir::SymbolId;
using Role = sema::Variable::Role;

// Of the compiler's own memory, for all objects of a sandbox. Past it there is an error.
constexpr size_t kMostBytes = size_t{64} << 20;

// Filling an object counts as one step for this many bytes, which take about as long as any other step.
constexpr size_t kBytesPerStep = 64;

bool isInLibraryBlock(const sema::Variable& variable, std::string_view block) {
    return variable.isLibrary && variable.parent != nullptr && variable.parent->name == block;
}

bool isLibraryTable(const sema::Variable& variable) {
    const bool calculates =
        isInLibraryBlock(variable, library::kMathBlock) || isInLibraryBlock(variable, library::kFloatsBlock);
    return calculates && variable.type->is(sema::TypeKind::Array) && !variable.data.empty();
}

bool isReadOnly(const sema::Variable& variable) { return variable.isConstant || isLibraryTable(variable); }

bool isLibraryScratch(const sema::Variable& variable) {
    return variable.isScratch && isInLibraryBlock(variable, library::kFloatsBlock);
}

}  // namespace

Memory::Memory(lower::Lowering& lowered)
    : addresses(lowered.module.pointerType()), lowering(lowered), isBigEndian(lowered.machine.bigEndian()) {
    for (const ir::Type type : {ir::Type::I8, ir::Type::I16, ir::Type::I32, ir::Type::Float})
        sizes[index(type)] = lowered.module.sizeOf(type);
}

void Memory::startEvaluation(const sema::Assignment& code) {
    evaluation++;
    root = &code;
    entered.clear();
    mixed.clear();
}

void Memory::enter(const sema::Sub& sub) { entered.emplace(sub.span.file, sub.span.begin); }

// ---- Finding objects

Object& Memory::objectFor(SymbolId symbol) {
    bySymbol.resize(lowering.module.symbols.size());
    Object*& object = bySymbol[index(symbol)];
    if (object != nullptr) return *object;

    declarations.resize(bySymbol.size());
    for (; variablesSeen < lowering.variables.size(); variablesSeen++)
        declarations[index(lowering.variables[variablesSeen].symbol)] = lowering.variables[variablesSeen].declared;

    object = &objects.emplace_back(Object{.number = static_cast<uint32_t>(objects.size() + 1),
                                          .size = lowering.module[symbol].size,
                                          .symbol = symbol,
                                          .declared = declarations[index(symbol)]});
    return *object;
}

// Parameters such as `uword count @R1` overlap as they do at run time.
Location Memory::locate(SymbolId symbol) {
    Object& object = objectFor(symbol);
    const ir::Symbol& named = lowering.module[symbol];
    const bool isInRegister = named.kind == ir::SymbolKind::Fixed && object.declared->role == Role::Parameter;
    if (!isInRegister) return {&object};

    // One more word, for a long in the last register.
    if (registers == nullptr)
        registers = &objectFor(lowering.syntheticVariable("registers", kVirtualRegisterBytes + 2));
    return {registers, named.value - lowering.registersAddress()};
}

Location Memory::locate(Value address) {
    if (!isAddress(address)) stop("it uses the memory at an address that is a number");
    if (firstByteOf(address) != 0) refuseAddressAsNumber();
    return {&objects[objectOf(address) - 1], int64_t{positionOf(address)} - kOrigin};
}

// ---- Opening them

std::string Memory::describe(const Object& object) const {
    if (object.declared == nullptr) return "'" + lowering.module[object.symbol].name + "'";
    switch (object.declared->role) {
        case Role::StringLiteral: return "a string";
        case Role::ArrayLiteral: return "a list";
        case Role::StructInstance: return "a struct instance";
        case Role::MemoryBlock: return "the memory block '" + std::string(object.declared->name) + "'";
        default: return "'" + std::string(object.declared->name) + "'";
    }
}

void Memory::refuseOutside(const Object& object) const { stop("it reaches memory outside " + describe(object)); }

bool Memory::isOfRunningCode(const sema::Variable& variable) const {
    if (&variable == root->target->symbol || variable.role == Role::StringLiteral) return true;
    if (variable.role == Role::Mapped || variable.role == Role::MemoryBlock) return false;

    const Span text = root->span;
    if (variable.span.file == text.file && text.begin <= variable.span.begin && variable.span.end <= text.end)
        return true;

    const sema::Scope* owner = variable.parent;
    return owner != nullptr && entered.contains({owner->span.file, owner->span.begin});
}

bool Memory::isUnchangingData(const Object& object) const {
    if (object.declared == nullptr) return false;
    return object.declared->isConstant ||
           (object.declared->role == Role::StringLiteral && object.writableIn != evaluation);
}

void Memory::openToRead(Object& object) {
    const sema::Variable* variable = object.declared;
    if (variable == nullptr && lowering.module[object.symbol].kind != ir::SymbolKind::Variable)
        stop("it uses the memory at " + describe(object));

    if (variable != nullptr && !isReadOnly(*variable) && !isLibraryScratch(*variable) && !isOfRunningCode(*variable)) {
        if (lower::isAnonymous(*variable)) stop("it uses " + describe(object) + ", which the program may change");
        if (variable->isLibrary) stop("it uses the library's variable '" + sema::qualifiedName(*variable) + "'");
        stop("it uses the variable " + describe(object) + "; pass the value as an argument, or make it const");
    }
    if (variable != nullptr && variable->resolution != sema::Progress::Done)
        stop(describe(object) + " is needed to work out its own value");

    const bool isUnchanged = !object.bytes.empty() && object.writableIn == 0;
    if (!isUnchanged) fill(object);
    object.readableIn = evaluation;
    object.writableIn = 0;
}

void Memory::openToWrite(Object& object) {
    // A large struct is put in the parameter's variable before the call.
    if (object.declared != nullptr && object.declared->role == Role::Parameter &&
        object.declared->type->is(sema::TypeKind::Struct))
        enter(object.declared->parent->as<sema::Sub>());

    if (object.readableIn != evaluation) openToRead(object);
    if (object.declared != nullptr && isReadOnly(*object.declared))
        stop("it stores to " + describe(object) + ", which is const");
    object.writableIn = evaluation;
}

void Memory::fill(Object& object) {
    const ir::Symbol& symbol = lowering.module[object.symbol];
    if (object.bytes.empty()) {
        bytesInAll += object.size;
        if (bytesInAll > kMostBytes) stop("its variables take too much memory", sema::Failure::Kind::Limit);

        const bool hasData =
            object.declared != nullptr && !(object.declared->data.empty() && object.declared->bytes.empty());
        if (hasData) lowering.fillInitialData(object.symbol, *object.declared);
    }

    stepsLeft -= static_cast<int64_t>((object.size + object.addresses.size() * sizeof(Value)) / kBytesPerStep);
    object.bytes = symbol.initial;
    object.bytes.resize(object.size + sizeof(Value));
    std::ranges::fill(object.addresses, 0);

    for (const ir::Relocation& each : symbol.relocations) {
        const Location target = locate(each.symbol);
        const Value address = addresses.of(target.object->number, target.offset + each.addend);
        const bool isWhole = each.part == ir::AddressPart::Whole;
        storeAmongAddresses({&object, each.offset}, isWhole ? lowering.module.pointerType() : ir::Type::I8,
                            addresses.upperPart(address, each.part == ir::AddressPart::High ? 1 : 0));
    }
}

// ---- Objects that hold addresses

Value Memory::loadAmongAddresses(Location from, ir::Type type) {
    const uint32_t size = sizes[index(type)];
    const Value bytes = loadBytes(from, size);
    stepsLeft--;
    const auto parts = std::span(from.object->addresses).subspan(from.offset, size);
    if (std::ranges::none_of(parts, isAddress)) return bytes;
    if (type == ir::Type::Float) refuseAddressAsNumber();

    Mixed loaded{.bytes = bytes};
    bool isOneAddress = bytes == 0;
    for (uint32_t byte = 0; byte < size; byte++) {
        loaded.parts[byte] = parts[isBigEndian ? size - 1 - byte : byte];
        isOneAddress &= isAddress(loaded.parts[0]) && loaded.parts[byte] == addresses.upperPart(loaded.parts[0], byte);
    }
    if (isOneAddress) return loaded.parts[0];

    stepsLeft -= sizeof(Mixed) / 2;  // which bounds the memory that these take
    mixed.push_back(loaded);
    return Value{kMixedBytes} << kByteShift | (mixed.size() - 1);
}

void Memory::storeAmongAddresses(Location to, ir::Type type, Value value) {
    Object& object = *to.object;
    if (object.addresses.empty()) {
        bytesInAll += object.size * sizeof(Value);
        if (bytesInAll > kMostBytes) stop("its variables take too much memory", sema::Failure::Kind::Limit);
        object.addresses.resize(object.size);
    }

    const uint32_t size = sizes[index(type)];
    const auto parts = std::span(object.addresses).subspan(to.offset, size);
    stepsLeft--;
    if (type == ir::Type::Float || !isAddress(value)) {
        std::ranges::fill(parts, 0);
        return storeBytes(to, size, value);
    }

    const Mixed* several = firstByteOf(value) == kMixedBytes ? &mixed[positionOf(value)] : nullptr;
    storeBytes(to, size, several != nullptr ? several->bytes : 0);
    for (uint32_t byte = 0; byte < size; byte++)
        parts[isBigEndian ? size - 1 - byte : byte] =
            several != nullptr ? several->parts[byte] : addresses.upperPart(value, byte);
}

}  // namespace poly8::evaluator
