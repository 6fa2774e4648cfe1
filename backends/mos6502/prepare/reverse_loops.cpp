// On the 6502 a byte that runs down needs no comparison, so a loop whose trips are independent runs backwards.
#include "backends/mos6502/prepare/reverse_loops.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/trip_order.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr uint64_t kMostPositive = 128;  // trips

void reverse(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop,
             const Uses& uses, Replacements& replacements) {
    if (!loop.innermost || phiCount(function, loop.header) != 1) return;
    Strides strides(context.module, function, shaped, loop);
    if (!strides.exit() || strides.exit()->block != CanonicalLoops::latch(loop)) return;
    const Induction counter = strides.exit()->induction;
    const bool fromOne = function.isConstant(counter.start, 1);
    if (function[counter.phi].type != Type::I8 || counter.stride != 1 ||
        (!fromOne && !function.isConstant(counter.start, 0)) || function.isConstant(strides.exit()->limit, 0) ||
        (fromOne && strides.mostTrips() > 255))
        return;
    const std::optional<std::vector<ValueId>> accesses = movableAccesses(function, shaped, loop, uses);
    if (!accesses || !tripsAreIndependent(context.module, function, strides, *accesses)) return;
    shaped.ranges();  // for later loops, while every phi is still there
    const auto indexesDirectly = [&](ValueId user) {
        const Instruction& access = function[user];
        return user == counter.next || (isAccess(access) && function.isConstant(access.operands[kBase], 0) &&
                                        (access.op == Op::Load || access.operands[kStored] != counter.phi));
    };
    // One more than the index ends at zero too, and fixed addresses can make up for it.
    const bool shifts = !fromOne && strides.mostTrips() < 256 && uses.of(counter.next).size() == 2 &&
                        std::ranges::all_of(uses.of(counter.phi), indexesDirectly);
    const bool endsAtZero = fromOne || (shifts && (strides.mostTrips() > kMostPositive || !loop.tripCount));
    if (!endsAtZero && (strides.mostTrips() > kMostPositive || (!loop.tripCount && !context.policy.forSpeed))) return;
    for (const ValueId user : uses.of(counter.phi))
        if (endsAtZero && !fromOne && user != counter.next) --function[user].immediate;
    const ValueId trips = strides.trips(Type::I8);
    const ValueId start = strides.beforeLoop().plus(trips, endsAtZero ? 0 : -1);
    ValueId next = ValueId::None;
    replacements.replace(counter.phi,
                         strides.addCounter(start, -1, Inserter::atEnd(function, strides.exit()->block), &next));
    strides.stayWhile(
        {endsAtZero ? Relation::NotEqual : Relation::GreaterOrEqual, next, function.constant(Type::I8, 0)});
}

}  // namespace

bool reverseLoops(const Context& context, Function& function, const CanonicalLoops& shaped) {
    const Uses uses(function);
    Replacements replacements(function);
    for (const Loop& loop : shaped.loops.all()) reverse(context, function, shaped, loop, uses, replacements);
    return replacements.apply();
}

}  // namespace poly8::mos6502::prepare
