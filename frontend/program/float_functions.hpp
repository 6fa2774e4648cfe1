// The host's values for the subs of `floats` that only calculate. They serve where floats are doubles, and where a
// program is to get Prog8's constants. The last digits may differ from those of the machine's own floats.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace poly8::sema {

// Null if `floats` has no such sub, or the compiler does not calculate it. The result may be infinite or a NaN. With
// `likeProg8`, `round` takes a half to the even neighbour, as Prog8 does for a constant though not at run time.
std::optional<double> calculateFloatSub(std::string_view name, std::span<const double> arguments, bool likeProg8);

}  // namespace poly8::sema
