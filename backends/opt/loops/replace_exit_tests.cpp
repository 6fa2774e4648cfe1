// A counter that serves only to end its loop gives way to a cheaper test: on the 6502 a count down to zero, and on
// the VM a test of another counter.
#include "backends/opt/loops/replace_exit_tests.hpp"

#include <algorithm>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

class Recounter {
public:
    Recounter(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop,
              const Uses& uses)
        : policy(context.policy),
          function(function),
          shaped(shaped),
          loop(loop),
          uses(uses),
          strides(context.module, function, shaped, loop) {}

    bool run() {
        if (!strides.exit()) return false;
        const CountedExit& exit = *strides.exit();
        if (!servesOnlyTest(exit)) return false;
        return policy.interpreted ? testAnother(exit) : countDown(exit);
    }

private:
    bool servesOnlyTest(const CountedExit& exit) const {
        const ValueId test = function[function.terminator(exit.block)].operands[0];
        const auto isOwn = [&](ValueId user) {
            return user == exit.induction.phi || user == exit.induction.next || user == test;
        };
        return std::ranges::all_of(uses.of(exit.induction.phi), isOwn) &&
               std::ranges::all_of(uses.of(exit.induction.next), isOwn) && uses.of(test).size() == 1;
    }

    bool countDown(const CountedExit& exit) {
        const uint64_t most = strides.mostTrips();
        const Type type = most <= 0x100 ? Type::I8 : most <= 0x10000 ? Type::I16 : Type::I32;
        const bool endsAtZero =
            exit.relation == Relation::NotEqual && exit.testsNext && function.isConstant(exit.limit, 0);
        const Type old = function[exit.induction.phi].type;
        if (endsAtZero && old == type && std::abs(exit.induction.stride.value_or(0)) == 1) return false;
        // Counting the trips must not cost more bytes than it saves.
        const bool isFree = loop.tripCount || function.isConstant(exit.induction.start, 0) || endsAtZero;
        if (!policy.forSpeed && !isFree) return false;
        ValueId next = ValueId::None;
        const ValueId trips = strides.trips(type);
        strides.addCounter(trips, -1, Inserter::atEnd(function, exit.block), &next);
        strides.stayUnlessEqual(next, function.constant(type, 0));
        return true;
    }

    bool testAnother(const CountedExit& exit) {
        if (exit.block != CanonicalLoops::latch(loop)) return false;
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const std::optional<Induction> other =
                inductionOf(function, shaped.loops, loop, function[loop.header].code[at]);
            if (!other || other->phi == exit.induction.phi || other->stride.value_or(0) == 0) continue;
            const Type type = function[other->phi].type;
            if (strides.mostTrips() > (maskOf(type) + 1) / std::abs(*other->stride)) continue;
            const ValueId trips = strides.trips(type);
            Inserter inserter = strides.beforeLoop();
            const ValueId limit = inserter.binary(Op::Add, other->start, inserter.binary(Op::Mul, trips, other->step));
            if (function[other->next].block == exit.block && isUnusedInTrip(other->next, other->phi)) {
                std::erase(function[exit.block].code, other->next);
                moveToEnd(function, other->next, exit.block);
            }
            strides.stayUnlessEqual(other->next, limit);
            return true;
        }
        return false;
    }

    bool isUnusedInTrip(ValueId next, ValueId phi) const {
        return std::ranges::all_of(uses.of(next),
                                   [&](ValueId user) { return user == phi || shaped.isInvariant(loop, user); });
    }

    const Policy& policy;
    Function& function;
    const CanonicalLoops& shaped;
    const Loop& loop;
    const Uses& uses;
    Strides strides;
};

}  // namespace

bool replaceExitTests(const Context& context, Function& function, const CanonicalLoops& shaped) {
    const Uses uses(function);
    bool changed = false;
    for (const Loop& loop : shaped.loops.all()) changed |= Recounter(context, function, shaped, loop, uses).run();
    return changed;
}

}  // namespace poly8::opt
