// Warns about the user's variables and subs that nothing names.
#pragma once

namespace poly8::sema {

class Checker;

// All of the user's code must have been checked.
void warnAboutUnused(Checker& checker);

}  // namespace poly8::sema
