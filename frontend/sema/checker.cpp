// The checker's schedule: declare the blocks, apply the directives, resolve the user's declarations in order, check
// the bodies, and then the specializations that those asked for.
#include "frontend/sema/checker.hpp"

#include "support/internal_error.hpp"

#include <algorithm>
#include <cstdint>

namespace poly8::sema {
namespace {

constexpr size_t kLongestExcerpt = 40;

bool hasUserPart(const Block& block) {
    return std::ranges::any_of(block.parts, [](const Block::Part& part) { return !part.module->isLibrary; });
}

void sortByPosition(std::deque<Diagnostic>& all) {
    std::ranges::stable_sort(all, {},
                             [](const Diagnostic& each) { return std::pair(each.span.file, each.span.begin); });
}

// Where a Commodore program gives up BASIC, the virtual registers move to the first zero page bytes that can hold them.
std::optional<AddressRange> roomForRegisters(const Machine& machine, const Settings& settings) {
    constexpr uint32_t kRegisterBytes = 32;
    if (!machine.hasKernal || machine.rom || !machine.libraryPath.empty() || machine.virtualRegisters <= UINT8_MAX ||
        settings.outputType == OutputType::Library ||
        (settings.zeroPageMode != ZeroPageMode::KernalSafe && settings.zeroPageMode != ZeroPageMode::Full))
        return std::nullopt;
    const ZeroPage& page = machine.zeroPage;
    AddressRanges taken = settings.zeroPageReserved;
    for (const uint32_t byte : {page.scratchB1, page.scratchReg}) taken.push_back({byte, byte});
    for (const uint32_t word : {page.scratchW1, page.scratchW2, page.scratchPtr}) taken.push_back({word, word + 1});
    for (uint32_t first = 0, at = 0; at <= UINT8_MAX; ++at) {
        if (!contains(page.kernalSafe, at) || contains(taken, at) ||
            !(settings.zeroPageAllowed.empty() || contains(settings.zeroPageAllowed, at)))
            first = at + 1;
        else if (at + 1 - first == kRegisterBytes)
            return AddressRange{first, at};
    }
    return std::nullopt;
}

}  // namespace

std::string inQuotes(std::string_view text) { return "'" + std::string(text) + "'"; }

std::string counted(size_t count, std::string_view noun) {
    return (count == 0 ? "no" : std::to_string(count)) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

Checker::Checker(ast::Program& parsed, const Sources& texts, const Machine& target, Settings& chosen, Arena& storage,
                 Diagnostics& found)
    : Program(target),
      syntax(parsed),
      sources(texts),
      machine(target),
      settings(chosen),
      arena(storage),
      diagnostics(found) {
    const auto define = [&](std::string_view name, int64_t value, const Type* type) {
        auto& constant = newSymbol<Constant>(name, {}, nullptr);
        constant.value = integer(value, type, {});
        constant.resolution = Progress::Done;
        machineConstants[name] = &constant;
    };
    define("P8_REGISTERS", machine.virtualRegisters, types.address());
    define("P8_LOW_BYTE", machine.bigEndian() ? 1 : 0, types.ubyte());
    define("P8_IN_ROM", machine.rom ? 1 : 0, types.boolean());
    define("P8_HAS_FLOATS", 0, types.boolean());  // known once the directives are read
}

void Checker::checkUserCode(bool needsStart, bool wholeLibrary) {
    applyModuleDirectives();
    // With floats, the ROM's routines may need that part of the zero page.
    if (const auto room = floatsEnabled ? std::nullopt : roomForRegisters(machine, settings)) {
        settings.zeroPageReserved.push_back(*room);
        machineConstants["P8_REGISTERS"]->as<Constant>().value = integer(room->first, types.address(), {});
    }
    machineConstants["P8_HAS_FLOATS"]->value = integer(floatsEnabled ? 1 : 0, types.boolean(), {});
    declareBlocks();
    std::vector<Symbol*> wanted;
    for (Block* block : blocks) {
        if (!wholeLibrary && !hasUserPart(*block)) continue;
        declareMembers(*block);
        checkItems(*block);
        for (Symbol* member : block->members)
            if (wholeLibrary || !member->isLibrary) wanted.push_back(member);
    }
    for (Symbol* symbol : wanted) resolve(*symbol);
    generics->checkCases();
    for (Symbol* symbol : wanted) checkWhole(*symbol);
    findStart(needsStart);
    finishRequest();
    findChangedAddresses();
    if (needsStart && !diagnostics.hasErrors()) warnAboutUnused();  // tests need not use all of what they import
    sortByPosition(diagnostics.all());
}

void Checker::findStart(bool needsStart) {
    Block* main = findBlock("main");
    Symbol* found = main != nullptr ? findMember(*main, "start") : nullptr;
    if (found == nullptr) {
        if (!needsStart) return;
        if (main != nullptr)
            error(main->span, "the block 'main' needs a 'sub start()', where the program begins");
        else
            error({syntax.modules.front()->file, 0, 0}, "the program needs a block 'main' with a 'sub start()'");
        return;
    }
    const bool isSub = found->is(SymbolKind::Sub) && found->as<Sub>().form != Sub::Form::External;
    if (!isSub || !found->as<Sub>().parameters.empty() || !found->as<Sub>().results.empty()) {
        error(found->span, "'main.start' must be a sub with no parameters and no results");
        return;
    }
    start = &found->as<Sub>();
    start->isUsed = true;
}

// Completes whatever a request from outside has set going.
void Checker::finishRequest() {
    generics->checkQueued();
    for (const Variable* block : std::exchange(newMemoryBlocks, {}))
        if (block->type->length == 0)
            error(block->span, "no memory(name, size, alignment) reserves the memory block " + inQuotes(block->name));
}

bool Checker::check(Symbol& symbol) {
    const size_t failuresBefore = failures;
    resolve(symbol);
    if (symbol.is(SymbolKind::Block)) checkItems(symbol.as<Block>());
    if (symbol.is(SymbolKind::Sub)) {
        Sub& sub = symbol.as<Sub>();
        if (sub.checking == Progress::Done) return !sub.isFaulty;
        checkBody(sub);
    }
    finishRequest();
    const bool isSound = failures == failuresBefore;
    if (symbol.is(SymbolKind::Sub)) symbol.as<Sub>().isFaulty = !isSound;
    if (symbol.is(SymbolKind::Variable)) return isSound && !symbol.as<Variable>().type->isError();
    return isSound;
}

void Checker::checkWhole(Symbol& symbol) {
    resolve(symbol);
    if (!symbol.is(SymbolKind::Sub)) return;
    Sub& sub = symbol.as<Sub>();
    const size_t failuresBefore = failures;
    checkBody(sub);
    sub.isFaulty |= failures != failuresBefore;
    for (Symbol* member : sub.members) checkWhole(*member);
}

Block* Checker::findBlock(std::string_view name) {
    const auto found = blocksByName.find(name);
    if (found == blocksByName.end()) return nullptr;
    resolve(*found->second);
    return found->second;
}

Symbol* Checker::findMember(Scope& scope, std::string_view name) {
    declareMembers(scope);
    const auto found = scope.byName.find(name);
    if (found == scope.byName.end()) return nullptr;
    Symbol* symbol = found->second;
    resolve(*symbol);
    if (!symbol->is(SymbolKind::Alias)) return symbol;
    return symbol->as<Alias>().fields.empty() ? symbol->as<Alias>().target : nullptr;
}

// A symbol that is met again while it is being resolved is left as it is; its user sees what is missing.
void Checker::resolve(Symbol& symbol) {
    if (symbol.resolution != Progress::NotStarted) return;
    symbol.resolution = Progress::Started;
    noteProgress(symbol.span);
    depth++;
    const Visit visit(*this, {.subject = &symbol, .scope = symbol.parent});
    switch (symbol.kind) {
        case SymbolKind::Block: declareMembers(symbol.as<Block>()); break;
        case SymbolKind::Sub: resolveSub(symbol.as<Sub>()); break;
        case SymbolKind::Variable: resolveVariable(symbol.as<Variable>()); break;
        case SymbolKind::Constant: resolveConstant(symbol.as<Constant>()); break;
        case SymbolKind::Label: break;
        case SymbolKind::Struct: resolveStruct(symbol.as<Struct>()); break;
        case SymbolKind::DistinctType: resolveDistinctType(symbol.as<DistinctType>()); break;
        case SymbolKind::Alias: resolveAlias(symbol.as<Alias>()); break;
        case SymbolKind::GenericSub:
        case SymbolKind::GenericStruct:
        case SymbolKind::Overload: generics->checkDeclaration(symbol); break;
    }
    depth--;
    symbol.resolution = Progress::Done;
}

bool Checker::canGoDeeper(Span span) {
    if (depth < kDeepestCheck) return true;
    error(span, "this is needed by a chain of declarations and expressions more than " + std::to_string(kDeepestCheck) +
                    " deep; declare things before their uses");
    return false;
}

bool Checker::canMakeValues(size_t count, Span span) {
    valueCount += count;
    if (valueCount <= kMostValues) return true;
    if (!std::exchange(hasTooManyValues, true))
        error(span,
              "the program has more than the limit of " + counted(kMostValues, "expression") + " and array elements");
    return false;
}

void Checker::initialize(Symbol& symbol, std::string_view name, Span span, Scope* parent) {
    symbol.id = symbolCount++;
    symbol.name = name;
    symbol.span = span;
    symbol.parent = parent;
    symbol.isLibrary = inLibrary(span);
    symbol.isPrefixed = parent != nullptr ? parent->isPrefixed : !symbol.isLibrary;
}

const Options& Checker::optionsAt(Span span) const {
    static constexpr Options kOfNoModule;
    const auto file = static_cast<size_t>(span.file);
    return file < fileOptions.size() ? fileOptions[file] : kOfNoModule;
}

// The same source is checked once for each specialization, and sometimes twice to infer a type, but each thing is
// said once.
Diagnostic& Checker::report(Severity severity, Span span, std::string message) {
    const bool isSilenced = severity == Severity::Warning && inLibrary(span);
    if (isSilenced || !reported.emplace(span.file, span.begin, message).second) return dropped = {};
    Diagnostic& diagnostic = severity == Severity::Error ? diagnostics.error(span, std::move(message))
                                                         : diagnostics.warning(span, std::move(message));
    generics->explain(diagnostic, context.subject);
    return diagnostic;
}

Diagnostic& Checker::error(Span span, std::string message) {
    failures++;
    return report(Severity::Error, span, std::move(message));
}

Diagnostic& Checker::warning(Span span, std::string message) {
    return report(Severity::Warning, span, std::move(message));
}

const Expression* Checker::fail(Span span, std::string message) {
    error(span, std::move(message));
    return faulty(span);
}

std::string Checker::excerpt(Span span) const {
    const std::string_view text = sources.text(span);
    size_t end = std::min(text.find('\n'), kLongestExcerpt);
    if (end >= text.size()) return inQuotes(text);
    while (end > 0 && (text[end] & 0xc0) == 0x80) end--;  // not inside a character
    return inQuotes(std::string(text.substr(0, end)) + "...");
}

}  // namespace poly8::sema
