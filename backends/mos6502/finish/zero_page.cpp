// A greedy knapsack. An instruction with its operand in zero page is a byte shorter, and mostly a cycle faster. These
// gains are added up for each variable and frame cell over the whole program. The symbols then take their places in the
// order of their claims, and within a claim by their gain for each byte that they take up.
//
// A frame *cell* is a static byte for temporaries, which routines share: see frames.hpp. A symbol's traits say what the
// program has asked for: RequireZeroPage (@requirezp, or a pointer of assembly), PreferZeroPage (@zp) or NotZeroPage. A
// *Slab* is raw storage from memory(), an *Exposed* symbol is one that assembly may name, and an *Uncleared* one needs
// no value at start-up. Any placement is correct once the required ones fit, so the gains are heuristics.
#include "backends/mos6502/finish/zero_page.hpp"

#include <fmt/core.h>

#include "backends/link/builder.hpp"
#include "backends/mos6502/finish/reroute_pointers.hpp"

namespace poly8::mos6502 {
namespace {

// In bytes. A larger array stays out of zero page unless it asks for it, since it would crowd out many scalars.
constexpr uint32_t kLargestArray = 32;
constexpr uint32_t kSizeOfWord = 2;
constexpr uint32_t kSizeOfFloat = 5;

// Heuristics, in bytes of code for each byte of a variable. Start-up code must give a variable in zero page its first
// value by itself, where others are part of the image or are cleared by one loop.
constexpr float kCostOfInitializing = 3;
constexpr float kCostOfClearing = 1.5F;
// The uses in assembly are not counted, so @zp is taken to stand for a gain of this many bytes, in the same unit.
constexpr float kGainOfPreferred = 40;

// How many of the largest variables the error names when those that must be in zero page do not fit.
constexpr size_t kMostNamedInError = 5;

// The strongest first.
enum class Claim : uint8_t {
    Required,  // it is an error if it finds no room
    Pointer,   // it works elsewhere too, but very slowly
    Gain,
    None,
};

class ZeroPageAllocator {
public:
    explicit ZeroPageAllocator(Context& shared)
        : context(shared),
          module(shared.module),
          free(link::freeZeroPage(module.machine, module.settings)),
          usages(module.symbols.size()),
          claims(module.symbols.size(), Claim::None) {}

    void countUses(const Lines& lines, float calls);
    void allocate(Diagnostics& diagnostics);

private:
    struct Usage {
        bool isPointer = false;
        bool isJumpVector = false;  // as in `jmp (pointer)`, which works outside zero page too
        // As in `lda table-1,x`. In zero page that base might lie below address 0. Such a symbol gets no place for mere
        // gain.
        bool isIndexedFromBelow = false;
    };

    float gainPerByte(ir::SymbolId id) const;
    Claim claimOf(ir::SymbolId id) const;
    bool tryToPlace(ir::Symbol& symbol);
    void gatherCleared(std::vector<ir::SymbolId> order, const std::bitset<256>& available);
    void reportFull(const std::vector<ir::SymbolId>& order, ir::SymbolId failed, size_t available,
                    Diagnostics& diagnostics) const;

