// One table for each dialect. They are searched from the top, so the directives that are used most come first.
// operations.inc has an example of each operation, and docs/assembly.md lists the directives for users.
#include "backends/assembler/language/directives.hpp"

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

constexpr Directive closer(std::string_view name, Operation family) {
    return {.name = name, .operation = End, .closes = family};
}

// clang-format off
constexpr Directive kTass64[] = {
    // Data. 64tass has a signed and an unsigned directive for each size; here both take either.
    {"byte", Values, 1}, {"char", Values, 1},
    {"word", Values, 2}, {"sint", Values, 2}, {"addr", Values, 2}, {"rta", ReturnAddresses, 2},
    {"long", Values, 3}, {"lint", Values, 3},
    {"dword", Values, 4}, {"dint", Values, 4},
    {"text", Text}, {"null", NullText}, {"ptext", CountedText}, {"shift", ShiftText}, {"shiftl", ShiftLeftText},
    {"fill", Fill}, {"align", Align}, {"binary", Binary},

    // Conditions.
    {"if", If}, {"ifne", If}, {"ifeq", IfZero}, {"ifpl", IfPlus}, {"ifmi", IfMinus},
    {"else", Else}, {"elsif", ElseIf}, {"elif", ElseIf}, closer("endif", If), closer("fi", If),
    {"switch", Switch}, {"case", Case}, {"default", Else}, closer("endswitch", Switch),

    // Loops.
    {"for", For}, {"rept", Repeat}, {"while", While},
    {"bfor", ScopedFor}, {"brept", ScopedRepeat}, {"bwhile", ScopedWhile},
    closer("next", For), closer("endfor", For), closer("endrept", For), closer("endwhile", For),
    {"break", Break}, {"breakif", BreakIf}, {"continue", Continue}, {"continueif", ContinueIf},

    // Macros and functions.
    {"macro", ScopedMacro}, {"segment", SegmentMacro},
    closer("endm", ScopedMacro), closer("endmacro", ScopedMacro), closer("endsegment", ScopedMacro),
    {"function", Function}, closer("endf", Function), closer("endfunction", Function), {"sfunction", ShortFunction},

    // Scopes and names.
    {"proc", Proc}, closer("pend", Proc), closer("endproc", Proc),
    {"block", Block}, closer("bend", Block), closer("endblock", Block),
    {"namespace", Namespace}, closer("endn", Namespace), closer("endnamespace", Namespace),
    {"struct", Struct}, closer("ends", Struct), closer("endstruct", Struct), {"dstruct", Instance},
    {"union", Union}, closer("endu", Union), closer("endunion", Union), {"dunion", Instance},
    {"with", With}, closer("endwith", With),
    {"weak", Weak}, closer("endweak", Weak),
    {"var", Assign},

    // Placement.
    {"section", Section}, closer("send", Section), closer("endsection", Section), {"dsection", PlaceSection},
    {"virtual", Virtual}, closer("endv", Virtual), closer("endvirtual", Virtual),
    {"logical", Logical}, closer("here", Logical), closer("endlogical", Logical),
    {"page", Page}, closer("endp", Page), closer("endpage", Page),

    // Character sets.
    {"enc", Encoding}, {"encode", Encode}, closer("endencode", Encode),
    {"cdef", DefineCharacters}, {"edef", DefineEscape},

    // Files, messages and the rest.
    {"include", Include}, {"binclude", ScopedInclude},
    {"error", Error}, {"cerror", ErrorIf}, {"warn", Warning}, {"cwarn", WarningIf},
    {"comment", Comment}, closer("endc", Comment), closer("endcomment", Comment),
    {"cpu", SetCpu},

    // These steer 64tass's listing, seed its random(), or say of a 65816 what is always true of a 6502.
    {"proff", Ignored}, {"pron", Ignored}, {"hidemac", Ignored}, {"showmac", Ignored}, {"seed", Ignored},
    {"as", Ignored}, {"xs", Ignored}, {"autsiz", Ignored}, {"mansiz", Ignored},

    // These are listed so that the error says that they are not supported, and not that they are unknown.
    {"goto", Unsupported}, {"lbl", Unsupported}, {"offs", Unsupported}, {"eor", Unsupported}, {"tdef", Unsupported},
    {"al", Unsupported}, {"xl", Unsupported}, {"dpage", Unsupported}, {"databank", Unsupported},
    {"option", Unsupported}, {"assert", Unsupported}, {"check", Unsupported},
};

constexpr Directive kMotorola[] = {
    // Data. Without a suffix the size is a word, as for instructions.
    {"dc.b", Text, 1}, {"dc.w", Values, 2}, {"dc.l", Values, 4}, {"dc", Values, 2},
    {"ds.b", Space, 1}, {"ds.w", Space, 2}, {"ds.l", Space, 4}, {"ds", Space, 2},
    {"dcb.b", Space, 1}, {"dcb.w", Space, 2}, {"dcb.l", Space, 4}, {"dcb", Space, 2},
    {"blk.b", Space, 1}, {"blk.w", Space, 2}, {"blk.l", Space, 4},
    {"even", Even}, {"cnop", Cnop}, {"align", Align, 2}, {"incbin", Binary},

    // Conditions, loops and macros.
    {"if", If}, {"ifne", If}, {"ifeq", IfZero}, {"ifge", IfPlus}, {"iflt", IfMinus},
    {"ifd", IfDefined}, {"ifnd", IfUndefined}, {"else", Else}, closer("endif", If), closer("endc", If),
    {"rept", Repeat}, closer("endr", For),
    {"macro", SegmentMacro}, closer("endm", ScopedMacro),

    {"equ", Equate}, {"set", Assign}, {"include", Include}, {"fail", Error},

    // There is no linker to export names to, and the compiler decides where everything lies.
    {"xdef", Ignored}, {"xref", Ignored}, {"public", Ignored}, {"section", Unsupported}, {"org", Unsupported},
};
// clang-format on

const Directive* findIn(std::span<const Directive> table, std::string_view word) {
    const auto found = std::ranges::find(table, lowercase(word), &Directive::name);
    return found == table.end() ? nullptr : &*found;
}

}  // namespace

const Directive* findDirective(std::string_view word, Cpu cpu) {
    if (cpu == Cpu::M68000) return findIn(kMotorola, word);
    return word.starts_with('.') ? findIn(kTass64, word.substr(1)) : nullptr;
}

Operation familyOf(Operation opener) {
    if (groupOf(opener) == OperationGroup::Condition && opener != Switch) return If;
    if (groupOf(opener) == OperationGroup::Loop) return For;
    return opener == SegmentMacro ? ScopedMacro : opener;
}

}  // namespace poly8::assembler
