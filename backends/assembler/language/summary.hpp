// What a piece of inline assembly names and does, as far as its text shows.
//
// The compiler needs that long before anything has an address: to keep the subs and variables that assembly names, and
// to know which registers, flags and memory it may touch. So no expression is evaluated, and the summary errs on the
// safe side: both arms of an `.if` count, and so does the body of a macro. Mistakes are left for the assembler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/program.hpp"

namespace poly8::assembler {

// A name that the piece uses, with all the ways in which it does.
struct Mention {
    std::string name;        // dotted, as written: "p8b_main.p8v_table_lsb". Its tail may be an assembly label.
    Span span;               // of the first use
    bool called = false;     // the target of a call, jump or branch
    bool read = false;       // by an instruction, indexed or not
    bool written = false;    // likewise
    bool readFirst = false;  // read above any write to it
    bool escapes = false;    // any other use: `#<name`, `.word name`, an equate, a macro's argument
    bool zeroPage = false;   // used as `(name),y`, `(name,x)` or `(name)`
};

// How a piece leaves the 6502's decimal mode. It Restores by pulling flags that it has not pushed.
enum class DecimalChange : uint8_t { None, Sets, Clears, Restores };

// A label in front of an instruction.
struct CodeLabel {
    std::string name;
    bool runsToEnd = true;  // no jump or return follows it
};

// A store to a number, or to a name that the piece itself equates to one, perhaps with a number added: `sta $0400,x`.
// The layout keeps the program off such addresses.
struct NumberedStore {
    uint32_t address = 0;
    bool isIndexed = false;
    Span span;
};

struct Summary {
    // Names.
    std::vector<Mention> mentions;     // once each, without `_local` labels; it may well define some of them itself
    std::vector<std::string> defines;  // labels, equates, macros and scopes at its outer level

    // Registers and flags, as in InstructionEffects.
    uint32_t reads = 0;
    uint32_t writes = 0;
    uint32_t readsFirst = 0;  // read above any write to them; a call, jump or return reads a 6502's A, X and Y

    // Memory, beyond what it mentions.
    std::vector<NumberedStore> numberedStores;
    bool usesPointers = false;    // it reaches memory through a pointer, or at a numeric address
    bool unknownEffects = false;  // it calls or jumps out, uses a macro, or has data where code would run

    // What it consists of.
    bool hasCode = false;
    bool hasData = false;
    bool hasLabels = false;  // of any kind, so that other code may enter it

    // Where control, or an interrupt, can enter it, and how control leaves it.
    std::vector<CodeLabel> codeLabels;
    std::vector<std::string> takenLocals;  // the `_local` labels that it uses as addresses
    bool fallsThrough = true;              // false if its last statement is a return or a jump
    bool returns = false;                  // it has an rts or rti
    bool jumpsOut = false;                 // to a place that it does not define, and not by a call
    bool jumpsIndirectly = false;          // or calls so
    bool endsInterrupt = false;            // it has an rti or rte
    bool masksInterrupts = false;          // it has a sei
    bool unmasksInterrupts = false;        // it has a cli, or lowers the 68000's mask

    // The 6502's decimal mode.
    DecimalChange decimal = DecimalChange::None;
    bool setsDecimalMode = false;  // it has a sed, whatever it does after that
    bool pushesFlags = false;      // it leaves the flags on top of the stack
    bool adds = false;             // it has an adc or sbc, which depend on the mode
};

// `span` begins where `text` does. Files named by `.include` are summed up with it.
Summary summarize(std::string_view text, Span span, Cpu cpu, const Sources& sources, const FileReader& files = {});

}  // namespace poly8::assembler
