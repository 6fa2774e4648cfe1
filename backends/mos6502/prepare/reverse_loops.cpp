// Loop reversal. A byte that rises needs `inx / cpx #n / bne`, but one that falls needs no comparison, since `dex` sets
// the flags. If a loop's trips do not depend on each other, it may run backwards, in one of three forms:
//
//     i = 1 .. n                  ->    i = n .. 1                       dex / bne
//     i = 0 .. n-1,  n <= 128     ->    i = n-1 .. 0                     dex / bpl
//     i = 0 .. n-1,  a[i]         ->    i = n .. 1,  (a - 1)[i]          dex / bne
//
// The third serves for more than 128 trips, where the sign bit is no use, and saves computing n - 1 where n is not a
// constant. It needs a counter that does nothing but index fixed addresses.
//
// The counter takes the same values as before, in the opposite order. trip_order.hpp proves that this order does not
// matter, and that nothing after the loop uses a value from it. In the IR an address is symbol + immediate + base +
// index.
#include "backends/mos6502/prepare/reverse_loops.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/trip_order.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

// `bpl` stays in the loop from 127 down to 0.
constexpr uint64_t kMostTripsBySign = 128;
// A counter that runs from n down to 1 must hold n.
constexpr uint64_t kMostTripsToZero = 255;

// In the order of the table above.
enum class Form : uint8_t { DownToOne, DownToZero, DownToOneWithOffsets };

class LoopReverser {
public:
    LoopReverser(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop,
                 const Uses& uses)
        : context(context),
          function(function),
          canonical(canonical),
          loop(loop),
          uses(uses),
          strides(context.module, function, canonical, loop) {}

    void run(Replacements& replacements) {
        if (!hasRisingByteCounter()) return;
        const std::optional<std::vector<ValueId>> accesses = reorderableAccesses(function, canonical, loop, uses);
        if (!accesses || !tripsAreIndependent(context.module, function, strides, *accesses)) return;

        // The ranges are computed when they are first asked for. That must not happen for a later loop, when this one's
        // phi has been taken out of its block, so it is done here.
        canonical.ranges();

        if (const std::optional<Form> form = chooseForm()) reverse(*form, replacements);
    }

private:
    const Induction& counter() const { return strides.exit()->induction; }
    bool startsAt(uint64_t value) const { return function.isConstant(counter().start, value); }

    bool hasRisingByteCounter() const {
        // With the test in the latch, every value of the counter gets a whole trip.
        if (!strides.exit() || strides.exit()->block != CanonicalLoops::latch(loop)) return false;
        if (function[counter().phi].type != Type::I8 || counter().stride != 1) return false;

        // One that rises until it wraps to 0 needs no comparison as it is.
        if (function.isConstant(strides.exit()->limit, 0)) return false;

        // From any other start the falling counter would not end at 0 or at 1, and would still need a comparison.
        return startsAt(0) || (startsAt(1) && strides.mostTrips() <= kMostTripsToZero);
    }

    // Whether the counter may be one too high throughout, if each access makes up for that in its offset. Through a
    // pointer that would cost a subtraction, and a counter that is stored would show its value.
    bool onlyIndexesFixedAddresses() const {
        const auto isStepOrIndex = [&](ValueId user) {
            if (user == counter().next) return true;
            const Instruction& access = function[user];
            if (!isAccess(access) || !function.isConstant(access.operands[kBase], 0)) return false;
            return access.op == Op::Load || access.operands[kStored] != counter().phi;
        };
        const bool stepServesOnlyPhiAndTest = uses.of(counter().next).size() == 2;
        return stepServesOnlyPhiAndTest && std::ranges::all_of(uses.of(counter().phi), isStepOrIndex);
    }

    std::optional<Form> chooseForm() const {
        if (startsAt(1)) return Form::DownToOne;

        // With a constant count, n - 1 is free, and the accesses can stay as they are.
        const bool fitsSign = strides.mostTrips() <= kMostTripsBySign;
        if (fitsSign && loop.tripCount) return Form::DownToZero;

        if (strides.mostTrips() <= kMostTripsToZero && onlyIndexesFixedAddresses()) return Form::DownToOneWithOffsets;

        // Computing n - 1 before the loop takes the bytes that the comparison took, so it gains only time.
        if (fitsSign && context.policy.forSpeed) return Form::DownToZero;
        return std::nullopt;
    }

    void reverse(Form form, Replacements& replacements) {
        if (form == Form::DownToOneWithOffsets)
            for (const ValueId user : uses.of(counter().phi))
                if (user != counter().next) --function[user].immediate;

        const bool endsAtOne = form != Form::DownToZero;
        const ValueId trips = strides.tripCount(Type::I8);
        const ValueId start = strides.beforeLoop().plus(trips, endsAtOne ? 0 : -1);
        const Strides::Counter falling =
            strides.addCounter(start, -1, Inserter::atEnd(function, strides.exit()->block));
        replacements.replace(counter().phi, falling.phi);

        // GreaterOrEqual compares signed numbers, so against 0 it is `bpl`.
        const Relation stays = endsAtOne ? Relation::NotEqual : Relation::GreaterOrEqual;
        strides.stayWhile({stays, falling.next, function.constant(Type::I8, 0)});
    }

    const Context& context;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    const Uses& uses;
    Strides strides;
};

}  // namespace

bool reverseLoops(const Context& context, Function& function, const CanonicalLoops& canonical) {
    const Uses uses(function);
    Replacements replacements(function);
    for (const Loop& loop : canonical.loops.all()) {
        // Any phi besides the counter would carry a value from one trip to the next.
        if (!loop.innermost || phiCount(function, loop.header) != 1) continue;
        LoopReverser(context, function, canonical, loop, uses).run(replacements);
    }
    return replacements.apply();
}

}  // namespace poly8::mos6502::prepare
