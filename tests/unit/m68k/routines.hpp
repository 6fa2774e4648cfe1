// Runs one pass of the 68000 generator on a routine that is given as text (backends/m68k/form/text.hpp).
//
// The expected texts in this folder were worked out from the rules of each pass and the 68000's timings.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "backends/m68k/form/verify.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::test {

// The text without indentation or blank lines, and with a line for each part between semicolons.
std::string lines(std::string_view text);

// A routine's text is verified when it is read, and again when it is printed.
class Subject {
public:
    // A routine with real registers may read any of them: it is taken to receive all.
    Subject(std::string_view text, m68k::Stage stage);

    // As lines() would give it, without the `routine` and `receives` lines.
    std::string text(m68k::Stage stage);

    // Gives consecutive places from the symbol @frame on.
    m68k::ReserveInFrame frame();

    assembler::Program symbols;
    m68k::Routine routine;

private:
    uint32_t frameSize = 0;
};

using Pass = void (*)(m68k::Routine&);

// For a pass that stays at one stage.
std::string afterVirtualPass(Pass pass, std::string_view text);
std::string afterRealPass(Pass pass, std::string_view text);

// For steps with real registers that are followed by a return, at which the lanes `live` are needed. Gives the steps
// that the pass leaves, on one line.
std::string stepsAfter(Pass pass, std::string_view steps, std::string_view live = "");

}  // namespace poly8::test