    Context& context;
    ir::Module& module;
    std::bitset<256> free;
    std::vector<Usage> usages;  // by symbol
    std::vector<Claim> claims;  // by symbol
};

// `calls` is how often the routine is called.
void ZeroPageAllocator::countUses(const Lines& lines, float calls) {
    for (const Line& line : lines) {
        // An immediate, `lda #<symbol`, is the same wherever the symbol lies.
        const ir::SymbolId id = line.address.symbol;
        if (line.role != Role::Instruction || id == ir::SymbolId::None || line.mode == Mode::Immediate) continue;

        const bool isIndexed = line.mode == Mode::AbsoluteX || line.mode == Mode::AbsoluteY;
        Usage& usage = usages[ir::index(id)];
        usage.isPointer |= usesPointer(line);
        usage.isJumpVector |= line.mode == Mode::Indirect;
        usage.isIndexedFromBelow |= isIndexed && line.address.offset < 0;

        // There is no lda zp,y. And `zp,x` takes as long as `absolute,x` in a load, but a cycle less in an sta. The
        // same gain of an inc or a shift is not counted.
        const bool savesByte = line.mode != Mode::AbsoluteY;
        const bool savesCycle = !isIndexed || (line.mode == Mode::AbsoluteX && line.is(Mnemonic::Sta));
        context.addZeroPageGain(id, savesByte ? 1 : 0, savesCycle ? calls * line.frequency : 0);
    }
}

float ZeroPageAllocator::gainPerByte(ir::SymbolId id) const {
    const ir::Symbol& symbol = module[id];
    const auto size = static_cast<float>(symbol.size);

    // The gains are in the unit of the routines' weights, and these two estimates are bytes of code.
    float startUpBytes = (symbol.initial.empty() ? kCostOfClearing : kCostOfInitializing) * size;
    if (symbol.is(ir::Uncleared)) startUpBytes = 0;
    const float unseenBytes = symbol.is(ir::PreferZeroPage) ? kGainOfPreferred * size : 0;
    return (context.zeroPageGains[ir::index(id)] + (unseenBytes - startUpBytes) * context.weights.byte) / size;
}

Claim ZeroPageAllocator::claimOf(ir::SymbolId id) const {
    const ir::Symbol& symbol = module[id];
    if (symbol.removed || symbol.kind != ir::SymbolKind::Variable || symbol.size == 0) return Claim::None;
    if (symbol.is(ir::RequireZeroPage)) return Claim::Required;

    // A symbol with a larger alignment would cut the little free space into pieces.
    if (symbol.is(ir::NotZeroPage | ir::Slab) || symbol.alignment > kSizeOfWord) return Claim::None;
    if (usages[ir::index(id)].isPointer) return Claim::Pointer;
    if (usages[ir::index(id)].isIndexedFromBelow) return Claim::None;

    // Anything larger than a word that has initial data keeps its place among its neighbours, since a program may read
    // two tables that it declared in a row as one. So does an array that assembly names. A float without data counts as
    // a scalar. A read-only scalar stays in the image, where it needs no copying at start-up. The program's @zp
    // overrides all three.
    const bool hasData = !symbol.initial.empty();
    const bool isScalar = symbol.size <= kSizeOfWord || (symbol.size <= kSizeOfFloat && !hasData);
    const bool isMovableScalar = isScalar && !symbol.is(ir::ReadOnly);
    const bool isMovableArray = symbol.size <= kLargestArray && !hasData && !symbol.is(ir::Exposed);
    const bool mayMove = symbol.is(ir::PreferZeroPage) || isMovableScalar || isMovableArray;
    return mayMove && gainPerByte(id) > 0 ? Claim::Gain : Claim::None;
}

// Best fit: the shortest run of free bytes that is long enough, so that single bytes fill the gaps and leave pairs
// whole.
bool ZeroPageAllocator::tryToPlace(ir::Symbol& symbol) {
    if (free.none()) return false;

    constexpr uint32_t kNoRun = UINT32_MAX;
    uint32_t bestLength = kNoRun;
    uint32_t bestAddress = 0;
    for (uint32_t first = 0, end = 0; first < free.size(); first = end + 1) {
        end = first;
        while (end < free.size() && free[end]) ++end;

        const uint32_t aligned = (first + symbol.alignment - 1) / symbol.alignment * symbol.alignment;
        if (aligned + symbol.size > end || end - first >= bestLength) continue;
        bestLength = end - first;
        bestAddress = aligned;
    }
    if (bestLength == kNoRun) return false;

    symbol.zeroPageAddress = static_cast<uint8_t>(bestAddress);
    for (uint32_t i = 0; i < symbol.size; ++i) free.reset(bestAddress + i);
    return true;
}

// Start-up code clears a run of bytes by one loop. So the symbols that have found room are placed again, with those
// that need clearing last and so side by side. If they do not all fit that way, they keep their first places.
void ZeroPageAllocator::gatherCleared(std::vector<ir::SymbolId> order, const std::bitset<256>& available) {
    std::erase_if(order, [&](ir::SymbolId id) { return !module[id].zeroPageAddress; });
    std::ranges::stable_partition(
        order, [&](ir::SymbolId id) { return !link::needsClearing(module[id]) || !module[id].initial.empty(); });

    std::vector<std::optional<uint8_t>> firstPlaces;
    for (const ir::SymbolId id : order) firstPlaces.push_back(module[id].zeroPageAddress);

    free = available;
    if (std::ranges::all_of(order, [&](ir::SymbolId id) { return tryToPlace(module[id]); })) return;
    for (size_t at = 0; at < order.size(); ++at) module[order[at]].zeroPageAddress = firstPlaces[at];
}

void ZeroPageAllocator::reportFull(const std::vector<ir::SymbolId>& order, ir::SymbolId failed, size_t available,
                                   Diagnostics& diagnostics) const {
    std::vector<ir::SymbolId> required = order;
    std::erase_if(required, [&](ir::SymbolId id) { return claims[ir::index(id)] != Claim::Required; });
    size_t total = 0;
    for (const ir::SymbolId id : required) total += module[id].size;

    // Where the bytes would suffice, the message must say why they do not.
    std::string reason;
    if (total <= available)
        reason = module[failed].alignment > 1 ? ", but not side by side at its alignment" : ", but not side by side";
    Diagnostic& error = diagnostics.error(
        module[failed].span,
        fmt::format("zero page has no room for '{}': the variables that must be there take {} bytes, and {} are free{}",
                    module[failed].name, total, available, reason));

    required.resize(std::min(required.size(), kMostNamedInError));
    for (const ir::SymbolId id : required)
        error.note(module[id].span, fmt::format("'{}' takes {} of them", module[id].name, module[id].size));
}

void ZeroPageAllocator::allocate(Diagnostics& diagnostics) {
    context.zeroPageGains.resize(module.symbols.size());
    std::vector<ir::SymbolId> order;
    for (uint32_t number = 0; number < module.symbols.size(); ++number) {
        claims[number] = claimOf(static_cast<ir::SymbolId>(number));
        if (claims[number] != Claim::None) order.push_back(static_cast<ir::SymbolId>(number));
    }

    // The required ones must all fit, which is likeliest if the largest goes first.
    std::ranges::stable_sort(order, {}, [&](ir::SymbolId id) {
        const Claim claim = claims[ir::index(id)];
        return std::pair(claim, claim == Claim::Required ? -static_cast<float>(module[id].size) : -gainPerByte(id));
    });

    const std::bitset<256> available = free;
    for (const ir::SymbolId id : order) {
        const bool isPlaced = tryToPlace(module[id]);
        if (!isPlaced && claims[ir::index(id)] == Claim::Required)
            return reportFull(order, id, available.count(), diagnostics);
    }
    gatherCleared(order, available);

    // The 6502's jmp (pointer) misreads a pointer that lies across two pages. One at an even address never does.
    for (uint32_t number = 0; number < usages.size(); ++number) {
        ir::Symbol& symbol = module.symbols[number];
        if (usages[number].isJumpVector && !symbol.zeroPageAddress)
            symbol.alignment = std::max(symbol.alignment, kSizeOfWord);
    }
}

}  // namespace

void allocateZeroPage(Context& context, std::vector<Lines>& code, Diagnostics& diagnostics) {
    ZeroPageAllocator allocator(context);
    for (uint32_t number = 0; number < code.size(); ++number)
        allocator.countUses(code[number], static_cast<float>(context.callsOf(static_cast<ir::FunctionId>(number))));
    allocator.allocate(diagnostics);

    for (uint32_t number = 0; number < code.size(); ++number)
        reroutePointers(context, context.module.functions[number], code[number]);
}

}  // namespace poly8::mos6502
