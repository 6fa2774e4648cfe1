// What the build's summary says of the stack:
//
//   stack          139 of 256 bytes (55%): 116 for calls, 12 for interrupts, 11 for the system
//     main.search recurses, with 14 bytes a level: all levels are counted
//     main.quick may recurse, with 5 bytes a level: room for about 43 levels, and then the program stops
#include <fmt/core.h>

#include "backends/stack/stack.hpp"

namespace poly8::stack {
namespace {

constexpr std::string_view kIndent = "    ";

std::string describeTotal(const Usage& usage) {
    // The columns are those of the lines above it, from formats::usageReport.
    std::string line = fmt::format("  {:<10} {:>7}", "stack", usage.deepest());
    if (const uint64_t room = usage.room.value_or(0); room != 0) {
        const uint64_t percentRoundedUp = (100 * static_cast<uint64_t>(usage.deepest()) + room - 1) / room;
        line += fmt::format(" of {} bytes ({}%)", room, percentRoundedUp);
    } else {
        line += " bytes";
    }

    if (usage.interrupts == 0) return line;
    line += fmt::format(": {} for calls, {} for interrupts", usage.calls + usage.levels, usage.interrupts);
    if (usage.host != 0) line += fmt::format(", {} for the system", usage.host);
    return line;
}

std::string describeGrowth(const Growth& growth, const Usage& usage) {
    const std::string bytes = fmt::format("{} byte{}", growth.levelBytes, growth.levelBytes == 1 ? "" : "s");
    if (growth.protection == Protection::Wraps)
        return fmt::format("{} leaves {} behind each time that the program starts over", growth.sub, bytes);
    if (growth.protection == Protection::Bounded)
        return fmt::format("{} recurses, with {} a level: all levels are counted", growth.sub, bytes);

    const char* verb = growth.isRecursion ? "may recurse" : "pushes in a loop";
    const char* unit = growth.isRecursion ? "level" : "trip";
    std::string line = fmt::format("{} {}, with {} a {}", growth.sub, verb, bytes, unit);
    if (usage.room) {
        // The first level is part of the total already.
        const uint32_t furtherLevels = (*usage.room - usage.beforeGrowth()) / growth.levelBytes;
        line += fmt::format(": room for about {} {}s", furtherLevels + 1, unit);
    }
    return line +
           (growth.protection == Protection::Guarded ? ", and then the program stops" : ", which nothing checks");
}

}  // namespace

std::string describe(const Usage& usage) {
    std::string text = describeTotal(usage) + '\n';
    for (const Growth& growth : usage.growths) text += fmt::format("{}{}\n", kIndent, describeGrowth(growth, usage));
    if (usage.taskBytes != 0)
        text += fmt::format("{}{} tasks can each keep {} bytes of it while they are suspended\n", kIndent,
                            usage.taskCount, usage.taskBytes);
    return text;
}

}  // namespace poly8::stack
