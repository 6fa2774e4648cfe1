#include "tests/unit/m68k/routines.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8::test {

using namespace m68k;

std::string lines(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const size_t length = std::min(text.find_first_of(";\n"), text.size());
        const size_t start = text.find_first_not_of(' ');
        if (start < length) result.append(text.substr(start, length - start)).push_back('\n');
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return result;
}

Subject::Subject(std::string_view text, Stage stage) {
    // The frame's symbol comes first, so that the text can name it too.
    symbols.add({.shownName = "frame"});
    routine = read(lines(text), symbols);
    if (stage != Stage::Virtual) routine.receives = lanesOfSet(kAllRegisters);
    verify(routine, stage, {"f", symbols}, "reading");
}

std::string Subject::text(Stage stage) {
    verify(routine, stage, {"f", symbols}, "the pass");

    Routine shown = routine;
    shown.receives = 0;
    const std::string whole = lines(print(shown, {"f", symbols}));
    return whole.substr(whole.find('\n') + 1);
}

ReserveInFrame Subject::frame() {
    return [this](uint32_t bytes) {
        const Place place = absolute(static_cast<assembler::SymbolId>(1), static_cast<int32_t>(frameSize));
        frameSize += bytes;
        return place;
    };
}

static std::string afterPass(Pass pass, std::string_view text, Stage stage) {
    Subject subject(text, stage);
    pass(subject.routine);
    return subject.text(stage);
}

std::string afterVirtualPass(Pass pass, std::string_view text) { return afterPass(pass, text, Stage::Virtual); }
std::string afterRealPass(Pass pass, std::string_view text) { return afterPass(pass, text, Stage::Saved); }

std::string stepsAfter(Pass pass, std::string_view steps, std::string_view live) {
    const std::string whole =
        afterRealPass(pass, fmt::format("b0:; {}; rts{}{}", steps, live.empty() ? "" : " reads ", live));

    // What lies between the block's line and the return's.
    const size_t first = whole.find('\n') + 1;
    std::string left;
    for (const char each : whole.substr(first, whole.rfind("\nrts") - first))
        left += each == '\n' ? std::string("; ") : std::string(1, each);
    return left;
}

}  // namespace poly8::test
