// What the build's summary says of the stack.
#include <fmt/core.h>

#include "backends/stack/stack.hpp"

namespace poly8::stack {
namespace {

constexpr std::string_view kIndent = "    ";

std::string describe(const Growth& growth, const Usage& usage) {
    const std::string bytes = fmt::format("{} byte{}", growth.level, growth.level == 1 ? "" : "s");
    if (growth.cover == Cover::Wraps)
        return fmt::format("{} leaves {} behind each time that the program starts over", growth.sub, bytes);
    if (growth.cover == Cover::Bounded)
        return fmt::format("{} recurses, with {} a level: all levels are counted", growth.sub, bytes);

    const char* unit = growth.isRecursion ? "level" : "trip";
    std::string line = fmt::format("{} {}, with {} a {}", growth.sub,
                                   growth.isRecursion ? "may recurse" : "pushes in a loop", bytes, unit);
    if (usage.room)
        line += fmt::format(": room for about {} {}s", (*usage.room - usage.beforeGrowth()) / growth.level + 1, unit);
    return line + (growth.cover == Cover::Guarded ? ", and then the program stops" : ", which nothing checks");
}

}  // namespace

std::string describe(const Usage& usage) {
    std::string text = fmt::format("  {:<10} {:>7}", "stack", usage.deepest());
    if (const uint64_t room = usage.room.value_or(0); room != 0)
        text +=
            fmt::format(" of {} bytes ({}%)", room, (100 * static_cast<uint64_t>(usage.deepest()) + room - 1) / room);
    else
        text += " bytes";
    if (usage.interrupts != 0)
        text += fmt::format(": {} for calls, {} for interrupts", usage.calls + usage.levels, usage.interrupts);
    if (usage.interrupts != 0 && usage.host != 0) text += fmt::format(", {} for the system", usage.host);
    text += '\n';

    for (const Growth& growth : usage.growths) text += fmt::format("{}{}\n", kIndent, describe(growth, usage));
    if (usage.taskBytes != 0)
        text += fmt::format("{}{} tasks can each keep {} bytes of it while they are suspended\n", kIndent,
                            usage.taskCount, usage.taskBytes);
    return text;
}

}  // namespace poly8::stack
