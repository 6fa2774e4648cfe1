#include "backends/mos6502/finish/zero_page.hpp"

#include <fmt/core.h>

#include "backends/link/builder.hpp"

namespace poly8::mos6502 {
namespace {

constexpr uint32_t kLargestArray = 32;  // larger ones stay out of zero page unless they ask for it
constexpr float kUsesOfPreferred = 40;  // assembly's uses of a @zp variable are not counted
constexpr size_t kNamedContributors = 5;

enum class Claim : uint8_t { Required, Pointer, Wish, None };

bool usesPointer(const Line& line) {
    return line.role == Role::Instruction &&
           (line.mode == Mode::IndirectY || line.mode == Mode::IndirectX || line.mode == Mode::ZeroPageIndirect);
}

class Allocator {
public:
    explicit Allocator(Context& shared)
        : context(shared),
          module(shared.module),
          free(link::freeZeroPage(module.machine, module.settings)),
          claims(module.symbols.size(), Claim::Wish) {}

    void count(const Lines& lines, float calls);
    void allocate(Diagnostics& diagnostics);

private:
    Claim claimOf(ir::SymbolId id) const;
    float gainOf(ir::SymbolId id) const;
    bool take(ir::Symbol& symbol);
    void reportFull(const std::vector<ir::SymbolId>& order, ir::SymbolId failed, size_t available,
                    Diagnostics& diagnostics) const;

    Context& context;
    ir::Module& module;
    std::bitset<256> free;
    std::vector<Claim> claims;
    std::vector<ir::SymbolId> jumpVectors;
};

void Allocator::count(const Lines& lines, float calls) {
    for (const Line& line : lines) {
        const ir::SymbolId id = line.address.symbol;
        if (line.role != Role::Instruction || id == ir::SymbolId::None || line.mode == Mode::Immediate) continue;
        const bool isIndexed = line.mode == Mode::AbsoluteX || line.mode == Mode::AbsoluteY;
        Claim& claim = claims[ir::index(id)];
        if (usesPointer(line)) claim = Claim::Pointer;
        // An index must not have to carry back into zero page.
        if (isIndexed && line.address.offset < 0 && claim == Claim::Wish) claim = Claim::None;
        if (line.mode == Mode::Indirect) jumpVectors.push_back(id);
        const bool savesCycle = !isIndexed || (line.mode == Mode::AbsoluteX && line.is(Mnemonic::Sta));
        context.noteUse(id, line.mode == Mode::AbsoluteY ? 0 : 1, savesCycle ? calls * line.frequency : 0);
    }
}

// Start-up code must give it its first value there.
float Allocator::gainOf(ir::SymbolId id) const {
    const ir::Symbol& symbol = module[id];
    const bool hasData = !symbol.initial.empty();
    const float bytes = symbol.is(ir::Uncleared) ? 0.0F : (hasData ? 3.0F : 1.5F) * static_cast<float>(symbol.size);
    const float preference = symbol.is(ir::PreferZeroPage) ? kUsesOfPreferred * static_cast<float>(symbol.size) : 0;
    return (context.zeroPageGains[ir::index(id)] + (preference - bytes) * context.weights.byte) /
           static_cast<float>(symbol.size);
}

Claim Allocator::claimOf(ir::SymbolId id) const {
    const ir::Symbol& symbol = module[id];
    if (symbol.removed || symbol.kind != ir::SymbolKind::Variable || symbol.size == 0) return Claim::None;
    if (symbol.is(ir::RequireZeroPage)) return Claim::Required;
    if (symbol.is(ir::NotZeroPage | ir::Slab) || symbol.alignment > 2) return Claim::None;
    if (claims[ir::index(id)] != Claim::Wish) return claims[ir::index(id)];
    // Data keeps its place among its neighbours, which the program may count on.
    const bool isScalar = symbol.size <= 2 || (symbol.size <= 5 && symbol.initial.empty());
    const bool mayMove = symbol.is(ir::PreferZeroPage) || (isScalar && !symbol.is(ir::ReadOnly)) ||
                         (symbol.size <= kLargestArray && symbol.initial.empty() && !symbol.is(ir::Exposed));
    return mayMove && gainOf(id) > 0 ? Claim::Wish : Claim::None;
}

// From the shortest run of free bytes that is long enough, so that single bytes leave pairs whole.
bool Allocator::take(ir::Symbol& symbol) {
    std::pair<uint32_t, uint32_t> best{UINT32_MAX, 0};
    for (uint32_t first = 0, end = 0; first < free.size(); first = end + 1) {
        for (end = first; end < free.size() && free[end];) ++end;
        const uint32_t aligned = (first + symbol.alignment - 1) / symbol.alignment * symbol.alignment;
        if (aligned + symbol.size <= end) best = std::min(best, {end - first, aligned});
    }
    if (best.first == UINT32_MAX) return false;
    symbol.zeroPageAddress = static_cast<uint8_t>(best.second);
    for (uint32_t i = 0; i < symbol.size; ++i) free.reset(best.second + i);
    return true;
}

void Allocator::reportFull(const std::vector<ir::SymbolId>& order, ir::SymbolId failed, size_t available,
                           Diagnostics& diagnostics) const {
    std::vector<ir::SymbolId> required = order;
    std::erase_if(required, [&](ir::SymbolId id) { return claims[ir::index(id)] != Claim::Required; });
    size_t total = 0;
    for (const ir::SymbolId id : required) total += module[id].size;
    Diagnostic& error = diagnostics.error(
        module[failed].span,
        fmt::format("zero page has no room for '{}': the variables that must be there take {} bytes, and {} are free{}",
                    module[failed].name, total, available,
                    total > available              ? ""
                    : module[failed].alignment > 1 ? ", but not side by side at its alignment"
                                                   : ", but not side by side"));
    required.resize(std::min(required.size(), kNamedContributors));
    for (const ir::SymbolId id : required)
        error.note(module[id].span, fmt::format("'{}' takes {} of them", module[id].name, module[id].size));
}

void Allocator::allocate(Diagnostics& diagnostics) {
    context.zeroPageGains.resize(module.symbols.size());
    std::vector<ir::SymbolId> order;
    for (uint32_t number = 0; number < module.symbols.size(); ++number) {
        claims[number] = claimOf(static_cast<ir::SymbolId>(number));
        if (claims[number] != Claim::None) order.push_back(static_cast<ir::SymbolId>(number));
    }
    std::ranges::stable_sort(order, {}, [&](ir::SymbolId id) {
        const Claim claim = claims[ir::index(id)];
        return std::pair(claim, claim == Claim::Required ? -static_cast<float>(module[id].size) : -gainOf(id));
    });
    const size_t available = free.count();
    for (const ir::SymbolId id : order)
        if (free.none() || !take(module[id]))
            if (claims[ir::index(id)] == Claim::Required) return reportFull(order, id, available, diagnostics);

    // jmp (pointer) cannot reach across a page, which only a pointer outside zero page could lie on.
    for (const ir::SymbolId id : jumpVectors)
        if (!module[id].zeroPageAddress) module[id].alignment = std::max(module[id].alignment, 2U);
}

// lda (pointer),y  ->  copy the pointer to the scratch word, then lda (scratch),y. Code that may interrupt other code
// puts the scratch word back. Only a store has flags to keep: the other instructions set them.
class Detour {
public:
    Detour(Context& shared, bool mayInterrupt)
        : context(shared), scratch{.offset = shared.module.machine.zeroPage.scratchPtr} {
        if (mayInterrupt) saved.emplace();
    }

