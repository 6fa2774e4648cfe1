// The values of the pure subs of `floats` for constant arguments. The subs themselves work on each machine's own
// format, so the host's functions stand in for them, and the last digits may differ from those at run time.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace poly8::sema {

// Null if `floats` has no such sub, or the compiler does not calculate it. The result may be infinite or a NaN. With
// `likeProg8`, `round` takes a half to the even neighbour, as Prog8 does for a constant though not at run time.
std::optional<double> calculateFloatSub(std::string_view name, std::span<const double> arguments, bool likeProg8);

}  // namespace poly8::sema
