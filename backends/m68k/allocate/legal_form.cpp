// translate.hpp knows which instructions exist. This adds what depends on the value in a register: its undefined upper
// bytes may be overwritten, and its defined ones may not.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A Move into a
// register leaves the bytes above its size undefined, unless it has `keepsUpper`.
#include "backends/m68k/allocate/legal_form.hpp"

#include "backends/m68k/form/translate.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// For a move into a register whose upper bytes do not matter. A wider move will do, where it is the only or the shorter
// one.
void widenMove(Step& move) {
    const bool toAddress = move.target.inAddressRegister();

    // move.w #5,d0  ->  move.l #5,d0, which becomes moveq. An address register takes any number as a long: it has no
    // byte moves, and translation picks the short form again.
    if (move.source.isNumber() && move.size != Size::Long) {
        const int32_t value = signExtended(move.source.value, move.size);
        if (toAddress || fitsByte(value)) {
            move.source = number(value);
            move.size = Size::Long;
        }
    }

    // move.b d0,a0  ->  move.w d0,a0, since address registers have no byte moves.
    if (move.size == Size::Byte && move.source.isRegister() && (toAddress || move.source.inAddressRegister()))
        move.size = Size::Word;
}

}  // namespace

std::optional<LegalForm> legalFormOf(Step step, uint32_t targetWidth) {
    if (step.mnemonic == Move && step.target.isRegister() && !step.keepsUpper) widenMove(step);

    // A word sum in an address register carries into the upper word, which would spoil a value that is held there
    // zero-extended.
    const bool isWordSum = (step.mnemonic == Add || step.mnemonic == Sub) && step.size == Size::Word;
    if (isWordSum && step.target.inAddressRegister() && targetWidth > bytesOf(Size::Word)) return std::nullopt;

    const std::optional<Price> price = priceOf(step);
    if (!price) return std::nullopt;
    return LegalForm{step, *price};
}

}  // namespace poly8::m68k
