//     lda (pointer),y  ->  lda pointer / sta scratch / lda pointer+1 / sta scratch+1 / lda (scratch),y
//
// `scratch` is a word of zero page that the machine sets aside. Registers have been given out already, so the copy goes
// through A and must hide that: see rewriteAccess(). A later access through the same pointer needs no new copy, if
// nothing in between can have changed either word.
//
// Code that may interrupt other code, which has the trait Isolated, could do so between that code's copy and its
// access. So it saves the scratch pointer before each access of its own, and puts it back afterwards.
#include "backends/mos6502/finish/reroute_pointers.hpp"

namespace poly8::mos6502 {
namespace {

// A bare address, or a Fixed symbol, which is declared at an address, has been made a pointer only where it is known to
// be in zero page.
bool needsRerouting(const ir::Module& module, const Line& line) {
    if (!usesPointer(line) || line.address.symbol == ir::SymbolId::None) return false;
    const ir::Symbol& symbol = module[line.address.symbol];
    return symbol.kind != ir::SymbolKind::Fixed && !symbol.zeroPageAddress;
}

class Rerouter {
public:
    // `savedIn` is the word in which the scratch pointer is saved, if it must be.
    Rerouter(const Context& context, std::optional<Address> savedIn)
        : module(context.module),
          frames(context.frames),
          scratch{.offset = module.machine.zeroPage.scratchPtr},
          saved(savedIn) {}

    Lines rewrite(const Lines& lines) {
        for (const Line& line : lines) {
            if (needsRerouting(module, line)) {
                rewriteAccess(line);
                continue;
            }

            // The copy is out of date after a label, assembly or a call, and after anything that may write the pointer:
            // an instruction that names its symbol, or one that goes through another pointer. Reads are not told from
            // writes, so after an `lda pointer` the next access makes a copy that it would not have needed.
            const bool mayChangePointer = line.address.symbol == inScratch.symbol || usesPointer(line);
            if (line.role != Role::Instruction || line.is(Mnemonic::Jsr) || mayChangePointer) inScratch = {};
            output.push_back(line);
        }
        return std::move(output);
    }

private:
    void add(Mnemonic mnemonic) { output.push_back({.mnemonic = mnemonic, .span = span}); }

    void copyWord(Address from, Address to) {
        for (const int32_t byte : {0, 1}) {
            output.push_back({.mnemonic = Mnemonic::Lda, .mode = Mode::Absolute, .address = from + byte, .span = span});
            output.push_back({.mnemonic = Mnemonic::Sta, .mode = Mode::Absolute, .address = to + byte, .span = span});
        }
    }

    // A store through a pointer changes that pointer if it points at itself. No pointer reaches a frame cell, nor a
    // variable that is in no region.
    bool mayChangeOwnPointer(const Line& access) const {
        if (!access.is(Mnemonic::Sta)) return false;
        return !frames.numberOf(access.address) && module[access.address.symbol].region != 0;
    }

    void rewriteAccess(Line line) {
        span = line.span;
        if (inScratch != line.address) {
            // The copy changes A, N and Z. Only an lda overwrites A anyway, and all but an sta overwrite the flags. It
            // leaves the carry, X and Y alone, which the access may need.
            const bool keepsA = !line.is(Mnemonic::Lda);
            const bool keepsFlags = line.is(Mnemonic::Sta);
            if (keepsFlags) add(Mnemonic::Php);
            if (keepsA) add(Mnemonic::Pha);
            if (saved) copyWord(scratch, *saved);
            copyWord(line.address, scratch);
            if (keepsA) add(Mnemonic::Pla);
            if (keepsFlags) add(Mnemonic::Plp);
        }

        const bool copyStaysValid = !saved && !mayChangeOwnPointer(line);
        inScratch = copyStaysValid ? line.address : Address{};
        line.address = scratch;
        output.push_back(line);
        if (!saved) return;

        // Now A and the flags are the access's results.
        add(Mnemonic::Php);
        add(Mnemonic::Pha);
        copyWord(*saved, scratch);
        add(Mnemonic::Pla);
        add(Mnemonic::Plp);
    }

    const ir::Module& module;
    const Frames& frames;
    Address scratch;
    std::optional<Address> saved;
    Address inScratch;  // the pointer that the scratch word holds a copy of, if any
    Span span;
    Lines output;
};

}  // namespace

void reroutePointers(Context& context, const ir::Function& function, Lines& lines) {
    if (std::ranges::none_of(lines, [&](const Line& line) { return needsRerouting(context.module, line); })) return;

    // The word for saving comes from a new pool, since all other cells have been given out.
    std::optional<Address> saved;
    if (function.is(ir::Isolated)) saved = context.frames.pair(context.frames.addPool(), 0);
    lines = Rerouter(context, saved).rewrite(lines);
}

}  // namespace poly8::mos6502
