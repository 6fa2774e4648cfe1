// Supports math.mul16_last_upper(), which gives the upper 16 bits of the last product of two words.
//
// In Prog8 that half is a by-product of the one routine that does every multiplication. Here a product may be folded,
// become shifts, or go to a routine that computes only the lower half. So in a program that calls mul16_last_upper, and
// only there, each word product of the program's own becomes a call of a library sub that records the upper half:
//
//     %3 = mul i16 %1, %2     ->     %4 = call math.multiply_keeping_upper %1, %2
//                                    %3 = result i16 0 %4
#include "backends/lower/insertion.hpp"
#include "backends/lower/passes.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {

void keepUpperProducts(Lowering& lowering) {
    const sema::Symbol* reader = lowering.usedLibraryMember(library::kLastUpperProduct);
    if (reader == nullptr) return;

    const FunctionId multiply = lowering.reachHelper(library::kMultiplyKeepingUpper, reader->span);

    // The helper's own body must be lowered too. Being the library's, its products are not listed, so it does not come
    // to call itself.
    lowering.lowerReached();
    if (lowering.diagnostics.hasErrors()) return;

    for (const FunctionId id : lowering.module.functionIds()) {
        ir::Function& function = lowering.module[id];
        for (const ValueId product : lowering.routine(id).wordProducts)
            Insertion::before(lowering.module, function, product)
                .turnIntoCall(product, multiply, function[product].operands);
    }
}

}  // namespace poly8::lower