    Lines rewrite(const Lines& lines) {
        for (const Line& line : lines) {
            if (usesPointer(line) && !isInZeroPage(line.address)) {
                access(line);
                continue;
            }
            const bool changesPointer = line.address.symbol == copied.symbol || usesPointer(line);
            if (line.role != Role::Instruction || line.is(Mnemonic::Jsr) || changesPointer) copied = {};
            output.push_back(line);
        }
        return std::move(output);
    }

    bool isInZeroPage(Address address) const {
        if (address.symbol == ir::SymbolId::None) return true;
        const ir::Symbol& symbol = context.module[address.symbol];
        return symbol.kind == ir::SymbolKind::Fixed || symbol.zeroPageAddress.has_value();
    }

private:
    void add(Mnemonic mnemonic) { output.push_back({.mnemonic = mnemonic, .span = span}); }

    void copyWord(Address from, Address to) {
        for (const int32_t byte : {0, 1}) {
            output.push_back({.mnemonic = Mnemonic::Lda, .mode = Mode::Absolute, .address = from + byte, .span = span});
            output.push_back({.mnemonic = Mnemonic::Sta, .mode = Mode::Absolute, .address = to + byte, .span = span});
        }
    }

    void access(Line line) {
        span = line.span;
        if (saved && saved->symbol == ir::SymbolId::None) saved = context.frames.pair(context.frames.addPool(), 0);
        if (copied != line.address) {
            if (line.is(Mnemonic::Sta)) add(Mnemonic::Php);
            if (!line.is(Mnemonic::Lda)) add(Mnemonic::Pha);
            if (saved) copyWord(scratch, *saved);
            copyWord(line.address, scratch);
            if (!line.is(Mnemonic::Lda)) add(Mnemonic::Pla);
            if (line.is(Mnemonic::Sta)) add(Mnemonic::Plp);
        }
        copied = saved ? Address{} : line.address;
        line.address = scratch;
        output.push_back(line);
        if (!saved) return;
        add(Mnemonic::Php);
        add(Mnemonic::Pha);
        copyWord(*saved, scratch);
        add(Mnemonic::Pla);
        add(Mnemonic::Plp);
    }

    Context& context;
    Address scratch;
    std::optional<Address> saved;
    Address copied;  // the pointer that the scratch word holds
    Span span;
    Lines output;
};

}  // namespace

void allocateZeroPage(Context& context, std::vector<Lines>& code, Diagnostics& diagnostics) {
    Allocator allocator(context);
    for (size_t number = 0; number < code.size(); ++number)
        allocator.count(code[number], static_cast<float>(std::max(context.callFrequencies[number], 1.0)));
    allocator.allocate(diagnostics);
    for (size_t number = 0; number < code.size(); ++number) {
        Detour detour(context, context.module.functions[number].is(ir::Isolated));
        if (std::ranges::any_of(code[number], [&](const Line& line) {
                return usesPointer(line) && !detour.isInZeroPage(line.address);
            }))
            code[number] = detour.rewrite(code[number]);
    }
}

}  // namespace poly8::mos6502
